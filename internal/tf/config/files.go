package config

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

type file struct {
	name     string // relative to the root module
	content  []byte
	body     hcl.Body
	override bool
}

// readFiles parses a directory's Terraform files in the order that Terraform merges them: the overrides last.
func (c *Config) readFiles(dir string, vendored bool) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, diag.Errorf(diag.CodeBadConfig, "Cannot read the module: %v.", err).Fixf("Check the module's source path.")
	}
	var primary, overrides []*file
	var invalid error
	for _, entry := range entries {
		stem, isConfig := c.stemOf(entry.Name(), entries)
		// In a downloaded module, an override file of ours cannot be rewritten, and so counts as any other.
		if !isConfig || entry.IsDir() || entry.Name() == tfconfig.OverrideFile && !vendored {
			continue
		}
		parsed, err := c.parseFile(filepath.Join(dir, entry.Name()))
		if diag.HasCode(err, diag.CodeBadConfig) {
			invalid = cmp.Or(invalid, err)
			continue // a later file may show that the whole module is in the old syntax
		} else if err != nil {
			return nil, err
		}
		if parsed.override = stem == "override" || strings.HasSuffix(stem, "_override"); parsed.override {
			overrides = append(overrides, parsed)
		} else {
			primary = append(primary, parsed)
		}
	}
	if invalid != nil {
		return nil, invalid
	}
	if !vendored {
		c.OwnModules = append(c.OwnModules, c.rel(dir))
	}
	return append(primary, overrides...), nil
}

// stemOf returns a file's name less its extension, and whether the file is part of the configuration.
func (c *Config) stemOf(name string, siblings []os.DirEntry) (string, bool) {
	if strings.HasPrefix(name, ".") || slices.Contains(c.options.Without, name) {
		return "", false
	}
	base := strings.TrimSuffix(name, ".json")
	if stem, found := strings.CutSuffix(base, ".tofu"); found {
		return stem, c.options.OpenTofu
	}
	stem, found := strings.CutSuffix(base, ".tf")
	shadowed := found && c.options.OpenTofu &&
		slices.ContainsFunc(siblings, func(other os.DirEntry) bool { return other.Name() == stem+".tofu"+name[len(base):] })
	return stem, found && !shadowed
}

func (c *Config) readFile(path string) ([]byte, error) { return ReadFile(path, c.rel(path)) }

// ReadFile reads a file of a configuration, within the limits. Errors call it by name.
func ReadFile(path, name string) ([]byte, error) {
	unreadable := func(err error) error {
		return diag.Errorf(diag.CodeBadConfig, "Cannot read %s: %v.", name, err).Fixf("Check the path and its permissions.")
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, diag.Errorf(diag.CodeBadConfig, "%s is not a regular file.", name).Fixf("Move it out of the way.")
	case info.Size() > maxFileSize:
		return nil, hclfile.PastLimit("%s is larger than %d MiB.", name, maxFileSize>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	return content, nil
}

func (c *Config) parseFile(name string) (*file, error) {
	content, err := c.readFile(name)
	if err != nil {
		return nil, err
	}
	f := &file{name: c.rel(name), content: content}
	if c.tokens += hclfile.CountTokens(content); c.tokens > maxTokens {
		return nil, hclfile.PastLimit("With %s, the configuration has more than %d words and signs.", f.name, maxTokens)
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	f.body, err = hclfile.Parse(f.name, content)
	if f.isOldSyntax(err != nil) {
		return nil, diag.Errorf(diag.CodeOldSyntax, "%s is in the syntax of Terraform 0.11, which no current Terraform reads.", f.name).
			Fixf("Upgrade the cluster to kOps 1.19 or later, " +
				"and generate the configuration again with `kops update cluster --target=terraform`.")
	}
	return f, err
}

// readManifest returns where `terraform init` put each module. Without a manifest, nothing is installed.
func readManifest(dataDir string) map[string]string {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	content, _ := os.ReadFile(filepath.Join(dataDir, "modules", "modules.json"))
	_ = json.Unmarshal(content, &manifest)
	dirs := map[string]string{}
	for _, record := range manifest.Modules {
		dirs[record.Key] = record.Dir
	}
	return dirs
}

func getenv(environ []string, name string) string {
	for _, pair := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}
