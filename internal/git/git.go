// Package git reads a repository through the git program. It uses only plumbing that reads: nothing is checked out,
// so no filter, text conversion or hook applies, and nothing is fetched.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// Repository is one with a working tree. Close it, to end the processes that it keeps.
type Repository struct {
	ctx context.Context
	top string

	mutex           sync.Mutex // for all below
	sizes, contents *batch
	failure         error
	recent          *lru.Cache[string, []byte] // small objects, which the commits of a log mostly share
}

// Open runs nothing yet. top is the directory that holds .git: left to search, Git would take a committed directory
// that looks like a bare repository, with its configuration.
func Open(ctx context.Context, top string) *Repository {
	recent, _ := lru.New[string, []byte](mostKept) // which fails only for a size below 1
	return &Repository{ctx: ctx, top: top, recent: recent}
}

// The bounds on the objects that are kept.
const (
	mostKept    = 512
	largestKept = 128 << 10
)

// safeOptions outweigh any configuration.
var safeOptions = []string{
	"--no-pager", "--no-replace-objects", "--work-tree=.",
	"-c", "core.fsmonitor=", // a program that Git runs when it reads the index
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "safe.bareRepository=explicit",
}

var safeEnvironment = []string{
	"GIT_NO_LAZY_FETCH=1",  // a partial clone would fetch what it lacks
	"GIT_ALLOW_PROTOCOL=",  // the same, for a Git that is too old to know the above
	"GIT_OPTIONAL_LOCKS=0", // leave the index alone
	"GIT_TERMINAL_PROMPT=0",
	"LC_ALL=C",
}

// command returns one that has not started, and where its complaints will be.
func (r *Repository) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	// In a hook, GIT_DIR and its like name the hook's repository. The user's configuration may hold safe.directory.
	redirects := func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_CONFIG_")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(r.ctx, "git", slices.Concat(safeOptions, args)...)
	command.Dir = r.top
	command.Env = append(slices.DeleteFunc(os.Environ(), redirects), safeEnvironment...)
	command.Stderr = &stderr
	return command, &stderr
}

// output runs a command. One that exits 1 has no answer, which is no error.
func (r *Repository) output(args ...string) (string, error) {
	command, stderr := r.command(args...)
	stdout, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	if err != nil {
		return "", r.explain(err, stderr)
	}
	return strings.TrimSuffix(string(stdout), "\n"), nil
}

func (r *Repository) explain(err error, stderr *bytes.Buffer) error {
	complaint := strings.TrimSpace(stderr.String())
	switch {
	case r.ctx.Err() != nil:
		return diag.Errorf(diag.CodeInterrupted, "Interrupted.").Fixf("Run the command again.")
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, exec.ErrDot):
		return diag.Errorf(diag.CodeGit, "There is no git on the PATH, and %s is a Git repository.", r.top).
			Fixf("Install Git, or compare two directories that lie in no repository.")
	case strings.Contains(complaint, "promisor"), strings.Contains(complaint, "lazy fetch"):
		return lacksObjects()
	case strings.Contains(complaint, "safe.directory"):
		return diag.Errorf(diag.CodeGit, "Git refuses to read %s, which belongs to another user.", r.top).
			Fixf("If you trust its owner, say so:").
			Run(shell.Other("git", "config --global --add safe.directory").Operand(r.top))
	case complaint == "":
		complaint = err.Error()
	}
	return diag.Errorf(diag.CodeGit, "Git cannot read %s:\n  %s", r.top, strings.ReplaceAll(complaint, "\n", "\n  ")).
		Fixf("Mend what it reports. This checks the repository:").Run(shell.Other("git", "fsck"))
}

func lacksObjects() error {
	return diag.Errorf(diag.CodeGit,
		"The clone lacks files of a revision, as a partial one does, and kops-adopt fetches nothing.").
		Fixf("Fetch them:").Run(shell.Other("git", "fetch --refetch --no-filter"))
}

// fields splits the output of -z.
func fields(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}
