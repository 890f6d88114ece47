package hclfile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
)

// docs/configurations.md states these. Work is counted in bytes: a step of evaluation or an element counts as 64,
// and a string as its length.
const (
	stepCost          = 64
	maxValueSize      = 32 << 20
	maxExpressionWork = 64 << 20
	maxTotalWork      = 512 << 20
	maxExpressionTime = 5 * time.Second // for work inside a library, which cannot be counted
)

// Budget evaluates expressions within limits. HCL itself has none, and cannot be interrupted: a line of it can take
// years, or all memory. Once a limit is passed, every further evaluation fails at once.
type Budget struct {
	ctx      context.Context
	spent    int
	exceeded error
}

// NewBudget starts a budget, which also ends with ctx.
func NewBudget(ctx context.Context) *Budget { return &Budget{ctx: ctx} }

// Err returns the limit that was passed, if one was.
func (b *Budget) Err() error { return cmp.Or(b.exceeded, b.ctx.Err()) }

func (b *Budget) isSpent() bool { return b.Err() != nil }

// Evaluate is expr.Value within the limits. Past one, the value is unknown and Err says why.
func (b *Budget) Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if b.isSpent() {
		return cty.DynamicVal, nil
	}
	if literal, isTemplate := expr.(*hclsyntax.TemplateExpr); isTemplate && literal.IsStringLiteral() {
		return expr.Value(ctx) // most expressions are
	}

	type result struct {
		value cty.Value
		diags hcl.Diagnostics
	}
	m := &meter{left: min(maxExpressionWork, maxTotalWork-b.spent)}
	allowed := m.left
	run := inTime[result]
	if isQuick(expr) {
		run = func(_ context.Context, work func() (result, error)) (result, error) { return work() }
	}
	evaluated, err := run(b.ctx, func() (result, error) {
		value, diags := m.attachTo(expr, ctx).Value(ctx)
		return result{value, diags}, cmp.Or(m.exceeded, checkValue(value))
	})
	if err != nil {
		b.fail(err, expr.Range())
		return cty.DynamicVal, nil
	}
	b.spent += allowed - m.left
	return evaluated.value, evaluated.diags
}

// isQuick reports whether the meter counts all the work of an expression, so that it needs no clock. Those of kOps are so.
func isQuick(expr hcl.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.ScopeTraversalExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return e.IsStringLiteral() || len(e.Parts) == 2 && isModulePath(e.Parts[0]) && Literal(e.Parts[1]).Type() == cty.String
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(e.Exprs, func(part hclsyntax.Expression) bool { return !isQuick(part) })
	case *hclsyntax.ObjectConsExpr:
		isSlow := func(item hclsyntax.ObjectConsItem) bool {
			return Literal(item.KeyExpr).Type() != cty.String || !isQuick(item.ValueExpr)
		}
		return !slices.ContainsFunc(e.Items, isSlow)
	case *hclsyntax.FunctionCallExpr:
		return (e.Name == "file" || e.Name == "filebase64") && len(e.Args) == 1 && isQuick(e.Args[0])
	default:
		return false
	}
}

func isModulePath(expr hcl.Expression) bool {
	reference, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
	return isReference && reference.Traversal.RootName() == "path"
}

// Convert runs a conversion of a value within the limits. Past one, the value is unknown and Err says why.
func (b *Budget) Convert(at hcl.Range, convert func() cty.Value) cty.Value {
	if b.isSpent() {
		return cty.DynamicVal
	}
	value, err := inTime(b.ctx, func() (cty.Value, error) {
		value := convert()
		return value, checkValue(value)
	})
	if err != nil {
		b.fail(err, at)
		return cty.DynamicVal
	}
	return value
}

func (b *Budget) fail(err error, at hcl.Range) {
	b.exceeded = err
	if finding, ok := errors.AsType[*diag.Finding](err); ok {
		b.exceeded = finding.In(SourceOf(at))
	}
}

// inTime abandons work that takes too long. That cannot be stopped, but the command is about to end.
func inTime[T any](ctx context.Context, work func() (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, maxExpressionTime)
	defer cancel()
	value, err := parallel.Start(work).WaitOrAbandon(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return value, PastLimit("An expression takes more than %v to evaluate.", maxExpressionTime)
	}
	return value, err
}

// Constant returns the value of an expression that refers to nothing and calls no function.
func (b *Budget) Constant(expr hcl.Expression) (cty.Value, bool) {
	value, diags := b.Evaluate(expr, nil)
	return value, !diags.HasErrors() && value.IsWhollyKnown()
}

// Literal returns the value of an expression that is a plain literal, as a name or a source must be, or is [].
// It needs no budget, and is unknown for any other expression.
func Literal(expr hcl.Expression) cty.Value {
	switch e := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if keyword := hcl.ExprAsKeyword(e); keyword != "" {
			return cty.StringVal(keyword)
		}
		return Literal(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		isComputed := func(part hclsyntax.Expression) bool { return !Literal(part).IsKnown() }
		if slices.ContainsFunc(e.Parts, isComputed) {
			return cty.DynamicVal
		}
	case *hclsyntax.TupleConsExpr:
		if len(e.Exprs) > 0 {
			return cty.DynamicVal
		}
	case *hclsyntax.LiteralValueExpr:
	default:
		if !hcljson.IsJSONExpression(expr) { // with no context, JSON is taken as it stands
			return cty.DynamicVal
		}
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}
