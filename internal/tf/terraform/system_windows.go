package terraform

import (
	"os"
	"syscall"
)

// detached keeps a process from the console's Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// lockState has nothing to do: while Terraform holds its lock, the file can neither be read nor replaced.
func lockState(*os.File) bool { return true }

// releaseForRename closes the file, since an open one cannot be replaced.
func releaseForRename(state *os.File) { _ = state.Close() }
