package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// A dependency that has no outputs yet gives its mock_outputs to the commands that it lists. People list plan, and
// never the exec that we run. But Terragrunt gives them to every command that has this word among its arguments.
const mocksArgument = "render"

type dependency struct {
	Name          string   `hcl:"name,label"`
	MocksAreGiven []string `hcl:"mock_outputs_allowed_terraform_commands,optional"` // to these; empty for all
	Rest          hcl.Body `hcl:",remain"`
}

func (d dependency) givesMocksTo(command string) bool {
	return len(d.MocksAreGiven) == 0 || slices.Contains(d.MocksAreGiven, command)
}

// hasMocksOnlyForPlan reports whether `terragrunt plan` may get mock outputs that `terragrunt exec` does not.
func (s settings) hasMocksOnlyForPlan() bool {
	return slices.ContainsFunc(s.Dependencies, func(d dependency) bool {
		return d.givesMocksTo("plan") && !d.givesMocksTo("exec")
	})
}

// deniesMocksToPlan matters since mocksArgument is for all dependencies or none.
func (s settings) deniesMocksToPlan() bool {
	return slices.ContainsFunc(s.Dependencies, func(d dependency) bool { return !d.givesMocksTo("plan") })
}

func mocksStandIn() *diag.Finding {
	return diag.Warnf(diag.CodeTerragrunt, "A dependency has no outputs yet, so its mock_outputs stand in, as in a plan.").
		Fixf("Apply the dependency, and check this unit again before you apply it.")
}

// withAdviceOnMocks is for an error that the mocks of a plan might have prevented.
func withAdviceOnMocks(err error) error {
	return diag.AsFinding(err, diag.CodeTerragrunt).
		Then(`If it lacks an output of a dependency, apply that, or add "exec" to its mock_outputs_allowed_terraform_commands.`)
}
