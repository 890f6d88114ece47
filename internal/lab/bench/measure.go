package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/lab"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
)

const (
	ourPlan    = "kops-adopt plan"
	ourImport  = "kops-adopt import"
	ourRebind  = "kops-adopt import (from Terraformer's state)"
	ourCheck   = "kops-adopt check"
	plainPlan  = "terraform plan"
	importLoop = "terraform import"
)

type sample struct {
	took, cpu        time.Duration
	calls, processes int
	peakMiB          float64
}

type results struct {
	resources int
	samples   map[string][]sample // by command
}

// runner runs commands in an initialised copy of a cluster's directory. It keeps the first error.
type runner struct {
	results
	lab      *lab.Lab
	dir      string
	env      []string
	programs map[string]string
	err      error
}

func measureCluster(cluster lab.Cluster, s settings) (results, error) {
	tools, err := lab.Tools("current")
	if err != nil {
		return results{}, err
	}
	l, err := lab.Start(cluster)
	if err != nil {
		return results{}, err
	}
	defer l.Close()
	temp, err := os.MkdirTemp("", "kops-adopt-bench-")
	if err != nil {
		return results{}, err
	}
	defer os.RemoveAll(temp)

	counting := filepath.Join(temp, "terraform")
	r := &runner{
		results: results{samples: map[string][]sample{}}, lab: l, dir: filepath.Join(temp, "tf"), env: l.Environ(tools),
		programs: map[string]string{"terraform": counting, "kops-adopt": filepath.Join(lab.Root(), "bin", "kops-adopt")},
	}
	r.err = errors.Join(os.CopyFS(r.dir, os.DirFS(l.Config)), l.SetFaults(lab.Faults{LatencyMS: int(s.latency.Milliseconds())}),
		os.WriteFile(counting, []byte("#!/bin/sh\necho >>\"$0.count\"\nexec terraform \"$@\"\n"), 0o755))
	r.run("terraform init")
	delete(r.samples, "terraform init")

	var mapping report.Report
	for range s.runs {
		r.forgetState()
		if report := r.run(ourPlan, "--terraform", counting, "--format", "json"); r.err == nil {
			r.err = json.Unmarshal(report, &mapping)
		}
		r.run(ourImport, "--terraform", counting, "--yes")
		r.run(plainPlan, "-input=false")
		r.run(ourCheck, "--terraform", counting)
		if terraformer, err := os.ReadFile(filepath.Join(cluster.Recording, "terraformer.tfstate")); err == nil {
			r.forgetState()
			r.err = errors.Join(r.err, os.WriteFile(filepath.Join(r.dir, "terraform.tfstate"), terraformer, 0o600))
			r.run(ourRebind, "--terraform", counting, "--yes", "--forget", "*")
		}
	}

	// From an empty state, which flatters the loop: a real one slows down as its state grows.
	r.forgetState()
	r.resources = len(mapping.Resources)
	for i := range min(s.sample, r.resources) {
		resource := mapping.Resources[i*r.resources/min(s.sample, r.resources)]
		r.run(importLoop, "-input=false", resource.Address.String(), resource.ID)
	}
	return r.results, r.err
}

func (r *runner) forgetState() {
	for _, name := range []string{"terraform.tfstate", tfconfig.OverrideFile} {
		r.err = errors.Join(r.err, os.RemoveAll(filepath.Join(r.dir, name)))
	}
}

func (r *runner) run(name string, args ...string) []byte {
	if r.err != nil {
		return nil
	}
	program, verb := strings.Fields(name)[0], strings.Fields(name)[1]
	counter := r.programs["terraform"] + ".count"
	var stdout, stderr bytes.Buffer
	command := exec.Command(r.programs[program], append([]string{verb}, args...)...)
	command.Dir, command.Env, command.Stdout, command.Stderr = r.dir, r.env, &stdout, &stderr

	r.err = errors.Join(r.lab.ResetCalls(), os.RemoveAll(counter))
	started := time.Now()
	if r.err = errors.Join(r.err, command.Start()); r.err != nil {
		return nil
	}
	usage := watch(command.Process.Pid)
	if err := command.Wait(); err != nil {
		r.err = fmt.Errorf("%s: %w\n%s\n%s", name, err, &stdout, &stderr)
		return nil
	}
	took := time.Since(started)

	measured := <-usage
	calls, err := r.lab.Calls()
	processes, _ := os.ReadFile(counter)
	measured.took, measured.calls, measured.processes, r.err = took, calls.Total, len(processes), err
	r.samples[name] = append(r.samples[name], measured)
	return stdout.Bytes()
}

// watch reads a process's own usage from Linux's /proc until it ends; what wait(2) reports includes its children.
func watch(pid int) <-chan sample {
	const tick = 10 * time.Millisecond // the unit of /proc/PID/stat
	done := make(chan sample, 1)
	go func() {
		var last sample
		defer func() { done <- last }()
		for ; ; time.Sleep(2 * tick) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			fields := strings.Fields(string(stat))
			var kiB, user, system int
			if len(fields) < 15 {
				return
			}
			if _, err := fmt.Sscan(fields[13]+" "+fields[14]+" "+peak, &user, &system, &kiB); err != nil {
				return
			}
			last.peakMiB, last.cpu = float64(kiB)/1024, time.Duration(user+system)*tick
		}
	}()
	return done
}
