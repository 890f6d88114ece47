package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// measureGenerate lets generate and kOps's own rendering of the same cluster take turns.
func measureGenerate(s settings) error {
	const (
		ours  = "kops-adopt generate"
		kopss = "kops update cluster --target=terraform"
	)
	release, err := lab.InstallKops(lab.NewKops())
	if err != nil {
		return err
	}
	measured, err := withCluster(lab.Cluster{ForKops: true}, s, func(r *runner) {
		kops, name := filepath.Join(release.Bin(), "kops"), "--name=prod.example.com"
		r.programs["kops"] = kops
		r.env = slices.Concat(r.env, release.Environ(), []string{"KUBECONFIG=" + filepath.Join(r.dir, "..", "kubeconfig")})
		r.prepare("kops create", "cluster", name, "--yes", "--dns=public", "--topology=private", "--zones=us-east-1a,us-east-1b,us-east-1c",
			"--control-plane-count=3", "--image=ami-785db401", "--kubernetes-version=1.34.7", "--control-plane-size=t3.medium",
			"--node-size=t3.medium", "--ssh-public-key="+release.SSHKey())
		r.prepare(ours, name, "--kops", kops)
		for range s.runs {
			r.run(kopss, "cluster", name, "--target=terraform", "--out=../by-kops")
			r.run(ours, "--kops", kops)
		}
	})
	if err != nil {
		return err
	}
	own, with := median(measured.samples[kopss], secondsOf), median(measured.samples[ours], secondsOf)
	fmt.Printf("kOps took %.2f s and generate %.2f s, which is %.2f times as long; medians of %d runs.\n\n", own, with, with/own, s.runs)
	return nil
}
