package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

const terragruntCache = ".terragrunt-cache"

// asUnit makes the two etcd volumes a module of a Terragrunt repository, and returns the site of a unit that uses it.
// One of them needs a pin, without which a plan would replace it.
func (s *site) asUnit(root string) *site {
	s.t.Helper()
	s.volumesOnly().set(etcdMain, "encrypted", "false")
	s.replace("kubernetes.tf", `region = .*`, "region = var.region")
	s.write("../repo/modules/kops/kubernetes.tf", s.read("kubernetes.tf"))
	s.write("../repo/modules/kops/variables.tf", `variable "region" {}`)
	s.write("../repo/live/root.hcl", root)

	unit := *s
	unit.dir, unit.program = s.path("../repo/live/prod"), "terragrunt"
	unit.write("terragrunt.hcl", `
include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../modules//kops" }
inputs = { region = "eu-west-1" }
`)
	unit.addToPath(filepath.Join(tools(s.t, "terragrunt"), "bin"))
	unit.setenv("TG_TF_PATH=terraform", "XDG_CACHE_HOME="+s.temp)
	return &unit
}

const localBesideTheUnit = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}`

func TestLongTerragruntUnit(t *testing.T) {
	t.Parallel()
	s := ownFixture(t).asUnit(`remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = "${path_relative_to_include()}/tf.tfstate", region = "us-east-1", use_lockfile = true }
}`)
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)

	preview := s.ok("plan")
	equal(t, "the state's place", preview.Target.State, "s3://states/prod/tf.tfstate")
	s.requireNoWrites()
	adopted := s.follow(0, preview.Next)
	contains(t, s.read(tfconfig.OverrideFile), "encrypted = true")
	equal(t, "the backup is beside terragrunt.hcl", s.exists(filepath.Base(adopted.Backup)), true)
	equal(t, "a local state exists", s.exists(stateFile), false)

	s.remove(terragruntCache)
	s.requireNoChanges()

	s.remove(terragruntCache)
	equal(t, "changes", len(s.ok("check").Plan.Changes), 0)
	contains(t, s.ok("pins", "--offline").stdout, etcdMain+".encrypted")
	s.ok("pins", "drop", etcdMain+".encrypted")
	s.stops(2, diag.CodeEtcdReplace, "check")
}

func TestLongTerragruntDownloadDirectory(t *testing.T) {
	t.Parallel()
	s := fixture(t).asUnit(localBesideTheUnit)
	s.setenv("TG_TF_PATH=tofu")
	s.terraform("exec", "--in-download-dir", "--", binary, "import", "--yes")
	equal(t, "the state's version", s.state().TerraformVersion, "1.11.5")
	equal(t, "backups beside terragrunt.hcl", len(must(filepath.Glob(s.path("*kops-adopt*.backup")))(t)), 1)

	s.remove(terragruntCache)
	s.requireNoChanges()
}

func TestTerragruntPlacesThatNobodyWouldRead(t *testing.T) {
	t.Parallel()
	s := fixture(t).asUnit("")
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "cache", "remote_state")

	s.write("../root.hcl", localBesideTheUnit)
	s.remove(terragruntCache)
	s.replace("terragrunt.hcl", `terraform \{ (.*) \}`, "terraform {\n  $1\n  exclude_from_copy = [\"*_override.tf\"]\n}")
	s.stops(1, diag.CodeTerragrunt, "import", "--yes").finding(diag.CodeTerragrunt, "does not copy")

	s.stops(1, diag.CodeTerragrunt, "import", "--yes", "--terragrunt", "missing").finding(diag.CodeTerragrunt, "is a Terragrunt unit")
	s.write("../../cache/copy/.terragrunt-module-manifest", "")
	s.stops(1, diag.CodeTerragrunt, "import", "--yes", "--dir", "../../cache/copy").finding(diag.CodeTerragrunt, "would be lost")

	// Older repositories call the file that every unit includes terragrunt.hcl too.
	above := s.fromAbove()
	noError(t, os.Rename(above.path("root.hcl"), above.path("terragrunt.hcl")))
	fix := above.stops(1, diag.CodeNoCluster, "plan").finding(diag.CodeNoCluster, "below it").Fix
	equal(t, "the command", strings.Join(commandsIn(fix), ""), "kops-adopt plan prod")
}

func TestLongTerragruntMockOutputs(t *testing.T) {
	t.Parallel()
	s := fixture(t).asUnit(localBesideTheUnit)
	s.write("../network/terragrunt.hcl", "")
	s.write("../network/main.tf", `output "region" { value = "eu-west-1" }`)
	s.replace("terragrunt.hcl", `inputs = .*`, `
dependency "network" {
  config_path  = "../network"
  mock_outputs = { region = "eu-west-1", subnets = ["a", "b"], tags = { "k8s.io/role" = "x" } }

  mock_outputs_allowed_terraform_commands = ["validate", "plan"]
}
inputs = { region = dependency.network.outputs.region }`)
	s.ok("import", "--yes").finding(diag.CodeTerragrunt, "mock_outputs stand in")
	s.requireNoChanges()

	s.replace("terragrunt.hcl", `, "plan"`, "")
	s.stops(1, diag.CodeTerragrunt, "check")
}

func TestTerragruntErrorQuotesNoSource(t *testing.T) {
	t.Parallel()
	for inputs, cause := range map[string]string{
		`{ x = "SECRET" y }`:                       "Missing attribute separator",
		`{ x = tonumber(local.password) }`:         "cannot convert",
		`{ x = run_cmd("false", local.password) }`: `Failed to execute "false"`,
	} {
		s := fixture(t).asUnit(localBesideTheUnit)
		s.replace("terragrunt.hcl", `inputs = .*`, "locals { password = \"SECRET\" }\ninputs = "+inputs)
		o := s.stops(1, diag.CodeTerragrunt, "plan")
		message := o.finding(diag.CodeTerragrunt, "terragrunt.hcl line 5", cause).Message
		equal(t, "a secret is in "+message, strings.Contains(message+o.stdout+o.stderr, "SECRET"), false)
	}
}
