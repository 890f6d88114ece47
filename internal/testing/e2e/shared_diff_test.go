//go:build shared

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (s *site) commitSources() {
	s.t.Helper()
	s.withStubs().sh(0, "git init -q && git add *.tf data && git commit -qm Adopt")
}

// imageName is what only AWS can tell of a review.
var imageName = regexp.MustCompile(`(ami-\w+) \([^)]*\)`)

// requireSameAsDiff requires that diff says what check has, but for the codes that it lists as not checked.
func (s *site) requireSameAsDiff(checked outcome) {
	s.t.Helper()
	fromFiles := s.run(checked.status, "diff")
	var unchecked []string
	for _, skipped := range fromFiles.Skipped {
		codes, _, _ := strings.Cut(skipped, ":")
		unchecked = append(unchecked, strings.Split(codes, ", ")...)
	}
	unchecked = slices.DeleteFunc(unchecked, func(code string) bool { return code == "outage" || code == "version-skew" })

	// Only AWS can tell that it spells a value otherwise, or has already what the files add.
	isOfAWS := func(line review.Line) bool {
		return line.Topic == review.Harmless || slices.ContainsFunc(checked.Findings, func(f *diag.Finding) bool {
			return f.Code == diag.CodeDuplicate && slices.Contains(line.Addresses, f.Address)
		})
	}
	// A plan does not say which providers the earlier files required.
	isOfTheFiles := func(line review.Line) bool { return line.Text == "the setting required_providers changes" }
	said := func(o outcome) []string {
		var lines, codes []string
		for _, line := range o.Review.Lines {
			if !isOfAWS(line) && !isOfTheFiles(line) {
				lines = append(lines, fmt.Sprintf("%s %s: %s", line.Topic, line.Subject, imageName.ReplaceAllString(line.Text, "$1")))
			}
		}
		for _, finding := range o.Findings {
			if !slices.Contains(unchecked, string(finding.Code)) {
				codes = append(codes, fmt.Sprint(finding.Severity, " ", finding.Code))
			}
		}
		return append(lines, words.Union(codes)...)
	}
	if diff := cmp.Diff(said(checked), said(fromFiles)); diff != "" {
		s.t.Errorf("check (-) and diff (+) disagree:\n%s", diff)
	}
}

func requireDiffAgrees(t *testing.T, cluster, folder string) {
	t.Helper()
	s := adoptedRecording(t, cluster)
	s.commitSources()
	s.regenerate(cluster, folder)
	s.ok("pins", "tidy", "--offline")
	status := s.finish(s.command(s.binary, "diff")).status
	s.requireSameAsDiff(s.run(status, "check"))
}

// The matrix has every folder.
func TestSharedDiffAgreesWithALiveCheck(t *testing.T) {
	t.Parallel()
	requireDiffAgrees(t, "full-1.36", "tf-promoted")
}

func TestSharedCheckIsLittleLongerThanDiff(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"tf-k8s-patch", "tf-k8s-minor"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			s := adoptedRecording(t, "full-1.36")
			s.commitSources()
			s.regenerate("full-1.36", folder)
			fromFiles, checked := s.ok("diff").stdout, s.ok("check").stdout
			added := strings.Count(checked, "\n") - strings.Count(fromFiles, "\n")
			if t.Logf("check adds %d lines", added); added > 5 {
				t.Errorf("that is more than five:\n%s\n%s", fromFiles, checked)
			}
		})
	}
}
