package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// withStubs gives a site a stand-in for gh, and a Git that has no settings of the machine's.
func (s *site) withStubs() *site {
	s.addToPath(filepath.Join(lab.Root(), "testdata", "lab", "stubs"))
	s.setenv("GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	return s
}

// manual is a page whose console blocks are run. In those, a line after "$ " is a command, which may end in
// "# exits 2"; the other lines are its output, in which "…" stands for what is left out.
type manual struct {
	t    *testing.T
	left map[string]string // the sections that have not been followed, by heading
}

var (
	codeBlock  = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	namedFile  = regexp.MustCompile(`^# (\.[\w.-]+)\n`)
	exitStatus = regexp.MustCompile(`# exits (\d)`)
	// The emulator's IDs, and the time.
	varying = regexp.MustCompile(`\b([a-z]+-)[0-9a-f]{8,17}\b|\d{8}T[\d.]+Z|"\d{4}-\d\d-\d\d"`)
)

// readManual fails the test at its end if a section with commands was not followed.
func readManual(t *testing.T, name string) manual {
	t.Helper()
	m := manual{t, map[string]string{}}
	heading, inCode := "", false
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(lab.Root(), name)))(t))) {
		inCode = inCode != strings.HasPrefix(line, "```")
		if !inCode && strings.HasPrefix(line, "#") {
			heading = strings.Trim(line, "# \n")
		}
		m.left[heading] += line
	}
	t.Cleanup(func() {
		for heading, text := range m.left {
			if strings.Contains(text, "```console") && !t.Failed() {
				t.Errorf("%s: no test follows %q", name, heading)
			}
		}
	})
	return m
}

// follow runs the sections' commands. It first writes each block that starts with the name of a dotfile to that file.
func (m manual) follow(s *site, headings ...string) {
	m.t.Helper()
	for _, heading := range headings {
		text, exists := m.left[heading]
		if !exists {
			m.t.Fatalf("the page has no section %q", heading)
		}
		delete(m.left, heading)
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			if name := namedFile.FindStringSubmatch(block[2]); name != nil {
				s.write(name[1], block[2])
			} else if block[1] == "console" {
				s.runTranscript(block[2])
			}
		}
	}
}

func (s *site) runTranscript(transcript string) {
	s.t.Helper()
	for _, part := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(part, "\n")
		got := s.enter(command)
		if !shows(shown, got) {
			s.t.Errorf("the manual says:\n$ %s\n%s\nand the output is:\n%s", command, shown, got)
		}
	}
}

// enter runs a command and returns what it prints. An import that asks gets a terminal, and yes for an answer.
func (s *site) enter(command string) string {
	s.t.Helper()
	status := 0
	if found := exitStatus.FindStringSubmatch(command); found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	if line, _, _ := strings.Cut(command, "  #"); strings.TrimSpace(line) != "kops-adopt import" {
		return s.runLine(s, status, line).stdout
	}
	plain := *s
	plain.setenv("NO_COLOR=1")
	o := plain.atTerminal("yes\n", "import")
	equal(s.t, command+": exit status", o.status, status)
	return strings.ReplaceAll(o.stdout, "\r\n", "\n")
}

func shows(shown, output string) bool {
	settle := func(text string) string { return varying.ReplaceAllString(strings.TrimSpace(text), "$1") + "\n" }
	pattern := regexp.QuoteMeta(settle(shown))
	pattern = regexp.MustCompile(`(?m)^ *…\n`).ReplaceAllString(pattern, `(?:.*\n)*`)
	return regexp.MustCompile("^" + strings.ReplaceAll(pattern, "…", ".*") + "$").MatchString(settle(output))
}

const s3Backend = `terraform {
  backend "s3" {
    bucket       = "states"
    key          = "demo.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}`

func TestRecoveryPage(t *testing.T) {
	t.Parallel()
	page, s := readManual(t, "docs/recover.md"), ownFixture(t).volumesOnly().withStubs()
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)
	s.write("backend.tf", s3Backend)
	s.ok("import", "--yes")
	held := func() int { return len(s.parseState(s.terraform("state", "pull")).ids()) }

	s.aws(`client("s3", "us-east-1").put_object(Bucket="states", Key="demo.tfstate.tflock", Body='{"ID": "0b6c", "Who": "a dead pod"}')`)
	page.follow(s, "Release a stale lock", "Restore a backup")
	equal(t, "in the state from before adoption", held(), 0)
	s.terraform("state", "push", "-force", "before-restore.tfstate")
	equal(t, "in the state from after adoption", held(), 2)
	page.follow(s, "Go back to direct mode")
	equal(t, "in the state in direct mode", held(), 0)
	for write := range must(s.lab.Calls())(t).Writes {
		equal(t, write+" is a write to the backend", strings.HasPrefix(write, "s3:"), true)
	}

	ignored := regexp.MustCompile("(?s)# .gitignore\n.*?```").Find(must(os.ReadFile("../../../docs/adopt.md"))(t))
	s.write(".gitignore", string(ignored))
	equal(t, "states that Git would take", s.sh(0, "git init -q && git ls-files -o --exclude-standard '*tfstate*'").stdout, "")
	equal(t, "states that others can read", s.sh(0, "find . -maxdepth 1 -name '*tfstate*' -perm /077").stdout, "")
}
