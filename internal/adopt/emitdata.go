package adopt

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// EmitData writes data sources for the load balancers that Kubernetes made for Services.
func EmitData(ctx context.Context, ports port.Ports, options open.Options) *report.Report {
	options.Config.Without = []string{tfconfig.DataFile}
	return run(ctx, ports, "emit data", func(r *recorder) error {
		workspace, err := open.Open(ctx, ports, options, open.Needs{})
		if r.opened(workspace); err != nil {
			return err
		}
		ports.Progress("Listing load balancers")
		if r.LeftOut, err = serviceBalancers(workspace.Match(ctx, nil, match.Choices{})); err != nil {
			return err
		}
		files, addresses, err := dataSources(r.LeftOut, workspace.Config)
		if err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), commit.RequireOurs(ports.Files, files)); err != nil {
			return err
		}
		if r.Written, err = port.WriteAll(ports.Files, files); err != nil {
			return err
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

// dataSources puts each beside its provider block, the one place where that is sure to be known by its name.
func dataSources(balancers []match.LeftOut, loaded *config.Config) (files tfconfig.Files, addresses []string, err error) {
	files = tfconfig.Files{}
	for _, provider := range loaded.Providers {
		if dir, _, vendored := loaded.ProviderSite(provider); !vendored {
			files[path.Join(dir, tfconfig.DataFile)] = nil // deleted, unless a balancer goes there
		}
	}
	byFile := map[string][]hclgen.LoadBalancer{}
	for _, balancer := range balancers {
		dir, provider, vendored := loaded.ProviderSite(balancer.Provider)
		if vendored {
			return nil, nil, diag.Errorf(diag.CodeBadConfig,
				"Provider %s is configured in a downloaded module, where no file can be written.", balancer.Provider).
				Fixf("Pass the provider in from the root module.")
		}
		name := path.Join(dir, tfconfig.DataFile)
		byFile[name] = append(byFile[name], hclgen.LoadBalancer{
			Type: balancer.Type, Name: balancer.Name, Service: balancer.Service, Provider: provider,
		})
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		content, more := hclgen.DataSources(byFile[name])
		files[name] = content
		addresses = append(addresses, more...)
	}
	return files, addresses, nil
}
