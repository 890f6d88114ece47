package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// atTerminal runs kops-adopt on a pseudo-terminal, with the answers typed ahead. Both streams come back as stdout.
func (s *site) atTerminal(answers string, args ...string) outcome {
	s.t.Helper()
	const script = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"
	command := s.command("python", append([]string{"-c", script, binary}, args...)...)
	command.Stdin, command.Env = strings.NewReader(answers), append(command.Env, "TERM=xterm")
	return s.finish(command)
}

func TestImportAsksAtATerminal(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.remove(tfconfig.OverrideFile)
	before := s.read(stateFile)

	for _, answers := range []string{"no\n", "forget\ny\n"} {
		o := s.atTerminal(answers, "import")
		equal(t, "exit status after "+answers, o.status, 2)
		equal(t, "the state after "+answers, s.read(stateFile), before)
		contains(t, o.stdout, orphan, "\x1b[1;31m")
	}

	s.setenv("NO_COLOR=1")
	o := s.atTerminal("forget\nyes\n", "import")
	equal(t, "exit status", o.status, 0)
	equal(t, "in the state", len(s.state().ids()), fixtureSize)
	question, _, _ := strings.Cut(o.stdout, "Write this?")
	contains(t, question, "123456789012", "eu-west-1", "local (terraform.tfstate)", "default", "0 to destroy", `"forget" or "destroy"`,
		"health_check_grace_period: 0 -> 300", "kOps sets no grace period")
	equal(t, "colour under NO_COLOR", strings.Contains(o.stdout, "\x1b[1"), false)
}
