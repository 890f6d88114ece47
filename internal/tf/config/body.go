package config

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// body is a block's content in either syntax, followed by what override files merge into it.
// There is no provider schema here, so the caller says whether it expects an attribute or blocks.
type body []hcl.Body

func (b body) attribute(name string) hcl.Expression {
	for _, layer := range slices.Backward(b) {
		if native, ok := layer.(*hclsyntax.Body); ok {
			if attribute := native.Attributes[name]; attribute != nil {
				return attribute.Expr
			}
			continue
		}
		content, _, _ := layer.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
		if attribute := content.Attributes[name]; attribute != nil {
			return attribute.Expr
		}
	}
	return nil
}

// attributes returns them all; in JSON, nested blocks look like attributes too.
func (b body) attributes() map[string]hcl.Expression {
	all := map[string]hcl.Expression{}
	for _, layer := range b {
		attributes, _ := layer.JustAttributes() // its error is only that there are blocks as well
		for name, attribute := range attributes {
			all[name] = attribute.Expr
		}
	}
	return all
}

// blocks returns the nested blocks of a type. An override's replace all earlier ones.
func (b body) blocks(blockType string) []body {
	for _, layer := range slices.Backward(b) {
		var bodies []body
		for _, block := range blocksOf(layer, blockType) {
			bodies = append(bodies, body{block.Body})
		}
		if len(bodies) > 0 {
			return bodies
		}
	}
	return nil
}

// nested returns the blocks of a type in the native syntax, with their labels, and the dynamic ones that make such blocks.
func (b body) nested(blockType string) []*hclsyntax.Block {
	for _, layer := range slices.Backward(b) {
		native, isNative := layer.(*hclsyntax.Body)
		if !isNative {
			continue
		}
		found := list.Where(native.Blocks, func(nested *hclsyntax.Block) bool {
			return nested.Type == blockType || nested.Type == "dynamic" && slices.Equal(nested.Labels, []string{blockType})
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// lifecycle is the one nested block that overrides merge argument by argument.
func (b body) lifecycle() body {
	var merged body
	for _, layer := range b {
		for _, block := range blocksOf(layer, "lifecycle") {
			merged = append(merged, block.Body)
		}
	}
	return merged
}

// ignoreChanges merges that argument of a lifecycle as Terraform does: an override's list replaces the earlier one,
// unless it is empty, and `all` cannot be taken back.
func (b body) ignoreChanges() tfconfig.IgnoreChanges {
	var merged tfconfig.IgnoreChanges
	for _, layer := range b {
		expr := body{layer}.attribute("ignore_changes")
		if expr == nil {
			continue
		}
		ignored := tfconfig.ParseIgnoreChanges(expr)
		merged.All = merged.All || ignored.All
		if len(ignored.Paths) > 0 {
			merged.Paths = ignored.Paths
		}
	}
	return merged
}

// setAfterPins finds the arguments, those of lifecycle too, that are set in an override file which sorts after ours.
func (b body) setAfterPins() map[string]diag.Source {
	set := map[string]diag.Source{}
	for _, layer := range b[1:] {
		if path.Base(layer.MissingItemRange().Filename) <= tfconfig.OverrideFile {
			continue
		}
		lifecycle := body{layer}.lifecycle()
		for name, expr := range append(lifecycle, layer).attributes() {
			changesNothing := name == "ignore_changes" && len(lifecycle.ignoreChanges().Paths) == 0
			if !changesNothing {
				set[name] = hclfile.SourceOf(expr.Range())
			}
		}
	}
	return set
}

func blocksOf(layer hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := layer.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
}

// asExpression returns an attribute, or the nested blocks of that name as a list of objects. It is nil for neither.
func (b body) asExpression(name string) hcl.Expression {
	if expr := b.attribute(name); expr != nil {
		return expr
	}
	if dynamic := b.dynamicBlock(name); dynamic != nil {
		return onlyTerraformKnows(dynamic)
	}
	blocks := b.blocks(name)
	if len(blocks) == 0 {
		return nil
	}
	list := &hclsyntax.TupleConsExpr{}
	for _, block := range blocks {
		list.Exprs = append(list.Exprs, block.asObject())
	}
	list.SrcRange = hcl.RangeBetween(list.Exprs[0].Range(), list.Exprs[len(blocks)-1].Range())
	return list
}

// asObject is for a block in the native syntax. In JSON, one reads as an attribute anyway.
func (b body) asObject() hclsyntax.Expression {
	native := b[0].(*hclsyntax.Body)
	names := slices.Collect(maps.Keys(native.Attributes))
	for _, nested := range native.Blocks {
		names = append(names, nested.Type)
		if len(nested.Labels) > 0 { // a dynamic block
			return onlyTerraformKnows(nested.AsHCLBlock())
		}
	}
	object := &hclsyntax.ObjectConsExpr{SrcRange: native.SrcRange}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{
			KeyExpr:   &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name)},
			ValueExpr: b.asExpression(name).(hclsyntax.Expression),
		})
	}
	return object
}

func (b body) dynamicBlock(blockType string) *hcl.Block {
	for _, layer := range b {
		for _, dynamic := range blocksOf(layer, "dynamic", "type") {
			if dynamic.Labels[0] == blockType {
				return dynamic
			}
		}
	}
	return nil
}

func onlyTerraformKnows(dynamic *hcl.Block) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: dynamic.DefRange}
}

// locate finds the expression that holds a path, and the steps that remain inside its value.
func (b body) locate(steps hcl.Traversal) (hcl.Expression, hcl.Traversal) {
	var name string
	switch first := steps[0].(type) {
	case hcl.TraverseRoot:
		name = first.Name
	case hcl.TraverseAttr:
		name = first.Name
	}
	if len(steps) > 2 {
		if index, ok := steps[1].(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
			i, _ := index.Key.AsBigFloat().Int64()
			if dynamic := b.dynamicBlock(name); dynamic != nil {
				return onlyTerraformKnows(dynamic), nil
			}
			if blocks := b.blocks(name); i < int64(len(blocks)) {
				return blocks[i].locate(steps[2:])
			}
			return nil, nil
		}
	}
	return b.asExpression(name), steps[1:]
}

// constant returns an attribute's value if it is a string that needs no evaluation.
func (b body) constant(name string) string {
	if expr := b.attribute(name); expr != nil {
		text, _ := attrs.AsText(hclfile.Literal(expr))
		return text
	}
	return ""
}

// names returns those of the attributes and the nested blocks.
func (b body) names() []string {
	names := slices.Collect(maps.Keys(b.attributes()))
	for _, layer := range b {
		native, isNative := layer.(*hclsyntax.Body)
		if !isNative {
			continue // in JSON, a block reads as an attribute
		}
		for _, nested := range native.Blocks {
			if nested.Type == "dynamic" && len(nested.Labels) == 1 {
				names = append(names, nested.Labels[0])
			} else {
				names = append(names, nested.Type)
			}
		}
	}
	return words.Union(names)
}
