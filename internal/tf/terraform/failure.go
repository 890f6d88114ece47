package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// legacyProvider has "-" for its namespace. So do GitLab's URLs, but not right after a registry's host.
var legacyProvider = regexp.MustCompile(`\bregistry\.(terraform\.io|opentofu\.org)/-/`)

// pushRejected is what Terraform says when it has compared lineage and serial, before it writes anything.
var pushRejected = regexp.MustCompile(`cannot (import|overwrite existing) state with`)

var missingProvider = regexp.MustCompile(`unavailable\s+provider|Missing required provider`)

// badVariable matches the errors about a variable's type or validation, in the root module or another.
var badVariable = regexp.MustCompile(`Error: Invalid (default )?value for (input variable|variable|module argument)`)

var diskFull = regexp.MustCompile(`no\s+space\s+left\s+on\s+device|disk\s+quota\s+exceeded|file\s+too\s+large`)

// outputOf returns what Terraform wrote to stderr, or else the error's own text.
func outputOf(err error) string {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if exited && len(exit.Stderr) > 0 {
		return string(exit.Stderr)
	}
	// terraform-exec puts it after a line with the exit status.
	if _, stderr, _ := strings.Cut(err.Error(), "\n"); exited {
		return stderr
	}
	return err.Error()
}

// failureOf is failure for a process that has ended with err, perhaps without a word.
func (p *Program) failureOf(doing string, err error, output string) *port.Failure {
	if finding := UnexplainedEnd(diag.CodeTerraform, p.tool.Name(), doing, err, output); finding != nil {
		return &port.Failure{Cause: port.OtherCause, Finding: finding}
	}
	return p.failure(doing, cmp.Or(output, err.Error()))
}

// failure tells Terraform's errors apart, and words them for the user.
func (p *Program) failure(doing, output string) *port.Failure {
	output = printable(output)
	cause := causeOf(output)
	if cause == port.LockHeld {
		held := diag.Errorf(diag.CodeStateLocked, "The state lock cannot be had, so nothing was written:\n%s", excerpt(lockDetails(output))).
			Fixf("Wait for its holder, with --lock-timeout if you like. For a lock that was left behind, see docs/recover.md.")
		return &port.Failure{Cause: cause, Finding: held}
	}
	finding := diag.Errorf(diag.CodeTerraform, "%s stopped on an error while %s:\n%s", p.tool.Name(), doing, excerpt(withoutValues(output)))
	return &port.Failure{Cause: cause, Finding: finding.Advising(fixFor(output))}
}

func causeOf(output string) port.Cause {
	switch {
	case diskFull.MatchString(output): // also where it is the lock that cannot be written
		return port.OtherCause
	case strings.Contains(output, "Error acquiring the state lock"):
		return port.LockHeld
	case pushRejected.MatchString(output):
		return port.PushRejected
	case legacyProvider.MatchString(output):
		return port.LegacyProvider
	case missingProvider.MatchString(output):
		return port.MissingProvider
	case strings.Contains(output, "Instance cannot be destroyed"):
		return port.DestroyPrevented
	default:
		return port.OtherCause
	}
}

func fixFor(output string) diag.Advice {
	switch {
	case diskFull.MatchString(output):
		return diag.Advise(diag.MakeRoom)
	case strings.Contains(output, "AccessDenied") || strings.Contains(output, "UnauthorizedOperation"):
		return diag.Advise("Allow the call that it names; docs/iam.md has the whole read-only policy.")
	case strings.Contains(output, "Backend initialization required"):
		return diag.Advise("The backend block has changed. kops-adopt never reconfigures a backend, so do that yourself:", shell.Terraform("init"))
	case strings.Contains(output, "Missing workspace mapping"):
		return diag.Advise("kops-adopt cannot pass TF_WORKSPACE to a `cloud` block with no `workspaces`. Name the workspace or its tags in the block.")
	case strings.Contains(output, "No value for required variable"):
		return diag.Advise("Give it a value with --var, --var-file, a terraform.tfvars file or TF_VAR_NAME.")
	default:
		return diag.Advise("Mend what it reports, and run the command again.")
	}
}

// lockDetails drops Terraform's closing advice, which is to turn the lock off.
func lockDetails(output string) string {
	for _, advice := range []string{"Terraform acquires a state lock", "OpenTofu acquires a state lock"} {
		output, _, _ = strings.Cut(output, advice)
	}
	return output
}

// excerpt indents the start of Terraform's output; one cause often gives an error for every resource.
func excerpt(output string) string {
	const most = 30
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			lines = append(lines, "  "+line)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("  (%d more lines)", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
