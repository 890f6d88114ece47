// Package pinning works out what a correct import still needs before its plan is safe:
// values to fill into the state, and live values to pin in the configuration. It does no I/O.
package pinning

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Pinner reads the generated configuration, without any override file of ours.
type Pinner struct {
	values    tfconfig.Evaluator
	blocks    map[addrs.BlockID]bool
	instances map[addrs.BlockID][]*tfconfig.Declared
	declared  map[addrs.Address]*tfconfig.Declared
}

// New returns a Pinner. The evaluator need not resolve references.
func New(config tfconfig.Configuration, values tfconfig.Evaluator) *Pinner {
	p := &Pinner{
		values:    values,
		blocks:    config.Blocks,
		instances: map[addrs.BlockID][]*tfconfig.Declared{},
		declared:  map[addrs.Address]*tfconfig.Declared{},
	}
	for i := range config.Resources {
		declared := &config.Resources[i]
		p.instances[declared.BlockID()] = append(p.instances[declared.BlockID()], declared)
		p.declared[declared.Address] = declared
	}
	return p
}

// Declared returns the resource at an address, or nil.
func (p *Pinner) Declared(address addrs.Address) *tfconfig.Declared { return p.declared[address] }

// pinnableResources lists the resources that may be pinned and filled.
func pinnableResources(mapping match.Mapping) []match.Resource {
	var resources []match.Resource
	for _, resource := range mapping.Resources {
		isOrdinaryVolume := resource.Address.Type == etcd.VolumeType && !resource.Etcd
		if resource.Bound() && !isOrdinaryVolume && !isUsersOwn(resource) {
			resources = append(resources, resource)
		}
	}
	return resources
}

// isUsersOwn reports whether a resource is in the state already, and is not kOps's by any tag. It stays as it is.
func isUsersOwn(resource match.Resource) bool {
	liveTags := resource.Object.Tags
	lacksClusterTag := liveTags != nil && liveTags[attrs.ClusterTag] == ""
	return resource.Status == match.StatusInState && !resource.Declared.Kops && lacksClusterTag
}

func kindOf(resource match.Resource) *catalog.Kind { return catalog.Lookup(resource.Address.Type) }

// spellGenerated spells what the configuration says at path, for all instances of the block.
// Of a sensitive value it gives the start of a digest, which is enough to notice a change.
func (p *Pinner) spellGenerated(declared *tfconfig.Declared, path addrs.Path) string {
	spelling := p.spellOpenly(declared, path)
	if p.isSensitive(declared, path) {
		return secret.Placeholder + " " + digest(spelling)[:len("sha256:")+8]
	}
	return spelling
}

func (p *Pinner) isSensitive(declared *tfconfig.Declared, path addrs.Path) bool {
	return slices.ContainsFunc(p.instances[declared.BlockID()], func(instance *tfconfig.Declared) bool {
		return p.values.IsSensitive(instance.Address, path)
	})
}

func (p *Pinner) spellOpenly(declared *tfconfig.Declared, path addrs.Path) string {
	kind := catalog.Lookup(declared.Address.Type)
	var spellings []string
	for _, instance := range p.instances[declared.BlockID()] {
		spelling, _ := p.values.Expression(instance.Address, path)
		if value, err := p.values.Value(instance.Address, path); err == nil {
			spelling = addrs.Literal(value)
		}
		if kind != nil && kind.IsFilled(path) {
			spelling = digest(strings.TrimSpace(escapedLineEnds.Replace(spelling))) // it is a file's content
		}
		spellings = append(spellings, spelling)
	}
	return oneLine(words.Distinct(spellings))
}

var escapedLineEnds = strings.NewReplacer(`\r`, "", `\n`, "")

// oneLine makes HCL fit one line of a comment.
func oneLine(source string) string {
	const longest = 200
	lines := strings.FieldsFunc(source, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	joined := strings.Join(lines, " ")
	if len(joined) > longest {
		return digest(joined)
	}
	return joined
}

func digest(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
