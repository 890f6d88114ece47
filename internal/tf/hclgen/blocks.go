package hclgen

import (
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Blocks is an adoption that `terraform apply` carries out.
type Blocks struct {
	Imports []tfstate.Import
	Moves   []tfstate.Move
	Removed []addrs.Address // of whole resource blocks

	// BareRemoved leaves out the lifecycle block, which OpenTofu before 1.10 rejects; it forgets anyway.
	BareRemoved bool
}

// IsEmpty reports whether there is nothing to carry out.
func (b Blocks) IsEmpty() bool { return len(b.Imports)+len(b.Moves)+len(b.Removed) == 0 }

// Bytes renders the blocks.
func (b Blocks) Bytes() []byte {
	file := NewFile(
		Signature+" emit blocks. Applying these also applies the updates that its",
		"report listed. Delete this file once they are applied.",
	)
	for _, move := range b.Moves {
		body := AppendBlock(file.Body(), "moved")
		body.SetAttributeRaw("from", Reference(move.From.String()))
		body.SetAttributeRaw("to", Reference(move.To.String()))
	}
	for _, address := range b.Removed {
		body := AppendBlock(file.Body(), "removed")
		body.SetAttributeRaw("from", Reference(address.String()))
		if !b.BareRemoved {
			AppendBlock(body, "lifecycle").SetAttributeValue("destroy", cty.False)
		}
	}
	for _, imported := range b.Imports {
		body := AppendBlock(file.Body(), "import")
		body.SetAttributeRaw("to", Reference(imported.Address.String()))
		body.SetAttributeRaw("id", hclwrite.TokensForValue(cty.StringVal(imported.ID)))
	}
	return file.Bytes()
}
