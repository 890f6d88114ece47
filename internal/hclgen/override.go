package hclgen

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// overrideFormat is stored with users' files: every later version must read this one.
const overrideFormat = "1"

var (
	formatPattern = regexp.MustCompile(`\(format (\d+)\)`)
	recordPattern = regexp.MustCompile(`^#\s*(pin|generated|why):\s*(.*)$`)
)

// OverrideFiles renders one file for each module that has pins.
func OverrideFiles(overrides []model.Override) model.Files {
	open := map[string]*hclwrite.File{}
	for _, override := range overrides {
		name := path.Join(override.Block.Dir, model.OverrideFile)
		if open[name] == nil {
			open[name] = newFile(
				signature+" (format "+overrideFormat+"). Commit it beside the files that kOps generates.",
				"It keeps live values that those files would change, and guards the etcd volumes.",
				"`kops-adopt check` reads the comments to tell when a pin hides a new value, and",
				"`kops-adopt import` rewrites the file. You may delete a pin; add nothing.",
			)
		}
		writeOverride(appendBlock(open[name].Body(), "resource", override.Block.Type, override.Block.Name), override)
	}
	files := model.Files{}
	for name, file := range open {
		files[name] = file.Bytes()
	}
	return files
}

func writeOverride(body *hclwrite.Body, override model.Override) {
	record := func(body *hclwrite.Body, pin model.Pin) {
		comment(body, "pin:       "+string(pin.Path), "generated: "+pin.Generated, "why:       "+pin.Reason)
	}
	var inLifecycle []model.Pin
	for _, pin := range override.Pins {
		if pin.Value == cty.NilVal {
			inLifecycle = append(inLifecycle, pin)
			continue
		}
		record(body, pin)
		body.SetAttributeValue(string(pin.Path), pin.Value)
	}
	if len(inLifecycle) == 0 {
		return
	}

	lifecycle := body.AppendNewBlock("lifecycle", nil).Body()
	isGuard := func(pin model.Pin) bool { return pin.Path == model.GuardPath }
	if slices.ContainsFunc(inLifecycle, isGuard) {
		lifecycle.SetAttributeValue(string(model.GuardPath), cty.True)
	}
	for _, pin := range slices.DeleteFunc(inLifecycle, isGuard) {
		record(lifecycle, pin)
	}
	if len(override.Ignored) > 0 {
		var paths []hclwrite.Tokens
		for _, ignored := range override.Ignored {
			paths = append(paths, reference(string(ignored)))
		}
		lifecycle.SetAttributeRaw("ignore_changes", hclwrite.TokensForTuple(paths))
	}
}

// ParseOverride reads an override file; name is relative to the root module.
// If the file holds anything that kops-adopt did not write, foreign says what.
func ParseOverride(name string, content []byte) (overrides []model.Override, foreign string, err error) {
	firstLine, _, _ := strings.Cut(string(content), "\n")
	format := formatPattern.FindStringSubmatch(firstLine)
	if !IsOurs(content) || format == nil {
		foreign = "it lacks the first line that kops-adopt writes"
	} else if format[1] != overrideFormat {
		return nil, "", model.Errorf(model.CodeBadConfig, "%s has format %s, which a later kops-adopt wrote.", name, format[1]).Fixf("Upgrade kops-adopt.")
	}
	file, diags := hclsyntax.ParseConfig(content, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, "", model.Errorf(model.CodeBadConfig, "%s", diags.Error()).Fixf("Restore %s, or delete it and run `kops-adopt import`, which writes it again.", name)
	}

	body := file.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		if block.Type != "resource" || len(block.Labels) != 2 {
			foreign = fmt.Sprintf("it holds a %s block", block.Type)
			continue
		}
		override, extra := readOverride(block, content)
		override.Block.Dir, override.Source.File = path.Dir(name), name
		overrides = append(overrides, override)
		if extra != "" {
			foreign = fmt.Sprintf("it sets %s of %s", extra, strings.Join(block.Labels, "."))
		}
	}
	return overrides, foreign, nil
}

func readOverride(block *hclsyntax.Block, content []byte) (override model.Override, extra string) {
	override.Block = model.BlockID{Type: block.Labels[0], Name: block.Labels[1]}
	override.Source.Line = block.TypeRange.Start.Line
	for _, nested := range block.Body.Blocks {
		if nested.Type != "lifecycle" || len(nested.Body.Blocks) > 0 {
			extra = nested.Type
			continue
		}
		for name, attribute := range nested.Body.Attributes {
			switch name {
			case string(model.GuardPath):
				override.Pins = append(override.Pins, model.Pin{Path: model.GuardPath})
			case "ignore_changes":
				override.Ignored = IgnoredPaths(attribute.Expr)
			default:
				extra = name
			}
		}
	}

	recorded := map[string]bool{}
	for _, pin := range readRecords(block.Range().SliceBytes(content)) {
		recorded[string(pin.Path)] = true
		if attribute, set := block.Body.Attributes[string(pin.Path)]; set {
			pin.Value, _ = attribute.Expr.Value(nil)
			pin.Live = string(attribute.Expr.Range().SliceBytes(content))
		} else if !slices.Contains(override.Ignored, pin.Path) {
			continue // the user deleted the pin and left its comment
		}
		override.Pins = append(override.Pins, pin)
	}
	for name := range block.Body.Attributes {
		if !recorded[name] {
			extra = name
		}
	}
	return override, extra
}

func readRecords(block []byte) []model.Pin {
	var pins []model.Pin
	for line := range strings.Lines(string(block)) {
		switch field := recordPattern.FindStringSubmatch(strings.TrimSpace(line)); {
		case field == nil:
		case field[1] == "pin":
			pins = append(pins, model.Pin{Path: model.Path(field[2])})
		case len(pins) == 0:
		case field[1] == "generated":
			pins[len(pins)-1].Generated = field[2]
		default:
			pins[len(pins)-1].Reason = field[2]
		}
	}
	return pins
}

// IgnoredPaths reads the value of an ignore_changes argument.
func IgnoredPaths(expr hcl.Expression) []model.Path {
	if hcl.ExprAsKeyword(expr) == "all" {
		return []model.Path{model.IgnoreAll}
	}
	elements, _ := hcl.ExprList(expr)
	var paths []model.Path
	for _, element := range elements {
		traversal, diags := hcl.AbsTraversalForExpr(element)
		if diags.HasErrors() {
			// Terraform still accepts the quoted form.
			if quoted, _ := element.Value(nil); quoted.Type() == cty.String && quoted.IsKnown() && !quoted.IsNull() {
				traversal = model.Path(quoted.AsString()).Traversal()
			}
		}
		if len(traversal) == 2 && traversal.RootName() == "tags" {
			if key, dotted := traversal[1].(hcl.TraverseAttr); dotted {
				traversal = model.TagPath(key.Name).Traversal()
			}
		}
		if traversal != nil {
			paths = append(paths, model.Path(model.TraversalText(traversal)))
		}
	}
	return paths
}
