package fileplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// edits finds what differs outside the arguments of resources.
func (p *planner) edits() (edits []tfplan.Edit, outputs []string) {
	moved := map[addrs.Address]addrs.Address{}
	for address, origin := range p.origins {
		moved[origin] = address
	}
	before, after := partsOf(p.before, moved), partsOf(p.after, nil)
	steering := p.steeringProviders(before, after)

	for _, name := range list.Keys(before, after) {
		part := cmp.Or(after[name], before[name])
		_, existed := p.origins[part.Resource]
		_, remains := p.changes[part.Resource]
		isOfNew, isOfOld := !part.Resource.IsZero() && !existed && remains, !part.Resource.IsZero() && !remains
		switch {
		case before[name].Meaning == after[name].Meaning, isOfOld, isOfNew && part.Kind == tfconfig.MetaPart:
		case part.Kind == tfconfig.OutputPart:
			outputs = append(outputs, part.Name)
		case part.Kind == tfconfig.ProviderPart && slices.ContainsFunc(steering, func(edit tfplan.Edit) bool { return edit.Name == name }):
		default:
			edit := tfplan.Edit{Name: part.Argument, Address: part.Resource, Source: after[name].Source}
			if part.Resource.IsZero() {
				edit.Name = name
			}
			edit.Text = subjectOf(part) + " " + verbOf(before[name].Meaning, after[name].Meaning)
			edit.MayDoAnything = part.Kind == tfconfig.BackendPart && before[name].Meaning != "" ||
				part.Kind == tfconfig.ProvisionerPart && after[name].Meaning != ""
			edits = append(edits, edit)
		}
	}
	return slices.Concat(steering, edits, p.editedPins()), outputs
}

// partsOf returns them by name, each resource's under the address that it has in the end.
func partsOf(s *side, moved map[addrs.Address]addrs.Address) map[string]tfconfig.Part {
	parts := map[string]tfconfig.Part{}
	if s.values == nil {
		return parts
	}
	for _, part := range s.values.Parts() {
		part.Resource = cmp.Or(moved[part.Resource], part.Resource)
		name := nameOf(part.Kind, part.Name, part.Argument)
		if !part.Resource.IsZero() {
			name = nameOf(part.Kind, part.Resource.String(), part.Argument)
		}
		// Blocks that share a name, as those for imports do, count together and in any order.
		part.Meaning = strings.Join(words.Union(strings.Fields(parts[name].Meaning), []string{part.Meaning}), " ")
		parts[name] = part
	}
	return parts
}

func nameOf(kind tfconfig.PartKind, block, argument string) string {
	return strings.TrimSuffix(string(kind)+":"+block+":"+argument, ":")
}

func subjectOf(part tfconfig.Part) string {
	switch {
	case !part.Resource.IsZero():
		return "Its " + part.Argument
	case part.Kind == tfconfig.ProviderPart:
		return "The " + part.Argument + " of provider " + part.Name
	case part.Name == "terraform" && part.Argument != "":
		return "The setting " + part.Argument
	case part.Argument != "":
		return "The " + part.Argument + " of " + part.Name
	default:
		return "The block " + part.Name
	}
}

func verbOf(before, after string) string {
	switch {
	case before == "":
		return "is new"
	case after == "":
		return "is removed"
	default:
		return "changes"
	}
}

// steersNothing are the arguments of a provider that say neither whom it acts as, nor where.
var steersNothing = strings.Fields("default_tags max_retries retry_mode token_bucket_rate_limiter_capacity version")

// steeringProviders finds the resources that stay, and that another account or endpoint may answer for.
func (p *planner) steeringProviders(before, after map[string]tfconfig.Part) []tfplan.Edit {
	var arguments []string
	for _, name := range list.Keys(before, after) {
		if part := cmp.Or(after[name], before[name]); part.Kind == tfconfig.ProviderPart && !slices.Contains(steersNothing, part.Argument) {
			arguments = append(arguments, part.Argument)
		}
	}

	var edits []tfplan.Edit
	isCompared := map[[2]string]bool{}
	for _, declared := range p.after.Resources {
		origin, existed := p.origins[declared.Address]
		from, to := p.before.declared[origin].Provider, declared.Provider
		if !existed || isCompared[[2]string{from, to}] {
			continue
		}
		isCompared[[2]string{from, to}] = true
		for _, argument := range words.Union(arguments) {
			name := nameOf(tfconfig.ProviderPart, to, argument)
			was, is := before[nameOf(tfconfig.ProviderPart, from, argument)], after[name]
			if was.Meaning == is.Meaning {
				continue
			}
			text := "The " + argument + " of provider " + to + " " + verbOf(was.Meaning, is.Meaning)
			if from != to {
				text = "Resources move from provider " + from + " to " + to + ", which has another " + argument
			}
			edits = append(edits, tfplan.Edit{Name: name, Text: text, Address: declared.Address, Source: is.Source, MayDoAnything: true})
		}
	}
	return edits
}

// editedPins finds the values that Terraform starts or stops keeping. Only a real plan knows those.
func (p *planner) editedPins() []tfplan.Edit {
	var edits []tfplan.Edit
	for _, declared := range p.after.Resources {
		origin, existed := p.origins[declared.Address]
		before, after := p.before.Pins[p.before.declared[origin].BlockID()], p.after.Pins[declared.BlockID()]
		if existed && !slices.Equal(before.Ignored, after.Ignored) {
			edits = append(edits, tfplan.Edit{Name: "pins", Text: "Its pins change", Address: declared.Address})
		}
	}
	return edits
}
