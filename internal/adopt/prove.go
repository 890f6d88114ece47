package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
)

// maxRounds bounds settling. One round finds every pin unless a replacement hides another difference.
const maxRounds = 4

// rehearse builds the adopted state on a copy, and reports whether that differs from the real one.
func (s *session) rehearse(ctx context.Context) (adopted *tfstate.State, changed bool, err error) {
	imports, removals := s.mapping.Imports(), s.mapping.Removals()
	adopted = s.state.Clone()
	adopted.TerraformVersion = s.tool.Version
	if len(removals) > 0 {
		adopted.KeepOutputs(s.config.Outputs) // the rest described what is being dropped
	}
	for _, entry := range s.entries {
		if entry.Address.Data && entry.Legacy {
			removals = append(removals, entry.Address)
		}
	}
	adopted.Remove(removals)
	providers, _ := s.dir.Providers()
	upgraded := adopted.ReplaceLegacyProviders(providers)

	// The evidence for the fills is read while Terraform starts.
	var evidence model.Inventory
	listed, listings := make(chan error, 1), s.settler.Evidence(s.mapping)
	go func() {
		var err error
		evidence, err = s.listAll(ctx, listings)
		listed <- err
	}()
	err = s.importInto(ctx, adopted, imports)
	if listErr := <-listed; listErr != nil {
		return nil, false, listErr
	} else if err != nil {
		return nil, false, err
	}

	s.report.Fills = s.settler.Fills(s.mapping, adopted.Unset(), evidence)
	return adopted, upgraded || len(imports)+len(removals)+len(s.report.Fills) > 0, adopted.Fill(s.report.Fills)
}

// importInto takes only the imported entries from Terraform's result, so that all others stay exactly as they were.
func (s *session) importInto(ctx context.Context, adopted *tfstate.State, imports []model.Import) error {
	if len(imports) == 0 {
		return nil
	}
	s.Step("Importing " + model.Count(len(imports), "resource") + " into a copy of the state")
	imported, err := s.dir.Import(ctx, adopted, s.overrideFiles(), imports, s.config.Imported, func(done int) {
		s.Step(fmt.Sprintf("Importing one by one: %d of %d", done+1, len(imports)))
	})
	if err != nil {
		return err
	}
	return adopted.Graft(imported, model.AddressesOf(imports))
}

// prove has Terraform plan the state with the pins and any further files, until no new pin is called for,
// and judges that last plan as check would. It returns the state as that plan refreshed it.
func (s *session) prove(ctx context.Context, state *tfstate.State, further model.Files) (*tfstate.State, error) {
	s.Step("Proving it with a full plan")
	for round := 1; ; round++ {
		files := model.Files{}
		maps.Copy(files, s.overrideFiles())
		maps.Copy(files, further)
		plan, refreshed, err := s.dir.PlanCopy(ctx, state, files)
		if plan != nil && round < maxRounds && s.addPins(s.settler.FromPlan(plan, s.mapping, s.keepsKnown)) {
			s.Step("Proving it again, with more pins")
			continue
		}
		if err := s.judge(plan, err, verdict.Policy{Existing: existing(s.mapping)}); err != nil || !s.report.OK() {
			return nil, err
		}
		s.report.Add(verdict.Paired(plan, s.mapping)...)
		return refreshed, nil
	}
}

// judge reports the verdict on a plan that we had Terraform make. Terraform's error is returned
// unless the plan shows its reason, as it does when prevent_destroy has stopped it.
func (s *session) judge(plan *tfplan.Plan, planErr error, policy verdict.Policy) error {
	if plan == nil {
		return planErr
	}
	findings := verdict.Judge(plan, policy)
	if planErr != nil {
		findings = slices.DeleteFunc(findings, func(f *model.Finding) bool { return f.Code == model.CodePlanIncomplete })
		if !findings.HasErrors() {
			return planErr
		}
		findings = append(findings, model.Warnf(model.CodePlanIncomplete, "%s", model.AsFinding(planErr, model.CodeTerraform).Message))
	}
	s.report.Add(findings...)
	s.report.Plan = verdict.Outlook(plan)
	return nil
}

// existing lists the addresses that a live object fits.
func existing(mapping model.Mapping) map[model.Address]string {
	ids := map[model.Address]string{}
	for _, resource := range mapping.Resources {
		if resource.Object != nil {
			ids[resource.Address] = resource.ID
		} else if len(resource.Candidates) > 0 {
			ids[resource.Address] = resource.Candidates[0].ID
		}
	}
	return ids
}
