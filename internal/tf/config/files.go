package config

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

type file struct {
	name    string // relative to the root module
	content []byte
	hclfile.File
	override bool
}

// readFiles parses a directory's Terraform files in the order that Terraform merges them: the overrides last.
func (c *Config) readFiles(dir string, vendored bool) ([]*file, error) {
	entries, err := c.disk.ReadDir(dir)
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
func (c *Config) stemOf(name string, siblings []fs.DirEntry) (string, bool) {
	if strings.HasPrefix(name, ".") || slices.Contains(c.options.Without, name) {
		return "", false
	}
	base := strings.TrimSuffix(name, ".json")
	if stem, found := strings.CutSuffix(base, ".tofu"); found {
		return stem, c.options.OpenTofu
	}
	stem, found := strings.CutSuffix(base, ".tf")
	shadowed := found && c.options.OpenTofu &&
		slices.ContainsFunc(siblings, func(other fs.DirEntry) bool { return other.Name() == stem+".tofu"+name[len(base):] })
	return stem, found && !shadowed
}

func (c *Config) readFile(path string) ([]byte, error) { return ReadFileIn(c.disk, path, c.rel(path)) }

// ReadFile reads a file of a configuration, within the limits. Errors call it by name.
func ReadFile(path, name string) ([]byte, error) { return ReadFileIn(machine{}, path, name) }

// ReadFileIn is ReadFile in a FileSystem.
func ReadFileIn(disk FileSystem, path, name string) ([]byte, error) {
	unreadable := func(err error) error {
		return diag.Errorf(diag.CodeBadConfig, "Cannot read %s: %v.", name, err).Fixf("Check the path and its permissions.")
	}
	info, err := disk.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, diag.Errorf(diag.CodeBadConfig, "%s is not a regular file.", name).Fixf("Move it out of the way.")
	case info.Size() > MaxFileSize:
		return nil, hclfile.PastLimit("%s is larger than %d MiB.", name, MaxFileSize>>20)
	}
	content, err := disk.ReadFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	if standIn := kopsfile.StandIn(string(content[:min(len(content), 64)])); standIn != "" {
		return nil, diag.Errorf(diag.CodeMissingFile, "%s is %s, and not the file itself.", name, standIn).
			Fixf("Check the files out with that program. Since diff and log read commits as they are stored, " +
				"give diff two such checkouts, or keep these files out of it.")
	}
	return content, nil
}

func (c *Config) parseFile(name string) (*file, error) {
	content, err := c.readFile(name)
	if err != nil {
		return nil, err
	}
	return c.parse(c.rel(name), content)
}

func (c *Config) parse(name string, content []byte) (*file, error) {
	f := &file{name: name, content: content}
	if c.tokens += hclfile.CountTokens(content); c.tokens > maxTokens {
		return nil, hclfile.PastLimit("With %s, the configuration has more than %d words and signs.", f.name, maxTokens)
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	var err error
	f.File, err = hclfile.ParseFile(f.name, content)
	if f.isOldSyntax(err != nil) {
		return nil, diag.Errorf(diag.CodeOldSyntax, "%s is in the syntax of Terraform 0.11, which no current Terraform reads.", f.name).
			Fixf("Upgrade the cluster to kOps 1.19 or later, " +
				"and generate the configuration again with `kops update cluster --target=terraform`.")
	}
	return f, err
}

// readManifest returns where `terraform init` put each module. Without a manifest, nothing is installed.
func (c *Config) readManifest() map[string]string {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	content, _ := c.disk.ReadFile(filepath.Join(c.Layout.DataDir, "modules", "modules.json"))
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
