package review

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (r *reader) readEtcd() {
	var names []string
	var files []addrs.Address
	for _, e := range slices.Concat(r.before.Etcd, r.after.Etcd) {
		names, files = append(names, e.Name), append(files, e.Spec.Address)
		for _, manifest := range e.Manifests {
			files = append(files, manifest.Address)
		}
	}
	names = words.Union(names)

	details := slices.Concat(r.etcdVersions(names), r.specChanges(ofEtcd.MatchString))
	if len(details) > 0 {
		files = append(files, r.after.Spec.Address)
	}
	for _, name := range names {
		before, after := cmp.Or(r.before.EtcdCluster(name), &cluster.Etcd{}), cmp.Or(r.after.EtcdCluster(name), &cluster.Etcd{})
		details = append(details, r.etcdFiles(before, after)...)
	}
	if details = uniqueDetails(details); len(details) == 0 && r.isChanged(files...) {
		details = []Detail{note("etcd-manager's files are rewritten")}
	}

	changed := slices.DeleteFunc(slices.Clone(r.disks), func(disk tfplan.Change) bool { return disk.Action == tfplan.NoOp })
	r.say(Etcd, "", append(details, r.etcdStatus(len(details) > 0 || len(changed) > 0)...), files...)
	for _, disk := range changed {
		r.say(Etcd, model.ShortName(disk), notes(phrasesOfVolume(disk)), disk.Address)
	}
}

// etcdVersions says one version once, if all etcd clusters have it.
func (r *reader) etcdVersions(names []string) []Detail {
	var details []Detail
	for _, name := range names {
		before, after := r.before.EtcdCluster(name), r.after.EtcdCluster(name)
		if before != nil && after != nil && before.Version != after.Version && before.Version != "" && after.Version != "" {
			details = append(details, versionChange(name, before.Version, after.Version))
		}
	}
	differs := func(detail Detail) bool { return detail.From != details[0].From || detail.To != details[0].To }
	if len(details) > 0 && len(details) == len(names) && !slices.ContainsFunc(details, differs) {
		all := details[0]
		all.Name, all.Text = "etcd", all.From+" -> "+all.To
		return []Detail{all}
	}
	return details
}

func (r *reader) etcdFiles(before, after *cluster.Etcd) []Detail {
	const opaque = "etcd-manager's files change"
	var details []Detail
	switch was, is := before.Spec, after.Spec; {
	case !r.isChanged(was.Address, is.Address):
	case was.State != kopsfile.Read || is.State != kopsfile.Read:
		details = append(details, note(opaque))
	case was.Content.Members != is.Content.Members:
		details = append(details, valueChange("memberCount", "members ", strconv.Itoa(was.Content.Members), strconv.Itoa(is.Content.Members)))
	}

	asManifest := func(file kopsfile.File[kopsfile.EtcdManifest]) kopsfile.File[kopsfile.Manifest] {
		return kopsfile.File[kopsfile.Manifest]{State: file.State, Content: file.Content.Manifest}
	}
	for _, group := range list.Keys(before.Manifests, after.Manifests) {
		was, is := before.Manifest(group), after.Manifest(group)
		isSplitUp := group == "" && len(after.Manifests) > 1
		if !r.isChanged(was.Address, is.Address) || isSplitUp {
			continue
		}
		compared, isRead := compareManifests(asManifest(was), asManifest(is))
		if !isRead || !was.State.Exists() || !is.State.Exists() {
			compared = []Detail{note(opaque)}
		}
		for _, detail := range compared {
			// The pod holds every version of etcd that it can run. Which one it does run is said above.
			if detail.Kind == ImageKind && detail.Name == "etcd" {
				detail.Minor = true
			}
			details = append(details, detail)
		}
	}
	if slices.ContainsFunc(details, func(detail Detail) bool { return detail.Text == opaque || detail.Name == "memberCount" }) {
		return details
	}
	return r.inBrief("etcd-manager", details)
}

// etcdStatus calls etcd untouched only if nothing that its quorum rests on changes.
func (r *reader) etcdStatus(hasChanges bool) []Detail {
	quorum, data := r.outcome.Quorum, r.outcome.Data
	untouched := 0
	for _, disk := range r.disks {
		if disk.Action == tfplan.NoOp && !r.outcome.Touched[disk.Address] {
			untouched++
		}
	}
	volumes := words.Count(untouched, "volume")
	switch {
	case quorum.IsLost:
		return []Detail{status("LOSES ITS QUORUM")}
	case data.IsLost:
		return []Detail{status("MAY LOSE ITS DATA")}
	case len(r.disks) > 0 && (quorum.IsInDoubt || data.IsInDoubt):
		return []Detail{status("may be affected: see the findings")}
	case untouched == 0:
		return nil
	case !hasChanges && !quorum.IsTouched && untouched == len(r.disks):
		return []Detail{status("untouched (" + volumes + ")")}
	default:
		return []Detail{status(volumes + " as before")}
	}
}

func phrasesOfVolume(volume tfplan.Change) []string {
	if phrase, isGrave := map[tfplan.Action]string{
		tfplan.Delete:  "DESTROYED, with its data",
		tfplan.Replace: "REPLACED by a blank volume",
		tfplan.Forget:  "dropped from the state",
		tfplan.Create:  "a new, blank volume",
	}[volume.Action]; isGrave {
		return []string{phrase}
	}
	phrases := catalog.Describe(volume)
	if slices.ContainsFunc(volume.Diffs, isTagDiff) {
		phrases = append(phrases, "its tags change")
	}
	if len(phrases) == 0 {
		return []string{verbOf(volume)}
	}
	return phrases
}
