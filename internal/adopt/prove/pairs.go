package prove

import (
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// unpaired confirms from Terraform's own plan that addresses and objects pair one to one, as the mapping says.
func unpaired(plan *tfplan.Plan, mapping match.Mapping) diag.Findings {
	type object struct{ family, id, arn string }
	objectOf := func(change tfplan.Change) object {
		return object{
			family: catalog.Family(change.Address.Type),
			id:     catalog.ObjectID(change.Address.Type, change.Before),
			arn:    change.Before.Text("arn"),
		}
	}
	planned, holders := map[addrs.Address]object{}, map[object][]addrs.Address{}
	for _, change := range plan.Changes {
		if len(change.Before) > 0 && !change.Deposed && change.Action != tfplan.Forget {
			planned[change.Address] = objectOf(change)
			holders[objectOf(change)] = append(holders[objectOf(change)], change.Address)
		}
	}

	var findings diag.Findings
	for _, resource := range mapping.Resources {
		if !resource.Bound() {
			continue
		}
		var finding *diag.Finding
		switch held, found := planned[resource.Address]; {
		case !found:
			finding = diag.Errorf(diag.CodeUnpaired, "It was matched to %s, but Terraform finds no object there.", resource.Object.ID)
		case held.id != resource.Object.ID:
			finding = diag.Errorf(diag.CodeUnpaired, "It was matched to %s, but Terraform binds it to %s.", resource.Object.ID, held.id)
		case len(holders[held]) > 1 && !catalog.Lookup(resource.Address.Type).MayRepeat:
			finding = diag.Errorf(diag.CodeUnpaired, "Terraform binds %s to several addresses: %v.", held.id, holders[held])
		default:
			continue
		}
		findings = append(findings, finding.At(resource.Address).
			Fixf("Check any `import` and `moved` blocks for it. If AWS changed meanwhile, run the command again."))
	}
	return findings
}
