package workspace

import (
	"bytes"
	"context"
	"maps"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const installing = "Installing providers and modules"

// Sources are the user's configuration and our override files, as they were when they were read.
type Sources struct {
	Config    *config.Config
	Overrides override.Existing
	Pinner    *pinning.Pinner
	Etcd      etcd.Known // by the configuration and the guards

	options config.Options
}

// ReadSourcesAlone is for a command that can do without Terraform, and so has to work out whether .tofu files count.
// In doubt they do, so that nothing in them seems to be gone.
func ReadSourcesAlone(ctx context.Context, ports port.Ports, options config.Options) (Sources, error) {
	tool, noTool := ports.Terraform.Find(ctx)
	options.OpenTofu = tool.OpenTofu || noTool != nil || wasInitialisedByOpenTofu(ports.Files)
	return ReadSources(ctx, ports.Files, options)
}

// wasInitialisedByOpenTofu tells a directory of OpenTofu's on a machine that has Terraform too.
func wasInitialisedByOpenTofu(files port.Files) bool {
	const lockFile = ".terraform.lock.hcl"
	contents, _ := files.Read([]string{lockFile}) // one that cannot be read tells nothing
	return bytes.Contains(contents[lockFile], []byte(`provider "registry.opentofu.org/`))
}

// ReadSources needs neither AWS nor Terraform. The options must say which program the files are for.
func ReadSources(ctx context.Context, files port.Files, options config.Options) (Sources, error) {
	loaded, err := files.Configuration(ctx, options)
	if err != nil {
		return Sources{}, err
	}
	var names []string
	for _, dir := range loaded.OwnModules {
		names = append(names, override.FileIn(dir))
	}
	contents, err := files.Read(names)
	if err != nil {
		return Sources{}, err
	}
	overrides, err := override.Parse(contents)
	if err != nil {
		return Sources{}, err
	}
	return Sources{
		Config:    loaded,
		Overrides: overrides,
		Pinner:    pinning.New(loaded.Configuration, loaded.Static()),
		Etcd:      knownDisks(loaded.Configuration, overrides),
		options:   options,
	}, nil
}

func knownDisks(declared tfconfig.Configuration, overrides override.Existing) etcd.Known {
	var known etcd.Known
	for _, block := range overrides.Blocks {
		if block.Guards() {
			known.Guarded = append(known.Guarded, block.ID)
		}
	}
	tags := map[addrs.Address]attrs.Tags{}
	for _, resource := range declared.Resources {
		tags[resource.Address] = resource.Tags
	}
	return known.With(tags)
}

// Faults finds what is wrong with the files, whatever a plan says.
func (s Sources) Faults() diag.Findings {
	return append(s.Pinner.Stale(s.Overrides.Blocks), s.Config.AlteredFiles()...)
}

// ClusterNames names the clusters that the configuration declares.
func (s Sources) ClusterNames() string { return words.Distinct(s.Config.ClusterNames()) }

// PlainVariables names those of --var whose values a report may repeat.
func (s Sources) PlainVariables() []string {
	var names []string
	for _, argument := range s.options.Arguments {
		if s.Config.MayRepeat(argument) {
			names = append(names, argument.Name)
		}
	}
	return names
}

// RequireUnchanged reads the sources again, and refuses if they are no longer the same.
func (s Sources) RequireUnchanged(ctx context.Context, files port.Files) error {
	now, err := ReadSources(ctx, files, s.options)
	if err != nil {
		return err
	}
	changed := ""
	switch {
	case now.Config.Hash != s.Config.Hash:
		changed = "The configuration was edited"
	case !maps.EqualFunc(now.Overrides.Files, s.Overrides.Files, bytes.Equal):
		changed = tfconfig.OverrideFile + " was written, perhaps by another import,"
	default:
		return nil
	}
	return diag.Errorf(diag.CodeConfigChanged, "%s while kops-adopt ran, so the proof no longer holds. Nothing was written.", changed).
		Fixf("Run the command again.")
}

// readWithModules fetches the modules that are missing and reads again, since the cluster may be in one of them.
func readWithModules(ctx context.Context, ports port.Ports, options config.Options) (Sources, port.Directory, error) {
	read := func() (Sources, port.Directory, error) {
		sources, err := ReadSources(ctx, ports.Files, options)
		if err != nil {
			return Sources{}, nil, err
		}
		directory, err := ports.Terraform.Open(ctx, sources.Config.Layout)
		return sources, directory, err
	}
	sources, directory, err := read()
	if err != nil {
		return Sources{}, nil, err
	}
	if lacksModules := len(sources.Config.Layout.MissingModules) > 0 && len(sources.Config.Unexpanded) > 0; !lacksModules {
		return sources, directory, nil
	}
	ports.Progress(installing)
	if err := directory.Install(ctx); err != nil {
		return Sources{}, nil, err
	}
	return read()
}

// AsFiles returns the sources as one side of a plan that is made without Terraform.
func (s Sources) AsFiles() fileplan.Files {
	pins := map[addrs.BlockID]fileplan.Pins{}
	for _, block := range s.Overrides.Blocks {
		values := attrs.Attributes{}
		for _, pin := range block.OfKind(override.KeepValue) {
			values[string(pin.Path)] = pin.Value
		}
		pins[block.ID] = fileplan.Pins{Values: values, Ignored: block.Ignored}
	}
	return fileplan.Files{Configuration: s.Config.Configuration, Evaluator: s.Config.Evaluator, TagRules: s.Config.TagRules, Region: s.Config.Region, Pins: pins}
}
