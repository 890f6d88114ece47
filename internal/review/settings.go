package review

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var (
	// saidElsewhere are the settings that the lines about versions cover, where they can show the values.
	saidElsewhere  = regexp.MustCompile(`^(kubernetesVersion|etcdClusters\[[^\]]*\]\.version|containerd\.(runc\.)?version)$`)
	componentImage = regexp.MustCompile(`^kube(APIServer|ControllerManager|Scheduler|Proxy)\.image$`)

	ofAPI  = regexp.MustCompile(`^(api|kubeAPIServer|kubernetesApiAccess|authentication|authorization)\b`)
	ofEtcd = regexp.MustCompile(`^etcdClusters\b`)

	// ofNodeup are kOps's own notes to a node, which no spec has and which follow from the settings that it does have.
	ofNodeup = regexp.MustCompile(`^(uses\w+|configStore|ApiserverAdditionalIPs|channels\w*|etcdManifests|warmPoolImages)$`)
)

// IsOfAPI reports whether a setting belongs under the topic API.
func IsOfAPI(path string) bool { return ofAPI.MatchString(path) }

func isSaidElsewhere(change settings.Change) bool {
	areVersions := (change.From == "" || settings.IsVersion(change.From)) && (change.To == "" || settings.IsVersion(change.To))
	return saidElsewhere.MatchString(change.Path) && areVersions || componentImage.MatchString(change.Path) && change.From != "" && change.To != ""
}

// specChanges returns the changes of the spec that belong somewhere.
func (r *reader) specChanges(belongs func(path string) bool) []Detail {
	var details []Detail
	for _, change := range r.spec {
		if belongs(change.Path) && !isSaidElsewhere(change) {
			detail := settingChange(change)
			detail.Follows = r.onlyFollows(change, "")
			details = append(details, detail)
		}
	}
	return details
}

func (r *reader) readSettings() {
	from, to := kopsfile.CNI(r.before.Spec.Content), kopsfile.CNI(r.after.Spec.Content)
	if from != to && from != "" && to != "" {
		r.say(Network, "", []Detail{valueChange("networking", "", from, to)}, r.after.Spec.Address)
	}
	isOther := func(path string) bool { return !ofAPI.MatchString(path) && !ofEtcd.MatchString(path) }
	r.say(Settings, "", r.specChanges(isOther), r.after.Spec.Address)
}

// nodeSettings returns what a group's nodes are told otherwise than before, and that the spec's changes do not say.
func (r *reader) nodeSettings(pair groupPair) []Detail {
	was, wasRead := pair.before.Runs()
	is, isRead := pair.after.Runs()
	if !wasRead || !isRead {
		return nil
	}
	before, after := r.pair().Told(pair.before, pair.after, r.changesKops())

	inSpec := map[string]bool{}
	for _, change := range r.spec {
		inSpec[change.String()] = true
		if text, isOfMaster := strings.CutPrefix(change.String(), "masterKubelet."); isOfMaster && pair.after.Role == cluster.ControlPlane {
			inSpec["kubelet."+text] = true
		}
	}
	isOtherKops := pair.before.Boot.Content.Script != pair.after.Boot.Content.Script

	var details []Detail
	for _, change := range settings.Compare(before, after) {
		if inSpec[change.String()] || isSaidElsewhere(change) || r.followsFromSpec(change) {
			continue
		}
		// Each kOps version moves whole sections between its files, which changes nothing on a node.
		section := change.Section()
		detail := settingChange(change)
		detail.Minor = isOtherKops && (was.Settings.At(section) == nil || is.Settings.At(section) == nil) && r.isLayout(section, before, after)
		detail.Follows = r.onlyFollows(change, pair.after.Name) || detail.Minor || (r.changesKops() || len(r.spec) > 0) && ofNodeup.MatchString(section)
		details = append(details, detail)
	}
	return details
}

// followsFromSpec knows a node's shorter copy of a section that the spec adds or removes whole.
func (r *reader) followsFromSpec(change settings.Change) bool {
	return slices.ContainsFunc(r.spec, func(inSpec settings.Change) bool {
		comesOrGoesAlike := change.From == "" && inSpec.From == "" || change.To == "" && inSpec.To == ""
		return comesOrGoesAlike && change.Added == nil && change.Removed == nil && change.Overlaps(inSpec) && change.Path != inSpec.Path
	})
}

// isLayout reports whether a section is only on one side, or on that side only the spec's stands in for it.
func (r *reader) isLayout(section string, before, after *settings.Tree) bool {
	isStandIn := func(c *cluster.Cluster, told *settings.Tree) bool {
		return told.At(section) == c.Spec.Content.At(section)
	}
	return before.At(section) == nil || after.At(section) == nil || isStandIn(r.before, before) || isStandIn(r.after, after)
}

// The steps of a rotation, as kOps's manual has them.
var rotationSteps = map[string]string{
	"stage":         "new key pairs are staged: trusted, and not yet signing. Roll every node before you promote them",
	"promote":       "the staged key pairs are promoted, and sign from now on. Roll every node before you distrust the old ones",
	"distrust":      "the old key pairs are no longer trusted. Roll every node to end the rotation",
	"stage-promote": "new key pairs are staged and promoted in one step, so nodes that are not yet rolled do not trust them",
}

func (r *reader) readCertificates() {
	before, _ := r.before.Keysets()
	after, _ := r.after.Keysets()
	var details []Detail
	for _, step := range []string{"stage", "stage-promote", "promote", "distrust"} {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if was, existed := before[name]; existed && slices.Contains(stepsOf(was, after[name]), step) {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			continue
		}
		which := words.List(names, 4)
		if len(names) == len(after) && len(names) > 2 {
			which = fmt.Sprintf("all %d keysets", len(names))
		}
		details = append(details, Detail{Kind: RotationKind, Name: step, Added: names, Text: which + ": " + rotationSteps[step]})
	}
	r.say(Certificates, "", details)
}

func stepsOf(before, after kopsfile.Keyset) []string {
	var steps []string
	added, removed := words.Compare(before.Trusted, after.Trusted)
	isPromoted := before.Primary != after.Primary && before.Primary != "" && after.Primary != ""
	switch {
	case isPromoted && after.WasUnknownTo(before):
		steps = append(steps, "stage-promote")
	case isPromoted:
		steps = append(steps, "promote")
	case len(added) > 0 && len(before.Trusted) > 0:
		steps = append(steps, "stage")
	}
	if len(removed) > 0 && len(after.Trusted) > 0 {
		steps = append(steps, "distrust")
	}
	return steps
}
