package review

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// components are those whose image follows the version of Kubernetes, by their sections of the spec.
var components = []struct {
	section, name string
	roles         []cluster.GroupRole
}{
	{"kubeAPIServer", "kube-apiserver", []cluster.GroupRole{cluster.ControlPlane, cluster.APIServer}},
	{"kubeControllerManager", "kube-controller-manager", []cluster.GroupRole{cluster.ControlPlane}},
	{"kubeScheduler", "kube-scheduler", []cluster.GroupRole{cluster.ControlPlane}},
	{"kubeProxy", "kube-proxy", []cluster.GroupRole{cluster.ControlPlane, cluster.APIServer, cluster.Worker}},
}

func (r *reader) versions() []Version {
	var versions []Version
	add := func(of, from, to string) {
		if from == to {
			from = ""
		}
		if to != "" {
			versions = append(versions, Version{r.label, of, from, to})
		}
	}
	add("kOps", r.before.Kops.Content, r.after.Kops.Content)
	add(string(Kubernetes), r.before.Kubernetes(), r.after.Kubernetes())
	return versions
}

func (r *reader) readKubernetes() {
	details := r.kubernetesByRole()
	if from, to := r.before.Kubernetes(), r.after.Kubernetes(); len(details) == 0 && from != to && from != "" && to != "" {
		details = []Detail{{Kind: VersionKind, Name: string(Kubernetes), From: from, To: to, Text: from + " -> " + to + " in the spec"}}
	}
	details = append(details, r.acrossGroups(r.componentImages)...)
	r.say(Kubernetes, "", details, r.after.Spec.Address)
}

// kubernetesByRole also names the groups that stay, if any other moves or they are behind the spec.
func (r *reader) kubernetesByRole() []Detail {
	var details []Detail
	for _, pair := range r.kept {
		from, to := pair.before.Kubernetes(), pair.after.Kubernetes()
		if from == "" || to == "" {
			continue
		}
		i := slices.IndexFunc(details, func(detail Detail) bool { return detail.From == from && detail.To == to })
		if i < 0 {
			i, details = len(details), append(details, Detail{Kind: VersionKind, Name: string(Kubernetes), From: from, To: to})
		}
		details[i].Groups = append(details[i].Groups, pair.after.Name)
	}

	var moving, staying, overdue []Detail
	for _, detail := range details {
		if detail.From != detail.To {
			detail.Text = detail.From + " -> " + detail.To + " on " + r.inWords(detail.Groups)
			moving = append(moving, detail)
			continue
		}
		detail.Text = "still " + detail.To + " on " + r.inWords(detail.Groups)
		switch isBehind := r.isBehindTheSpec(detail.To); {
		case isBehind && r.staysBehind(detail.Groups):
			detail.Text += ", so a second round of generate, apply and roll is due"
			overdue = append(overdue, status(detail.Text))
		case isBehind:
			detail.Text += ", until the next stage"
		case detail.To == r.after.Kubernetes():
			detail.Text = "already " + detail.To + " on " + r.inWords(detail.Groups)
		}
		staying = append(staying, detail)
	}
	if len(moving) == 0 {
		return overdue
	}
	return append(moving, staying...)
}

func (r *reader) isBehindTheSpec(version string) bool {
	return version != "" && r.after.Kubernetes() != "" && version != r.after.Kubernetes()
}

// staysBehind reports whether the last stage too leaves any of some groups behind the spec. kOps writes the workers
// at the version that the control plane runs, if its kubeconfig lets it ask.
func (r *reader) staysBehind(names []string) bool {
	last := cmp.Or(r.whole, r)
	return slices.ContainsFunc(last.after.Groups, func(g *cluster.Group) bool {
		return slices.Contains(names, g.Name) && last.isBehindTheSpec(g.Kubernetes())
	})
}

// componentImages names the images that depart from the group's version of Kubernetes, or come from elsewhere.
func (r *reader) componentImages(pair groupPair) []Detail {
	before, after := r.before.Settings(pair.before), r.after.Settings(pair.after)
	fromVersion := cmp.Or(pair.before.Kubernetes(), r.before.Kubernetes())
	toVersion := cmp.Or(pair.after.Kubernetes(), r.after.Kubernetes())
	var details []Detail
	for _, component := range components {
		was, is := before.At(component.section, "image").Text(), after.At(component.section, "image").Text()
		from, wasImage := settings.ParseImage(was)
		to, isImage := settings.ParseImage(is)
		follows := from.Tag == "v"+fromVersion && to.Tag == "v"+toVersion
		detail := Detail{Kind: ImageKind, Name: component.name, From: from.String(), To: to.String()}
		switch {
		case !slices.Contains(component.roles, pair.after.Role) || was == "" || is == "":
		case !wasImage || !isImage:
			if was != is {
				details = append(details, note("the image of "+component.name+" changes"))
			}
		case was == is && fromVersion != toVersion && to.Tag != "v"+toVersion:
			detail.Text = component.name + " stays at " + to.Version()
		case was == is:
		case from.Tag != to.Tag && !follows:
			detail.Text = component.name + " " + from.Version() + " -> " + to.Version()
			if from.Repository != to.Repository {
				detail.Text = component.name + " " + from.String() + " -> " + to.String()
			}
		case from.Repository != to.Repository && from.Name() == to.Name():
			details = append(details, note("its images come from "+path.Dir(to.Repository)+", and no longer from "+path.Dir(from.Repository)))
		case from.Repository != to.Repository:
			detail.Text = component.name + " " + from.String() + " -> " + to.String()
		case from.Tag == to.Tag:
			detail.Text = component.name + " " + to.Version() + " has another digest"
		}
		if detail.Text != "" {
			details = append(details, detail)
		}
	}
	return slices.CompactFunc(details, func(a, b Detail) bool { return a.Text == b.Text })
}

// runtimes are the programs whose version is a setting, by the path of that.
var runtimes = []struct {
	name string
	path []string
}{{"containerd", []string{"containerd", "version"}}, {"runc", []string{"containerd", "runc", "version"}}}

func (r *reader) readRuntime() {
	details := r.acrossGroups(func(pair groupPair) []Detail {
		return append(runtimeVersions(r.before.Settings(pair.before), r.after.Settings(pair.after)), r.programs(pair)...)
	})
	r.say(Runtime, "", details)
}

func runtimeVersions(before, after *settings.Tree) []Detail {
	var details []Detail
	for _, runtime := range runtimes {
		from, to := kopsfile.Version(before.At(runtime.path...).Text()), kopsfile.Version(after.At(runtime.path...).Text())
		if from != to && before.At("containerd") != nil && after.At("containerd") != nil {
			details = append(details, versionChange(runtime.name, from, to))
		}
	}
	return details
}

// programs names what a group downloads, where that does not follow from a version which is named already.
func (r *reader) programs(pair groupPair) []Detail {
	before, wasRead := pair.before.Runs()
	after, isRead := pair.after.Runs()
	if !wasRead || !isRead {
		return nil
	}
	explained := func(c *cluster.Cluster, g *cluster.Group) map[string]string {
		versions := map[string]string{
			"kubelet": g.Kubernetes(), "kubectl": g.Kubernetes(), "mounter": g.Kubernetes(),
			"protokube": g.Boot.Content.Nodeup, "channels": g.Boot.Content.Nodeup,
		}
		for _, runtime := range runtimes {
			versions[runtime.name] = kopsfile.Version(c.Settings(g).At(runtime.path...).Text())
		}
		return versions
	}
	wasExplained, isExplained := explained(r.before, pair.before), explained(r.after, pair.after)

	var details []Detail
	for _, name := range words.Union(assetNames(before.Assets), assetNames(after.Assets)) {
		from, fromSource, wasThere := assetOf(before.Assets, name)
		to, toSource, isThere := assetOf(after.Assets, name)
		follows := from == wasExplained[name] && to == isExplained[name]
		switch {
		case wasThere != isThere || from != to && !follows:
			if detail := versionChange(name, from, to); !follows || wasExplained[name] == isExplained[name] {
				details = append(details, detail)
			}
		case from == to && fromSource != toSource:
			details = append(details, note(strings.TrimSpace(name+" "+to)+" has another checksum or source"))
		}
	}
	return details
}

func assetNames(assets []kopsfile.Asset) []string {
	var names []string
	for _, asset := range assets {
		names = append(names, asset.Name)
	}
	return names
}

// assetOf sums up the assets of a name: architectures may have different versions.
func assetOf(assets []kopsfile.Asset, name string) (versions, sources string, isThere bool) {
	var all []string
	for _, asset := range assets {
		if asset.Name == name {
			all, sources = append(all, asset.Version), sources+string(asset.Source[:])
		}
	}
	return words.Distinct(all), sources, len(all) > 0
}
