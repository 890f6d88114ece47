// Package kopsfile reads the files that kOps generates. No reader fails: what it cannot read is opaque.
// None keeps a text that may be shown without package settings' leave, unless a field says so.
package kopsfile

import (
	"crypto/sha256"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// State says how much is known of a file.
type State int

// The states.
const (
	Missing State = iota // Terraform does not manage one
	Deleted              // it did before the change
	Empty
	Opaque // it cannot be read as its kind, or only the apply will tell
	Read
)

// Exists reports whether there is a file.
func (s State) Exists() bool { return s != Missing && s != Deleted }

// File is a file of some kind, and what was read of it.
type File[T any] struct {
	State   State
	Address addrs.Address // of the resource that holds it
	Content T             // the zero T unless State is Read
}

// Reader reads one kind of file.
type Reader[T any] func(content string) (T, bool)

// Of reads content with a reader.
func Of[T any](content string, read Reader[T]) File[T] {
	if strings.TrimSpace(content) == "" {
		return File[T]{State: Empty}
	}
	if parsed, isRead := read(content); isRead {
		return File[T]{State: Read, Content: parsed}
	}
	return File[T]{State: Opaque}
}

// Kind is what a key of the state store is for.
type Kind int

// The kinds.
const (
	OtherKind Kind = iota
	VersionKind
	SpecKind
	NodeConfigKind
	KarpenterScriptKind
	ChannelKind
	AddonKind
	EtcdManifestKind
	EtcdSpecKind
	ManifestKind // of another static pod

	// The spec as its owners wrote it, which generate has Terraform store.
	StoredClusterKind
	StoredGroupKind
	StoredOthersKind
)

// Key is a key of the state store, taken apart.
type Key struct {
	Kind Kind
	Name string // of its instance group, add-on, etcd cluster or manifest
	Role string // of its instance group
	Base string // the part before the store's own layout
}

var layout = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{VersionKind, regexp.MustCompile(`/kops-version\.txt()()$`)},
	{SpecKind, regexp.MustCompile(`/cluster-completed\.spec()()$`)},
	{NodeConfigKind, regexp.MustCompile(`/igconfig/([^/]+)/([^/]+)/nodeupconfig\.yaml$`)},
	{KarpenterScriptKind, regexp.MustCompile(`/igconfig/([^/]+)/([^/]+)/nodeupscript\.sh$`)},
	{ChannelKind, regexp.MustCompile(`/addons/bootstrap-channel\.yaml()()$`)},
	{AddonKind, regexp.MustCompile(`/addons/()([^/]+)/[^/]+$`)},
	{EtcdManifestKind, regexp.MustCompile(`/manifests/etcd/()([^/]+)\.yaml$`)},
	{EtcdSpecKind, regexp.MustCompile(`(?:/backups/etcd)?/()([^/]+)/control/etcd-cluster-spec$`)},
	{StoredGroupKind, regexp.MustCompile(`/instancegroup/()([^/]+)$`)},
	{StoredOthersKind, regexp.MustCompile(`/clusteraddons/default()()$`)},
	{StoredClusterKind, regexp.MustCompile(`/config()()$`)},
	{ManifestKind, regexp.MustCompile(`/manifests/[^/]+/()([^/]+)\.yaml$`)},
}

// StoredSpecName starts the names of the resources that store a spec.
const StoredSpecName = "kops-adopt"

// IsStoredSpec reports whether the kind is a part of the spec as its owners wrote it.
func (k Kind) IsStoredSpec() bool { return k >= StoredClusterKind }

// KeyOf says what the object of a resource is for. An object of the user's may well be called config.
func KeyOf(address addrs.Address, key string) Key {
	if parsed := ParseKey(key); !parsed.Kind.IsStoredSpec() || strings.HasPrefix(address.Name, StoredSpecName+"-") {
		return parsed
	}
	return Key{}
}

// ParseKey says what a key is for.
func ParseKey(key string) Key {
	for _, place := range layout {
		if found := place.pattern.FindStringSubmatch(key); found != nil {
			return Key{Kind: place.kind, Role: found[1], Name: found[2], Base: strings.Trim(strings.TrimSuffix(key, found[0]), "/")}
		}
	}
	return Key{}
}

// ReadVersion reads kops-version.txt. The version may be shown.
func ReadVersion(content string) (string, bool) {
	text := Version(strings.TrimSpace(content))
	return text, text != ""
}

// Version returns a text that is a version, which may be shown, without its v. It is empty for any other text.
func Version(text string) string {
	if !settings.IsVersion(text) {
		return ""
	}
	return strings.TrimPrefix(text, "v")
}

// IsAtLeast compares two versions, and takes a beta for its release. It is false for a text that is no version.
func IsAtLeast(text, lowest string) bool {
	parsed, err := version.NewVersion(text)
	return err == nil && parsed.Core().GreaterThanOrEqual(version.Must(version.NewVersion(lowest)))
}

// document reads a file of one mapping.
func document(content string) *settings.Tree {
	if documents, ok := settings.Parse(content); ok && len(documents) == 1 {
		return documents[0]
	}
	return nil
}

func withUnixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Digest stands for a text that must not be kept, whatever its line endings.
type Digest [sha256.Size]byte

func digestOf(text string) Digest { return sha256.Sum256([]byte(withUnixLines(text))) }
