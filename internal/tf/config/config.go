// Package config reads a Terraform configuration: its files, modules, variables and provider blocks.
// It evaluates an expression only when asked, so one that it cannot evaluate stops nothing else.
package config

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Options say what to load.
type Options struct {
	Dir       string
	Arguments []Argument // --var and --var-file, in command-line order
	Environ   []string   // for TF_VAR_* and TF_DATA_DIR
	OpenTofu  bool       // read .tofu files too
	Without   []string   // file names to pass over
	Copy      tfconfig.Copy
	// WithoutData takes the files in each data/ to be missing.
	WithoutData bool
	// FileSystem holds Dir, and bounds what the configuration can read. Without one, that is the whole machine.
	FileSystem FileSystem
}

// Config is a loaded configuration. It leaves out the override files of kops-adopt, and so is as generated.
type Config struct {
	tfconfig.Configuration
	Layout tfconfig.Layout

	// Hash is left empty where there is a FileSystem, as nothing is written from such a configuration. It sums up what decides a plan and is not ours: the Terraform files, each module's data/ and the variables.
	// It is the same wherever the directory is checked out.
	Hash string
	// OwnModules are the directories of the modules that are not downloads, where an override file can be kept.
	OwnModules []string

	// Secrets are the sensitive values that have been met so far. Each evaluation may add to them.
	Secrets secret.Set

	budget    *hclfile.Budget
	functions map[string]function.Function
	tokens    int // of the files so far
	options   Options
	disk      FileSystem
	modules   map[string]*module // by absolute directory
	installed map[string]string  // the directories in Terraform's module manifest, by key
	root      *call
	variables map[string]cty.Value // of the root module, where one was given
	instances map[addrs.Address]*instance
	providers map[string]providerBlock
	static    *evaluator // knows the configuration and nothing else
	expanded  int        // instances so far

	moduleCalls int // so far
}

// Load reads the configuration in a directory. Once ctx ends, nothing more of it is evaluated.
func Load(ctx context.Context, options Options) (*Config, error) {
	disk := options.FileSystem
	if disk == nil {
		disk = machine{}
	}
	root, err := resolveRoot(disk, options.Dir)
	if err != nil {
		return nil, err
	}
	c := &Config{
		Configuration: tfconfig.Configuration{Blocks: map[addrs.BlockID]bool{}, Imported: tfconfig.Imports{}},
		Layout:        tfconfig.Layout{Root: root, Copy: options.Copy, LocalModules: map[string]string{}},
		budget:        hclfile.NewBudget(ctx),
		options:       options,
		disk:          disk,
		modules:       map[string]*module{},
		instances:     map[addrs.Address]*instance{},
		providers:     map[string]providerBlock{},
	}
	c.Layout.DataDir = c.abs(cmp.Or(getenv(options.Environ, "TF_DATA_DIR"), ".terraform"))
	c.installed = c.readManifest()

	c.functions = c.newFunctions()

	// Whatever else went wrong after a limit was passed follows from that.
	err = c.load()
	if err = cmp.Or(c.Err(), err); err != nil {
		finding := diag.AsFinding(err, diag.CodeSystem)
		c.Secrets.HideIn(finding)
		return nil, finding
	}
	return c, nil
}

func (c *Config) load() error {
	root, err := c.loadModule(c.Layout.Root, false)
	if err != nil {
		return err
	}
	// The variables come before the other modules, whose sources may use them.
	if err := cmp.Or(c.readVariables(root), c.readSettings(root)); err != nil {
		return err
	}
	withoutResources := func(addrs.Address) (attrs.Attributes, error) { return nil, errOnlyTerraform }
	top := newTree(root, false)
	c.static = c.newEvaluator(withoutResources)
	if err := c.loadChildren(&call{tree: top}, "", nil); err != nil {
		return err
	}
	for _, output := range root.ofKind("output") {
		c.Outputs = append(c.Outputs, output.first)
	}
	c.root = &call{tree: top}
	if err := cmp.Or(c.expand(), c.Err()); err != nil {
		return err
	}
	slices.Sort(c.Layout.Providers)
	c.Layout.Providers = slices.Compact(c.Layout.Providers)
	if c.options.FileSystem == nil {
		c.Hash, err = c.hash()
	}
	return err
}

// Err returns the limit that an evaluation has passed, if one has. From then on, every value is unknown.
func (c *Config) Err() error { return c.budget.Err() }

func resolveRoot(disk FileSystem, dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = disk.Resolve(root)
	}
	if info, statErr := disk.Stat(root); err != nil || statErr != nil || !info.IsDir() {
		return "", diag.Errorf(diag.CodeUsage, "%s is not a directory.", dir).
			Fixf("Point --dir at the directory that `kops update cluster --target=terraform` wrote, or at the root module that calls it.")
	}
	return root, nil
}

// abs resolves a path as Terraform would, from the root module.
func (c *Config) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Layout.Root, name)
}

func (c *Config) rel(name string) string {
	if relative, err := filepath.Rel(c.Layout.Root, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (c *Config) hash() (string, error) {
	var lines []string
	add := func(name string, content []byte) {
		lines = append(lines, fmt.Sprintf("%q %x", name, sha256.Sum256(content)))
	}
	for _, m := range c.modules {
		for _, file := range m.files {
			add(file.name, file.content)
		}
		entries, err := c.disk.ReadDir(filepath.Join(m.dir, "data"))
		if err != nil {
			continue
		}
		for _, entry := range entries {
			name := filepath.Join(m.dir, "data", entry.Name())
			if info, err := c.disk.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
				continue
			}
			content, err := c.disk.ReadFile(name)
			if err != nil {
				return "", err
			}
			add(c.rel(name), content)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.variables)) {
		add("var."+name, []byte(addrs.Literal(c.variables[name])))
	}
	slices.Sort(lines)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, lines))), nil
}
