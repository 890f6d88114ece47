// Command kops-adopt brings a running kOps cluster on AWS under Terraform without destroying anything.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/kops-adopt/kops-adopt/internal/cli"
)

// version is set by the release build.
var version string

func main() {
	// Later signals are swallowed too: Terraform needs a moment to stop, and the working copy must be removed.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that leaves, as `head` does, must not end the process before it has cleaned up and written its report.
	// Ignoring the signal would pass that on to Terraform.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	status := cli.Run(ctx, buildVersion(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	stop()
	os.Exit(status)
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
