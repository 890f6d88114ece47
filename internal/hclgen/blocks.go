package hclgen

import (
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Blocks is an adoption that `terraform apply` carries out.
type Blocks struct {
	Imports []model.Import
	Moves   []model.Moved
	Removed []model.Address // of whole resource blocks

	// BareRemoved leaves out the lifecycle block, which OpenTofu before 1.10 rejects; it forgets anyway.
	BareRemoved bool
}

// Bytes renders the blocks.
func (b Blocks) Bytes() []byte {
	file := newFile(
		signature+" emit blocks. Applying these also applies the updates that its",
		"report listed. Delete this file once they are applied.",
	)
	for _, move := range b.Moves {
		body := appendBlock(file.Body(), "moved")
		body.SetAttributeRaw("from", reference(move.From))
		body.SetAttributeRaw("to", reference(move.To))
	}
	for _, address := range b.Removed {
		body := appendBlock(file.Body(), "removed")
		body.SetAttributeRaw("from", reference(address.String()))
		if !b.BareRemoved {
			appendBlock(body, "lifecycle").SetAttributeValue("destroy", cty.False)
		}
	}
	for _, imported := range b.Imports {
		body := appendBlock(file.Body(), "import")
		body.SetAttributeRaw("to", reference(imported.Address.String()))
		body.SetAttributeRaw("id", hclwrite.TokensForValue(cty.StringVal(imported.ID)))
	}
	return file.Bytes()
}
