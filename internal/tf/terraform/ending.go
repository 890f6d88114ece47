package terraform

import (
	"errors"
	"os/exec"
	"strings"
	"syscall"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// A shell around a program reports a signal as this plus the signal's number.
const (
	shellSignalBase = 128
	lastSignal      = 31
)

// UnexplainedEnd returns the finding for a program that was killed, or that failed and wrote nothing. Else it is nil.
func UnexplainedEnd(code diag.Code, program, doing string, err error, output string) *diag.Finding {
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited {
		return nil
	}
	lastWords := Excerpt(output)
	if signal, wasKilled := signalOf(exit); wasKilled {
		finding := diag.Errorf(code, "%s was ended by signal %d (%v) while %s.", program, int(signal), signal, doing)
		if lastWords != "" {
			finding.Message += " It had written:\n" + lastWords
		}
		return finding.Fixf("If the system ran out of memory, give it more, or lower --parallelism. " +
			"If a time limit ended it, raise that. Then run the command again.")
	}
	if strings.TrimSpace(output) == "" {
		return diag.Errorf(code, "%s exited with status %d while %s, and gave no reason.", program, exit.ExitCode(), doing).
			Fixf("Check that it runs by itself in this directory, with any wrapper around it. Then run the command again.")
	}
	return nil
}

func signalOf(exit *exec.ExitError) (signal syscall.Signal, wasKilled bool) {
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal(), true
	}
	number := exit.ExitCode() - shellSignalBase
	return syscall.Signal(number), 0 < number && number <= lastSignal
}
