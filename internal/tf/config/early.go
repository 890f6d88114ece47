package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// OpenTofu evaluates variables and locals before it reads a backend or an encryption block.

func usesReferences(backend body) bool {
	for _, expr := range backend.attributes() {
		if len(expr.Variables()) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(backend.blocks("workspaces"), usesReferences)
}

// earlyParts returns the root module's files with nothing but their variables, locals and encryption.
func earlyParts(root *module) tfconfig.Files {
	files := tfconfig.Files{}
	for _, f := range root.files {
		// The prefix keeps their order, and which of them are overrides.
		if native, isNative := f.Body.(*hclsyntax.Body); isNative {
			files["early_"+f.name] = earlyNative(native, f.content)
		} else {
			files["early_"+f.name] = earlyJSON(f.content)
		}
	}
	return files
}

func earlyNative(file *hclsyntax.Body, content []byte) (kept []byte) {
	for _, block := range file.Blocks {
		if block.Type == "variable" || block.Type == "locals" {
			kept = fmt.Appendf(kept, "%s\n", block.Range().SliceBytes(content))
		}
		for _, nested := range block.Body.Blocks {
			if block.Type == "terraform" && nested.Type == "encryption" {
				kept = fmt.Appendf(kept, "terraform {\n%s\n}\n", nested.Range().SliceBytes(content))
			}
		}
	}
	return kept
}

// earlyJSON ignores errors: the file has been parsed, and its terraform blocks split.
func earlyJSON(content []byte) []byte {
	documents, _ := objects(content)
	for _, document := range documents {
		settings, _ := objects(document["terraform"])
		for _, block := range settings {
			block.keepOnly("encryption")
		}
		document["terraform"], _ = json.Marshal(settings)
		document.keepOnly("variable", "locals", "terraform")
	}
	kept, _ := json.Marshal(documents)
	return kept
}

func (o object) keepOnly(names ...string) {
	maps.DeleteFunc(o, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
}
