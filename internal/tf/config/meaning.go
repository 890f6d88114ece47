package config

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// The meaning of an expression is its value. Where only Terraform can tell that, it is its words, and the meaning of
// all that they name. So a value is the same however it is spelt, and an edit shows wherever it is made.

// Meaning implements tfconfig.Evaluator.
func (e *evaluator) Meaning(address addrs.Address, argument addrs.Path) string {
	resource := e.config.instances[address]
	if resource == nil {
		return ""
	}
	meaning := e.meaningIn(resource.block.body, string(argument), scope{resource.call, resource.each})
	if each := resource.each.value; each != cty.NilVal && !each.IsWhollyKnown() {
		meaning += e.meaningIn(resource.block.body, "for_each", scope{call: resource.call})
	}
	return meaning
}

func digestOf(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// wordsOf is a piece of source without its comments and its layout.
func wordsOf(source string) string {
	tokens, _ := hclsyntax.LexConfig([]byte(source), "", hcl.InitialPos)
	var parts []string
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComma {
			parts = append(parts, strings.ReplaceAll(string(token.Bytes), "\r", ""))
		}
	}
	return digestOf(parts...)
}

func (e *evaluator) meaningOf(expr hcl.Expression, at scope) string {
	if value, err := e.evaluate(expr, at); err == nil {
		value, _ = value.UnmarkDeep()
		return digestOf(addrs.Literal(value))
	}
	parts := []string{wordsOf(at.call.text(expr.Range()))}
	for _, traversal := range expr.Variables() {
		parts = append(parts, e.meaningOfName(traversal, at))
	}
	return digestOf(parts...)
}

// meaningIn is that of an argument, or of the nested blocks of that name.
func (e *evaluator) meaningIn(b body, name string, at scope) string {
	if expr := b.attribute(name); expr != nil {
		return e.meaningOf(expr, at)
	}
	var parts []string
	for _, nested := range b.nested(name) {
		parts = append(append(parts, nested.Labels...), e.meaningOfBody(body{nested.Body}, at))
	}
	return digestOf(parts...)
}

func (e *evaluator) meaningOfBody(b body, at scope) string {
	var parts []string
	for _, name := range b.names() {
		if isOfReferences(name) {
			parts = append(parts, name, spellingIn(b, name, at.call))
		} else {
			parts = append(parts, name, e.meaningIn(b, name, at))
		}
	}
	return digestOf(parts...)
}

// isOfReferences reports whether an argument names things, and does not take their values.
func isOfReferences(name string) bool {
	return slices.Contains([]string{"depends_on", "lifecycle", "provider", "providers"}, name)
}

func spellingIn(b body, name string, in *call) string {
	var parts []string
	for _, layer := range b {
		if expr := (body{layer}).attribute(name); expr != nil {
			parts = append(parts, wordsOf(in.text(expr.Range())))
		}
		for _, nested := range (body{layer}).nested(name) {
			parts = append(parts, wordsOf(in.text(nested.Range())))
		}
	}
	return digestOf(parts...)
}

func (e *evaluator) meaningOfName(traversal hcl.Traversal, at scope) string {
	reference := &hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: traversal.SourceRange()}
	if value, err := e.evaluate(reference, at); err == nil {
		value, _ = value.UnmarkDeep()
		return digestOf(addrs.Literal(value))
	}

	key := memoKey{at.call, nameAt(traversal, 0) + "." + nameAt(traversal, 1) + "." + nameAt(traversal, 2)}
	if _, isKnown := e.meanings[key]; !isKnown && e.depth <= maxChain {
		e.meanings[key] = "" // which ends a cycle
		e.depth++
		e.meanings[key] = e.meaningOfDefinition(nameAt(traversal, 0), nameAt(traversal, 1), nameAt(traversal, 2), at.call)
		e.depth--
	}
	return e.meanings[key]
}

// meaningOfDefinition follows the first three names of a reference.
func (e *evaluator) meaningOfDefinition(first, second, third string, in *call) string {
	here := scope{call: in}
	switch data, module := in.blocks[blockKey{"data", second, third}], in.blocks[blockKey{"module", second, ""}]; {
	case first == "local" && in.locals[second] != nil:
		return e.meaningOf(in.locals[second], here)
	case first == "var" && in.parent != nil:
		return e.meaningIn(in.block.body, second, scope{in.parent, in.each})
	case first == "data" && data != nil:
		return e.meaningOfBody(data.body, here)
	case first == "module" && module != nil:
		return e.meaningOfOutput(module, third, in)
	}
	if resource := in.blocks[blockKey{"resource", first, second}]; resource != nil {
		return e.meaningIn(resource.body, third, here)
	}
	return ""
}

// meaningOfOutput takes all outputs where none is named, and the module's arguments where it is not at hand.
func (e *evaluator) meaningOfOutput(module *block, name string, in *call) string {
	calls := e.config.expansion(in, module).calls
	if len(calls) == 0 {
		return e.meaningOfBody(module.body, scope{call: in})
	}
	var parts []string
	for _, child := range calls {
		for _, output := range child.ofKind("output") {
			if output.first == name || child.blocks[blockKey{"output", name, ""}] == nil {
				parts = append(parts, e.meaningIn(output.body, "value", scope{call: child}))
			}
		}
	}
	return digestOf(parts...)
}
