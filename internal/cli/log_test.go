package cli

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/report"
)

// logOf spells each entry of a JSON log: its subject, and its note or its new image.
func logOf(t *testing.T, args string) (entries []string) {
	t.Helper()
	var log struct{ Commits []report.Commit }
	if err := json.Unmarshal([]byte(expect(t, "log --format json "+args, 0)), &log); err != nil {
		t.Fatal(err)
	}
	for _, commit := range log.Commits {
		said, _, _ := strings.Cut(commit.Note, ":")
		for _, section := range commit.Brief(false) {
			said, _, _ = strings.Cut(section.Rows[0].Text(), ";")
		}
		entries = append(entries, commit.Subject+": "+said)
	}
	return entries
}

func TestLogFollowsFirstParentsAndMovesPastBadRevisions(t *testing.T) {
	inRepository(t)
	sh(t, `git switch -qc topic; image ami-0a; commit Draft; image ami-0b; commit Final
		git switch -q main; git merge -q --no-ff -m Merge topic
		echo text >prod/README; commit Readme; echo '# comment' >>prod/kubernetes.tf; commit Comment
		mkdir clusters; git mv prod clusters/prod; image ami-0c clusters/prod; commit Move; git tag moved
		echo '{' >clusters/prod/bad.tf; image ami-0d clusters/prod; commit Break; touch other; commit Other
		rm clusters/prod/bad.tf; commit Mend
		git rm -qr clusters; commit Remove; git revert --no-commit HEAD; commit Restore`)
	want := []string{
		"Restore: the cluster first appears",
		"Remove: the cluster is absent",
		"Mend: image ami-0c -> ami-0d",
		"Break: cannot be read",
		"Move: image ami-0b -> ami-0c",
		"Merge: image ami-785db401 -> ami-0b",
		"Adopt: the cluster first appears",
	}
	for args, want := range map[string][]string{
		"": want, "moved": want[4:], "moved..": want[:4], "--grep AMI-0B": want[4:6], "--grep untouched": nil,
	} {
		if diff := cmp.Diff(want, logOf(t, "--dir clusters/prod "+args)); diff != "" {
			t.Errorf("log %s:\n%s", args, diff)
		}
	}
	expect(t, "log --dir nowhere", 1, "No commit has a kOps cluster")
	expect(t, "log clusters/prod", 1, "log --dir clusters/prod")
}

func TestLogSeesAFileOutsideTheDirectory(t *testing.T) {
	inRepository(t)
	sh(t, `echo a >text; tag 'file("../text")'; commit Queue; echo b >text; commit Text; touch other; commit Unrelated`)
	expect(t, "log --dir prod", 0, "Text", "!Unrelated", "Listed 3 commits of 4")
}

func TestLogKeepsAuthorsAndSubjectsText(t *testing.T) {
	inRepository(t)
	sh(t, `image ami-0b; GIT_AUTHOR_NAME=$'A\e[2Jna' commit $'##[error]\e[31m\r::warning::x'`)
	for _, format := range []string{"text", "json"} {
		if output := expect(t, "log --dir prod --format "+format, 0, "!##["); strings.ContainsAny(output, "\x1b\r") {
			t.Errorf("there is a control character in %q", output)
		}
	}
}

// goneReader is a pipe to `head` that has seen enough.
type goneReader struct{ writes []string }

func (g *goneReader) Write(text []byte) (int, error) {
	g.writes = append(g.writes, string(text))
	return 0, syscall.EPIPE
}

func TestLogStreamsAndStopsWithItsReader(t *testing.T) {
	inRepository(t)
	sh(t, `image ami-0b; commit Older; image ami-0c; commit Newer`)
	var out goneReader
	status := Run(t.Context(), "", []string{"log", "--dir", "prod"}, Streams{nil, &out, &strings.Builder{}})
	if written := strings.Join(out.writes, ""); status != 0 || !strings.Contains(written, "Newer") || strings.Contains(written, "Older") {
		t.Errorf("it exits %d, after %q", status, out.writes)
	}
}
