package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// committedFixture is a repository with the fixture in dir. Nothing in it needs the emulator or Terraform.
func committedFixture(t *testing.T, dir string) *site {
	t.Helper()
	l := commonLab(t, lab.Cluster{})
	s := newSite(t, l, l.Config).withStubs()
	s.setenv("DIR=" + dir)
	s.sh(0, `mv * "$TMPDIR" && mkdir -p "$DIR" && mv "$TMPDIR"/kubernetes.tf "$TMPDIR"/data "$DIR"`)
	s.sh(0, "git init -q -b main && git add . && git commit -qm 'Adopt the cluster'")
	return s
}

func TestHistoryPage(t *testing.T) {
	t.Parallel()
	page, s := readManual(t, "docs/history.md"), committedFixture(t, ".")
	regenerate := "python " + filepath.Join(lab.Root(), "testdata", "cluster", "regenerate.py")
	s.sh(0, "git tag good && git update-ref refs/remotes/origin/main HEAD")
	s.sh(0, regenerate+" --kubernetes 1.34.8 && git commit -qam 'Upgrade Kubernetes'")
	page.follow(s, "What does this pull request do?")

	s.sh(0, "sed -i s/ami-785db401/ami-0b2c3d4e/ kubernetes.tf && git commit -qam 'Take the new image'")
	page.follow(s, "What changed, when, and by whom?")

}

func TestExamplesReviewAForkWithoutCredentials(t *testing.T) {
	t.Parallel()
	type step struct{ Uses, Run string }
	github := readExample[struct {
		Env  struct{ DIR string }
		Jobs map[string]struct {
			Permissions map[string]string
			Steps       []step
		}
	}](t, "github-actions.yaml")
	gitlab := readExample[struct {
		Fork struct{ Script []string } `json:"review-fork"`
	}](t, "gitlab-ci.yaml")

	s := committedFixture(t, github.Env.DIR)
	base := strings.TrimSpace(s.sh(0, "git rev-parse HEAD").stdout)
	s.sh(0, `git branch -M main && git checkout -qb fork && sed -i s/ami-785db401/ami-0b2c3d4e/ "$DIR/kubernetes.tf" && git commit -qam Edit`)
	// GitHub checks out the merge with a main that has moved on since the pull request's base.sha.
	s.sh(0, `git checkout -q main && sed -i s/t3.large/m5.large/ "$DIR/kubernetes.tf" && git commit -qam Resize && git merge -q --no-edit fork`)
	s.setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA="+base, "GITHUB_STEP_SUMMARY="+s.path("summary.md"))

	job := github.Jobs["review-fork"]
	equal(t, "the job's permissions", fmt.Sprint(job.Permissions), "map[contents:read]")
	for _, step := range job.Steps {
		equal(t, step.Uses+" gives credentials", strings.Contains(step.Uses, "credentials"), false)
	}
	s.sh(0, job.Steps[len(job.Steps)-1].Run)
	contains(t, s.read("summary.md"), "kops-adopt diff: ok", "0b2c3d4e")
	equal(t, "main's change is blamed on the fork", strings.Contains(s.read("summary.md"), "m5.large"), false)
	s.sh(0, "git checkout -q fork")
	s.sh(0, strings.Join(gitlab.Fork.Script, "\n"))
	contains(t, s.read("review.md"), "kops-adopt diff: ok", "0b2c3d4e")
}
