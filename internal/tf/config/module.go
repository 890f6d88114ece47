package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// module is the content of one directory, with its override files merged in.
type module struct {
	dir      string
	files    []*file
	blocks   map[blockKey]*block
	locals   map[string]hcl.Expression
	settings []*hcl.Block // the terraform blocks
	moves    []*hcl.Block // the moved, removed and import blocks
}

// blockKey is a block's type and labels. A provider's second label is its alias.
type blockKey struct{ kind, first, second string }

type block struct {
	blockKey
	body   body
	source diag.Source
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "locals"}, {Type: "terraform"}, {Type: "moved"}, {Type: "removed"}, {Type: "import"},
}}

func (c *Config) loadModule(dir string, vendored bool) (*module, error) {
	if m := c.modules[dir]; m != nil {
		return m, nil
	}
	files, err := c.readFiles(dir, vendored)
	if err != nil {
		return nil, err
	}
	m := &module{dir: dir, files: files, blocks: map[blockKey]*block{}, locals: map[string]hcl.Expression{}}
	for _, f := range files {
		content, _, diags := f.Body.PartialContent(fileSchema)
		if diags.HasErrors() {
			return nil, hclfile.Invalid(diags)
		}
		for _, b := range content.Blocks {
			if err := m.add(b, f.override); err != nil {
				return nil, err
			}
		}
	}
	c.modules[dir] = m
	return m, m.checkLocals()
}

func (m *module) add(b *hcl.Block, override bool) error {
	switch b.Type {
	case "locals":
		maps.Copy(m.locals, body{b.Body}.attributes())
		return nil
	case "terraform":
		m.settings = append(m.settings, b)
		return nil
	case "moved", "removed", "import":
		m.moves = append(m.moves, b)
		return nil
	}

	key, source := blockKey{kind: b.Type, first: b.Labels[0]}, hclfile.SourceOf(b.DefRange)
	if len(b.Labels) == 2 {
		key.second = b.Labels[1]
	} else if b.Type == "provider" {
		key.second = body{b.Body}.constant("alias")
	}
	name := strings.Join(b.Labels, ".")
	switch existing := m.blocks[key]; {
	case existing != nil && override:
		existing.body = append(existing.body, b.Body)
	case existing != nil:
		return diag.Errorf(diag.CodeBadConfig, "The %s %s is declared twice; the first is at %s:%d.", b.Type, name, existing.source.File, existing.source.Line).
			In(source).Fixf("Remove one. A copy of a generated file must not end in .tf, and each cluster needs a module of its own.")
	case override && b.Type != "provider":
		return diag.Errorf(diag.CodeBadConfig, "There is no %s %s to override.", b.Type, name).In(source).Fixf("Remove the block from the override file.")
	default:
		m.blocks[key] = &block{key, body{b.Body}, source}
	}
	return nil
}

// ofKind returns the blocks of one type, sorted by their labels.
func (m *module) ofKind(kind string) []*block {
	var blocks []*block
	for key, b := range m.blocks {
		if key.kind == kind {
			blocks = append(blocks, b)
		}
	}
	slices.SortFunc(blocks, func(a, b *block) int { return slices.Compare([]string{a.first, a.second}, []string{b.first, b.second}) })
	return blocks
}

// checkLocals refuses a cycle among locals, as Terraform does, whether or not anything uses them.
func (m *module) checkLocals() error {
	done := map[string]bool{}
	var visit func(trail []string) error
	visit = func(trail []string) error {
		name := trail[len(trail)-1]
		expr := m.locals[name]
		switch start := slices.Index(trail, name); {
		case expr == nil || done[name]:
			return nil
		case start < len(trail)-1:
			return diag.Errorf(diag.CodeBadConfig, "The locals form a cycle: local.%s.", strings.Join(trail[start:], ", local.")).
				In(hclfile.SourceOf(expr.Range())).Fixf("Break the cycle.")
		case len(trail) > maxChain:
			return hclfile.PastLimit("A chain of locals is more than %d long.", maxChain).In(hclfile.SourceOf(expr.Range()))
		}
		for _, traversal := range expr.Variables() {
			if traversal.RootName() == "local" {
				if err := visit(append(trail, nameAt(traversal, 1))); err != nil {
					return err
				}
			}
		}
		done[name] = true
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.locals)) {
		if err := visit([]string{name}); err != nil {
			return err
		}
	}
	return nil
}

// noteProviders records which providers a module needs installed.
func (c *Config) noteProviders(m *module) {
	types := map[string]string{} // by local name
	for key, b := range m.blocks {
		switch key.kind {
		case "resource", "data":
			name, _ := providerOf(b)
			types[name] = name
		case "provider":
			types[key.first] = key.first
		}
	}
	for _, settings := range m.settings {
		for _, required := range blocksOf(settings.Body, "required_providers") {
			for name, expr := range (body{required.Body}).attributes() {
				types[name] = name
				if source, err := tfaddr.ParseProviderSource(requiredSource(expr)); err == nil {
					types[name] = source.Type
				}
			}
		}
	}
	delete(types, "terraform") // built in
	c.Layout.Providers = slices.AppendSeq(c.Layout.Providers, maps.Values(types))
}

// requiredSource returns the source that an entry of required_providers names, if it does.
func requiredSource(requirement hcl.Expression) string {
	pairs, _ := hcl.ExprMap(requirement)
	for _, pair := range pairs {
		if hclfile.Literal(pair.Key).RawEquals(cty.StringVal("source")) {
			source, _ := attrs.AsText(hclfile.Literal(pair.Value))
			return source
		}
	}
	return ""
}

// providerOf returns the name and alias of the provider block that a resource asks for.
func providerOf(b *block) (name, alias string) {
	if expr := b.body.attribute("provider"); expr != nil {
		if name, alias = providerReference(expr); name != "" {
			return name, alias
		}
	}
	name, _, _ = strings.Cut(b.first, "_")
	return name, ""
}

// providerReference leaves out the key by which OpenTofu picks one instance of a provider block.
func providerReference(expr hcl.Expression) (name, alias string) {
	if indexed, hasKey := expr.(*hclsyntax.IndexExpr); hasKey {
		expr = indexed.Collection
	}
	if traversal, diags := hcl.AbsTraversalForExpr(expr); !diags.HasErrors() {
		return traversal.RootName(), nameAt(traversal, 1)
	}
	text, _ := attrs.AsText(hclfile.Literal(expr)) // Terraform still accepts the quoted form
	name, alias, _ = strings.Cut(text, ".")
	return name, alias
}

// nameAt returns the name that one step of a traversal selects, or "".
func nameAt(traversal hcl.Traversal, i int) string {
	if i >= len(traversal) {
		return ""
	}
	switch step := traversal[i].(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// text returns a piece of the module's source.
func (m *module) text(piece hcl.Range) string {
	for _, f := range m.files {
		if f.name == piece.Filename {
			return f.Text(piece)
		}
	}
	return ""
}
