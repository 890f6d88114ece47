package git

import (
	"bufio"
	"bytes"
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
)

// Resolve returns the ID of a revision's commit, or "" if there is none.
func (r *Repository) Resolve(revision string) (string, error) {
	if strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") { // an option, and an exclusion
		return "", nil
	}
	return r.output("rev-parse", "--verify", "--quiet", revision+"^{commit}")
}

// MergeBase returns the best common ancestor of two commits, or "" if the clone has none.
func (r *Repository) MergeBase(a, b string) (string, error) { return r.output("merge-base", a, b) }

// IsShallow reports whether the clone's history is cut off.
func (r *Repository) IsShallow() bool {
	answer, _ := r.output("rev-parse", "--is-shallow-repository") // asked only to explain another failure
	return answer == "true"
}

// FirstParents yields a commit and its first parents, but for those that since can reach, if that is set.
func (r *Repository) FirstParents(tip, since string) iter.Seq2[port.Commit, error] {
	args := []string{"rev-list", "--first-parent", "--encoding=UTF-8", "--format=%H%x00%P%x00%aI%x00%an%x00%s", tip}
	if since != "" {
		args = append(args, "^"+since)
	}
	return func(yield func(port.Commit, error) bool) {
		command, stderr := r.command(append(args, "--")...)
		stdout, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			yield(port.Commit{}, r.explain(err, stderr))
			return
		}
		lines := bufio.NewReader(stdout)
		for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
			if commit, isCommit := r.parseCommit(line); isCommit && !yield(commit, nil) {
				_ = command.Process.Kill()
				_ = command.Wait()
				return
			}
		}
		if err := command.Wait(); err != nil {
			yield(port.Commit{}, r.explain(err, stderr))
		}
	}
}

// parseCommit passes over the line that rev-list puts before each of ours.
func (r *Repository) parseCommit(line string) (port.Commit, bool) {
	parts := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 5)
	if len(parts) < 5 {
		return port.Commit{}, false
	}
	commit := port.Commit{ID: parts[0], Author: parts[3], Subject: parts[4]}
	commit.Parent, _, _ = strings.Cut(parts[1], " ")
	commit.Date, _ = time.Parse(time.RFC3339, parts[2]) // a commit may hold any date
	if commit.Parent == "" {
		// A shallow clone hides the parents that it lacks, but the object still names them.
		object, _ := r.read(commit.ID)
		headers, _, _ := bytes.Cut(object, []byte("\n\n"))
		commit.IsCut = bytes.Contains(headers, []byte("\nparent "))
	}
	return commit, true
}

// Files lists those of a commit, or with none, those of the working tree that Git does not ignore.
func (r *Repository) Files(commit string) ([]string, error) {
	if commit != "" {
		listing, err := r.output("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
		return fields(listing), err
	}
	listing, err := r.output("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return list.Where(fields(listing), func(name string) bool {
		_, err := os.Lstat(filepath.Join(r.top, name))
		return err == nil
	}), err
}

// NotInIndex returns those of some files that are untracked or changed. One in conflict is neither: Git has its sides.
func (r *Repository) NotInIndex(names []string) ([]string, error) {
	listed := func(options ...string) ([]string, error) {
		listing, err := r.output(slices.Concat([]string{"--literal-pathspecs", "ls-files", "-z"}, options, []string{"--"}, names)...)
		return fields(listing), err
	}
	changed, err := listed("--modified", "--others")
	inConflict, conflictErr := listed("--unmerged")
	return list.Where(changed, func(name string) bool {
		return !slices.ContainsFunc(inConflict, func(entry string) bool { return strings.HasSuffix(entry, "\t"+name) })
	}), cmp.Or(err, conflictErr)
}
