package verdict

import (
	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// Paired confirms from Terraform's own plan that addresses and objects pair one to one, as the mapping says.
func Paired(plan *tfplan.Plan, mapping model.Mapping) model.Findings {
	type object struct{ family, id, arn string }
	objectOf := func(change tfplan.Change) object {
		return object{catalog.Family(change.Address.Type), catalog.HeldID(change.Address.Type, change.Before), change.Before["arn"]}
	}
	planned, holders := map[model.Address]object{}, map[object][]model.Address{}
	for _, change := range plan.Changes {
		if len(change.Before) > 0 && !change.Deposed && change.Action != tfplan.Forget {
			planned[change.Address] = objectOf(change)
			holders[objectOf(change)] = append(holders[objectOf(change)], change.Address)
		}
	}

	var findings model.Findings
	for _, resource := range mapping.Resources {
		if !resource.Bound() {
			continue
		}
		var finding *model.Finding
		switch held, found := planned[resource.Address]; {
		case !found:
			finding = model.Errorf(model.CodeUnpaired, "It was matched to %s, but Terraform finds no object there.", resource.Object.ID)
		case held.id != resource.Object.ID:
			finding = model.Errorf(model.CodeUnpaired, "It was matched to %s, but Terraform binds it to %s.", resource.Object.ID, held.id)
		case len(holders[held]) > 1:
			finding = model.Errorf(model.CodeUnpaired, "Terraform binds %s to several addresses: %v.", held.id, holders[held])
		default:
			continue
		}
		findings = append(findings, finding.At(resource.Address).
			Fixf("Check any `import` and `moved` blocks for it. If AWS changed meanwhile, run the command again."))
	}
	return findings
}
