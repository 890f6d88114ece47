package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Parts implements tfconfig.Evaluator. Locals and variables are none: they count where they are used.
func (e *evaluator) Parts() []tfconfig.Part {
	parts := e.partsOfModule(e.config.root)
	for _, output := range e.config.root.ofKind("output") {
		meaning := e.meaningIn(output.body, "value", scope{call: e.config.root}) + output.body.constant("sensitive")
		parts = append(parts, tfconfig.Part{Kind: tfconfig.OutputPart, Name: output.first, Source: output.source, Meaning: meaning})
	}
	return parts
}

func (e *evaluator) partsOfModule(in *call) []tfconfig.Part {
	parts := slices.Concat(e.partsOfProviders(in), partsOfSettings(in), unparsedParts(in))
	whole := func(b *block, name string) {
		meaning := e.meaningOfBody(b.body, scope{call: in})
		parts = append(parts, tfconfig.Part{Kind: tfconfig.OtherPart, Name: addrs.Join(in.address, name), Source: b.source, Meaning: meaning})
	}

	for _, b := range in.ofKind("data") {
		whole(b, "data."+b.first+"."+b.second)
	}
	for _, b := range in.ofKind("resource") {
		expanded := e.config.expansion(in, b)
		if expanded.err != nil {
			whole(b, b.first+"."+b.second)
		}
		for _, resource := range expanded.instances {
			parts = append(parts, e.partsOfResource(resource)...)
		}
	}
	for _, b := range in.ofKind("module") {
		expanded := e.config.expansion(in, b)
		if expanded.err != nil {
			whole(b, "module."+b.first)
		}
		for _, child := range expanded.calls {
			parts = append(parts, e.partsOfModule(child)...)
		}
	}
	return parts
}

func (e *evaluator) partsOfResource(resource *instance) []tfconfig.Part {
	var parts []tfconfig.Part
	b := resource.block.body
	for _, name := range b.names() {
		part := tfconfig.Part{Kind: tfconfig.MetaPart, Argument: name, Resource: resource.address, Source: resource.block.source}
		switch name {
		case "provisioner", "connection":
			part.Kind, part.Meaning = tfconfig.ProvisionerPart, e.meaningIn(b, name, scope{resource.call, resource.each})
		case "depends_on", "lifecycle":
			part.Meaning = spellingIn(b, name, resource.call)
		default:
			continue
		}
		parts = append(parts, part)

		if lifecycle := b.lifecycle(); name == "lifecycle" && slices.Contains(lifecycle.names(), "action_trigger") {
			part.Kind, part.Argument = tfconfig.ProvisionerPart, "action_trigger"
			part.Meaning = spellingIn(lifecycle, part.Argument, resource.call)
			parts = append(parts, part)
		}
	}
	return parts
}

func (e *evaluator) partsOfProviders(in *call) []tfconfig.Part {
	var parts []tfconfig.Part
	for _, b := range in.ofKind("provider") {
		name := addrs.Join(in.address, strings.TrimSuffix(b.first+"."+b.second, "."))
		for _, argument := range b.body.names() {
			if argument != "alias" {
				meaning := e.meaningIn(b.body, argument, scope{call: in})
				parts = append(parts, tfconfig.Part{Kind: tfconfig.ProviderPart, Name: name, Argument: argument, Source: b.source, Meaning: meaning})
			}
		}
	}
	return parts
}

func partsOfSettings(in *call) []tfconfig.Part {
	var parts []tfconfig.Part
	for _, settings := range in.settings {
		b := body{settings.Body}
		for _, argument := range b.names() {
			part := tfconfig.Part{Kind: tfconfig.OtherPart, Name: addrs.Join(in.address, "terraform"), Argument: argument}
			if in.parent == nil && (argument == "backend" || argument == "cloud") {
				part.Kind = tfconfig.BackendPart
			}
			part.Source, part.Meaning = hclfile.SourceOf(settings.DefRange), spellingIn(b, argument, in)
			parts = append(parts, part)
		}
	}
	return parts
}

// unparsedParts are the blocks that are only taken by their words, as are those of a later Terraform.
func unparsedParts(in *call) []tfconfig.Part {
	parsed := []string{"resource", "data", "module", "provider", "variable", "output", "locals", "terraform"}
	var parts []tfconfig.Part
	for _, f := range in.files {
		native, isNative := f.Body.(*hclsyntax.Body)
		if !isNative {
			continue
		}
		for _, b := range native.Blocks {
			if !slices.Contains(parsed, b.Type) {
				name := addrs.Join(in.address, strings.Join(append([]string{b.Type}, b.Labels...), "."))
				parts = append(parts, tfconfig.Part{Kind: tfconfig.OtherPart, Name: name, Source: hclfile.SourceOf(b.DefRange()), Meaning: wordsOf(in.text(b.Range()))})
			}
		}
	}
	return parts
}
