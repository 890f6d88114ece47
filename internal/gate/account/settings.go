package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (l *ledger) forSettings() {
	l.doubtSettings(l.After.Spec.Address, l.Before.Spec.Content, list.Where(l.inSpec, func(d settings.Difference) bool {
		return !l.isAccountedFor(change{d, l.After.Kubernetes()}, l.After.Spec.Address)
	}))

	for _, after := range l.After.Groups {
		before := l.Before.Group(after.Name)
		address := cmp.Or(after.Config.Address, after.Boot.Address)
		if before == nil || l.changes[address].Action == "" && l.changes[after.Boot.Address].Action == "" {
			continue
		}
		was, is := l.Told(before, after, l.changesKops)
		l.doubtSettings(address, was, list.Where(settings.Diff(was, is), func(d settings.Difference) bool {
			return !l.followsTheSpec(d, after) && !l.isAccountedFor(change{d, after.Kubernetes()}, address)
		}))
	}
}

// change is a difference, in a file for a version of Kubernetes.
type change struct {
	settings.Difference
	kubernetes string
}

func (l *ledger) isAccountedFor(c change, file addrs.Address) bool {
	setting := c.Path.Setting()
	isRead := slices.ContainsFunc(l.Outcome.Reads, func(read needs.Read) bool {
		return (read.In == file || read.In.IsZero()) && isWithin(setting, read.Path)
	})
	if isRead || l.changesKops && isOneOfSettings(setting, followsKops) || l.changesMinor() && isOneOfSettings(setting, followsKubernetes) {
		return true
	}
	if l.TurnsDNSOff() && c.After == nil && isOneOfSettings(setting, goesWithDNS) {
		return true
	}

	switch class := classOf(c.Path.Keys()); {
	case class == nil: // a section that only a node is told, which each kOps lays out anew
		return l.changesKops && file != l.After.Spec.Address
	case class.follows != "":
		return l.changesKops || l.specChanges(class.follows) || l.changesGroups() && file != l.After.Spec.Address
	case class.onlyIf != nil:
		return class.onlyIf(c) || class.reason == followsTheVersion && c.After != nil && class.onlyIf(change{c.Difference, l.After.Kubernetes()})
	default:
		return class.reason != inDoubt
	}
}

// followsTheSpec reports whether a node is only told what the spec's own difference says, which is accounted for there.
func (l *ledger) followsTheSpec(d settings.Difference, g *cluster.Group) bool {
	setting, section := d.Path.Setting(), d.Path.Section()
	return slices.ContainsFunc(l.inSpec, func(inSpec settings.Difference) bool {
		same := inSpec.Path.Setting()
		if g.Role == cluster.ControlPlane {
			same = strings.Replace(same, "masterKubelet", "kubelet", 1)
		}
		switch {
		case same == setting && inSpec.After.Equal(d.After):
			return true
		case d.Common == 0: // the whole section comes or goes
			return inSpec.Path.Section() == section
		default: // a node has hooks and files in a form of its own
			return same == setting && (section == "hooks" || section == "fileAssets")
		}
	})
}

// specChanges reports whether the spec differs in any of some settings, which have spaces between them.
func (l *ledger) specChanges(paths string) bool {
	return slices.ContainsFunc(l.inSpec, func(d settings.Difference) bool { return isOneOfSettings(d.Path.Setting(), paths) })
}

func (l *ledger) changesMinor() bool {
	minor := func(version string) string { return version[:max(strings.LastIndex(version, "."), 0)] }
	isOther := func(after *cluster.Group) bool {
		before := l.Before.Group(after.Name)
		return before != nil && minor(before.Kubernetes()) != minor(after.Kubernetes())
	}
	return minor(l.Before.Kubernetes()) != minor(l.After.Kubernetes()) || slices.ContainsFunc(l.After.Groups, isOther)
}

// changesGroups reports whether one comes or goes, or gets another role.
func (l *ledger) changesGroups() bool {
	withRole := func(g *cluster.Group) string { return g.Name + " " + g.IAMRole().Name }
	return !slices.Equal(list.Map(l.Before.Groups, withRole), list.Map(l.After.Groups, withRole))
}

func isWithin(setting, outer string) bool {
	return setting == outer || strings.HasPrefix(setting, outer+".")
}

func isOneOfSettings(setting, paths string) bool {
	setting = strings.Replace(setting, "masterKubelet", "kubelet", 1)
	for path := range strings.FieldsSeq(paths) {
		if isWithin(setting, path) {
			return true
		}
	}
	return false
}

// doubtSettings has a finding for each section of a file. The control plane's kubelet counts as the others'.
func (l *ledger) doubtSettings(address addrs.Address, file *settings.Tree, differences []settings.Difference) {
	bySection := map[string][]settings.Difference{}
	for _, d := range differences {
		section := strings.Replace(d.Path.Section(), "masterKubelet", "kubelet", 1)
		bySection[section] = append(bySection[section], d)
	}
	for _, section := range list.Keys(bySection) {
		changes := settings.Changes(bySection[section])
		changes = list.Where(changes, func(c settings.Change) bool {
			twin, isOfMaster := strings.CutPrefix(c.String(), "masterKubelet")
			return !isOfMaster || !slices.ContainsFunc(changes, func(other settings.Change) bool { return other.String() == "kubelet"+twin })
		})
		paths := words.Unique(list.Map(changes, func(c settings.Change) string { return c.Path }))
		l.doubt(address, "changes "+words.List(paths, 4), harmOf(file, changes, bySection[section])...)
	}
}

// harmOf names one plain change by its values, and anything more by a fingerprint.
func harmOf(file *settings.Tree, changes []settings.Change, differences []settings.Difference) []string {
	all := fmt.Sprint(changes)
	isShown := !strings.Contains(all, "…") && !slices.ContainsFunc(changes, func(c settings.Change) bool {
		return c.From == settings.Withheld || c.To == settings.Withheld || strings.Contains(c.Path, settings.Withheld)
	})
	if first := changes[0]; isShown && len(changes) == 1 && first.From != first.To {
		return []string{"setting", first.Path, cmp.Or(first.From, "unset") + ".." + cmp.Or(first.To, "unset")}
	}
	if isShown {
		file = nil // so that the name outlasts other changes of the file
	}
	var values []*settings.Tree
	for _, d := range differences {
		values = append(values, settings.Scalar(fmt.Sprint([]settings.Step(d.Path))), d.Before, settings.Scalar("to"), d.After)
	}
	return []string{"setting", changes[0].Section(), settings.Fingerprint(file, values...)}
}
