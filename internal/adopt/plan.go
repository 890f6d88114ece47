package adopt

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/settle"
)

// Plan previews the mapping, and saves it to out, if that is set and the mapping is sound.
func (w World) Plan(ctx context.Context, options Options, out string) *model.Report {
	s := w.newSession("plan", options)
	return s.run(ctx, s.openToRead, s.requirePush, s.pull, s.preview, func(context.Context) error {
		s.report.Summary, s.report.Next = "No state was written. "+s.operations()+".", "Rehearse, prove and write the state:\n  kops-adopt import"
		if len(s.mapping.Imports())+len(s.mapping.Removals()) == 0 {
			s.report.Next = "See what Terraform would change:\n  kops-adopt check"
		}
		if out == "" {
			return nil
		}
		s.report.Next = "Write exactly this mapping:\n  kops-adopt import --mapping " + model.ShellQuote(out)
		return s.saveMapping(out)
	})
}

// PlanOffline says what is understood of the configuration, with neither AWS nor Terraform.
func (w World) PlanOffline(ctx context.Context, options Options) *model.Report {
	s := w.newSession("plan", options)
	return s.run(ctx, s.load, func(context.Context) error {
		if err := s.config.RequireCluster(); err != nil {
			return err
		}
		var regions []string
		for _, home := range s.config.Homes() {
			provider, _ := s.config.Provider(home.Provider) // offline, only the region matters, and only if it is there
			regions = append(regions, provider.Region)
		}
		target, layout := &s.report.Target, s.config.Layout
		target.Region, target.Backend, target.Workspace = distinct(regions), cmp.Or(layout.Backend.Type, "local"), layout.Workspace
		s.expect("account", "region", "backend", "workspace")

		mapping := match.Offline(s.config.Configuration, s.config.Evaluator)
		s.report.Resources = mapping.Resources
		s.report.Add(mapping.Findings...)
		if s.report.OK() {
			s.report.Summary, s.report.Next = "Only the configuration was read.", "Look the resources up in AWS:\n  kops-adopt plan"
		}
		return nil
	})
}

func (s *session) match(ctx context.Context, state []model.Entry) model.Mapping {
	return match.Run(match.Input{
		Config: s.config.Configuration, Evaluator: s.config.Evaluator, State: state, Binds: s.Binds, Forget: s.Forget,
		List: func(listings []model.Listing) model.Inventory { return s.list(ctx, listings) },
	})
}

// preview matches, and foresees what import will have to pin or refuse.
func (s *session) preview(ctx context.Context) error {
	s.Step("Matching " + model.Count(len(s.config.Resources), "resource") + " with AWS")
	s.mapping = s.match(ctx, s.entries)
	s.report.Resources, s.report.LeftOut = s.mapping.Resources, s.mapping.LeftOut
	s.report.Add(s.mapping.Findings...)

	pins, refusals := s.settler.Foresee(s.mapping, s.config.TagRules)
	s.report.Add(refusals...)
	s.adoptPins(pins)

	evidence, err := s.listAll(ctx, settle.VersionEvidence(s.mapping))
	s.report.Add(s.settler.CheckVersion(s.mapping, evidence)...)
	return err
}

// operations words what adopting takes.
func (s *session) operations() string {
	counts := map[model.Status]int{}
	for _, resource := range s.mapping.Resources {
		counts[resource.Status]++
	}
	return fmt.Sprintf("%d to import, %d to move, %d to forget", counts[model.StatusImport], counts[model.StatusMove], counts[model.StatusForget])
}
