package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// evaluator implements tfconfig.Evaluator. What it cannot compute is an unknown value, with the first reason for it.
type evaluator struct {
	config   *Config
	resolve  tfconfig.Resolver
	memo     map[memoKey]*outcome
	meanings map[memoKey]string
	depth    int
}

// scope is where an expression stands.
type scope struct {
	call *call
	each repetition
}

type memoKey struct {
	call *call
	name string
}

type outcome struct {
	value cty.Value
	err   error
}

// Evaluator returns an evaluator that asks resolve about other resources, and remembers the answers.
func (c *Config) Evaluator(resolve tfconfig.Resolver) tfconfig.Evaluator {
	return c.newEvaluator(resolve)
}

func (c *Config) newEvaluator(resolve tfconfig.Resolver) *evaluator {
	return &evaluator{config: c, resolve: resolve, memo: map[memoKey]*outcome{}, meanings: map[memoKey]string{}}
}

func (e *evaluator) locate(address addrs.Address, path addrs.Path) (*instance, hcl.Expression, hcl.Traversal) {
	resource, steps := e.config.instances[address], path.Traversal()
	if resource == nil || steps == nil {
		return nil, nil, nil
	}
	expr, rest := resource.block.body.locate(steps)
	return resource, expr, rest
}

func (e *evaluator) Value(address addrs.Address, path addrs.Path) (cty.Value, error) {
	value, err := e.markedValue(address, path)
	value, _ = value.UnmarkDeep()
	return value, err
}

func (e *evaluator) IsSensitive(address addrs.Address, path addrs.Path) bool {
	value, _ := e.markedValue(address, path)
	return value.ContainsMarked()
}

func (e *evaluator) markedValue(address addrs.Address, path addrs.Path) (cty.Value, error) {
	resource, expr, rest := e.locate(address, path)
	if expr == nil {
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	value, err := e.evaluate(expr, scope{resource.call, resource.each})
	if len(rest) > 0 && value.IsKnown() {
		var diags hcl.Diagnostics
		if value, diags = rest.TraverseRel(value); diags.HasErrors() {
			return cty.NullVal(cty.DynamicPseudoType), nil
		}
	}
	if value.IsWhollyKnown() {
		return value, nil
	}
	return value, err
}

func (e *evaluator) Expression(address addrs.Address, path addrs.Path) (string, bool) {
	resource, expr, _ := e.locate(address, path)
	if expr == nil {
		return "null", true
	}
	return resource.call.text(expr.Range()), len(expr.Variables()) == 0
}

func (e *evaluator) References(address addrs.Address, path addrs.Path) []addrs.Address {
	resource, expr, _ := e.locate(address, path)
	if expr == nil {
		return nil
	}
	var targets []addrs.Address
	for _, traversal := range expr.Variables() {
		target := addrs.Address{Module: resource.call.address, Type: traversal.RootName(), Name: nameAt(traversal, 1)}
		if len(traversal) > 2 {
			if index, ok := traversal[2].(hcl.TraverseIndex); ok {
				target.Key = addrs.Index(index.Key)
			}
		}
		if e.config.instances[target] != nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// evaluate returns an error exactly if the value is not wholly known.
func (e *evaluator) evaluate(expr hcl.Expression, at scope) (cty.Value, error) {
	// try() would hide a function that we lack, and give its fallback as if it were Terraform's answer.
	if name := e.missingFunction(expr); name != "" {
		return cty.DynamicVal, diag.Errorf(diag.CodeBadConfig, "kops-adopt does not evaluate the function %s().", name).
			In(hclfile.SourceOf(expr.Range())).Fixf("Give the value as a literal, a local or a variable.")
	}
	symbols, cause := e.symbols(expr, at)
	value, diags := e.config.budget.Evaluate(expr, &hcl.EvalContext{Variables: symbols, Functions: e.config.functions})
	e.config.Secrets.AddMarked(value)
	switch {
	case e.config.Err() != nil:
		return cty.DynamicVal, e.config.Err()
	case diags.HasErrors() && cause == nil:
		return cty.DynamicVal, failure(diags)
	case diags.HasErrors():
		return cty.DynamicVal, cause
	case value.IsWhollyKnown():
		return value, nil
	case cause == nil:
		return value, errOnlyTerraform
	default:
		return value, cause
	}
}

func (e *evaluator) missingFunction(expr hcl.Expression) (name string) {
	if native, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
				if _, known := e.config.functions[call.Name]; !known {
					name = call.Name
				}
			}
			return nil
		})
	}
	return name
}

// failure prefers the finding that one of our functions gave to HCL's account of it.
func failure(diags hcl.Diagnostics) error {
	if finding, isOurs := hclfile.FindingIn(diags); isOurs {
		return finding
	}
	return hclfile.Invalid(diags)
}

// once computes a named value one time, and turns a cycle into an error.
func (e *evaluator) once(in *call, name string, compute func() (cty.Value, error)) (cty.Value, error) {
	key := memoKey{in, name}
	if known := e.memo[key]; known != nil {
		return known.value, known.err
	}
	address := addrs.Join(in.address, name)
	if e.depth > maxChain {
		return cty.DynamicVal, hclfile.PastLimit("%s is at the end of a chain of more than %d references.", address, maxChain)
	}
	e.memo[key] = &outcome{cty.DynamicVal, diag.Errorf(diag.CodeBadConfig, "%s is part of a cycle of references.", address).Fixf("Break the cycle.")}
	e.depth++
	value, err := compute()
	e.depth--
	e.config.Secrets.AddMarked(value)
	e.memo[key] = &outcome{value, err}
	return value, err
}

// text evaluates an expression, which may be nil, to a string.
func (e *evaluator) text(expr hcl.Expression, at scope) (string, bool) {
	if expr == nil {
		return "", false
	}
	value, _ := e.evaluate(expr, at)
	return attrs.AsText(value)
}

// convertOr leaves a value that does not convert as it is.
func convertOr(value cty.Value, wanted cty.Type) cty.Value {
	if converted, err := convert.Convert(value, wanted); err == nil {
		return converted
	}
	return value
}

func undeclared(name string, traversal hcl.Traversal) error {
	return diag.Errorf(diag.CodeBadConfig, "%s is not declared, or has no value before Terraform runs.", name).
		In(hclfile.SourceOf(traversal.SourceRange())).
		Fixf("Correct the reference. This shows all such errors:").Run(shell.Terraform("validate"))
}

// Arguments implements tfconfig.Evaluator.
func (e *evaluator) Arguments(address addrs.Address) attrs.Attributes {
	resource := e.config.instances[address]
	if resource == nil {
		return nil
	}
	arguments := attrs.Attributes{}
	for _, name := range resource.block.body.names() {
		if !slices.Contains(metaArguments, name) {
			arguments[name], _ = e.markedValue(address, addrs.Path(name))
		}
	}
	return arguments
}
