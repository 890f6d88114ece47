package e2e

import (
	"bufio"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

var signals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL}

// interrupt starts an import, sends a signal to its process group as a terminal would, and returns the exit status.
// The signal comes once the progress lines reach a phase, and then ready returns.
func (s *site) interrupt(signal syscall.Signal, phase string, ready func(), args ...string) int {
	s.t.Helper()
	command := s.command(binary, append([]string{"import", "--yes"}, args...)...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr := must(command.StderrPipe())(s.t)
	noError(s.t, command.Start())

	var seen strings.Builder
	for lines := bufio.NewScanner(stderr); !strings.Contains(seen.String(), phase); seen.WriteString(lines.Text() + "\n") {
		if !lines.Scan() {
			s.t.Fatalf("import ended before %q:\n%s", phase, &seen)
		}
	}
	ready()
	noError(s.t, syscall.Kill(-command.Process.Pid, signal))
	_, _ = io.Copy(io.Discard, stderr)
	_ = command.Wait()
	return command.ProcessState.ExitCode()
}

// interruptCommand is interrupt with the signal inside one Terraform command, which is held until well after it.
func (s *site) interruptCommand(signal syscall.Signal, phase, command string, args ...string) int {
	s.t.Helper()
	s.remove("began")
	slow := s.intercept(command, 1, "touch began && sleep 2")
	began := func() { eventually(s.t, command+" began", func() bool { return s.exists("began") }) }
	return s.interrupt(signal, phase, began, append(args, "--terraform", slow)...)
}

// interruptDuring lands the signal inside Terraform's work in a phase, where there is any.
func (s *site) interruptDuring(signal syscall.Signal, phase string) int {
	s.t.Helper()
	if phase == "Installing" {
		// From a mirror, init would be over before the signal came.
		return s.interruptCommand(signal, phase, "init")
	}
	wait := map[string]time.Duration{"Importing": 1500 * time.Millisecond, "Proving": time.Second}[phase]
	return s.interrupt(signal, phase, func() { time.Sleep(wait) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func TestLongSignalBeforeThePush(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.editState(func(st *state) { st.resource(etcdMain).Name = "old" })
	s.remove(tfconfig.OverrideFile)
	before := s.read(stateFile)

	for _, phase := range []string{"Reading the configuration", "Installing", "Reading the state", "Matching", "Importing", "Proving"} {
		for _, signal := range signals {
			s.remove(".terraform")
			status := s.interruptDuring(signal, phase)
			if signal != syscall.SIGKILL {
				equal(t, signal.String()+" in "+phase+": exit status", status, 1)
			}
			if s.read(stateFile) != before || s.exists(tfconfig.OverrideFile) {
				t.Fatalf("%s in %q changed the state or the pins", signal, phase)
			}
		}
	}
	equal(t, "the next run writes", s.ok("import", "--yes").StateWritten, true)
	s.requireAdopted()
}

func TestLongSignalDuringThePush(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} { // SIGINT takes the same way as SIGTERM
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := adoptedFixture(t)
			s.addOrphan()
			s.remove(tfconfig.OverrideFile)
			status := s.interruptCommand(signal, "Writing", "state push", "--forget", orphan)
			if signal != syscall.SIGKILL {
				equal(t, "exit status", status, 0)
			}

			eventually(t, "the push ended", func() bool {
				content, _ := os.ReadFile(s.path(stateFile))
				return len(content) > 0 && !strings.Contains(string(content), `"deploy"`) && !s.exists("."+stateFile+".lock.info")
			})
			equal(t, "in the state", len(s.state().ids()), fixtureSize)
			equal(t, "the next run writes", s.ok("import", "--yes").StateWritten, false)
		})
	}
}
