package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
)

// readSettings finds the root module's workspace and backend, and how its files read without the backend.
func (c *Config) readSettings(root *module) error {
	selected, _ := os.ReadFile(filepath.Join(c.Layout.DataDir, "environment"))
	c.Layout.Workspace = cmp.Or(getenv(c.options.Environ, "TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	if name := c.Layout.Workspace; url.PathEscape(name) != name || strings.Trim(name, ".") == "" {
		return diag.Errorf(diag.CodeUsage, "%q is not a workspace's name.", name).Fixf("Correct TF_WORKSPACE.")
	}
	c.Layout.Encrypted = c.options.OpenTofu && getenv(c.options.Environ, "TF_ENCRYPTION") != ""
	for _, settings := range root.settings {
		c.Layout.Encrypted = c.Layout.Encrypted || len(blocksOf(settings.Body, "encryption")) > 0
		for _, backend := range blocksOf(settings.Body, "backend", "type") {
			c.Layout.Backend.Type = backend.Labels[0]
		}
		if len(blocksOf(settings.Body, "cloud")) > 0 {
			c.Layout.Backend.Type = "cloud"
		}
	}

	c.Layout.WithoutBackend = tfconfig.Files{}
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
	for _, settings := range f.body.(*hclsyntax.Body).Blocks {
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

func splitJSON(f *file) (backend, rest []byte, err error) {
	type object map[string]json.RawMessage
	// In JSON, one block may stand for a list of one.
	objects := func(raw json.RawMessage) (list []object, err error) {
		if raw = bytes.TrimSpace(raw); !bytes.HasPrefix(raw, []byte("[")) {
			raw = slices.Concat([]byte("["), raw, []byte("]"))
		}
		err = json.Unmarshal(raw, &list)
		return list, err
	}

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
