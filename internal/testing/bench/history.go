package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// historySettings say what to measure of diff and log. The last two may be left out.
type historySettings struct {
	next    string // a later output of kOps's, beside a recording's tf
	large   string // a recording
	commits int
}

func measureHistory(history historySettings, s settings) (err error) {
	temp, err := os.MkdirTemp("", "kops-adopt-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	fmt.Printf("Medians of %d runs\n\n| Command | Seconds | Own CPU seconds | Own peak MiB | Ratio |\n|---|--:|--:|--:|---|\n", s.runs)
	if err := measureDiff(history.next, s); err != nil {
		return err
	}
	small := filepath.Join(temp, "small")
	one, err := measureOneEdit(filepath.Dir(filepath.Clean(history.next)), small, 0, s)
	if history.large != "" && err == nil {
		_, err = measureOneEdit(history.large, filepath.Join(temp, "large"), one, s)
	}
	if history.commits > 0 && err == nil {
		err = measureLog(history.commits, filepath.Join(small, "tf"), one, s)
	}
	return err
}

func secondsOf(s sample) float64 { return s.took.Seconds() }
func peakOf(s sample) float64    { return s.peakMiB }

func printRow(label string, samples []sample, ratio string) {
	cpu := median(samples, func(s sample) float64 { return s.cpu.Seconds() })
	fmt.Printf("| %s | %.2f | %.2f | %.0f | %s |\n", label, median(samples, secondsOf), cpu, median(samples, peakOf), ratio)
}

// runAlone measures a command that needs no emulator. A refusal is an answer too.
func runAlone(dir string, args ...string) (sample, error) {
	var stderr bytes.Buffer
	command := exec.Command(filepath.Join(lab.Root(), "bin", "kops-adopt"), args...)
	command.Dir, command.Env, command.Stderr = dir, []string{"PATH=" + os.Getenv("PATH")}, &stderr
	started := time.Now()
	if err := command.Start(); err != nil {
		return sample{}, err
	}
	usage := watch(command.Process.Pid)
	if err := command.Wait(); err != nil && command.ProcessState.ExitCode() != 2 {
		return sample{}, fmt.Errorf("%v: %w\n%s", args, err, &stderr)
	}
	took := time.Since(started)
	measured := <-usage
	measured.took = took
	return measured, nil
}

// measureDiff lets diff and the plan of the adopted cluster take turns.
func measureDiff(next string, s settings) error {
	recording := filepath.Dir(filepath.Clean(next))
	var diffs []sample
	measured, err := withCluster(lab.Cluster{Recording: recording}, s, func(r *runner) {
		r.prepare(ourImport, "--yes", "--pin", "all")
		for range s.runs {
			r.run(plainPlan, "-input=false")
			one, err := runAlone(recording, "diff", "./tf", "./"+filepath.Base(next))
			diffs, r.err = append(diffs, one), errors.Join(r.err, err)
		}
	})
	if err != nil {
		return err
	}
	plan := median(measured.samples[plainPlan], secondsOf)
	fmt.Printf("| `terraform plan` of %s | %.2f | | | |\n", filepath.Base(recording), plan)
	printRow("`diff` to "+filepath.Base(next), diffs, fmt.Sprintf("%.3f of the plan", median(diffs, secondsOf)/plan))
	return nil
}

// measureOneEdit compares a commit with a working tree in which one instance type differs, and returns the seconds.
func measureOneEdit(recording, temp string, smaller float64, s settings) (float64, error) {
	if err := padToRealSizes(recording, temp); err != nil {
		return 0, err
	}
	dir := filepath.Join(temp, "tf")
	generated, err := commitCluster(dir)
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(filepath.Join(dir, "kubernetes.tf"), withInstanceType(generated, "m7i.large"), 0o600); err != nil {
		return 0, err
	}
	diffs, err := repeat(s, dir, "diff")
	if err != nil {
		return 0, err
	}
	ratio := ""
	if smaller > 0 {
		ratio = fmt.Sprintf("%.1f times the smaller", median(diffs, secondsOf)/smaller)
	}
	printRow("`diff` of one edit of "+filepath.Base(recording), diffs, ratio)
	return median(diffs, secondsOf), nil
}

func repeat(s settings, dir string, args ...string) (samples []sample, err error) {
	for range s.runs {
		one, err := runAlone(dir, args...)
		if err != nil {
			return nil, err
		}
		samples = append(samples, one)
	}
	return samples, nil
}

// measureLog times the worst case, in which each commit changes the cluster, and the best, in which none does.
func measureLog(commits int, dir string, oneDiff float64, s settings) error {
	generated, err := os.ReadFile(filepath.Join(dir, "kubernetes.tf"))
	if err != nil {
		return err
	}
	for _, branch := range []string{"edits", "unrelated-files"} {
		var stream bytes.Buffer
		for i := range commits {
			fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter bench <bench@example.com> %d +0000\ndata 5\nEdit\n", branch, 1_800_000_000+i)
			if i == 0 {
				stream.WriteString("from refs/heads/main\n")
			}
			name, content := "kubernetes.tf", withInstanceType(generated, fmt.Sprintf("m5.%dxlarge", i+2))
			if branch != "edits" {
				name, content = fmt.Sprintf("note-%d.md", i), []byte("A note.")
			}
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
		}
		if err := runGit(dir, stream.Bytes(), "fast-import", "--quiet"); err != nil {
			return err
		}
		logs, err := repeat(s, dir, "log", "main.."+branch)
		if err != nil {
			return err
		}
		perCommit := median(logs, secondsOf) / float64(commits)
		printRow(fmt.Sprintf("`log` of %d commits of %s", commits, branch), logs, fmt.Sprintf("a commit takes %.2f of one `diff`", perCommit/oneDiff))
	}
	return nil
}

// commitCluster makes a repository of a directory, and returns its kubernetes.tf.
func commitCluster(dir string) ([]byte, error) {
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "."}, {"commit", "-qm", "Adopt"}} {
		if err := runGit(dir, nil, args...); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(filepath.Join(dir, "kubernetes.tf"))
}

func runGit(dir string, input []byte, args ...string) error {
	command := exec.Command("git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
	command.Dir, command.Env, command.Stdin = dir, []string{"PATH=" + os.Getenv("PATH")}, bytes.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w\n%s", args[0], err, output)
	}
	return nil
}
