package hclfile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// meter counts the work of one evaluation.
type meter struct {
	left     int
	exceeded error
}

// metered is one node of an expression, which charges the meter whenever it is evaluated.
type metered struct {
	hclsyntax.Expression // the original, for all but Value

	meter       *meter
	copied      hclsyntax.Expression // the same node, with metered children
	makesValues bool                 // its result is new, and is charged by its size
	holdsValues bool                 // its result holds others, which costs nothing, but may be too large to walk
}

func (n metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	// Past the limit, every node is unknown, which ends each loop around it within one round.
	if !n.meter.charge(stepCost, nil) {
		return cty.DynamicVal, nil
	}
	value, diags := n.copied.Value(ctx)
	size, err := 0, limitIn(diags) // noted here, as try() would swallow it
	switch {
	case err != nil:
	case n.makesValues:
		size, err = Size(value)
	case n.holdsValues:
		err = checkValue(value)
	}
	if !n.meter.charge(size+len(diags)*diagnosticCost, err) {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// diagnosticCost keeps a loop whose every round has an error from filling the memory with them.
const diagnosticCost = 16 * stepCost

// charge reports whether the evaluation may go on.
func (m *meter) charge(work int, exceeded error) bool {
	m.left -= work
	m.exceeded = cmp.Or(m.exceeded, exceeded)
	if m.exceeded == nil && m.left < 0 {
		m.exceeded = PastLimit("The configuration's expressions take too many steps to evaluate.")
	}
	return m.exceeded == nil
}

// FindingIn returns the finding that one of our functions gave as its error, if one did.
func FindingIn(diags hcl.Diagnostics) (*diag.Finding, bool) {
	for _, problem := range diags {
		if extra, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](problem); ok {
			if finding, isOurs := errors.AsType[*diag.Finding](extra.FunctionCallError()); isOurs {
				return finding.In(SourceOf(*problem.Subject)), true
			}
		}
	}
	return nil, false
}

func limitIn(diags hcl.Diagnostics) error {
	if finding, ok := FindingIn(diags); ok && finding.Code == diag.CodeLimit {
		return finding
	}
	return nil
}

// attachTo returns a metered copy of an expression. One of a dynamic block cannot be copied, and has only its time
// and its result bounded.
func (m *meter) attachTo(expr hcl.Expression, ctx *hcl.EvalContext) hcl.Expression {
	if native, ok := expr.(hclsyntax.Expression); ok {
		return m.wrap(native)
	}
	// With no context, the strings of JSON are no templates.
	if hcljson.IsJSONExpression(expr) && ctx != nil {
		if native, ok := nativeOf(expr); ok {
			return m.wrap(native)
		}
	}
	return expr
}

func (m *meter) wrap(expr hclsyntax.Expression) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	node := metered{Expression: expr, meter: m, copied: expr}
	switch e := expr.(type) {
	case *hclsyntax.ForExpr:
		node.copied = edited(e, func(e *hclsyntax.ForExpr) { m.wrapEach(&e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr) })
		node.holdsValues = true
	case *hclsyntax.ConditionalExpr:
		node.copied = edited(e, func(e *hclsyntax.ConditionalExpr) { m.wrapEach(&e.Condition, &e.TrueResult, &e.FalseResult) })
	case *hclsyntax.IndexExpr:
		node.copied = edited(e, func(e *hclsyntax.IndexExpr) { m.wrapEach(&e.Collection, &e.Key) })
	case *hclsyntax.SplatExpr:
		node.copied = edited(e, func(e *hclsyntax.SplatExpr) { m.wrapEach(&e.Source, &e.Each) })
	case *hclsyntax.RelativeTraversalExpr:
		node.copied = edited(e, func(e *hclsyntax.RelativeTraversalExpr) { m.wrapEach(&e.Source) })
	case *hclsyntax.ParenthesesExpr:
		node.copied = m.wrap(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		node.copied = m.wrap(e.Wrapped)
	case *hclsyntax.TupleConsExpr:
		node.copied = edited(e, func(e *hclsyntax.TupleConsExpr) { e.Exprs = wrapAll(e.Exprs, m.wrap) })
		node.holdsValues = true
	case *hclsyntax.ObjectConsExpr:
		node.copied = edited(e, func(e *hclsyntax.ObjectConsExpr) {
			e.Items = slices.Clone(e.Items)
			for i := range e.Items {
				m.wrapEach(&e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
			}
		})
		node.holdsValues = true
	case *hclsyntax.ObjectConsKeyExpr:
		if _, isName := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); !isName && hcl.ExprAsKeyword(e) == "" {
			node.copied = m.wrap(e.Wrapped)
		}
	case *hclsyntax.BinaryOpExpr:
		node.copied = edited(e, func(e *hclsyntax.BinaryOpExpr) { m.wrapEach(&e.LHS, &e.RHS) })
		node.makesValues = true
	case *hclsyntax.UnaryOpExpr:
		node.copied = edited(e, func(e *hclsyntax.UnaryOpExpr) { m.wrapEach(&e.Val) })
		node.makesValues = true
	case *hclsyntax.FunctionCallExpr:
		node.copied = edited(e, func(e *hclsyntax.FunctionCallExpr) { e.Args = wrapAll(e.Args, m.wrap) })
		node.makesValues = true
	case *hclsyntax.TemplateExpr:
		node.copied = edited(e, func(e *hclsyntax.TemplateExpr) { e.Parts = wrapAll(e.Parts, m.wrapCopied) })
	case *hclsyntax.TemplateJoinExpr:
		node.copied = edited(e, func(e *hclsyntax.TemplateJoinExpr) { e.Tuple = m.wrapCopied(e.Tuple) })
	}
	return node
}

// wrapCopied is wrap for a part of a template, whose bytes are about to be copied.
func (m *meter) wrapCopied(expr hclsyntax.Expression) hclsyntax.Expression {
	node := m.wrap(expr).(metered)
	node.makesValues = true
	return node
}

func (m *meter) wrapEach(children ...*hclsyntax.Expression) {
	for _, child := range children {
		*child = m.wrap(*child)
	}
}

func wrapAll(children []hclsyntax.Expression, wrap func(hclsyntax.Expression) hclsyntax.Expression) []hclsyntax.Expression {
	wrapped := make([]hclsyntax.Expression, len(children))
	for i, child := range children {
		wrapped[i] = wrap(child)
	}
	return wrapped
}

// edited returns an edited copy of a node.
func edited[T any](node *T, edit func(*T)) *T {
	copied := *node
	edit(&copied)
	return &copied
}

// nativeOf says an expression of the JSON syntax in the native one. It fails on a malformed template.
func nativeOf(expr hcl.Expression) (hclsyntax.Expression, bool) {
	isValid := true
	var convert func(hcl.Expression) hclsyntax.Expression
	convert = func(expr hcl.Expression) hclsyntax.Expression {
		if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
			tuple := &hclsyntax.TupleConsExpr{SrcRange: expr.Range()}
			for _, element := range elements {
				tuple.Exprs = append(tuple.Exprs, convert(element))
			}
			return tuple
		}
		if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
			object := &hclsyntax.ObjectConsExpr{SrcRange: expr.Range()}
			for _, pair := range pairs {
				object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: convert(pair.Key), ValueExpr: convert(pair.Value)})
			}
			return object
		}
		value, _ := expr.Value(nil)
		if value.Type() != cty.String {
			return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: expr.Range()}
		}
		template, diags := hclsyntax.ParseTemplate([]byte(value.AsString()), expr.Range().Filename, expr.Range().Start)
		isValid = isValid && !diags.HasErrors()
		return template
	}
	native := convert(expr)
	return native, isValid
}
