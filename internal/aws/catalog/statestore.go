package catalog

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// IsObject reports whether a resource type is one of those for an S3 object.
func IsObject(resourceType string) bool { return Family(resourceType) == objectType }

// HoldsContent reports whether the body that an ObjectBody listing read says what content says. That is the same
// bytes, but for a stored spec, and for etcd-cluster-spec, which etcd-manager writes again in a layout of its own.
func HoldsContent(key, content string, body attrs.Attributes) bool {
	if IsBody(content, body) || isSameSpec(content, body) {
		return true
	}
	head := body.Text("head")
	isWhole := IsBody(head, body)
	return kopsfile.ParseKey(key).Kind == kopsfile.EtcdSpecKind && isWhole && IsSameJSON(content, head)
}

// isSameSpec compares them parsed. Only the body of a stored spec has a meaning.
func isSameSpec(content string, body attrs.Attributes) bool {
	return body.Text("meaning") != "" && body.Text("meaning") == kopsfile.MeaningOfStored(content)
}

// IsSameJSON reports whether two texts are JSON with one meaning.
func IsSameJSON(a, b string) bool {
	var first, second any
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}

func groupOfObject(object attrs.Attributes) string {
	key := kopsfile.ParseKey(object.Text("key"))
	if key.Kind != kopsfile.NodeConfigKind && key.Kind != kopsfile.KarpenterScriptKind && key.Kind != kopsfile.StoredGroupKind {
		return ""
	}
	return key.Name
}

// OnlyCountsAnEdit reports whether a change does nothing but give the completed spec another metadata.generation.
func OnlyCountsAnEdit(change tfplan.Change) bool {
	if change.Action != tfplan.Update || !IsObject(change.Address.Type) || kopsfile.ParseKey(change.Either("key")).Kind != kopsfile.SpecKind {
		return false
	}
	isAnotherChange := func(diff tfplan.Diff) bool {
		isComputed := !diff.After.IsKnown() && (diff.Path == "etag" || diff.Path == "version_id")
		return diff.Path != "content" && !isComputed
	}
	return !slices.ContainsFunc(change.Diffs, isAnotherChange) &&
		kopsfile.DifferOnlyInGeneration(change.Before.Text("content"), change.After.Text("content"))
}

// Damage names what Git or an editor has done to the file that a change uploads. It is empty if nothing.
func Damage(change tfplan.Change) string {
	content := change.After.Text("content")
	switch {
	case change.Address.Type == TemplateType && InstanceGroup(TemplateType, change.After) != "":
		decoded, _ := base64.StdEncoding.DecodeString(change.After.Text("user_data"))
		content = string(decoded)
	case !IsObject(change.Address.Type) || kopsfile.KeyOf(change.Address, change.After.Text("key")).Kind == kopsfile.OtherKind:
		return ""
	}
	return kopsfile.Damage(content, true)
}
