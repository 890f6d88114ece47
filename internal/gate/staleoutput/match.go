package staleoutput

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	kopsspec "github.com/kops-adopt/kops-adopt/internal/kops/spec"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// matcher looks for what a document sets in what kOps made of it.
type matcher struct {
	// hasOtherNames is set for another version of kOps's API than the output's, so that a missing name tells nothing.
	hasOtherNames bool
	// movesImages is set where kOps takes container images from a mirror.
	movesImages bool
}

func matcherOf(document *settings.Tree, c *cluster.Cluster) matcher {
	version := document.At("apiVersion").Text()
	return matcher{
		hasOtherNames: version != "" && !strings.HasSuffix(version, "/v1alpha2"),
		movesImages:   c.Spec.Content.At("assets") != nil,
	}
}

// lacking words what a mapping sets, and the output does not have.
func (m matcher) lacking(set, output *settings.Tree) []string {
	return list.Map(settings.Changes(m.unmet("", set, output)), phrase)
}

func phrase(change settings.Change) string {
	switch {
	case len(change.Added) > 0 && len(change.Removed) > 0:
		return contrast(change.Path+" has", words.List(change.Added, 4), words.List(change.Removed, 4))
	case len(change.Added) > 0:
		return change.Path + " has " + words.List(change.Added, 4) + " only in the file"
	case len(change.Removed) > 0:
		return change.Path + " has " + words.List(change.Removed, 4) + " only in the output"
	case change.From == settings.Withheld || change.To == settings.Withheld || change.From == change.To:
		return change.Path + " is not as in the file"
	default:
		return contrast(change.Path+" is", change.To, cmp.Or(change.From, "unset"))
	}
}

func contrast(subject, inFile, inOutput string) string {
	return subject + " " + inFile + " in the file and " + inOutput + " in the output"
}

// unmet returns the differences from the output to what is set, but for those that kOps makes itself.
// outer is the path of the two mappings.
func (m matcher) unmet(outer string, set, output *settings.Tree) []settings.Difference {
	var unmet []settings.Difference
	for _, d := range settings.Diff(output, set) {
		if d.Before == nil {
			d.Before = inAnyCase(output, d.Path)
		}
		if lacked, isUnmet := m.lackedPart(outer+"."+d.Path.Setting(), d); isUnmet {
			unmet = append(unmet, lacked)
		}
	}
	return unmet
}

// lackedPart cuts a difference down to what the output lacks.
func (m matcher) lackedPart(path string, d settings.Difference) (lacked settings.Difference, isUnmet bool) {
	set, output := d.After, d.Before
	switch {
	case set == nil || set.IsScalar() && set.Text() == "": // which leaves the choice to kOps
		return d, false
	case output == nil && (m.hasOtherNames || kopsspec.Converted.MatchString(path) || isDefault(path, set)):
		return d, false
	case output == nil:
		return d, true
	case set.IsScalar() != output.IsScalar() || set.IsMapping(): // a form that kOps converts
		return d, false
	case set.IsScalar():
		return d, !m.isSame(path, set.Text(), output.Text())
	}

	// kOps may add to a list, unless it is one of address ranges.
	missing := m.entriesNotIn(path, output, set)
	if _, notRange := netip.ParsePrefix(set.Items()[0].Text()); notRange == nil {
		return d, len(missing)+len(m.entriesNotIn(path, set, output)) > 0
	}
	d.Before, d.After = nil, settings.List(missing...)
	return d, len(missing) > 0
}

func (m matcher) entriesNotIn(path string, within, entries *settings.Tree) []*settings.Tree {
	return list.Where(entries.Items(), func(entry *settings.Tree) bool {
		return !slices.ContainsFunc(within.Items(), func(other *settings.Tree) bool {
			if entry.IsScalar() {
				return m.isSame(path, entry.Text(), other.Text())
			}
			return len(m.unmet(path, entry, other)) == 0
		})
	})
}

// inAnyCase looks a path up with its keys in any case, as older kOps versions did.
func inAnyCase(tree *settings.Tree, path settings.Path) *settings.Tree {
	for _, step := range path {
		if step.IsItem {
			tree, _ = tree.ByName()
		}
		keys := tree.Keys()
		i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, step.Name) })
		if i < 0 {
			return nil
		}
		tree = tree.At(keys[i])
	}
	return tree
}
