package git

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
)

// Ignored lists what Git ignores in the working tree, from its top. A directory stands for all that is in it.
// With a commit, it also lists what that one's rules ignore, so that a change cannot bring a file into sight.
func (r *Repository) Ignored(commit string) ([]string, error) {
	ignored, err := r.untrackedBy("--exclude-standard")
	if err != nil || commit == "" {
		return ignored, err
	}
	rules, err := r.ignoreRules(commit)
	if err != nil || len(rules) == 0 {
		return ignored, err
	}
	earlier, err := r.untrackedBy(rules...)
	return append(ignored, earlier...), err
}

func (r *Repository) untrackedBy(rules ...string) ([]string, error) {
	listing, err := r.output(append([]string{"ls-files", "-z", "--others", "--ignored", "--directory"}, rules...)...)
	return list.Map(fields(listing), func(name string) string { return strings.TrimSuffix(name, "/") }), err
}

// ignoreRules returns the lines of a commit's .gitignore files as options, which count from the top.
func (r *Repository) ignoreRules(commit string) ([]string, error) {
	listing, err := r.output("grep", "-z", "--text", "--no-textconv", "--no-color", "--no-line-number", "--no-column", "--basic-regexp",
		"-e", "^[^#]", commit, "--", ":(glob)**/.gitignore")
	var rules []string
	for line := range strings.Lines(listing) {
		file, rule, _ := strings.Cut(strings.TrimPrefix(line, commit+":"), "\x00")
		pattern, isException := strings.CutPrefix(strings.TrimSpace(rule), "!")
		if pattern == "" {
			continue
		}
		// One with a slash before its end counts from its file's directory, and any other at each depth below that.
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		pattern = "/" + strings.TrimSuffix(file, ".gitignore") + strings.TrimPrefix(pattern, "/")
		if isException {
			pattern = "!" + pattern
		}
		rules = append(rules, "--exclude="+pattern)
	}
	return rules, err
}
