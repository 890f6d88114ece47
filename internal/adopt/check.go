package adopt

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
)

// Check has Terraform plan the directory, and judges that plan.
func (w World) Check(ctx context.Context, options Options, policy verdict.Policy) *model.Report {
	s := w.newSession("check", options)
	return s.run(ctx, s.open, func(ctx context.Context) error {
		stale, stopsTerraform := s.settler.Stale(s.overrides.blocks)
		if s.report.Add(stale...); stopsTerraform {
			return nil
		}

		s.Step("Planning")
		plan, planErr := s.dir.PlanInPlace(ctx)
		if plan == nil {
			return explainNoPlan(planErr)
		}
		var unknown model.Findings
		policy.Existing, unknown = s.lookUpCreates(ctx, plan)
		if err := s.judge(plan, planErr, policy); err != nil {
			return err
		}
		// A plan that is known to be unsafe stays a refusal, whatever else could not be found out.
		if !s.report.OK() {
			for _, finding := range unknown {
				finding.Severity = model.SeverityWarning
			}
		}
		s.report.Add(unknown...)
		return nil
	}, s.declareSafe)
}

// legacyProvider has "-" for its namespace. So do GitLab's URLs, but not right after a registry's host.
var legacyProvider = regexp.MustCompile(`\bregistry\.(terraform\.io|opentofu\.org)/-/`)

// explainNoPlan tells the errors that are verdicts from those that are failures.
func explainNoPlan(err error) error {
	switch output := err.Error(); {
	case legacyProvider.MatchString(output):
		return model.Errorf(model.CodeLegacyState, "The state has provider addresses from before Terraform 0.13, as Terraformer writes them, so it cannot be planned.").
			Fixf("Convert it:\n  kops-adopt import")
	case strings.Contains(output, "Instance cannot be destroyed"): // before 1.5, no plan is left to show which
		return model.Errorf(model.CodePlanIncomplete, "%s", model.AsFinding(err, model.CodeTerraform).Message).Fixf("Do not lift prevent_destroy. Run `kops-adopt import`.")
	default:
		return err
	}
}

// lookUpCreates finds out which of the things that the plan creates exist already.
func (s *session) lookUpCreates(ctx context.Context, plan *tfplan.Plan) (map[model.Address]string, model.Findings) {
	created := map[model.Address]bool{}
	var state []model.Entry
	for _, change := range plan.Changes {
		if change.Action == tfplan.Create {
			created[change.Address] = true
		} else if !change.Deposed && s.settler.Declared(change.Address) != nil {
			state = append(state, model.Entry{Address: change.Address, Attributes: change.Before})
		}
	}
	if len(created) == 0 {
		return nil, nil
	}

	s.Step("Looking in AWS for " + model.Count(len(created), "resource") + " that the plan creates")
	mapping := s.match(ctx, state)
	if !slices.ContainsFunc(mapping.Resources, func(r model.Resource) bool { return created[r.Address] && r.Status == model.StatusUnknown }) {
		return existing(mapping), nil
	}
	return existing(mapping), failures(mapping.Findings)
}

// failures returns the findings which say that a look-up could not be made.
func failures(findings model.Findings) model.Findings {
	return slices.DeleteFunc(slices.Clone(findings), func(f *model.Finding) bool {
		info, _ := f.Code.Info()
		return info.Result != model.ResultError
	})
}

// CheckPlan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func (w World) CheckPlan(ctx context.Context, options Options, policy verdict.Policy, plan *tfplan.Plan) *model.Report {
	s := w.newSession("check", options)
	return s.run(ctx, func(ctx context.Context) error {
		s.report.Skipped = []string{"duplicate: AWS was not read, so what the plan creates may exist already"}
		if err := s.load(ctx); err != nil {
			s.report.Skipped = append(s.report.Skipped, "stale-pin: the configuration cannot be read: "+err.Error())
		} else if !slices.ContainsFunc(plan.Changes, func(c tfplan.Change) bool { return s.settler.Declared(c.Address) != nil }) && len(s.overrides.blocks) == 0 {
			s.report.Skipped = append(s.report.Skipped, "stale-pin: the plan's configuration is not at hand; name it with --dir")
		} else {
			stale, _ := s.settler.Stale(s.overrides.blocks)
			s.report.Add(stale...)
		}
		s.report.Target.Cluster = verdict.Clusters(plan)
		return s.judge(plan, nil, policy)
	}, s.declareSafe)
}

func (s *session) declareSafe(context.Context) error {
	s.report.Summary = "The plan is safe: " + s.report.Plan.Counts() + "."
	return nil
}
