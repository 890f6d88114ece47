package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const s3Backend = `terraform {
  backend "s3" {
    bucket       = "states"
    key          = "demo.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}`

// followPage runs the commands under a heading of the recovery page.
func (s *site) followPage(heading string) {
	s.t.Helper()
	page := string(must(os.ReadFile("../../docs/recovery.md"))(s.t))
	found := regexp.MustCompile("(?s)## " + heading + "\n.*?```sh\n(.*?)```").FindStringSubmatch(page)
	if found == nil {
		s.t.Fatalf("the page has no commands under %q", heading)
	}
	if o := s.finish(s.command("sh", "-ec", found[1])); o.status != 0 {
		s.t.Fatalf("%s\nexited with %d\n%s\n%s", found[1], o.status, o.stdout, o.stderr)
	}
}

func TestRecoveryPage(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)
	s.write("backend.tf", s3Backend)
	backup := s.ok("import", "--yes").Backup
	held := func() int { return len(s.parseState(s.terraform("state", "pull")).ids()) }

	s.aws(`client("s3", "us-east-1").put_object(Bucket="states", Key="demo.tfstate.tflock", Body='{"ID": "0b6c", "Who": "a dead pod"}')`)
	s.setenv("LOCK_ID=0b6c")
	s.followPage("Release a stale lock")

	s.setenv("BACKUP=" + backup)
	s.followPage("Restore a backup")
	equal(t, "in the state from before adoption", held(), 0)
	s.write("kept.tfstate", s.read("before-restore.tfstate"))
	s.setenv("BACKUP=kept.tfstate")
	s.followPage("Restore a backup")
	equal(t, "in the state from after adoption", held(), fixtureSize)

	s.followPage("Go back to direct mode")
	equal(t, "in the state in direct mode", held(), 0)
	for write := range must(s.lab.Calls())(t).Writes {
		equal(t, write+" is a write to the backend", strings.HasPrefix(write, "s3:"), true)
	}
}
