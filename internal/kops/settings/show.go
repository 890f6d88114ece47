package settings

import (
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
)

// These files can hold passwords. So the place of a value decides first whether it may be shown, and then its shape.

var (
	// Under these, not even a key is shown.
	privatePlace = regexp.MustCompile(`(?i)^(file_?assets|hooks|additional_?user_?data|config_?additions|config_?overrides?|` +
		`commands?|exec)$|(env|envs|envvars|envfrom|environment|environmentvariables|args|arguments|flags|annotations)$|` +
		`(egress|https?_?|no_?)proxy|^proxy$|^proxies$`)
	// Under these, no value is.
	secretName = regexp.MustCompile(`(?i)passw|passphrase|secret|token|key|credential`)

	number   = regexp.MustCompile(`^-?\d{1,20}(\.\d{1,20})?(%|[numkMGTPE]|[KMGTPE]i)?$`) // or a quantity
	duration = regexp.MustCompile(`^(\d{1,10}(\.\d{1,9})?(ns|us|ms|s|m|h|d)){1,4}$`)
	version  = regexp.MustCompile(`^v?\d{1,9}(\.\d{1,9}){1,2}(-(alpha|beta|rc|eksbuild)[.\d]{0,12})?$`)
	// An image has a repository and a tag or a digest, so that neither a word nor user:password passes for one.
	image = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]{0,100}(?::\d{1,5})?(?:/[a-z0-9][a-z0-9._-]{0,100}){1,6})` +
		`(?::(\w[\w.-]{0,60}))?(?:@sha256:([0-9a-f]{64}))?$`)
	imagePlace = regexp.MustCompile(`(?i)image(s|name)?$`)
	pathOfURL  = regexp.MustCompile(`(://[^/]*)/.+`) // which may hold a token
	plainText  = regexp.MustCompile(`^[\w.,:/=<>%+-]{1,200}$`)
)

// plainSettings are the ends of the paths whose text is no secret.
var plainSettings = strings.Fields(`
	api.loadBalancer.class api.loadBalancer.type topology.dns.type topology.masters topology.nodes
	channel cloudProvider containerRuntime updatePolicy UpdatePolicy dnsZone masterPublicName masterInternalName
	clusterDNSDomain clusterDomain kubeDNS.domain kubeDNS.serverIP clusterDNS spec.clusterIP kubeDNS.provider externalDns.provider
	serviceAccountIssuer additionalServiceAccountIssuers authorizationMode enableAdmissionPlugins disableAdmissionPlugins
	kubeProxy.proxyMode kubeProxy.ipvsScheduler containerd.logLevel
	kubelet.taints kubelet.cgroupDriver kubelet.evictionHard kubelet.evictionSoft kubelet.cpuManagerPolicy
	cilium.ipam cilium.tunnel cilium.encryptionType calico.encapsulationMode
	subnets.type subnets.zone etcdMembers.instanceGroup etcdMembers.volumeType`)

// plainOfGroups are the whole paths in a group's spec whose text is no secret.
var plainOfGroups = strings.Fields(`machineType image role manager subnets zones taints tenancy rootVolumeType suspendProcesses
	mixedInstancesPolicy.instances mixedInstancesPolicy.spotAllocationStrategy`)

// MayBeSecret reports whether the place of a scalar, or a login in it, says that it could be one.
func MayBeSecret(value string, path ...string) bool {
	isSwitch := slices.Contains([]string{"true", "false", "required", "optional"}, value)
	return slices.ContainsFunc(path, privatePlace.MatchString) || slices.ContainsFunc(path, secretName.MatchString) && !isSwitch ||
		login.MatchString(value) || slices.ContainsFunc(path, login.MatchString)
}

var login = regexp.MustCompile(`:[^/\s@]+@[\w.-]+(:\d+)?(/|$)|://\S*\?\S*=`)

// Show returns the scalar at a path of keys as a report may have it. It reports false if it must be withheld.
func Show(value string, path ...string) (string, bool) {
	if slices.ContainsFunc(path, privatePlace.MatchString) || slices.ContainsFunc(path, secretName.MatchString) {
		return "", false
	}
	if len(path) > 0 && path[0] == "data" && value != "true" && value != "false" { // of a ConfigMap, which holds anything
		return "", false
	}

	parsed, isImage := ParseImage(value)
	switch {
	case isImage && imagePlace.MatchString(strings.Join(path, ".")):
		return parsed.String(), true
	case hasPlainShape(value):
		return value, true
	case isPlainSetting(path) && plainText.MatchString(value) && !isImage:
		return pathOfURL.ReplaceAllString(value, "$1/…"), true
	default:
		return "", false
	}
}

func hasPlainShape(value string) bool {
	_, notCIDR := netip.ParsePrefix(value)
	return value == "true" || value == "false" || notCIDR == nil ||
		number.MatchString(value) || duration.MatchString(value) || IsVersion(value)
}

func isPlainSetting(path []string) bool {
	joined := "." + strings.Join(path, ".")
	return slices.Contains(plainOfGroups, joined[1:]) || slices.ContainsFunc(plainSettings, func(end string) bool { return strings.HasSuffix(joined, "."+end) })
}

// Fingerprint names values that may not be shown. The whole file that they change is its salt, so that nobody who
// lacks that can try guesses against it.
func Fingerprint(file *Tree, values ...*Tree) string {
	return fmt.Sprintf("%.6x", List(append([]*Tree{file}, values...)...).Digest())
}

// IsVersion reports whether a text is a version and nothing else.
func IsVersion(text string) bool { return version.MatchString(text) }

// Image names a container image.
type Image struct{ Repository, Tag, Digest string }

// ParseImage reports false for any other text.
func ParseImage(text string) (Image, bool) {
	parts := image.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return Image{}, false
	}
	return Image{parts[1], parts[2], parts[3]}, true
}

// Name is the last part of the repository.
func (i Image) Name() string { return path.Base(i.Repository) }

// Version is the tag, or with none, the start of the digest.
func (i Image) Version() string {
	if i.Tag != "" || i.Digest == "" {
		return i.Tag
	}
	return "sha256:" + i.Digest[:12]
}

// String leaves the digest out where there is a tag.
func (i Image) String() string { return i.Repository + ":" + i.Version() }
