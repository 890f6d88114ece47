// Package kopsrun runs the user's kops, so that it writes nothing to AWS and sees no kubeconfig.
package kopsrun

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/port"
)

// Program implements port.Kops. It is the name or the path of kops.
type Program string

// Fetch implements port.Kops.
func (p Program) Fetch(ctx context.Context, cluster string) ([]byte, error) {
	return p.run(ctx, "get", "all", "--name", cluster, "--output", "yaml")
}

// Version implements port.Kops.
func (p Program) Version(ctx context.Context) string {
	output, _ := p.run(ctx, "version", "--short")
	version, _ := kopsfile.ReadVersion(string(output))
	return version
}

// Reread implements port.Kops.
func (p Program) Reread(ctx context.Context, store port.Store) ([]byte, error) {
	dir, err := layOut(store)
	defer os.RemoveAll(dir)
	if err != nil {
		return nil, err
	}
	return p.run(ctx, "get", "all", "--name", store.Cluster, "--state", stateIn(dir), "--output", "yaml")
}

// withoutWrites are for the only tasks that write to the real store whatever the target. kOps then fails on a key that
// is not there, where it would make one.
const withoutWrites = "Keypair=ExistsAndValidates,Secret=ExistsAndValidates,MirrorKeystore=Ignore,MirrorSecrets=Ignore"

// allAtOnce keeps kOps from asking the cluster which Kubernetes it runs. Before 1.31 it never does, and lacks the flag.
const allAtOnce = "--ignore-kubelet-version-skew"

// Render implements port.Kops.
func (p Program) Render(ctx context.Context, store port.Store) (map[string][]byte, error) {
	dir, err := layOut(store)
	defer os.RemoveAll(dir)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(dir, "out")
	args := []string{
		"update", "cluster", "--name", store.Cluster, "--state", stateIn(dir), "--target", "terraform", "--out", out,
		"--create-kube-config=false", "--allow-kops-downgrade", "--lifecycle-overrides", withoutWrites,
	}
	_, err = p.run(ctx, append(args, allAtOnce)...)
	if err != nil && strings.Contains(err.Error(), "unknown flag: "+allAtOnce) {
		_, err = p.run(ctx, args...)
	}
	if err != nil {
		return nil, err
	}
	return readAll(os.DirFS(out))
}

// layOut returns a private folder that holds a store. The spec may hold passwords.
func layOut(store port.Store) (dir string, err error) {
	dir, err = os.MkdirTemp("", "kops-adopt-")
	for key, content := range store.Objects {
		name := filepath.Join(dir, "store", store.Cluster, key)
		if err == nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
		}
	}
	if err != nil {
		return dir, files.Unwritable("a copy of the spec", err, "Point TMPDIR at a writable directory.")
	}
	return dir, nil
}

func stateIn(dir string) string { return "file://" + filepath.ToSlash(filepath.Join(dir, "store")) }

func readAll(folder fs.FS) (map[string][]byte, error) {
	output := map[string][]byte{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			output[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	if err != nil {
		return nil, diag.Errorf(diag.CodeKops, "kOps reported no error, and its files cannot be read: %v.", err).Fixf("Make sure that --kops names kOps.")
	}
	return output, nil
}

// directFiles is the feature flag with which kOps writes its files to S3 by itself.
var directFiles = regexp.MustCompile(`-TerraformManagedFiles`)

// run stops at the first task that fails. kOps would try it again for ten minutes.
func (p Program) run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var stdout bytes.Buffer
	command := exec.CommandContext(ctx, string(p), args...)
	command.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull, "KOPS_FEATURE_FLAGS="+directFiles.ReplaceAllString(os.Getenv("KOPS_FEATURE_FLAGS"), ""))
	command.Stdout, command.WaitDelay = &stdout, time.Second
	endWithChildren(command)
	stderr, err := command.StderrPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return nil, diag.Errorf(diag.CodeKops, "Cannot run kOps: %v.", err).Fixf("Install kOps, or name it with --kops.")
	}

	var log log
	for lines := bufio.NewReader(stderr); log.failedTask == "" && err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		log.add(line)
	}
	if log.failedTask != "" {
		stop()
	}
	if err := command.Wait(); err != nil || log.failedTask != "" {
		return nil, log.explain(err, args)
	}
	return stdout.Bytes(), nil
}
