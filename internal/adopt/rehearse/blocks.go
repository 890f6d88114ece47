package rehearse

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// AsBlocks leaves the state as it is, and says the proposal in Terraform's own words, where they can say it.
func AsBlocks(proposal propose.Proposal) (Rehearsal, error) {
	w := proposal.Workspace
	if slices.ContainsFunc(w.Entries, func(entry tfstate.Entry) bool { return entry.Legacy }) {
		return Rehearsal{}, diag.Errorf(diag.CodeLegacyState,
			"The state predates Terraform 0.13, as Terraformer's does, and no block can convert it.").
			Fixf("Start from an empty state, or convert it:").Run(shell.Ours("import"))
	}
	blocks, err := blocksFor(proposal.Mapping, w.Config.Configuration)
	if err != nil {
		return Rehearsal{}, err
	}
	if err := requireVersion(blocks, w.Tool); err != nil {
		return Rehearsal{}, err
	}
	if err := requireNoSecret(blocks.Imports, w.Config.Secrets); err != nil {
		return Rehearsal{}, err
	}
	blocks.BareRemoved = w.Tool.OpenTofu && !w.Tool.AtLeast(10)

	files := tfconfig.Files{tfconfig.BlocksFile: nil}
	if !blocks.IsEmpty() {
		files[tfconfig.BlocksFile] = blocks.Bytes()
	}
	pins := proposal.Pins.With(w.Pinner.PinsInPlaceOfFills(proposal.Mapping))
	return Rehearsal{Proposal: proposal, State: copyOf(w), Pins: pins, Files: files}, nil
}

func blocksFor(mapping match.Mapping, declared tfconfig.Configuration) (hclgen.Blocks, error) {
	var blocks hclgen.Blocks
	for _, resource := range mapping.Resources {
		leavesItsAddress := resource.Status == match.StatusMove || resource.Status == match.StatusForget
		switch {
		case resource.Status == match.StatusImport && resource.Reimport:
			return blocks, cannotSay(resource.Address, "it has to be imported afresh at the address that it has")
		case !leavesItsAddress:
		case !resource.Entry.Address.IsValidHCL():
			return blocks, diag.Errorf(diag.CodeConflict, "No block can name this entry, as its name starts with a digit.").
				At(resource.Entry.Address).Fixf("Write the state instead:").Run(shell.Ours("import"))
		case resource.Status == match.StatusMove && !resource.Reimport:
			blocks.Moves = append(blocks.Moves, tfstate.Move{From: resource.From, To: resource.Address})
		case declaresBlock(declared, resource.Entry.Address.Block()):
			return blocks, cannotSay(resource.Entry.Address, "a `removed` block cannot name one instance of a resource")
		case !slices.Contains(blocks.Removed, resource.Entry.Address.Block()):
			blocks.Removed = append(blocks.Removed, resource.Entry.Address.Block())
		}
		if resource.Imports() && !declared.Imported.Has(resource.Address) {
			blocks.Imports = append(blocks.Imports, tfstate.Import{Address: resource.Address, ID: resource.ID})
		}
	}
	return blocks, nil
}

func declaresBlock(declared tfconfig.Configuration, block addrs.Address) bool {
	return slices.ContainsFunc(declared.Resources, func(d tfconfig.Declared) bool {
		return d.Address.Name == block.Name && d.Address.Block() == block // the first test is the cheap one
	})
}

func cannotSay(address addrs.Address, why string) error {
	return diag.Errorf(diag.CodeConflict, "No block can do what this entry needs: %s.", why).At(address).
		Fixf("Drop the entry, which deletes nothing in AWS, and emit again:").
		Run(shell.Terraform("state rm").Operand(address.String()))
}

func requireNoSecret(imports []tfstate.Import, secrets secret.Set) error {
	hide := secrets.Hider()
	for _, imported := range imports {
		if hide(imported.ID) != imported.ID {
			return diag.Errorf(diag.CodeConflict, "Its import ID holds a sensitive value, which a block would put into a file to commit.").
				At(imported.Address).
				Fixf("Write an import block of your own for it, with the variable in its id, or write the state instead:").Run(shell.Ours("import"))
		}
	}
	return nil
}

func requireVersion(blocks hclgen.Blocks, tool port.Tool) error {
	minor := 5
	if len(blocks.Removed) > 0 {
		minor = 7
	}
	if tool.AtLeast(minor) {
		return nil
	}
	return diag.Errorf(diag.CodeNoTerraform, "These blocks need %s 1.%d or later, and this is %s.", tool.Name(), minor, tool.Version).
		Fixf("Upgrade it, or write the state instead:").Run(shell.Ours("import"))
}
