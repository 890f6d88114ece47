// Package lab runs the emulator for the end-to-end tests and the benchmark. The product never imports it.
package lab

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Root returns the top of the repository, from the working directory.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

var installing sync.Mutex

// Tools installs a set of programs if it is not there, and returns its folder.
func Tools(set string) (string, error) { return install("install-tools", set) }

func install(script, what string) (string, error) {
	installing.Lock()
	defer installing.Unlock()
	command := exec.Command(filepath.Join(Root(), "testdata", "lab", script), what)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", script, what, err)
	}
	return strings.TrimSpace(string(output)), nil
}

// Cluster says what to bring up: a recording's directory, an account for kOps, or else the project's own fixture.
type Cluster struct {
	ForKops   bool // the account has only a state store and a hosted zone
	Recording string
	Groups    int // instance groups to add to the fixture
}

// Lab is a running emulator with a cluster in it.
type Lab struct {
	Endpoint string
	Config   string // the cluster's Terraform directory; copy it before use

	tools   string
	temp    string
	process *exec.Cmd
	stdin   io.Closer
}

// Start brings a cluster up on a free loopback port.
func Start(cluster Cluster) (_ *Lab, err error) {
	l := &Lab{Config: filepath.Join(cluster.Recording, "tf")}
	if l.tools, err = Tools("current"); err != nil {
		return nil, err
	}
	if l.temp, err = os.MkdirTemp("", "kops-adopt-lab-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()

	args := []string{filepath.Join(Root(), "testdata", "lab", "awslab.py"), "--exit-with-stdin"}
	if cluster.Recording != "" {
		args = append(args, "--replay", filepath.Join(cluster.Recording, "calls.jsonl.gz"))
	}
	var log bytes.Buffer
	process := l.python(args...)
	process.Stderr = &log
	stdin, inErr := process.StdinPipe()
	stdout, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var ready bool
	if l.Endpoint, ready = strings.CutPrefix(strings.TrimSpace(line), "ready "); !ready {
		return nil, fmt.Errorf("the emulator did not start: %w\n%s", errors.Join(stdin.Close(), process.Wait()), &log)
	}
	l.process, l.stdin = process, stdin

	switch {
	case cluster.ForKops:
		l.Config = l.temp
		_, err = l.Python(filepath.Join(kopsFolder(), "account.py"))
	case cluster.Recording == "":
		l.Config = filepath.Join(l.temp, "tf")
		_, err = l.Python(filepath.Join(Root(), "testdata", "cluster", "create.py"), l.Config, "--groups", strconv.Itoa(cluster.Groups))
	}
	if err != nil {
		return nil, err
	}
	return l, l.ResetCalls()
}

// Close stops the emulator.
func (l *Lab) Close() {
	if l.process != nil {
		_ = l.stdin.Close()
		_ = l.process.Wait()
	}
	_ = os.RemoveAll(l.temp)
}

// Environ leads AWS clients to the emulator and Terraform to the providers of a set of tools, and nowhere else.
func (l *Lab) Environ(tools string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc([]string{"AWS_", "TF_", "TG_", "KUBE", "KOPS_", "GITHUB_", "NO_COLOR"}, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
	return append(inherited,
		"AWS_ENDPOINT_URL="+l.Endpoint, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE="+filepath.Join(l.temp, "no-config"), "AWS_SHARED_CREDENTIALS_FILE="+filepath.Join(l.temp, "no-credentials"),
		"TF_CLI_CONFIG_FILE="+filepath.Join(tools, "terraformrc"), "CHECKPOINT_DISABLE=1", "NO_PROXY=127.0.0.1", "PYTHONDONTWRITEBYTECODE=1",
		"PATH="+filepath.Join(tools, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func (l *Lab) python(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(l.tools, "bin", "python"), args...)
	command.Env = l.Environ(l.tools)
	return command
}

// Python runs the interpreter that has boto3, against the emulator.
func (l *Lab) Python(args ...string) (string, error) {
	var stderr bytes.Buffer
	command := l.python(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("python: %w\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}

// Calls are the emulator's counts, by IAM action.
type Calls struct {
	Total     int
	Throttled int
	Calls     map[string]int
	Writes    map[string]int
	Keys      map[string][]string // the services that each access key called
}

// Faults are what the emulator does to every call.
type Faults struct {
	LatencyMS  int      `json:"latency_ms,omitempty"`
	Deny       []string `json:"deny,omitempty"`       // as a service control policy would
	AllowOnly  []string `json:"allow_only,omitempty"` // the caller's own policy
	Burst      int      `json:"burst,omitempty"`      // the size of each action's token bucket
	PerSecond  float64  `json:"per_second,omitempty"` // how fast a bucket fills
	ShortPages bool     `json:"short_pages,omitempty"`
}

// Calls returns the counts since the last reset.
func (l *Lab) Calls() (Calls, error) { return l.control(http.MethodGet, "calls", nil) }

// ResetCalls zeroes the counts.
func (l *Lab) ResetCalls() error {
	_, err := l.control(http.MethodDelete, "calls", nil)
	return err
}

// SetFaults replaces the faults.
func (l *Lab) SetFaults(faults Faults) error {
	body, _ := json.Marshal(faults)
	_, err := l.control(http.MethodPost, "faults", body)
	return err
}

// AddVolumes makes volumes that have nothing to do with the cluster.
func (l *Lab) AddVolumes(region string, count int) error {
	_, err := l.control(http.MethodPost, "volumes", fmt.Appendf(nil, `{"region": %q, "count": %d}`, region, count))
	return err
}

func (l *Lab) control(method, route string, body []byte) (calls Calls, err error) {
	request, err := http.NewRequest(method, l.Endpoint+"/_lab/"+route, bytes.NewReader(body))
	if err != nil {
		return calls, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return calls, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&calls)
	return calls, err
}
