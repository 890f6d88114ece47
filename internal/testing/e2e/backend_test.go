package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestLongS3BackendWithLockAndWorkspace(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	const object = `Bucket="states", Key="env:/prod/demo.tfstate`
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)
	s.write("backend.tf", "terraform {\n  backend \"s3\" {\n    region = \"us-east-1\"\n    use_lockfile = true\n  }\n}\n")
	s.write("backend.hcl", `key = "demo.tfstate"`)
	s.setenv("TF_WORKSPACE=prod")
	settings := []string{"--backend-config", "bucket=states", "--backend-config", "backend.hcl"}

	target := s.ok(append([]string{"plan", "--expect", "backend=s3", "--expect", "workspace=prod"}, settings...)...).Target
	equal(t, "the state's place", target.State, "s3://states/env:/prod/demo.tfstate")
	s.requireNoWrites()
	s.stops(2, diag.CodeUnsafeBackend, "plan", "--backend-config", "bucket=states", "--backend-config", "key=other")

	equal(t, "state_written", s.ok(append([]string{"import", "--yes"}, settings...)...).StateWritten, true)
	for write := range must(s.lab.Calls())(t).Writes {
		equal(t, write+" is a write to S3", strings.HasPrefix(write, "s3:"), true)
	}
	equal(t, "the bucket's keys", s.aws(`print(*[o["Key"] for o in client("s3", "us-east-1").list_objects_v2(Bucket="states")["Contents"]])`), "env:/prod/demo.tfstate")
	equal(t, "a local state exists", s.exists(stateFile) || s.exists("terraform.tfstate.d"), false)
	s.requireAdopted()

	read := func() string {
		return s.aws(`print(client("s3", "us-east-1").get_object(` + object + `")["Body"].read().decode())`)
	}
	before := read()
	s.aws(`client("s3", "us-east-1").put_object(` + object + `.tflock", Body='{"ID": "0b6c", "Who": "colleague", "Operation": "OperationTypeApply"}')`)
	s.undeclare(hook)
	s.stops(1, diag.CodeStateLocked, "import", "--yes", "--forget", hook).finding(diag.CodeStateLocked, "colleague", "0b6c")
	equal(t, "the state under a colleague's lock", read(), before)

	// The lock is released between our first attempt and the second.
	release := s.intercept("state push", 2, `python -c 'import boto3; boto3.client("s3", region_name="us-east-1").delete_object(`+object+`.tflock")'`)
	s.ok("import", "--yes", "--forget", hook, "--lock-timeout", "5m", "--terraform", release)
	after := s.parseState(read())
	equal(t, "lineage", after.Lineage, s.parseState(before).Lineage)
	equal(t, "in the state", len(after.ids()), fixtureSize-1)
}

func TestLocalBackendWithPathAndWorkspace(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	const kept = "../states/staging/terraform.tfstate"
	s.write(kept, s.read(stateFile))
	s.remove(stateFile)
	s.write("backend.tf.json", `{"terraform": {"backend": {"local": {"workspace_dir": "../states"}}}}`)
	s.setenv("TF_DATA_DIR=" + s.path("../data-dir"))
	s.write("../data-dir/environment", "staging")

	equal(t, "target", s.ok("import", "--yes", "--forget", orphan).Target.State, kept)
	equal(t, "in the state", len(s.parseState(s.read(kept)).ids()), fixtureSize)
	equal(t, "a default state exists", s.exists(stateFile), false)
	s.requireNoChanges()
}

func TestBackendsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.write("backend.tf", "terraform {\n  backend \"local\" { path = \"elsewhere.tfstate\" }\n}\n")
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "init -migrate-state")
	s.remove("backend.tf")

	s.write(".terraform/terraform.tfstate", `{"version": 3, "backend": {"type": "s3", "config": {"bucket": "states"}}}`)
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "never reconfigures")
	s.write(".terraform/terraform.tfstate", `{"version": 3, "backend": {"type": "cloud", "config": {"organization": "example"}}}`)
	s.write("backend.tf", "terraform {\n  cloud { organization = \"example\" }\n}\n")
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "emit blocks")
	s.remove("backend.tf")
	s.remove(".terraform/terraform.tfstate")

	s.write(stateFile+".backup", s.read(stateFile))
	s.write(stateFile, "")
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "is empty", "cp ")
}

func TestLongColleagueWritesMeanwhile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before string // the command that their write comes just before
		empty  bool
	}{
		"empties it during the proof": {"show", true},
		"right before the push":       {"state push", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := adoptedFixture(t)
			s.addOrphan()
			ours := s.read(stateFile)
			s.editState(func(st *state) {
				st.Serial++
				if st.Resources = st.Resources[1:]; c.empty {
					st.Resources, st.Outputs = nil, []byte("{}")
				}
			})
			theirs := s.read(stateFile)
			s.write("theirs", theirs)
			s.write(stateFile, ours)
			s.remove(tfconfig.OverrideFile)

			o := s.run(2, "import", "--yes", "--forget", orphan, "--terraform", s.intercept(c.before, 1, "cp theirs "+stateFile))
			o.finding(diag.CodeStateChanged)
			equal(t, "their state", s.read(stateFile), theirs)
			equal(t, "an override file exists", s.exists(tfconfig.OverrideFile), false)
		})
	}
}

func TestConfigurationEditedMeanwhile(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.remove(tfconfig.OverrideFile)
	s.stops(2, diag.CodeConfigChanged, "import", "--yes", "--forget", orphan, "--terraform", s.intercept("show", 1, "echo >>kubernetes.tf"))
}

func TestHeldLocalLock(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.remove(tfconfig.OverrideFile)
	// It takes the lock as Terraform does, and holds it until its input ends.
	holder := s.command("python", "-c", fmt.Sprintf(`import fcntl, sys
state = open(%q, "r+"); fcntl.lockf(state, fcntl.LOCK_EX); print(flush=True); sys.stdin.read()`, stateFile))
	input, output := must(holder.StdinPipe())(t), must(holder.StdoutPipe())(t)
	noError(t, holder.Start())
	must(output.Read(make([]byte, 1)))(t)

	s.stops(1, diag.CodeStateLocked, "import", "--yes", "--forget", orphan, "--lock-timeout", "1s")
	noError(t, input.Close())
	noError(t, holder.Wait())
}
