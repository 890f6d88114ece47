package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// readSpec leads with what the author changed, where both sides have the spec as that was written.
func (r *reader) readSpec() {
	was, is := r.before.Stored, r.after.Stored
	if was.State != kopsfile.Read || is.State != kopsfile.Read {
		r.readComingOrGoing()
		return
	}
	r.sayOfSpec("", was, is)
	for _, named := range r.allGroups {
		switch before, after := r.before.Group(named.Name), r.after.Group(named.Name); {
		case before == nil:
			r.say(Spec, named.Name, []Detail{note("a new group")}, after.Stored.Address)
		case after == nil:
			r.say(Spec, named.Name, []Detail{note("the group is removed")}, before.Stored.Address)
		default:
			r.sayOfSpec(named.Name, before.Stored, after.Stored)
		}
	}
	for _, change := range r.takeWhere(isStoredSpec) {
		r.sayOf(Spec, "other objects", []Detail{note("their file " + verbOf(change))}, []tfplan.Change{change})
	}
}

func isStoredSpec(change tfplan.Change) bool {
	return catalog.IsObject(change.Address.Type) && kopsfile.KeyOf(change.Address, change.Either("key")).Kind.IsStoredSpec()
}

// readComingOrGoing is for the change with which Terraform starts or stops storing the spec.
func (r *reader) readComingOrGoing() {
	changes := r.takeWhere(isStoredSpec)
	text := "it changes, and cannot be read on both sides"
	switch {
	case len(changes) == 0:
		return
	case !r.before.Stored.State.Exists():
		text = "Terraform stores it from now on"
	case !r.after.Stored.State.Exists():
		text = "IS DELETED from the state store"
	}
	r.sayOf(Spec, "", []Detail{note(text)}, changes)
}

func (r *reader) sayOfSpec(group string, was, is kopsfile.File[*settings.Tree]) {
	if !r.isChanged(was.Address, is.Address) {
		return
	}
	details := []Detail{note("its file " + verbOf(r.changes[cmp.Or(is.Address, was.Address)]))}
	if changes := settings.Compare(was.Content, is.Content); was.State == kopsfile.Read && is.State == kopsfile.Read && len(changes) > 0 {
		details, r.written[group] = list.Map(changes, settingChange), changes
	}
	r.say(Spec, group, details, was.Address, is.Address)
}

// onlyFollows reports whether a change of a setting says no more than another: the author's own, or the switch of its
// section, with which kOps fills in the defaults.
func (r *reader) onlyFollows(change settings.Change, group string) bool {
	path := strings.Replace(change.Path, "masterKubelet", "kubelet", 1)
	isWritten := func(written settings.Change) bool {
		return addrs.Path(path).Overlaps(addrs.Path(written.Path)) || path == "kubelet."+written.Path || change.Path == written.Path
	}
	isItsSwitch := func(other settings.Change) bool {
		section, isSwitch := strings.CutSuffix(other.Path, ".enabled")
		comesOrGoes := other.To == "true" && change.From == "" || other.To != "true" && change.To == ""
		return isSwitch && comesOrGoes && change.Path != other.Path && addrs.Path(change.Path).Within(addrs.Path(section))
	}
	isTwin := func(other settings.Change) bool {
		return path != change.Path && other.String() == strings.Replace(change.String(), "masterKubelet", "kubelet", 1)
	}
	return slices.ContainsFunc(r.written[group], isWritten) || slices.ContainsFunc(r.spec, isItsSwitch) || slices.ContainsFunc(r.spec, isTwin)
}
