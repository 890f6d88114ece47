package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// namespace collects the values that one expression refers to, such as var.a and aws_vpc.b.id, into nested objects.
type namespace struct {
	value   cty.Value
	members map[string]*namespace
}

func (n *namespace) put(names []string, value cty.Value) {
	for _, name := range names {
		if n.members == nil {
			n.members = map[string]*namespace{}
		}
		if n.members[name] == nil {
			n.members[name] = &namespace{}
		}
		n = n.members[name]
	}
	n.value = value
}

func (n *namespace) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(n.members))
	for name, member := range n.members {
		if values[name] = member.value; member.value == cty.NilVal {
			values[name] = cty.ObjectVal(member.values())
		}
	}
	return values
}

// symbols evaluates what an expression refers to and no more, and returns the first reason for an unknown.
func (e *evaluator) symbols(expr hcl.Expression, at scope) (map[string]cty.Value, error) {
	var root namespace
	var cause error
	for _, traversal := range expr.Variables() {
		var names []string
		for i := 0; nameAt(traversal, i) != ""; i++ {
			names = append(names, nameAt(traversal, i))
		}
		used, value, err := e.lookUp(append(names, "", "", ""), at)
		if used == 0 {
			used, value, err = min(len(names), 2), cty.DynamicVal, undeclared(strings.Join(names, "."), traversal)
		}
		root.put(names[:used], value)
		cause = tfconfig.FirstCause(cause, err)
	}
	return root.values(), cause
}

// lookUp returns the value of a reference's first names, and how many that took; none if there is no such thing.
func (e *evaluator) lookUp(names []string, at scope) (used int, value cty.Value, err error) {
	in, name := at.call, names[0]+"."+names[1]
	switch {
	case name == "count.index" && at.each.key != cty.NilVal, name == "each.key" && at.each.key != cty.NilVal:
		return 2, at.each.key, nil
	case name == "each.value" && at.each.value != cty.NilVal:
		return 2, at.each.value, nil
	case name == "path.module":
		return 2, cty.StringVal(e.config.rel(in.dir)), nil
	case name == "path.root":
		return 2, cty.StringVal("."), nil
	case name == "path.cwd":
		return 2, cty.StringVal(e.config.Layout.Root), nil
	case name == "terraform.workspace":
		return 2, cty.StringVal(e.config.Layout.Workspace), nil
	case names[0] == "local" && in.locals[names[1]] != nil:
		value, err = e.once(in, name, func() (cty.Value, error) { return e.evaluate(in.locals[names[1]], scope{call: in}) })
		return 2, value, err
	}

	if b := in.blocks[blockKey{"variable", names[1], ""}]; b != nil && names[0] == "var" {
		value, err = e.once(in, name, func() (cty.Value, error) { return e.variable(in, b) })
		return 2, value, err
	}
	b, used := in.blocks[blockKey{"resource", names[0], names[1]}], 2
	switch names[0] {
	case "module":
		b = in.blocks[blockKey{"module", names[1], ""}]
	case "data":
		b, used = in.blocks[blockKey{"data", names[1], names[2]}], 3
	}
	if b == nil {
		return 0, cty.NilVal, nil
	}

	expanded, member := e.config.expansion(in, b), names[used]
	switch {
	case expanded.err != nil:
		return used, cty.DynamicVal, expanded.err
	case expanded.form == disabled:
		return used, cty.NullVal(cty.DynamicPseudoType), nil
	case expanded.form != single || member == "":
		value, err = e.once(in, strings.Join(names[:used], "."), func() (cty.Value, error) { return e.whole(expanded) })
		return used, value, err
	case b.kind == "module":
		value, err = e.output(expanded.calls[0], member)
	default:
		value, err = e.attribute(expanded.instances[0], member)
	}
	return used + 1, value, err
}

func (e *evaluator) output(of *call, name string) (cty.Value, error) {
	return e.once(of, "output."+name, func() (cty.Value, error) {
		if b := of.blocks[blockKey{"output", name, ""}]; b != nil && b.body.attribute("value") != nil {
			value, err := e.evaluate(b.body.attribute("value"), scope{call: of})
			if isSecret(b) {
				value = value.Mark(attrs.Sensitive)
			}
			return value, err
		}
		return cty.DynamicVal, fmt.Errorf("%s has no output %s", of.address, name)
	})
}

// attribute takes a resource's attribute from the configuration if it is set there, as Terraform's plan would.
func (e *evaluator) attribute(of *instance, name string) (cty.Value, error) {
	local := of.address
	local.Module = ""
	return e.once(of.call, local.String()+"."+name, func() (cty.Value, error) {
		if expr := of.block.body.attribute(name); expr != nil {
			if value, err := e.evaluate(expr, scope{of.call, of.each}); err != nil || !value.IsNull() {
				return value, err
			}
		}
		attributes, err := e.resolve(of.address)
		if err != nil {
			return cty.DynamicVal, err
		}
		if value, isHeld := attributes[name]; isHeld && !value.IsNull() && value.IsWhollyKnown() {
			return value, nil
		}
		return cty.DynamicVal, fmt.Errorf("only Terraform can tell %s.%s", of.address, name)
	})
}

// whole builds the value of a block for an expression that does not name one attribute of it.
func (e *evaluator) whole(expanded *expansion) (cty.Value, error) {
	var cause error
	var elements []cty.Value
	byKey := map[string]cty.Value{}
	add := func(each repetition, names []string, member func(string) (cty.Value, error)) {
		members := map[string]cty.Value{}
		for _, name := range slices.Sorted(slices.Values(names)) {
			var err error
			members[name], err = member(name)
			cause = tfconfig.FirstCause(cause, err)
		}
		elements = append(elements, cty.ObjectVal(members))
		if expanded.form == keyed {
			byKey[each.key.AsString()] = cty.ObjectVal(members)
		}
	}
	for _, child := range expanded.calls {
		var names []string
		for _, output := range child.ofKind("output") {
			names = append(names, output.first)
		}
		add(child.each, names, func(name string) (cty.Value, error) { return e.output(child, name) })
	}
	for _, resource := range expanded.instances {
		attributes, err := e.resolve(resource.address)
		cause = tfconfig.FirstCause(cause, err)
		names := slices.AppendSeq([]string{"id", "arn"}, maps.Keys(resource.block.body.attributes()))
		for name, value := range attributes {
			if !value.IsNull() {
				names = append(names, name)
			}
		}
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(metaArguments, name) })
		add(resource.each, names, func(name string) (cty.Value, error) { return e.attribute(resource, name) })
	}

	switch expanded.form {
	case counted:
		return cty.TupleVal(elements), cause
	case keyed:
		return cty.ObjectVal(byKey), cause
	default:
		return elements[0], cause
	}
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}
