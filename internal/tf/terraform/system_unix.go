//go:build !windows

package terraform

import (
	"os"
	"syscall"
)

// detached keeps a process from the terminal's signals and from those to our process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// lockState takes the lock of the local backend, if nobody holds it. Closing the file releases it.
func lockState(state *os.File) bool {
	return syscall.FcntlFlock(state.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}) == nil
}

// releaseForRename has nothing to do: an open file can be replaced.
func releaseForRename(*os.File) {}
