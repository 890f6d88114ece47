package adopt

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// EmitBlocks writes the adoption as HCL, once a real plan with it has passed check.
func (w World) EmitBlocks(ctx context.Context, options Options) *model.Report {
	options.Config.Without = []string{model.BlocksFile}
	s := w.newSession("emit blocks", options)
	return s.run(ctx, s.open, s.warm, s.pull, s.preview, s.pinKeys, func(ctx context.Context) error {
		blocks, err := s.blocks()
		if err != nil {
			return err
		}
		files := model.Files{model.BlocksFile: nil}
		if len(blocks.Imports)+len(blocks.Moves)+len(blocks.Removed) > 0 {
			files[model.BlocksFile] = blocks.Bytes()
		}
		if err := s.requireOurs(files); err != nil {
			return err
		}
		state := s.state.Clone()
		state.TerraformVersion = s.tool.Version
		if _, err := s.prove(ctx, state, files); err != nil || !s.report.OK() {
			return err
		}

		// The pins go first: the blocks are not safe without them.
		if err := s.requireSameConfiguration(); err != nil {
			return err
		}
		for _, batch := range []model.Files{s.overrideChanges(), files} {
			if err := s.writeFiles(batch); err != nil {
				return err
			}
		}
		s.report.Summary = "There is nothing to import, move or forget."
		if outlook := s.report.Plan; files[model.BlocksFile] != nil {
			s.report.Summary = fmt.Sprintf("The blocks are proved: %d to import, %s. Applying them also applies the updates listed above.", outlook.Import, outlook.Counts())
			s.report.Next = "Commit the files, and let your pipeline plan and apply. Then delete " + model.BlocksFile + "."
		}
		return nil
	})
}

func (s *session) pinKeys(context.Context) error {
	s.addPins(s.settler.KeyPins(s.mapping))
	return nil
}

// blocks says the mapping in Terraform's own words, where they can say it.
func (s *session) blocks() (hclgen.Blocks, error) {
	blocks := hclgen.Blocks{BareRemoved: s.tool.OpenTofu && !s.tool.AtLeast(10)}
	if slices.ContainsFunc(s.entries, func(entry model.Entry) bool { return entry.Legacy }) {
		return blocks, model.Errorf(model.CodeLegacyState, "The state predates Terraform 0.13, as Terraformer's does, and no block can convert it.").
			Fixf("Use `kops-adopt import`, or start from an empty state.")
	}

	for _, r := range s.mapping.Resources {
		switch {
		case r.Entry != nil && r.Status != model.StatusInState && model.Path(r.Entry.Address.String()).Traversal() == nil:
			return blocks, model.Errorf(model.CodeConflict, "No block can name this entry, as its name starts with a digit.").At(r.Entry.Address).Fixf("Use `kops-adopt import`.")
		case r.Status == model.StatusMove && r.From.Type == r.Address.Type:
			blocks.Moves = append(blocks.Moves, model.Moved{From: r.From.String(), To: r.Address.String()})
			continue
		case r.Status == model.StatusImport && r.Entry != nil:
			return blocks, cannotSay(r.Address, "it has to be imported afresh at the address that it has")
		case r.Status == model.StatusMove || r.Status == model.StatusForget:
			block := r.Entry.Address.Block()
			if slices.ContainsFunc(s.config.Resources, func(d model.Declared) bool { return d.Address.Name == block.Name && d.Address.Block() == block }) {
				return blocks, cannotSay(r.Entry.Address, "a `removed` block cannot name one instance of a resource")
			}
			if !slices.Contains(blocks.Removed, block) {
				blocks.Removed = append(blocks.Removed, block)
			}
		}
		if r.Imports() && !slices.Contains(s.config.Imported, r.Address) {
			blocks.Imports = append(blocks.Imports, model.Import{Address: r.Address, ID: r.ID})
		}
	}

	needs := 5
	if len(blocks.Removed) > 0 {
		needs = 7
	}
	if !s.tool.AtLeast(needs) {
		return blocks, model.Errorf(model.CodeNoTerraform, "These blocks need %s 1.%d or later, and this is %s.", s.tool.Name(), needs, s.tool.Version).
			Fixf("Upgrade it, or use `kops-adopt import`.")
	}
	return blocks, nil
}

func cannotSay(address model.Address, why string) error {
	return model.Errorf(model.CodeConflict, "No block can do what this entry needs: %s.", why).At(address).
		Fixf("Drop the entry, which deletes nothing in AWS, and emit again:\n  terraform state rm %s", model.ShellQuote(address.String()))
}

// requireOurs refuses to replace a file that kops-adopt did not write.
func (s *session) requireOurs(files model.Files) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if old, err := os.ReadFile(filepath.Join(s.config.Layout.Root, name)); err == nil && !hclgen.IsOurs(old) {
			return model.Errorf(model.CodeForeignFile, "%s would be rewritten, and it lacks the first line that kops-adopt writes.", name).Fixf("Rename it.")
		}
	}
	return nil
}

// EmitData writes data sources for the load balancers that Kubernetes made for Services.
func (w World) EmitData(ctx context.Context, options Options) *model.Report {
	options.Config.Without = []string{model.DataFile}
	s := w.newSession("emit data", options)
	return s.run(ctx, s.openToRead, s.findServiceBalancers, func(context.Context) error {
		// Each goes beside its provider block, the one place where that is sure to be known by its name.
		byFile := map[string][]hclgen.LoadBalancer{}
		for _, provider := range s.config.Providers {
			if dir, _, vendored := s.config.ProviderSite(provider); !vendored {
				byFile[path.Join(dir, model.DataFile)] = nil
			}
		}
		for _, balancer := range s.report.LeftOut {
			dir, provider, vendored := s.config.ProviderSite(balancer.Provider)
			if vendored {
				return model.Errorf(model.CodeBadConfig, "Provider %s is configured in a downloaded module, where no file can be written.", balancer.Provider).
					Fixf("Pass the provider in from the root module.")
			}
			name := path.Join(dir, model.DataFile)
			byFile[name] = append(byFile[name], hclgen.LoadBalancer{Type: balancer.Type, Name: balancer.Name, Service: balancer.Service, Provider: provider})
		}

		files := model.Files{}
		var addresses []string
		for _, name := range slices.Sorted(maps.Keys(byFile)) {
			content, more := hclgen.DataSources(byFile[name])
			if files[name], addresses = content, append(addresses, more...); len(more) == 0 {
				files[name] = nil
			}
		}
		if err := s.requireOurs(files); err != nil {
			return err
		}
		if err := s.writeFiles(files); err != nil {
			return err
		}
		s.report.Summary = "The cluster has " + model.Count(len(addresses), "Service load balancer") + "."
		if len(addresses) > 0 {
			s.report.Next = "Refer to them as:\n  " + strings.Join(addresses, "\n  ")
		}
		return nil
	})
}

func (s *session) findServiceBalancers(ctx context.Context) error {
	s.Step("Listing load balancers")
	mapping := s.match(ctx, nil)
	s.report.Add(failures(mapping.Findings)...)
	for _, finding := range mapping.Findings {
		// Either would pass for a cluster with no Services, and so delete the file.
		switch finding.Code {
		case model.CodeNothingMatches:
			s.report.Add(finding)
		case model.CodeLeftOutIncomplete:
			s.report.Add(model.Errorf(model.CodeUnknown, "%s", finding.Message).Fixf("%s", finding.Fix))
		}
	}
	s.report.LeftOut = slices.DeleteFunc(mapping.LeftOut, func(object model.LeftOut) bool {
		return object.Service == "" || object.Type != "aws_elb" && object.Type != "aws_lb"
	})
	return nil
}
