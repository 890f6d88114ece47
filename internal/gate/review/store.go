package review

import (
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// keyOf is empty for anything but an S3 object.
func keyOf(change tfplan.Change) string {
	if !catalog.IsObject(change.Address.Type) {
		return ""
	}
	return change.Either("key")
}

func versionsOf(plan *tfplan.Plan) []Version {
	var versions []Version
	for _, source := range []struct {
		of, file string
		read     func(string) string
	}{{"kOps", catalog.VersionFile, catalog.KopsVersion}, {"Kubernetes", catalog.SpecFile, catalog.KubernetesVersion}} {
		for _, change := range plan.Changes {
			if path.Base(keyOf(change)) != source.file {
				continue
			}
			change = change.Redacted()
			version := Version{Of: source.of, From: source.read(change.Before.Text("content")), To: source.read(change.After.Text("content"))}
			if version.From == version.To {
				version.From = ""
			}
			if version.To != "" && !slices.Contains(versions, version) {
				versions = append(versions, version)
			}
		}
	}
	return versions
}

func (r *reader) readEtcd(known etcd.Known) {
	isDisk := map[addrs.Address]bool{}
	for _, change := range r.all {
		if known.IsChanged(change) {
			isDisk[change.Address] = true
		}
	}
	volumes := r.take(func(change tfplan.Change) bool { return isDisk[change.Address] })
	files := r.take(func(change tfplan.Change) bool { return catalog.IsOfEtcd(keyOf(change)) })

	var phrases []string
	if untouched := len(isDisk) - len(volumes); untouched > 0 && len(volumes)+len(files) == 0 {
		phrases = append(phrases, "untouched ("+words.Count(untouched, "volume")+")")
	} else if untouched > 0 {
		phrases = append(phrases, words.Count(untouched, "volume")+" untouched")
	}
	if len(files) > 0 {
		phrases = append(phrases, "etcd-manager's files change")
	}
	r.say(Etcd, "", phrases, files)
	for _, volume := range volumes {
		r.say(Etcd, shortName(volume), phrasesOfVolume(volume), []tfplan.Change{volume})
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

const terminationHandler = "node-termination-handler"

func (r *reader) readAddons() {
	names, manifests := r.takeBy(func(change tfplan.Change) string { return catalog.Addon(keyOf(change)) })
	taken := r.take(func(change tfplan.Change) bool {
		return strings.HasSuffix(keyOf(change), "/addons/bootstrap-channel.yaml")
	})

	var changed, phrases []string
	for _, name := range names {
		taken = append(taken, manifests[name]...)
		comes := !slices.ContainsFunc(manifests[name], tfplan.Change.Exists)
		goes := !slices.ContainsFunc(manifests[name], tfplan.Change.Remains)
		if !comes && !goes {
			changed = append(changed, name)
			continue
		}
		phrase := name + "'s manifest " + verbOf(manifests[name][0])
		if name == terminationHandler {
			support := r.take(supportsTerminationHandler)
			taken = append(taken, support...)
			phrase += ", with " + words.Count(len(support), "resource") + " for its queue, events and hooks"
		}
		phrases = append(phrases, phrase)
	}
	switch {
	case len(changed) == 1:
		phrases = slices.Insert(phrases, 0, changed[0]+" changes")
	case len(changed) > 1:
		phrases = slices.Insert(phrases, 0, words.List(changed, mostNamed)+" change")
	case len(phrases) == 0 && len(taken) > 0:
		phrases = []string{"their list changes"}
	}
	r.say(Addons, "", phrases, taken)
}

func supportsTerminationHandler(change tfplan.Change) bool {
	if change.Address.Type == catalog.HookType {
		return strings.HasSuffix(change.Either("name"), catalog.TerminationHookSuffix)
	}
	isOfCluster := change.Before.Tags()[attrs.ClusterTag] != "" || change.After.Tags()[attrs.ClusterTag] != ""
	return change.Address.Type == "aws_cloudwatch_event_target" && strings.HasSuffix(change.Address.Name, "-Target") ||
		isOfCluster && (change.Address.Type == "aws_sqs_queue" || change.Address.Type == "aws_cloudwatch_event_rule")
}

func (r *reader) readStateStore() {
	isKopsFile := func(key string) bool {
		return slices.Contains([]string{catalog.SpecFile, catalog.VersionFile}, path.Base(key)) || strings.Contains(key, "/manifests/")
	}
	files := r.take(func(change tfplan.Change) bool { return isKopsFile(keyOf(change)) })
	var phrases []string
	for _, file := range files {
		phrases = append(phrases, path.Base(keyOf(file))+" "+verbOf(file))
	}
	r.say(StateStore, "", phrases, files)
}
