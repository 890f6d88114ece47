package needs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kubernetes"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// The programs of Kubernetes start. None does with a feature gate or an admission plugin that its version lacks.
var features = &Need{
	ID:   "features",
	Name: "the programs of Kubernetes start",
	Links: func(was, c *cluster.Cluster) []Link {
		sources := sourcesOf(was, c)
		return []Link{
			onSettings(sources, featureGates, hasItsGates).named("gates"),
			onSettings(sources, "kubeAPIServer.enableAdmissionPlugins kubeAPIServer.appendAdmissionPlugins", hasItsPlugins).named("admission plugins"),
			onSettings(sources, "kubeAPIServer.disableAdmissionPlugins", knowsWhatItDisables).named("disabled admission plugins"),
		}
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The cluster %s %s, from the next boot on.", m.have(1), link.Why)
	},
}

const featureGates = `kubelet.featureGates masterKubelet.featureGates kubeProxy.featureGates
	kubeAPIServer.featureGates kubeControllerManager.featureGates kubeScheduler.featureGates`

// gatesOfKops are those that it sets by itself, and only for the versions that have them.
var gatesOfKops = strings.Fields(`ImageVolume CSIMigrationAWS CSIMigrationAWSComplete InTreePluginAWSUnregister
	ServiceAccountIssuerDiscovery ExperimentalCriticalPodAnnotation`)

// isNewVersion reports whether the setting is for another minor version than before.
func (s setting) isNewVersion() bool {
	before, _ := minorOf(s.wasFor)
	after, _ := minorOf(s.isFor)
	return before != after
}

// hasItsGates passes over a gate that the same version has run with: the cluster knows better than our table.
func hasItsGates(s setting) (Link, bool) {
	var refused, untold []string
	isJudged := true
	for _, name := range s.to.Keys() {
		value := s.to.At(name).Text()
		if value == s.from.At(name).Text() && !s.isNewVersion() {
			continue
		}
		earlier := kubernetes.Supports(s.wasFor, kubernetes.FeatureGate, name)
		hadIt := s.from.At(name) != nil && earlier != kubernetes.Untold && earlier != kubernetes.Lacks
		switch support := kubernetes.Supports(s.isFor, kubernetes.FeatureGate, name); {
		case name == "AllAlpha" || name == "AllBeta":
			isJudged = isJudged && value == s.from.At(name).Text()
		case slices.Contains(gatesOfKops, name) && (support == kubernetes.Untold || support == kubernetes.Lacks && !hadIt):
		case support == kubernetes.Untold:
			untold = append(untold, name)
		case support == kubernetes.Lacks:
			refused = append(refused, name)
		case support == kubernetes.OnlyAsTrue && !strings.EqualFold(value, "true"), support == kubernetes.OnlyAsFalse && !strings.EqualFold(value, "false"):
			refused = append(refused, name)
		default:
			_, err := strconv.ParseBool(value)
			isJudged = isJudged && err == nil
		}
	}
	return s.lacking("feature gate", refused, untold), isJudged || len(refused) > 0
}

// needMore are the plugins that refuse every pod, or keep the API from starting, without a configuration of their own.
var needMore = strings.Fields("AlwaysDeny EventRateLimit ImagePolicyWebhook")

func hasItsPlugins(s setting) (Link, bool) {
	added, removed := words.Compare(s.from.Texts(), s.to.Texts())
	link := s.lackingPlugins()
	isKnown := !slices.ContainsFunc(added, func(name string) bool { return slices.Contains(needMore, name) })
	// A cluster does without the others, unless it has asked for them.
	isKept := !slices.Contains(removed, "NodeRestriction")
	return link, link.State != Holds || isKnown && isKept
}

// knowsWhatItDisables does not judge what the cluster does without a plugin.
func knowsWhatItDisables(s setting) (Link, bool) {
	added, _ := words.Compare(s.from.Texts(), s.to.Texts())
	link := s.lackingPlugins()
	return link, link.State != Holds || len(added) == 0
}

func (s setting) lackingPlugins() Link {
	names, _ := words.Compare(s.from.Texts(), s.to.Texts())
	if s.isNewVersion() {
		names = s.to.Texts()
	}
	// kOps keeps its own list of plugins right, so a version that our table lacks is no reason for doubt.
	return s.lacking("admission plugin", list.Where(names, func(name string) bool {
		return kubernetes.Supports(s.isFor, kubernetes.AdmissionPlugin, name) == kubernetes.Lacks
	}), nil)
}

var featureName = regexp.MustCompile(`^\w{1,80}$`)

// lacking is the link for the names that a version refuses, and for those of which that is not known.
func (s setting) lacking(kind string, refused, untold []string) Link {
	names := list.Where(slices.Concat(refused, untold), featureName.MatchString)
	named := cmp.Or(words.List(names, 6), settings.Withheld)
	section, _, _ := strings.Cut(s.path, ".")
	var link Link
	switch {
	case len(refused) > 0:
		link = broken(fmt.Sprintf("the %s %s, with which %s does not start in Kubernetes %s", kind, named, section, s.isFor))
		link.fix = diag.Advise("Take it out of " + s.path + " in the cluster spec, and generate again.")
	case len(untold) > 0:
		link = unknown(fmt.Sprintf("%s has %s, and kops-adopt has no list of those that Kubernetes %s takes", s.path, named, s.isFor))
	}
	link.values = strings.Join(append(names, s.isFor), "+")
	return link
}
