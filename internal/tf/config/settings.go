package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// readSettings finds the root module's workspace and backend, and how its files read without the backend.
func (c *Config) readSettings(root *module) error {
	var backend body
	c.Layout.Encrypted = c.options.OpenTofu && getenv(c.options.Environ, "TF_ENCRYPTION") != ""
	for _, settings := range root.settings {
		c.Layout.Encrypted = c.Layout.Encrypted || len(blocksOf(settings.Body, "encryption")) > 0
		for _, block := range blocksOf(settings.Body, "backend", "type") {
			c.Layout.Backend.Type, backend = block.Labels[0], body{block.Body}
		}
		for _, block := range blocksOf(settings.Body, "cloud") {
			c.Layout.Backend.Type, backend = "cloud", body{block.Body}
		}
	}
	c.Layout.Versions = requiredVersions(root)
	if err := cmp.Or(c.readWorkspace(backend), c.splitBackend(root)); err != nil {
		return err
	}
	if c.options.OpenTofu && (c.Layout.Encrypted || usesReferences(backend)) {
		c.needVariablesEarly()
		maps.Copy(c.Layout.Backend.File, earlyParts(root))
	}
	return nil
}

func (c *Config) readWorkspace(backend body) error {
	named := ""
	for _, workspaces := range backend.blocks("workspaces") {
		if c.Layout.Backend.Type == "cloud" { // the remote backend calls its one workspace "default"
			named = workspaces.constant("name")
		}
	}
	selected, _ := c.disk.ReadFile(filepath.Join(c.Layout.DataDir, "environment"))
	c.Layout.Workspace = cmp.Or(getenv(c.options.Environ, "TF_WORKSPACE"), named, strings.TrimSpace(string(selected)), "default")
	if name := c.Layout.Workspace; url.PathEscape(name) != name || strings.Trim(name, ".") == "" {
		return diag.Errorf(diag.CodeUsage, "%q is not a workspace's name.", name).Fixf("Correct TF_WORKSPACE.")
	}
	return nil
}

func requiredVersions(root *module) tfconfig.Files {
	file := hclwrite.NewEmptyFile()
	for _, f := range root.files {
		for _, settings := range blocksOf(f.Body, "terraform") {
			constraint := body{settings.Body}.constant("required_version")
			if constraint == "" {
				continue
			}
			if f.override {
				file = hclwrite.NewEmptyFile()
			}
			file.Body().AppendNewBlock("terraform", nil).Body().SetAttributeValue("required_version", cty.StringVal(constraint))
		}
	}
	return tfconfig.Files{"versions.tf": file.Bytes()}
}

func (c *Config) splitBackend(root *module) error {
	c.Layout.Backend.File, c.Layout.WithoutBackend = tfconfig.Files{}, tfconfig.Files{}
	for _, f := range root.files {
		split, extension := splitNative, ".tf"
		if hclfile.IsJSON(f.name) {
			split, extension = splitJSON, ".tf.json"
		}
		backend, rest, err := split(f)
		if err != nil {
			return diag.Errorf(diag.CodeBadConfig, "Cannot read the terraform block of %s: %v.", f.name, err).Fixf("Move the backend into a .tf file.")
		}
		if backend != nil {
			c.Layout.Backend.File = tfconfig.Files{"backend" + extension: backend}
			c.Layout.WithoutBackend[f.name] = rest
		}
	}
	return nil
}

// splitNative blanks the block out, so that Terraform's messages keep their line numbers.
func splitNative(f *file) (backend, rest []byte, err error) {
	for _, settings := range f.Body.(*hclsyntax.Body).Blocks {
		for _, nested := range settings.Body.Blocks {
			if settings.Type != "terraform" || nested.Type != "backend" && nested.Type != "cloud" {
				continue
			}
			span := nested.Range()
			source := span.SliceBytes(f.content)
			backend = slices.Concat([]byte("terraform {\n"), source, []byte("\n}\n"))
			rest = slices.Concat(f.content[:span.Start.Byte], bytes.Repeat([]byte("\n"), span.End.Line-span.Start.Line), f.content[span.End.Byte:])
		}
	}
	return backend, rest, nil
}

// object is a block in JSON.
type object map[string]json.RawMessage

// objects reads blocks in JSON, where one may stand for a list of one.
func objects(raw json.RawMessage) (list []object, err error) {
	if raw = bytes.TrimSpace(raw); !bytes.HasPrefix(raw, []byte("[")) {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	err = json.Unmarshal(raw, &list)
	return list, err
}

func splitJSON(f *file) (backend, rest []byte, err error) {
	documents, err := objects(f.content)
	for _, document := range documents {
		blocks, err := objects(document["terraform"])
		if err != nil {
			return nil, nil, err
		}
		for _, settings := range blocks {
			for _, name := range []string{"backend", "cloud"} {
				if raw, found := settings[name]; found {
					backend, _ = json.Marshal(map[string]object{"terraform": {name: raw}})
					delete(settings, name)
					document["terraform"], _ = json.Marshal(blocks)
				}
			}
		}
	}
	if err == nil && backend != nil {
		rest, err = json.Marshal(documents)
	}
	return backend, rest, err
}
