package rehearse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

const importsFile = "kops-adopt_rehearsal.tf"

// importJob is what importing into a copy takes.
type importJob struct {
	sandbox  port.Sandbox
	tool     port.Tool
	pins     tfconfig.Files
	declared tfconfig.Imports // the configuration's own import blocks
	progress port.Progress
}

// importAll takes one plan where it can, and else a process for each object. Only the imported entries are lifted
// out of Terraform's result, so that all others stay exactly as they were.
func (job importJob) importAll(ctx context.Context, state *tfstate.State, imports []tfstate.Import) (*tfstate.State, diag.Findings, error) {
	if len(imports) == 0 {
		return state, nil, nil
	}
	if !job.tool.HasImportBlocks() {
		job.progress(fmt.Sprintf("%s %s has no import blocks, so each resource takes a run of its own", job.tool.Name(), job.tool.Version))
		state, err := job.oneByOne(ctx, state, imports)
		return state, nil, err
	}

	result, err := job.inOnePlan(ctx, state, imports)
	if err != nil && port.CauseOf(err) != port.PlanStateUnreadable {
		return nil, nil, err
	}
	if err == nil {
		var lifted *tfstate.State
		if lifted, err = lift(state, result, imports); err == nil {
			// Without its outputs, no plan of the state would be empty, and one that is takes less time to read.
			lifted.TakeOutputs(result, false)
			return lifted, nil, nil
		}
	}

	slow := diag.Warnf(diag.CodeSlowImport, "One plan could not import everything: %v. "+
		"So each resource takes a run of %s, which is some seconds for each of %d.", err, job.tool.Name(), len(imports)).
		Fixf("The result is the same. Please report it, with the version of %s.", job.tool.Name())
	job.progress(strings.TrimSuffix(slow.Message, "."))
	state, err = job.oneByOne(ctx, state, imports)
	return state, diag.Findings{slow}, err
}

func (job importJob) inOnePlan(ctx context.Context, state *tfstate.State, imports []tfstate.Import) (*tfstate.State, error) {
	isDeclared := func(imported tfstate.Import) bool { return job.declared.Has(imported.Address) }
	blocks := hclgen.Blocks{Imports: slices.DeleteFunc(slices.Clone(imports), isDeclared)}
	files := tfconfig.Files{importsFile: blocks.Bytes()}
	maps.Copy(files, job.pins)
	return job.sandbox.ImportBlocks(ctx, state, files)
}

func (job importJob) oneByOne(ctx context.Context, state *tfstate.State, imports []tfstate.Import) (*tfstate.State, error) {
	result := state
	for i, imported := range imports {
		job.progress(fmt.Sprintf("Importing one by one: %d of %d", i+1, len(imports)))
		var err error
		if result, err = job.sandbox.Import(ctx, result, job.pins, imported); err != nil {
			return nil, err
		}
	}
	return lift(state, result, imports)
}

func lift(state, result *tfstate.State, imports []tfstate.Import) (*tfstate.State, error) {
	lifted := state.Clone()
	return lifted, lifted.Lift(result, imports)
}
