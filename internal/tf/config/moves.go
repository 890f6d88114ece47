package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// readMoves reads a module's moved, removed and import blocks.
func (c *Config) readMoves(in *call) {
	for _, b := range in.moves {
		content, at := body{b.Body}, scope{call: in}
		if b.Type == "import" {
			c.readImport(in, content)
			continue
		}
		from, to := c.addressIn(content, "from", at), c.addressIn(content, "to", at)
		switch {
		case b.Type == "moved" && from != "" && to != "":
			c.Moved = append(c.Moved, tfconfig.Moved{From: from, To: to})
		case b.Type == "removed" && from != "":
			// Terraform destroys unless told not to; OpenTofu forgets.
			destroy, set := c.static.text(content.lifecycle().attribute("destroy"), at)
			if destroy == "false" || !set && c.options.OpenTofu {
				c.Removed = append(c.Removed, from)
			}
		}
	}
}

// readImport passes over a block whose targets only Terraform can tell.
func (c *Config) readImport(in *call, content body) {
	repetitions := []repetition{{}}
	if expr := content.attribute("for_each"); expr != nil {
		repetitions = nil
		// Unlike a resource, an import block may range over a list.
		if value, _ := c.static.evaluate(expr, scope{call: in}); isCollection(value) {
			for key, element := range value.Elements() {
				repetitions = append(repetitions, repetition{key, element})
			}
		}
	}
	for _, each := range repetitions {
		at := scope{in, each}
		if target, err := addrs.Parse(c.addressIn(content, "to", at)); err == nil {
			c.Imported[target], _ = c.static.text(content.attribute("id"), at)
		}
	}
}

func (c *Config) addressIn(content body, argument string, at scope) string {
	if traversal := c.static.traversal(content.attribute(argument), at); traversal != nil {
		return addrs.Join(at.call.address, addrs.TraversalText(traversal))
	}
	return ""
}

// traversal reads a reference whose keys may be expressions, as in a.b[each.key]. It is nil if a key is not known.
func (e *evaluator) traversal(expr hcl.Expression, at scope) hcl.Traversal {
	var start, rest hcl.Traversal
	switch expr := expr.(type) {
	case nil:
		return nil
	case *hclsyntax.IndexExpr:
		key, err := e.evaluate(expr.Key, at)
		if err != nil || key.IsMarked() || key.IsNull() || !key.Type().IsPrimitiveType() {
			return nil
		}
		start, rest = e.traversal(expr.Collection, at), hcl.Traversal{hcl.TraverseIndex{Key: key}}
	case *hclsyntax.RelativeTraversalExpr:
		start, rest = e.traversal(expr.Source, at), expr.Traversal
	default:
		start, _ = hcl.AbsTraversalForExpr(expr)
	}
	if start == nil {
		return nil
	}
	return slices.Concat(start, rest)
}
