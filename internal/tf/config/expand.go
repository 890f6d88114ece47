package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// call is one instance of a module.
type call struct {
	*tree
	address string
	parent  *call
	block   *block // the module block in the parent
	each    repetition

	expansions map[*block]*expansion
}

// instance is one instance of a resource or a data source.
type instance struct {
	call    *call
	block   *block
	address addrs.Address
	each    repetition
}

// repetition is what tells the instances of a block apart: count.index, or each.key and each.value.
type repetition struct{ key, value cty.Value }

func (r repetition) index() string {
	if r.key == cty.NilVal {
		return ""
	}
	return addrs.Index(r.key)
}

// expansion is the instances of a block, or the reason why they cannot be told.
type expansion struct {
	form      form
	instances []*instance
	calls     []*call
	err       error
}

type form int

const (
	single form = iota
	counted
	keyed
	disabled
)

var errOnlyTerraform = errors.New("it depends on another resource")

// Static returns an evaluator that knows the configuration and nothing else.
func (c *Config) Static() tfconfig.Evaluator { return c.static }

// expand lists every resource instance.
func (c *Config) expand() error {
	if err := c.expandCall(c.root); err != nil {
		return err
	}
	perBlock := map[addrs.BlockID]int{}
	for _, declared := range c.Resources {
		perBlock[declared.BlockID()]++
	}
	for i, declared := range c.Resources {
		c.Resources[i].Repeated = perBlock[declared.BlockID()] > 1 || strings.Contains(declared.Address.String(), "[")
	}
	slices.SortFunc(c.Resources, func(a, b tfconfig.Declared) int { return a.Address.Compare(b.Address) })

	clusters := c.ClusterNames()
	for _, declared := range c.Resources {
		if !slices.Contains(c.Providers, declared.Provider) && (declared.Kops || c.isClusterFile(declared, clusters)) {
			c.Providers = append(c.Providers, declared.Provider)
		}
	}
	slices.Sort(c.Providers)
	return nil
}

// isClusterFile recognises the objects of kOps's state store, which have no tags, by the cluster's name in their key.
func (c *Config) isClusterFile(declared tfconfig.Declared, clusters []string) bool {
	kind := catalog.Lookup(declared.Address.Type)
	if kind == nil || kind.ClusterKey == "" {
		return false
	}
	value, _ := c.static.Value(declared.Address, kind.ClusterKey)
	key, _ := attrs.AsText(value)
	return slices.ContainsFunc(clusters, func(cluster string) bool { return strings.Contains("/"+key, "/"+cluster+"/") })
}

func (c *Config) expandCall(in *call) error {
	c.readMoves(in)
	for _, b := range slices.Concat(in.ofKind("resource"), in.ofKind("module")) {
		prefix := addrs.Join(in.address, "module."+b.first)
		if b.kind == "resource" {
			prefix = addrs.Join(in.address, b.first+"."+b.second)
			c.Blocks[addrs.BlockID{Dir: c.rel(in.dir), Type: b.first, Name: b.second}] = true
		}
		expanded := c.expansion(in, b)
		if finding, ok := errors.AsType[*diag.Finding](expanded.err); ok && finding.Code == diag.CodeLimit {
			return finding
		} else if expanded.err != nil {
			c.Unexpanded = append(c.Unexpanded, tfconfig.Unexpanded{Prefix: prefix, Reason: expanded.err.Error()})
		}
		for _, resource := range expanded.instances {
			c.instances[resource.address] = resource
			c.Resources = append(c.Resources, c.declare(resource))
		}
		for _, child := range expanded.calls {
			if err := c.expandCall(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// expansion evaluates count and for_each once, from the configuration alone, so that addresses never depend on AWS.
func (c *Config) expansion(in *call, b *block) *expansion {
	if known := in.expansions[b]; known != nil {
		return known
	}
	if in.expansions == nil {
		in.expansions = map[*block]*expansion{}
	}
	in.expansions[b] = &expansion{err: errors.New("its count or for_each refers to itself")}

	expanded := &expansion{}
	var repetitions []repetition
	expanded.form, repetitions, expanded.err = c.static.repetitions(in, b)
	if b.kind == "module" && in.children[b.first] == nil {
		repetitions, expanded.err = nil, errors.New("the module is not installed; `terraform init` fetches it")
	}
	if c.expanded += len(repetitions); c.expanded > maxInstances {
		repetitions, expanded.err = nil, hclfile.PastLimit("There are more than %d instances.", maxInstances).In(b.source)
	}
	for _, each := range repetitions {
		if b.kind == "module" {
			address := addrs.Join(in.address, "module."+b.first+each.index())
			expanded.calls = append(expanded.calls, &call{tree: in.children[b.first], address: address, parent: in, block: b, each: each})
			continue
		}
		address := addrs.Address{Module: in.address, Data: b.kind == "data", Type: b.first, Name: b.second, Key: each.index()}
		expanded.instances = append(expanded.instances, &instance{in, b, address, each})
	}
	in.expansions[b] = expanded
	return expanded
}

func (e *evaluator) repetitions(in *call, b *block) (form, []repetition, error) {
	var repetitions []repetition
	if expr := b.body.attribute("count"); expr != nil {
		value, err := e.evaluate(expr, scope{call: in})
		value, _ = value.Unmark()
		var count int
		if err != nil || gocty.FromCtyValue(convertOr(value, cty.Number), &count) != nil {
			return counted, nil, unevaluable("count", err)
		}
		for i := range min(count, maxInstances+1) {
			repetitions = append(repetitions, repetition{key: cty.NumberIntVal(int64(i))})
		}
		return counted, repetitions, nil
	}

	expr := b.body.attribute("for_each")
	if expr == nil {
		return e.ifEnabled(in, b)
	}
	value, err := e.evaluate(expr, scope{call: in})
	if !isCollection(value) {
		return keyed, nil, unevaluable("for_each", err)
	}
	for key, element := range value.Elements() {
		if key.Type() != cty.String || !key.IsKnown() || key.IsNull() {
			return keyed, nil, unevaluable("for_each", err)
		}
		repetitions = append(repetitions, repetition{key, element})
	}
	return keyed, repetitions, nil
}

// isCollection is false for a sensitive one, which Terraform refuses too, as its keys would show in addresses.
func isCollection(value cty.Value) bool {
	return !value.IsMarked() && value.IsKnown() && !value.IsNull() && value.CanIterateElements()
}

// ifEnabled gives a block its one instance, unless OpenTofu's `enabled` takes that away.
func (e *evaluator) ifEnabled(in *call, b *block) (form, []repetition, error) {
	expr := b.body.lifecycle().attribute("enabled")
	if expr == nil {
		return single, []repetition{{}}, nil
	}
	value, err := e.evaluate(expr, scope{call: in})
	switch textOf(value) {
	case "true":
		return single, []repetition{{}}, nil
	case "false":
		return disabled, nil, nil
	default:
		return single, nil, unevaluable("enabled", err)
	}
}

func unevaluable(argument string, cause error) error {
	if cause == nil {
		return fmt.Errorf("its %s is not valid", argument)
	}
	return fmt.Errorf("only Terraform can evaluate its %s: %w", argument, cause)
}

func (c *Config) triggers(resource *instance) []tfconfig.Trigger {
	expr := resource.block.body.lifecycle().attribute("replace_triggered_by")
	if expr == nil {
		return nil
	}
	var triggers []tfconfig.Trigger
	references, _ := hcl.ExprList(expr)
	for _, reference := range references {
		steps := c.static.traversal(reference, scope{resource.call, resource.each})
		target, rest := addrs.Address{Module: resource.call.address, Type: nameAt(steps, 0), Name: nameAt(steps, 1)}, 2
		if len(steps) > 2 {
			if index, isIndex := steps[2].(hcl.TraverseIndex); isIndex {
				target.Key, rest = addrs.Index(index.Key), 3
			}
		}
		triggers = append(triggers, tfconfig.Trigger{Address: target, Attribute: nameAt(steps, rest)})
	}
	return triggers
}

func (c *Config) declare(resource *instance) tfconfig.Declared {
	lifecycle := resource.block.body.lifecycle()
	preventsDestroy, _ := c.static.text(lifecycle.attribute("prevent_destroy"), scope{resource.call, resource.each})
	declared := tfconfig.Declared{
		Address:         resource.address,
		Source:          resource.block.source,
		Dir:             c.rel(resource.call.dir),
		Vendored:        resource.call.vendored,
		Ignored:         lifecycle.ignoreChanges(),
		PreventsDestroy: preventsDestroy == "true",
		ReplacedBy:      c.triggers(resource),
		SetAfterPins:    resource.block.body.setAfterPins(),
	}
	if strings.HasPrefix(resource.address.Type, "aws_") {
		declared.Provider = c.providerFor(resource)
	}
	if catalog.Lookup(resource.address.Type) == nil {
		return declared
	}

	e, at := c.static, scope{resource.call, resource.each}
	declared.Tags = attrs.Tags{}
	if expr := resource.block.body.attribute("tags"); expr != nil {
		value, err := e.evaluate(expr, at)
		declared.Tags = attrs.KnownMembers(value)
		// Where a variable has no value, the source still shows whose resource this is.
		declared.Kops = err != nil && strings.Contains(resource.call.text(expr.Range()), attrs.ClusterTag)
	}
	for _, tag := range resource.block.body.blocks("tag") {
		key, hasKey := e.text(tag.attribute("key"), at)
		if value, hasValue := e.text(tag.attribute("value"), at); hasKey && hasValue {
			declared.Tags[key] = value
		}
		declared.Kops = declared.Kops || key == attrs.ClusterTag
	}
	declared.Kops = declared.Kops || declared.Tags[attrs.ClusterTag] != ""
	return declared
}
