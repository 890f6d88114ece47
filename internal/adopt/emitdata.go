package adopt

import (
	"context"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// EmitData writes data sources for the load balancers that Kubernetes made for Services.
func EmitData(ctx context.Context, env Env, options workspace.Options) *report.Report {
	options.Config.Without = []string{tfconfig.DataFile}
	return run(ctx, env, "emit data", func(r *recorder) error {
		w, err := workspace.Open(ctx, env.Ports, options, workspace.Needs{})
		r.Workspace(w)
		if err != nil {
			return err
		}
		env.Progress("Listing load balancers")
		if r.LeftOut, err = serviceBalancers(w.Match(ctx, nil, match.Choices{})); err != nil {
			return err
		}
		byDir, err := besideTheirProviders(r.LeftOut, w.Config)
		if err != nil {
			return err
		}
		receipt, err := env.Commit.DataSources(ctx, w.Sources, byDir)
		r.recordReceipt(receipt)
		if err != nil {
			return err
		}

		var addresses []string
		for _, dir := range slices.Sorted(maps.Keys(byDir)) {
			_, inDir := hclgen.DataSources(byDir[dir])
			addresses = append(addresses, inDir...)
		}
		r.Summary = "The cluster has " + words.Count(len(addresses), "Service load balancer") + "."
		if len(addresses) > 0 {
			r.Next = diag.Advise("Refer to them as:").Quoting(addresses...)
		}
		return nil
	})
}

func serviceBalancers(mapping match.Mapping) ([]match.LeftOut, error) {
	problems := mapping.Findings.Failures()
	for _, finding := range mapping.Findings {
		// Either would pass for a cluster with no Services, and so delete the file.
		switch finding.Code {
		case diag.CodeNothingMatches:
			problems = append(problems, finding)
		case diag.CodeLeftOutIncomplete:
			problems = append(problems, diag.Errorf(diag.CodeUnknown, "%s", finding.Message).Advising(finding.Fix))
		}
	}
	return slices.DeleteFunc(mapping.LeftOut, func(object match.LeftOut) bool {
		return object.Service == "" || !catalog.Lookup(object.Type).ServesServices
	}), problems.Err()
}

// besideTheirProviders puts each balancer in the directory of its provider block, the one place where that is sure
// to be known by its name. A directory that gets none is there too, so that its old file goes.
func besideTheirProviders(balancers []match.LeftOut, loaded *config.Config) (map[string][]hclgen.LoadBalancer, error) {
	byDir := map[string][]hclgen.LoadBalancer{}
	for _, provider := range loaded.Providers {
		if dir, _, vendored := loaded.ProviderSite(provider); !vendored {
			byDir[dir] = nil
		}
	}
	for _, balancer := range balancers {
		dir, provider, vendored := loaded.ProviderSite(balancer.Provider)
		if vendored {
			return nil, diag.Errorf(diag.CodeBadConfig,
				"Provider %s is configured in a downloaded module, where no file can be written.", balancer.Provider).
				Fixf("Pass the provider in from the root module.")
		}
		byDir[dir] = append(byDir[dir], hclgen.LoadBalancer{
			Type: balancer.Type, Name: balancer.Name, Service: balancer.Service, Provider: provider,
		})
	}
	return byDir, nil
}
