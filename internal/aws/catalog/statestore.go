package catalog

import (
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

var (
	nodeConfigKey     = regexp.MustCompile(`/igconfig/[^/]+/([^/]+)/[^/]+$`)
	addonKey          = regexp.MustCompile(`/addons/([^/]+)/[^/]+$`)
	etcdKey           = regexp.MustCompile(`/(manifests/etcd/[^/]+|control/etcd-cluster-spec)$`)
	plainVersion      = regexp.MustCompile(`^\s*(v?\d+\.\d+\.\d+[\w.+-]{0,40})\s*$`)
	kubernetesVersion = regexp.MustCompile(`(?m)^  kubernetesVersion: "?(v?\d+\.\d+\.\d+[\w.+-]{0,40})"?$`)
	addonAffixes      = regexp.MustCompile(`^networking\.(project)?|\..*`)
)

// The names of two objects of the state store.
const (
	VersionFile = "kops-version.txt"
	SpecFile    = "cluster-completed.spec"
)

func submatch(pattern *regexp.Regexp, text string) string {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// IsObject reports whether a resource type is one of those for an S3 object.
func IsObject(resourceType string) bool { return Family(resourceType) == objectType }

// Addon returns the short name of the add-on whose manifest has a key. It is empty for any other key.
func Addon(key string) string {
	name := addonAffixes.ReplaceAllString(submatch(addonKey, key), "")
	return strings.Replace(name, "certmanager", "cert-manager", 1)
}

// IsOfEtcd reports whether a key is that of one of etcd-manager's files.
func IsOfEtcd(key string) bool { return etcdKey.MatchString(key) }

// KopsVersion reads the version file. It is empty for anything but a version, which would be the object's contents.
func KopsVersion(content string) string { return submatch(plainVersion, content) }

// KubernetesVersion reads the cluster's spec.
func KubernetesVersion(spec string) string { return submatch(kubernetesVersion, spec) }

// HoldsContent reports whether the body that an ObjectBody listing read says what content says. That is the same
// bytes, but for etcd-cluster-spec, which etcd-manager writes again in a layout of its own.
func HoldsContent(key, content string, body attrs.Attributes) bool {
	if IsBody(content, body) {
		return true
	}
	head := body.Text("head")
	isWhole := IsBody(head, body)
	return path.Base(key) == "etcd-cluster-spec" && isWhole && isSameJSON(content, head)
}

func isSameJSON(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}
