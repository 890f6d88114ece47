//go:build shared && matrix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestMatrixChildModuleUnderOpenTofu(t *testing.T) {
	t.Parallel()
	s := recorded(t, "minimal-1.36", "tf")
	s.replace("kubernetes.tf", `provider "aws" \{[^}]*\}\n`, "")
	s.write("kubernetes.tf", "\ufeff"+strings.ReplaceAll(s.read("kubernetes.tf"), "\n", "\r\n"))
	top := filepath.Join(filepath.Dir(s.dir), "my infra é")
	noError(t, os.Mkdir(top, 0o755))
	noError(t, os.Rename(s.dir, filepath.Join(top, "kops")))
	s.dir = filepath.Join(top, "live root")
	s.write("main.tf", `
variable "region" {}
variable "files_region" {}
provider "aws" { region = var.region }
provider "aws" {
  alias  = "state_store"
  region = var.files_region
}
module "kops" {
  source    = "../kops"
  providers = { aws = aws, aws.files = aws.state_store }
}`)
	s.setenv("TF_VAR_region=us-east-1")
	s.program = "tofu"
	noError(t, os.Symlink(s.dir, filepath.Join(top, "link")))

	s.ok("import", "--yes", "--terraform", "tofu", "--dir", "../link", "--var", "files_region=us-east-1")
	s.requireAdopted("-var", "files_region=us-east-1")
	contains(t, s.read("../kops/"+tfconfig.OverrideFile), "prevent_destroy")
	s.ok("check", "--terraform", "tofu", "--var", "files_region=us-east-1")
}

func TestMatrixFallbackBeforeImportBlocks(t *testing.T) {
	t.Parallel()
	s := recorded(t, "seed-1.21", "tf").with("old")
	s.ok("import", "--yes")
	want := s.state().ids()
	// Each import takes seconds, so only one resource of each of some types is left to do.
	types := []string{"aws_ebs_volume", "aws_key_pair", "aws_security_group_rule"}
	s.editState(func(st *state) {
		st.TerraformVersion = "1.3.9"
		for _, resourceType := range types {
			i := slices.IndexFunc(st.Resources, func(r stateResource) bool { return r.Type == resourceType })
			st.Resources = slices.Delete(st.Resources, i, i+1)
		}
	})

	s.program = filepath.Join(tools(t, "pre-import-blocks"), "bin", "terraform")
	s.stops(1, diag.CodeNoTerraform, "emit", "blocks", "--terraform", s.program)
	contains(t, s.ok("import", "--yes", "--terraform", s.program).stderr, fmt.Sprintf("one by one: %d of %[1]d", len(types)))
	equal(t, "the bindings", maps.Equal(s.state().ids(), want), true)
	s.requireAdopted()
}
