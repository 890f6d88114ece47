package lab

import (
	"os"
	"path/filepath"
	"strings"
)

// OldKops is the last release that takes gossip and the classic load balancer, so the migrations need it for good.
const OldKops = "1.36.2"

// NewKops returns the newest release that is supported. Changing that one file moves all tests to another.
func NewKops() string {
	version, err := os.ReadFile(filepath.Join(kopsFolder(), "newest"))
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(version))
}

func kopsFolder() string { return filepath.Join(Root(), "testdata", "lab", "kops") }

// Kops is a release of kOps that has been built.
type Kops struct{ Folder string }

// InstallKops builds a release if it is not there, which takes some minutes.
func InstallKops(version string) (Kops, error) {
	folder, err := install("install-kops", version)
	return Kops{folder}, err
}

// Source returns a path in the release's Go module.
func (k Kops) Source(parts ...string) string {
	return filepath.Join(append([]string{k.Folder, "source"}, parts...)...)
}

// Bin is the folder to put on PATH. Its `kops` runs the release that Environ names, against the emulator.
func (Kops) Bin() string { return kopsFolder() }

// SSHKey is a public key for new clusters. Its private half was never kept.
func (Kops) SSHKey() string { return filepath.Join(kopsFolder(), "ssh_key.pub") }

// Environ is to be added to a Lab's.
func (k Kops) Environ() []string {
	return []string{"LAB_KOPS=" + k.Folder, "KOPS_STATE_STORE=s3://kops-state", "AWS_REGION=us-east-1"}
}
