//go:build unix

package kopsrun

import (
	"os/exec"
	"syscall"
)

// endWithChildren also ends the real kOps behind a version manager's script.
func endWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
