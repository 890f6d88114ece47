//go:build !windows

package terraform

import "syscall"

// detached keeps a process from the terminal's signals and from those to our process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
