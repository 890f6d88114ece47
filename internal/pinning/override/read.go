package override

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

var (
	formatPattern = regexp.MustCompile(`\(format (\d+)\)`)
	recordPattern = regexp.MustCompile(`^#\s*(pin|generated|why):\s*(.*)$`)
)

// Existing is the override files that a configuration has.
type Existing struct {
	Files   tfconfig.Files
	Blocks  []Block
	Foreign diag.Findings // why a file must not be rewritten
}

// Block returns the block that overrides a resource block; it is empty if there is none.
func (e Existing) Block(id addrs.BlockID) Block {
	if i := slices.IndexFunc(e.Blocks, func(block Block) bool { return block.ID == id }); i >= 0 {
		return e.Blocks[i]
	}
	return Block{}
}

// Parse reads override files.
func Parse(files tfconfig.Files) (Existing, error) {
	existing := Existing{Files: files}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		blocks, foreign, err := parseFile(name, files[name])
		if err != nil {
			return Existing{}, err
		}
		existing.Blocks = append(existing.Blocks, blocks...)
		if foreign != "" {
			refusal := diag.Errorf(diag.CodeForeignFile, "%s would be rewritten, and %s.", name, foreign).
				In(diag.Source{File: name}).
				Fixf("Move your own settings into an override file of your own, such as local_override.tf.")
			existing.Foreign = append(existing.Foreign, refusal)
		}
	}
	return existing, nil
}

// parseFile says in foreign what the file holds that kops-adopt did not write.
func parseFile(name string, content []byte) (blocks []Block, foreign string, err error) {
	firstLine, _, _ := strings.Cut(string(content), "\n")
	stated := formatPattern.FindStringSubmatch(firstLine)
	if !hclgen.IsOurs(content) || stated == nil {
		foreign = "it lacks the first line that kops-adopt writes"
	} else if stated[1] != format {
		return nil, "", diag.Errorf(diag.CodeBadConfig, "%s has format %s, which a later kops-adopt wrote.", name, stated[1]).
			Fixf("Upgrade kops-adopt.")
	}
	body, err := hclfile.Parse(name, content)
	if err != nil {
		return nil, "", diag.AsFinding(err, diag.CodeBadConfig).
			Fixf("Restore %s, or delete it and have it written again:", name).Run(shell.Ours("import"))
	}

	for _, parsed := range body.(*hclsyntax.Body).Blocks {
		if parsed.Type != "resource" || len(parsed.Labels) != 2 {
			foreign = fmt.Sprintf("it holds a %s block", parsed.Type)
			continue
		}
		block, extra := readBlock(parsed, content)
		block.ID = addrs.BlockID{Dir: path.Dir(name), Type: parsed.Labels[0], Name: parsed.Labels[1]}
		blocks = append(blocks, block)
		if extra != "" {
			foreign = fmt.Sprintf("it sets %s of %s", extra, strings.Join(parsed.Labels, "."))
		}
	}
	return blocks, foreign, nil
}

// readBlock names in extra an argument or a nested block that is no pin.
func readBlock(parsed *hclsyntax.Block, content []byte) (block Block, extra string) {
	block, extra = readLifecycle(parsed.Body.Blocks)
	block.Source = hclfile.SourceOf(parsed.TypeRange)

	for _, pin := range readRecords(parsed.Range().SliceBytes(content)) {
		attribute, isSet := parsed.Body.Attributes[string(pin.Path)]
		switch {
		case isSet:
			pin.Kind = KeepValue
			pin.Live = string(attribute.Expr.Range().SliceBytes(content))
			if pin.Value = hclfile.Literal(attribute.Expr); !pin.Value.IsKnown() {
				continue // it is no value that kops-adopt wrote
			}
		case slices.Contains(block.Ignored, pin.Path):
			pin.Kind = IgnoreChanges
		default:
			continue // the user deleted the pin and left its comment
		}
		block.Pins = append(block.Pins, pin)
	}
	for name := range parsed.Body.Attributes {
		if !block.Covers(addrs.Path(name)) {
			extra = name
		}
	}
	return block, extra
}

func readLifecycle(nested hclsyntax.Blocks) (block Block, extra string) {
	for _, lifecycle := range nested {
		if lifecycle.Type != "lifecycle" || len(lifecycle.Body.Blocks) > 0 {
			extra = lifecycle.Type
			continue
		}
		for name, attribute := range lifecycle.Body.Attributes {
			switch name {
			case preventDestroy:
				block.Pins = append(block.Pins, Pin{Kind: PreventDestroy, Path: preventDestroy, Reason: guardReason})
				block.GuardIsOff = !hclfile.Literal(attribute.Expr).RawEquals(cty.True)
			case ignoreChanges:
				block.Ignored = tfconfig.ParseIgnoreChanges(attribute.Expr).Paths
			default:
				extra = name
			}
		}
	}
	return block, extra
}

func readRecords(block []byte) []Pin {
	var pins []Pin
	for line := range strings.Lines(string(block)) {
		switch field := recordPattern.FindStringSubmatch(strings.TrimSpace(line)); {
		case field == nil:
		case field[1] == "pin":
			pins = append(pins, Pin{Path: addrs.Path(field[2])})
		case len(pins) == 0:
		case field[1] == "generated":
			pins[len(pins)-1].Generated = field[2]
		default:
			pins[len(pins)-1].Reason = field[2]
		}
	}
	return pins
}
