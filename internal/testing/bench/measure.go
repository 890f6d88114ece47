package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// The first two words of each are the command.
const (
	ourPlan      = "kops-adopt plan"
	ourImport    = "kops-adopt import"
	ourPinAll    = "kops-adopt import --pin all"
	ourRebind    = "kops-adopt import (from Terraformer's state)"
	quietCheck   = "kops-adopt check (quiet)"
	changedCheck = "kops-adopt check (with changes)"
	stagedCheck  = "kops-adopt check --stage control-plane"
	plainPlan    = "terraform plan"
	changedPlan  = "terraform plan (with changes)"
	importLoop   = "terraform import"
)

type sample struct {
	took, cpu        time.Duration
	calls, processes int
	peakMiB          float64
}

type results struct {
	resources int
	samples   map[string][]sample // by command
	plans     []largePlan
}

// largePlan is `check --plan-json` of one size.
type largePlan struct {
	bytes   int
	samples []sample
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
	terraformer, _ := os.ReadFile(filepath.Join(cluster.Recording, "terraformer.tfstate"))
	return withCluster(cluster, s, func(r *runner) { r.measureAdoption(terraformer, s) })
}

// withCluster starts the emulator with a cluster, for the time of some measurements.
func withCluster(cluster lab.Cluster, s settings, measure func(*runner)) (results, error) {
	tools, err := lab.Tools("current")
	if err != nil {
		return results{}, err
	}
	temp, err := os.MkdirTemp("", "kops-adopt-bench-")
	if err != nil {
		return results{}, err
	}
	defer os.RemoveAll(temp)
	if cluster.Recording != "" {
		padded := filepath.Join(temp, "recording")
		if err := padToRealSizes(cluster.Recording, padded); err != nil {
			return results{}, err
		}
		cluster.Recording = padded
	}
	l, err := lab.Start(cluster)
	if err != nil {
		return results{}, err
	}
	defer l.Close()

	counting := filepath.Join(temp, "terraform")
	r := &runner{
		results: results{samples: map[string][]sample{}}, lab: l, dir: filepath.Join(temp, "tf"), env: l.Environ(tools),
		programs: map[string]string{"terraform": counting, "kops-adopt": filepath.Join(lab.Root(), "bin", "kops-adopt")},
	}
	r.err = errors.Join(os.CopyFS(r.dir, os.DirFS(l.Config)), l.SetFaults(lab.Faults{LatencyMS: int(s.latency.Milliseconds())}),
		os.WriteFile(counting, []byte("#!/bin/sh\necho >>\"$0.count\"\nexec terraform \"$@\"\n"), 0o755))
	r.prepare("terraform init")
	measure(r)
	return r.results, r.err
}

// padToRealSizes copies a recording, with files of a real size in place of the digests under data/.
func padToRealSizes(recording, padded string) error {
	tools, err := lab.Tools("current")
	if err != nil {
		return err
	}
	script := filepath.Join(lab.Root(), "testdata", "lab", "real_sizes.py")
	if output, err := exec.Command(filepath.Join(tools, "bin", "python"), script, recording, padded).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (r *runner) measureAdoption(terraformer []byte, s settings) {
	var mapping report.Report
	if output := r.prepare(ourPlan, "--format", "json"); r.err == nil {
		r.err = json.Unmarshal(output, &mapping)
	}
	r.resources = len(mapping.Resources)

	for range s.runs {
		r.measureCommands(terraformer, s.change)
	}
	if s.planMB > 0 {
		r.measureLargePlans(s)
	}

	// From an empty state, which flatters the loop: a real one slows down as its state grows.
	r.forgetState()
	for i := range min(s.sample, r.resources) {
		resource := mapping.Resources[i*r.resources/min(s.sample, r.resources)]
		r.run(importLoop, "-input=false", resource.Address.String(), resource.ID)
	}
}

// measureCommands runs each once, so that a slow minute of the machine's falls on all of them. It leaves a quiet cluster.
func (r *runner) measureCommands(terraformer []byte, change string) {
	if terraformer != nil {
		r.forgetState()
		r.write("terraform.tfstate", terraformer)
		r.run(ourRebind, "--yes", "--forget", "*")
	}
	r.forgetState()
	r.run(ourPlan)
	r.run(ourImport, "--yes")
	r.forgetState()
	r.run(ourPinAll, "--yes", "--pin", "all")
	r.run(plainPlan, "-input=false", "-detailed-exitcode") // which fails unless there are no changes
	r.run(quietCheck)
	if change == "" {
		r.withAnEdit(func() { r.run(changedCheck) })
		return
	}
	r.generate(change)
	r.run(changedPlan, "-input=false")
	r.run(changedCheck)
	r.run(stagedCheck, "--stage", "control-plane")
	r.generate(r.lab.Config)
}

// generate puts another output of kOps in place of the runner's.
func (r *runner) generate(dir string) {
	for _, name := range []string{"kubernetes.tf", "data", "cluster.yaml"} {
		r.err = errors.Join(r.err, os.RemoveAll(filepath.Join(r.dir, name)))
	}
	r.err = errors.Join(r.err, os.CopyFS(r.dir, os.DirFS(dir)))
}

// withAnEdit gives one instance group another instance type for a while.
func (r *runner) withAnEdit(do func()) {
	generated, err := os.ReadFile(filepath.Join(r.dir, "kubernetes.tf"))
	r.err = errors.Join(r.err, err)
	r.write("kubernetes.tf", withInstanceType(generated, "m7i.large"))
	do()
	r.write("kubernetes.tf", generated)
}

// withInstanceType sets the first in a kubernetes.tf.
func withInstanceType(generated []byte, instanceType string) []byte {
	return regexp.MustCompile(`(?s)^(.*?instance_type += ")[^"]*`).ReplaceAll(generated, []byte("${1}"+instanceType))
}

func (r *runner) measureLargePlans(s settings) {
	const name = "kops-adopt check --plan-json"
	r.withAnEdit(func() { r.prepare(plainPlan, "-out=tfplan") })
	plan := r.prepare("terraform show", "-json", "tfplan")
	for _, part := range []int{4, 2, 1} {
		large, err := enlarge(plan, s.planMB*1_000_000/part)
		r.err = cmp.Or(r.err, err)
		r.write("plan.json", large)
		for range s.runs {
			r.run(name, "--plan-json", "plan.json")
		}
		r.plans = append(r.plans, largePlan{len(large), r.samples[name]})
		delete(r.samples, name)
	}
}

func (r *runner) write(name string, content []byte) {
	r.err = errors.Join(r.err, os.WriteFile(filepath.Join(r.dir, name), content, 0o600))
}

// prepare runs a command without measuring it.
func (r *runner) prepare(name string, args ...string) []byte {
	before := maps.Clone(r.samples)
	defer func() { r.samples = before }()
	return r.run(name, args...)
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
	if program == "kops-adopt" && verb != "generate" {
		args = append(args, "--terraform", r.programs["terraform"])
	}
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
