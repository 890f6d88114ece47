package config

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

type file struct {
	name     string // relative to the root module
	content  []byte
	body     hcl.Body
	override bool
}

// oldSyntax matches what kOps wrote for Terraform 0.11: blocks as assignments.
var oldSyntax = regexp.MustCompile(`(?m)^(locals|terraform)\s*=\s*\{`)

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// readFiles parses a directory's Terraform files in the order that Terraform merges them: the overrides last.
func (c *Config) readFiles(dir string, vendored bool) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, model.Errorf(model.CodeBadConfig, "Cannot read the module: %v.", err).Fixf("Check the module's source path.")
	}
	var primary, overrides []*file
	for _, entry := range entries {
		stem, isConfig := c.stemOf(entry.Name(), entries)
		// In a downloaded module, an override file of ours cannot be rewritten, and so counts as any other.
		if !isConfig || entry.IsDir() || entry.Name() == model.OverrideFile && !vendored {
			continue
		}
		parsed, err := c.parseFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if parsed.override = stem == "override" || strings.HasSuffix(stem, "_override"); parsed.override {
			overrides = append(overrides, parsed)
		} else {
			primary = append(primary, parsed)
		}
	}
	if !vendored {
		err = c.readOverride(dir)
	}
	return append(primary, overrides...), err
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

func (c *Config) readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, model.Errorf(model.CodeBadConfig, "%s is not a regular file.", c.rel(name)).Fixf("Move it out of the way.")
	case info.Size() > maxFileSize:
		return nil, pastLimit("%s is larger than %d MiB.", c.rel(name), maxFileSize>>20)
	default:
		var content []byte
		if content, err = os.ReadFile(name); err == nil {
			return content, nil
		}
	}
	return nil, model.Errorf(model.CodeBadConfig, "Cannot read %s: %v.", c.rel(name), err).Fixf("Check the path and its permissions.")
}

func (c *Config) parseFile(name string) (*file, error) {
	content, err := c.readFile(name)
	if err != nil {
		return nil, err
	}
	f := &file{name: c.rel(name), content: content}
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, model.Errorf(model.CodeBadConfig, "%s is saved as UTF-16, which Terraform does not read.", f.name).Fixf("Save it as UTF-8.")
	}
	if isJSON(name) && bytes.HasPrefix(content, []byte("\ufeff")) {
		return nil, model.Errorf(model.CodeBadConfig, "%s starts with a byte order mark, which Terraform does not accept in JSON.", f.name).Fixf("Save it as UTF-8 without one.")
	}
	if err := checkNesting(f.name, content); err != nil {
		return nil, err
	}

	var parsed *hcl.File
	var diags hcl.Diagnostics
	if isJSON(name) {
		parsed, diags = hcljson.Parse(content, f.name)
	} else {
		parsed, diags = hclsyntax.ParseConfig(content, f.name, hcl.InitialPos)
		attributes := parsed.Body.(*hclsyntax.Body).Attributes
		isOld := attributes["locals"] != nil || attributes["terraform"] != nil || diags.HasErrors() && oldSyntax.Match(content)
		if isOld && !strings.HasSuffix(name, ".tfvars") {
			return nil, model.Errorf(model.CodeOldSyntax, "%s is in the syntax of Terraform 0.11, which no current Terraform reads.", f.name).
				Fixf("Upgrade the cluster to kOps 1.19 or later, and generate the configuration again with `kops update cluster --target=terraform`.")
		}
	}
	if diags.HasErrors() {
		return nil, invalid(diags)
	}
	f.body = parsed.Body
	return f, nil
}

// invalid turns HCL's first error into a finding.
func invalid(diags hcl.Diagnostics) *model.Finding {
	first := diags[slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
	finding := model.Errorf(model.CodeBadConfig, "%s: %s", first.Summary, first.Detail).Fixf("Correct it; `terraform validate` shows all such errors.")
	if first.Subject != nil {
		finding.Source = sourceOf(*first.Subject)
	}
	return finding
}

func sourceOf(r hcl.Range) model.Source { return model.Source{File: r.Filename, Line: r.Start.Line} }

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
