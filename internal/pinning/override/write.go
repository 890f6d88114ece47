package override

import (
	"path"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// format is stored with users' files: every later version must read this one.
const format = "1"

// FileIn names the override file of a module's directory.
func FileIn(dir string) string { return path.Join(dir, tfconfig.OverrideFile) }

// Render writes one file for each module that has blocks.
func Render(blocks []Block) tfconfig.Files {
	open := map[string]*hclwrite.File{}
	for _, block := range blocks {
		name := FileIn(block.ID.Dir)
		if open[name] == nil {
			open[name] = hclgen.NewFile(
				hclgen.Signature+" (format "+format+"). Commit it beside the files that kOps generates.",
				"It keeps live values that those files would change, and guards the etcd volumes.",
				"`kops-adopt check` reads the comments to tell when a pin hides a new value, and",
				"`kops-adopt import` rewrites the file. You may delete a pin; add nothing.",
			)
		}
		writeBlock(hclgen.AppendBlock(open[name].Body(), "resource", block.ID.Type, block.ID.Name), block)
	}
	files := tfconfig.Files{}
	for name, file := range open {
		files[name] = file.Bytes()
	}
	return files
}

func writeBlock(body *hclwrite.Body, block Block) {
	for _, pin := range block.OfKind(KeepValue) {
		writeRecord(body, pin)
		body.SetAttributeValue(string(pin.Path), pin.Value)
	}
	if !block.Guards() && len(block.Ignored) == 0 {
		return
	}

	lifecycle := body.AppendNewBlock("lifecycle", nil).Body()
	if block.Guards() {
		lifecycle.SetAttributeValue(preventDestroy, cty.True)
	}
	for _, pin := range block.OfKind(IgnoreChanges) {
		writeRecord(lifecycle, pin)
	}
	if len(block.Ignored) > 0 {
		var paths []hclwrite.Tokens
		for _, ignored := range block.Ignored {
			paths = append(paths, hclgen.Reference(string(ignored)))
		}
		lifecycle.SetAttributeRaw(ignoreChanges, hclwrite.TokensForTuple(paths))
	}
}

// writeRecord writes the comment that says what a pin stands in for.
func writeRecord(body *hclwrite.Body, pin Pin) {
	hclgen.Comment(body,
		"pin:       "+string(pin.Path),
		"generated: "+pin.Generated,
		"why:       "+pin.Reason,
	)
}
