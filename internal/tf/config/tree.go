package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// tree is a module at one place in the tree of calls, before count and for_each.
type tree struct {
	*module
	vendored bool
	children map[string]*tree // nil for a module that is not installed
}

func newTree(m *module, vendored bool) *tree {
	return &tree{module: m, vendored: vendored, children: map[string]*tree{}}
}

// loadChildren loads the modules that one calls, and theirs. key is that of Terraform's module manifest.
func (c *Config) loadChildren(in *call, key string, callers []string) error {
	c.noteProviders(in.module)
	callers = append(callers, in.dir)
	for _, b := range in.ofKind("module") {
		childKey := addrs.Join(key, b.first)
		dir, isLocal, err := c.locateModule(in, b, childKey)
		switch {
		case err != nil:
			return err
		case dir == "":
			continue
		case slices.Contains(callers, dir):
			return diag.Errorf(diag.CodeBadConfig, "The modules form a cycle: %s calls %s again.", childKey, c.rel(dir)).
				In(b.source).Fixf("Break the cycle.")
		case len(callers) > maxModuleDepth:
			return hclfile.PastLimit("Modules nest more than %d deep.", maxModuleDepth).In(b.source)
		}
		if c.moduleCalls++; c.moduleCalls > maxModules {
			return hclfile.PastLimit("There are more than %d module calls.", maxModules).In(b.source)
		}

		// A wrapper copies our files into the root module and below it, and nowhere else.
		isOutOfReach := c.Layout.Copy.Home != "" && !filepath.IsLocal(c.rel(dir))
		vendored := in.vendored || !isLocal || isOutOfReach
		if !vendored {
			c.Layout.LocalModules[childKey] = c.rel(dir)
		}
		child, err := c.loadModule(dir, vendored)
		if err != nil {
			return err
		}
		in.children[b.first] = newTree(child, vendored)
		if err := c.loadChildren(&call{tree: in.children[b.first], parent: in, block: b}, childKey, callers); err != nil {
			return err
		}
	}
	return nil
}

// locateModule returns the directory of a called module. It is empty for one that `init` has yet to fetch,
// or that is out of bounds.
func (c *Config) locateModule(in *call, b *block, key string) (dir string, isLocal bool, err error) {
	source, err := c.sourceOf(in, b)
	if err != nil {
		return "", false, err
	}
	installedDir := ""
	if recorded, isInstalled := c.installed[key]; isInstalled {
		installedDir, _ = c.disk.Resolve(c.abs(recorded))
	}

	dir = installedDir
	isLocal = strings.HasPrefix(filepath.ToSlash(source), "./") || strings.HasPrefix(filepath.ToSlash(source), "../")
	if isLocal {
		dir, err = c.disk.Resolve(filepath.Join(in.dir, source))
		if err != nil && !errors.Is(err, ErrOutside) {
			return "", true, diag.Errorf(diag.CodeBadConfig, "The source of module %s, %s, does not exist.", b.first, source).
				In(b.source).Fixf("Correct the path.")
		}
	}
	if dir == "" || dir != installedDir {
		c.Layout.MissingModules = append(c.Layout.MissingModules, key)
	}
	return dir, isLocal, nil
}

// sourceOf evaluates a module's source, which in OpenTofu may use variables and locals.
func (c *Config) sourceOf(in *call, b *block) (string, error) {
	for _, name := range []string{"source", "version"} {
		if expr := b.body.attribute(name); expr != nil && len(expr.Variables()) > 0 {
			c.needVariablesEarly()
		}
	}
	expr := b.body.attribute("source")
	if expr == nil {
		return "", nil // Terraform will say so
	}
	value, err := c.static.evaluate(expr, scope{call: in})
	if err != nil {
		return "", diag.Errorf(diag.CodeBadConfig, "Cannot tell the source of module %s: %s.", b.first, strings.TrimSuffix(err.Error(), ".")).
			In(b.source).Fixf("Give it as a literal, or give its variables values with --var or --var-file.")
	}
	return textOf(value), nil
}
