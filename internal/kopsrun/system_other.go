//go:build !unix

package kopsrun

import "os/exec"

func endWithChildren(*exec.Cmd) {}
