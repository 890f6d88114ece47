package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// IgnoreChanges is the value of an ignore_changes argument.
type IgnoreChanges struct {
	All   bool
	Paths []addrs.Path
}

// Covers reports whether a change at path is ignored.
func (i IgnoreChanges) Covers(path addrs.Path) bool {
	return i.All || slices.ContainsFunc(i.Paths, path.Within)
}

// ParseIgnoreChanges reads the argument's expression.
func ParseIgnoreChanges(expr hcl.Expression) IgnoreChanges {
	if hcl.ExprAsKeyword(expr) == "all" {
		return IgnoreChanges{All: true}
	}
	var ignored IgnoreChanges
	elements, _ := hcl.ExprList(expr)
	for _, element := range elements {
		if traversal := traversalOf(element); traversal != nil {
			ignored.Paths = append(ignored.Paths, canonicalPath(traversal))
		}
	}
	return ignored
}

func traversalOf(expr hcl.Expression) hcl.Traversal {
	if traversal, diags := hcl.AbsTraversalForExpr(expr); !diags.HasErrors() {
		return traversal
	}
	// Terraform still accepts the quoted form.
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		quoted, _ := template.Value(nil)
		return addrs.Path(quoted.AsString()).Traversal()
	}
	return nil
}

// canonicalPath spells tags.Name as tags["Name"].
func canonicalPath(traversal hcl.Traversal) addrs.Path {
	if len(traversal) == 2 && traversal.RootName() == "tags" {
		if key, dotted := traversal[1].(hcl.TraverseAttr); dotted {
			return addrs.TagPath(key.Name)
		}
	}
	return addrs.Path(addrs.TraversalText(traversal))
}
