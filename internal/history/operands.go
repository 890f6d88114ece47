package history

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/git"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// Sides returns what the operands of diff name: none, one or two directories or revisions of dir, or one range.
func (r *Reader) Sides(dir string, operands []string) (before, after port.Version, err error) {
	before, after, err = r.sides(dir, operands)
	after.Base = before.Commit
	return before, after, err
}

func (r *Reader) sides(dir string, operands []string) (before, after port.Version, err error) {
	after = port.Version{Name: "the working tree", Dir: dir}
	if len(operands) == 0 {
		before, err = r.revision(dir, "HEAD")
		return before, after, err
	}
	if len(operands) == 1 && isRange(operands[0]) && !isDirectory(operands[0]) {
		return r.ends(dir, operands[0])
	}
	if before, err = r.side(dir, operands, 0); err == nil && len(operands) == 2 {
		after, err = r.side(dir, operands, 1)
	}
	return before, after, err
}

// At returns the directories of some versions as they were at a revision.
func (r *Reader) At(revision string, versions ...port.Version) ([]port.Version, error) {
	var earlier []port.Version
	for _, version := range versions {
		then, err := r.revision(version.Dir, revision)
		if err != nil {
			return nil, err
		}
		earlier = append(earlier, then)
	}
	return earlier, nil
}

// Span returns where the log of a revision or a range starts, and the commit at which it ends, if there is one.
func (r *Reader) Span(dir, revisions string) (tip port.Version, since string, err error) {
	if isRange(revisions) {
		base, tip, err := r.ends(dir, revisions)
		return tip, base.Commit, err
	}
	tip, err = r.revision(dir, revisions)
	if err != nil && isDirectory(revisions) {
		err = diag.Errorf(diag.CodeUsage, "%s is a directory, and log takes revisions.", revisions).
			Fixf("Name it with --dir:").Run(shell.Ours("log").Flag("--dir", revisions))
	}
	return tip, "", err
}

func isDirectory(operand string) bool {
	info, err := os.Stat(operand)
	return err == nil && info.IsDir()
}

// isPath reports whether an operand is spelt as no revision can be.
func isPath(operand string) bool {
	parts := strings.Split(filepath.ToSlash(operand), "/")
	return filepath.IsAbs(operand) || slices.Contains(parts, ".") || slices.Contains(parts, "..")
}

func isRange(operand string) bool { return strings.Contains(operand, "..") && !isPath(operand) }

func (r *Reader) side(dir string, operands []string, i int) (port.Version, error) {
	operand := operands[i]
	switch {
	case isDirectory(operand) && r.isRevisionToo(dir, operand):
		return port.Version{}, ambiguous(operands, i)
	case isDirectory(operand):
		return port.Version{Name: operand, Dir: operand}, nil
	case isPath(operand):
		return port.Version{}, diag.Errorf(diag.CodeUsage, "%s is not a directory.", operand).
			Fixf("Name the directory that kOps wrote its Terraform to, or the root module that calls it.")
	case isRange(operand):
		return port.Version{}, diag.Errorf(diag.CodeUsage, "%s is a range, which names both sides.", operand).
			Fixf("Give it alone:").Run(shell.Ours("diff").Operand(operand))
	default:
		return r.revision(dir, operand)
	}
}

// isRevisionToo keeps a committed directory from standing in for the revision that a pipeline means.
func (r *Reader) isRevisionToo(dir, operand string) bool {
	if isPath(operand) {
		return false
	}
	_, err := r.revision(dir, operand)
	return err == nil || isRange(operand)
}

func ambiguous(operands []string, i int) error {
	with := func(spelling string) shell.Command {
		command := shell.Ours("diff")
		for _, operand := range slices.Replace(slices.Clone(operands), i, i+1, spelling) {
			command = command.Operand(operand)
		}
		return command
	}
	// ~0 is the commit itself.
	from, dots, to := splitRange(operands[i])
	asRevision := cmp.Or(from, "HEAD") + "~0" + dots + to
	return diag.Errorf(diag.CodeUsage, "%s is both a directory and a revision.", operands[i]).
		Fixf("For the directory:").Run(with("./"+operands[i])).
		Then("For the revision:", with(asRevision))
}

func splitRange(operand string) (from, dots, to string) {
	for _, dots := range []string{"...", ".."} {
		if from, to, found := strings.Cut(operand, dots); found {
			return from, dots, to
		}
	}
	return operand, "", ""
}

// ends reads A..B and A...B as `git diff` does.
func (r *Reader) ends(dir, operand string) (before, after port.Version, err error) {
	from, dots, to := splitRange(operand)
	if before, err = r.revision(dir, cmp.Or(from, "HEAD")); err != nil {
		return before, after, err
	}
	if after, err = r.revision(dir, cmp.Or(to, "HEAD")); err != nil || dots == ".." {
		return before, after, err
	}
	repository := r.repositoryAt(locate(dir).top)
	if before.Commit, err = repository.MergeBase(before.Commit, after.Commit); err == nil && before.Commit == "" {
		err = orShallow(repository,
			diag.Errorf(diag.CodeGit, "%s and %s have no common ancestor.", before.Name, after.Name).
				Fixf("Compare them as they are:").Run(shell.Ours("diff").Operand(before.Name).Operand(after.Name)))
	}
	before.Name = "the merge base with " + before.Name
	return before, after, err
}

func (r *Reader) revision(dir, name string) (port.Version, error) {
	at := locate(dir)
	if !at.isRepository {
		return port.Version{}, diag.Errorf(diag.CodeGit, "%s lies in no Git repository, so it has no revision %q.", at.top, name).
			Fixf("Point --dir into a repository, or give diff two directories.")
	}
	repository := r.repositoryAt(at.top)
	commit, err := repository.Resolve(name)
	switch {
	case err != nil:
		return port.Version{}, err
	case commit != "":
		return port.Version{Name: name, Dir: dir, Commit: commit}, nil
	case name == "HEAD":
		return port.Version{}, diag.Errorf(diag.CodeGit, "This branch has no commit yet.").
			Fixf("Commit the configuration, or give diff two directories.")
	default:
		return port.Version{}, orShallow(repository,
			diag.Errorf(diag.CodeGit, "The repository has no revision %q.", name).
				Fixf("Correct the name. If it is new to this clone, fetch it:").Run(shell.Other("git", "fetch")))
	}
}

// orShallow gives the likelier cause, where a clone has only a part of the history.
func orShallow(repository *git.Repository, finding *diag.Finding) error {
	if !repository.IsShallow() {
		return finding
	}
	return diag.Errorf(diag.CodeGit, "%s The clone is shallow, as a CI system's often is.", finding.Message).
		Fixf("Fetch the whole history, of every branch:").
		Run(shell.Other("git", "fetch --unshallow origin").Operand("+refs/heads/*:refs/remotes/origin/*"))
}
