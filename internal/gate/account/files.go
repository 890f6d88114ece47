package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// A file that a need rests on, and that kOps renders from the spec, has to have a cause there. Without one it was
// edited by hand, or the spec's part that it follows cannot be read.

// commonCauses are the settings that reach nearly every manifest.
const commonCauses = `iam serviceAccountIssuerDiscovery kubeAPIServer.serviceAccountIssuer assets egressProxy topology subnets networking
	nonMasqueradeCIDR podCIDR serviceClusterIPRange clusterDNSDomain cloudConfig configBase certManager podIdentityWebhook
	useHostCertificates api masterPublicName masterInternalName kubernetesVersion`

// causesOfAddons has the add-ons that a need rests on, by name, with their own settings. Any other is routine.
var causesOfAddons = map[string]string{
	cluster.Controller:     "kubeProxy etcdClusters",
	"aws-cloud-controller": "cloudControllerManager",
	"coredns":              "kubeDNS",
	"kube-dns":             "kubeDNS",
	"nodelocaldns":         "kubeDNS kubeProxy",
	"dns-controller":       "externalDns dnsZone",
	"external-dns":         "externalDns dnsZone",
	"authentication.aws":   "authentication",
	"kubelet-api":          "",
	"rbac":                 "",
}

const causesOfTheNetwork = "kubeProxy kubeDNS kubelet cloudLabels etcdClusters"

func (l *ledger) forFiles() {
	l.forAddons()
	for _, pod := range l.After.StaticPods {
		before := manifestIn(l.Before.StaticPods, pod.Folder)
		l.forManifest(pod.Name, pod.Addresses, before, pod, "kubeAPIServer addons")
	}
	for _, after := range l.After.Etcd {
		if before := l.Before.EtcdCluster(after.Name); before != nil {
			l.forEtcdFiles(before, after)
		}
	}
	for _, after := range l.After.Groups {
		if before := l.Before.Group(after.Name); before != nil {
			l.forBootFiles(before, after)
			l.requireReadable(after.Stored.Address, before.Stored.State, after.Stored.State)
		}
	}

	l.requireReadable(l.After.Spec.Address, l.Before.Spec.State, l.After.Spec.State)
	l.requireReadable(l.After.Stored.Address, l.Before.Stored.State, l.After.Stored.State)
	l.requireReadable(l.After.Channel.Address, l.Before.Channel.State, l.After.Channel.State)
	l.requireReadable(l.After.Kops.Address, l.Before.Kops.State, l.After.Kops.State)
	for _, object := range l.After.Objects {
		isOwn := l.Model.Owner(object.Address) == l.After.Name
		if isOwn && object.Kind == kopsfile.OtherKind && l.changes[object.Address].Alters("content") && !l.changesKeys() {
			l.requireACause(object.Address, "a file that it keeps in S3", "")
		}
	}
}

// isRewritten reports whether any of some resources gives its file other bytes.
func (l *ledger) isRewritten(addresses ...addrs.Address) bool {
	return slices.ContainsFunc(addresses, func(address addrs.Address) bool {
		change := l.changes[address]
		return change.Action == tfplan.Create || change.Alters("content") && !change.Before.Get("content").IsNull() || change.Alters("user_data")
	})
}

func (l *ledger) requireACause(address addrs.Address, what, causes string) {
	isSpecUnread := l.After.Spec.State != kopsfile.Read && l.isRewritten(l.After.Spec.Address)
	if l.changesKops || isSpecUnread || l.changesGroups() || l.specChanges(commonCauses+" "+causes) {
		return
	}
	change := l.changes[address]
	before := settings.Scalar(change.Before.Text("content") + change.Before.Text("user_data"))
	after := settings.Scalar(change.After.Text("content") + change.After.Text("user_data"))
	l.doubt(address, "changes "+what+" though no setting calls for that", "file", settings.Fingerprint(before, after))
}

// requireReadable reports whether a file can be read on both sides. It refuses one that no longer can.
func (l *ledger) requireReadable(address addrs.Address, before, after kopsfile.State) bool {
	change := l.changes[address]
	isTold := change.After.Get("content").IsKnown() && change.After.Get("user_data").IsKnown() && change.After.Text("content") != attrs.Hidden
	switch {
	case !l.isRewritten(address) || after != kopsfile.Opaque:
	case before != kopsfile.Read:
		l.Outcome.NotChecked = append(l.Outcome.NotChecked, "unreviewed: files of kOps's change that cannot be read")
	case !isTold || l.changesKops: // which may have a new layout
		l.doubt(address, "gives it a content that cannot be read", "unreadable")
	case catalog.Damage(change) == "": // which has a finding of its own
		l.Outcome.Doubt(address)
		l.add(diag.Errorf(diag.CodeAlteredData, "Its file could be read, and no longer can: %s.", kopsfile.WhyOpaque(change.After.Text("content"))).
			At(address).Fixf("Have kOps generate the files again, and leave them as it wrote them."))
	default:
		l.Outcome.Doubt(address)
	}
	return before == kopsfile.Read && after == kopsfile.Read
}

func manifestIn(manifests []*cluster.Manifest, folder string) *cluster.Manifest {
	for _, manifest := range manifests {
		if manifest.Folder == folder && manifest.State.Exists() {
			return manifest
		}
	}
	return nil
}

func (l *ledger) forAddons() {
	isAnyRewritten := len(l.Before.Addons) != len(l.After.Addons)
	for _, addon := range l.After.Addons {
		before := manifestIn(l.Before.Addons, addon.Folder)
		if !l.isRewritten(addon.Addresses...) && addon.State.Exists() {
			continue
		}
		isAnyRewritten = true

		_, isListed := l.After.Channel.Content[addon.Folder]
		_, wasListed := l.Before.Channel.Content[addon.Folder]
		causes, isRestedOn := causesOfAddons[addon.Name]
		if strings.HasPrefix(addon.Folder, "networking.") {
			causes, isRestedOn = causesOfTheNetwork, true
		}
		switch address := addon.Addresses[len(addon.Addresses)-1]; {
		case before == nil || !addon.State.Exists():
		case !l.differs(address, before, addon):
		case isListed && wasListed && !l.IsAppliedAgain(addon.Folder):
			l.add(diag.Warnf(diag.CodeNotApplied, "The manifest of %s changes and its manifestHash does not, so kOps will not apply it.", addon.Name).
				At(address).Fixf("Make the change in the cluster spec, and generate again: the next generation undoes an edit by hand."))
		case isRestedOn:
			l.requireACause(address, "the manifest of "+addon.Name, causes)
		}
	}
	if channel := l.After.Channel; !isAnyRewritten && l.isRewritten(channel.Address) && l.Before.Channel.State == kopsfile.Read && channel.State == kopsfile.Read {
		l.requireACause(channel.Address, "the channel of add-ons", "addons")
	}
}

// differs reports whether a manifest can be read, or is emptied, and has other objects than before.
func (l *ledger) differs(address addrs.Address, before, after *cluster.Manifest) bool {
	was, is := before.Read(), after.Read()
	isRead := l.requireReadable(address, was.State, is.State) || was.State == kopsfile.Read && is.State == kopsfile.Empty
	return isRead && !maps.EqualFunc(was.Content.Objects, is.Content.Objects, (*settings.Tree).Equal)
}

func (l *ledger) forManifest(name string, addresses []addrs.Address, before, after *cluster.Manifest, causes string) {
	address := addresses[len(addresses)-1]
	if l.isRewritten(addresses...) && after.State == kopsfile.Opaque && (before == nil || l.differs(address, before, after)) {
		l.requireACause(address, "the manifest of "+name, causes)
	}
}

func (l *ledger) forEtcdFiles(before, after *cluster.Etcd) {
	for _, group := range list.Keys(after.Manifests) {
		was, is := before.Manifest(group), after.Manifest(group)
		isRead := l.requireReadable(is.Address, was.State, is.State)
		if isRead && !maps.EqualFunc(was.Content.Objects, is.Content.Objects, (*settings.Tree).Equal) {
			l.requireACause(is.Address, "the manifest of etcd-manager", "etcdClusters")
		}
	}
	was, is := before.Spec, after.Spec
	if !l.requireReadable(is.Address, was.State, is.State) && is.State == kopsfile.Empty && was.State == kopsfile.Read {
		l.doubt(is.Address, "empties it", "emptied")
	}
}

// changesKeys reports whether the control plane's keys are being rotated, which all other copies of them follow.
func (l *ledger) changesKeys() bool {
	before, _ := l.Before.Keysets()
	after, _ := l.After.Keysets()
	return !maps.EqualFunc(before, after, kopsfile.Keyset.Equal)
}

func (l *ledger) forBootFiles(before, after *cluster.Group) {
	if l.requireReadable(after.Config.Address, before.Config.State, after.Config.State) {
		was, is := before.Config.Content, after.Config.Content
		// A group may get the spec's version, and its programs, a round later than the spec.
		isSameRuntime := was.Settings.At("containerd").Equal(is.Settings.At("containerd")) && was.Kubernetes == is.Kubernetes
		if isSameRuntime && !slices.Equal(was.Assets, is.Assets) && slices.Equal(before.TypeNames(), after.TypeNames()) {
			l.requireACause(after.Config.Address, "the programs that its nodes download", "containerd docker")
		} else if !l.changesKeys() && !maps.EqualFunc(was.Keysets, is.Keysets, kopsfile.Keyset.Equal) {
			l.requireACause(after.Config.Address, "the keys that its nodes trust", "etcdClusters")
		}
	}
	if before.Boot.Address != after.Boot.Address && l.changes[after.Boot.Address].Action != tfplan.Create {
		return // the needs have the other template's script
	}
	if !l.requireReadable(after.Boot.Address, before.Boot.State, after.Boot.State) {
		return
	}

	was, is := before.Boot.Content, after.Boot.Content
	if was.Additional != is.Additional {
		script := settings.Scalar(string(was.Additional[:]) + was.ConfigHash)
		l.doubt(after.Boot.Address, "changes additionalUserData", "setting", "additionalUserData", settings.Fingerprint(script, settings.Scalar(string(is.Additional[:]))))
	}
	followsTheAPI := !slices.Equal(was.APIAddresses, is.APIAddresses)
	isSameSource := was.ConfigBase == is.ConfigBase && (followsTheAPI || slices.Equal(was.ConfigServers, is.ConfigServers))
	if was.Script != is.Script || !isSameSource || !l.changesKeys() && !slices.Equal(was.Trusted, is.Trusted) {
		l.requireACause(after.Boot.Address, "its boot script", "")
	}
}
