// Package spec is a cluster's spec as its owners keep it: YAML documents, in one file or several. It does no I/O.
package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// FileName is where a spec is put that is fetched from the state store.
const FileName = "cluster.yaml"

// ClusterLabel says which cluster a group is for.
const ClusterLabel = "kops.k8s.io/cluster"

// The kinds of kOps's own documents.
const (
	ClusterKind = "Cluster"
	GroupKind   = "InstanceGroup"
	SSHKeyKind  = "SSHCredential"
)

// Zone matches the name of an availability zone.
var Zone = regexp.MustCompile(`\b[a-z]{2}(-gov)?-[a-z]+-\d[a-z]\b`)

// WithoutZone puts another text in place of the zone that kOps gives a group's name.
func WithoutZone(name, text string) string { return Zone.ReplaceAllLiteralString(name, text) }

// File is a YAML file beside the output, which may be a part of the spec.
type File struct {
	Name    string
	Content []byte
}

// Document is one object of a spec.
type Document struct {
	*settings.Tree
	File string
}

// Kind is that of the object.
func (d Document) Kind() string { return d.At("kind").Text() }

// Name is that of the object.
func (d Document) Name() string { return d.At("metadata", "name").Text() }

// Title names the document in a sentence.
func (d Document) Title() string {
	if !settings.IsName(d.Name()) {
		return "the " + d.Kind()
	}
	return strings.ToLower(strings.Replace(d.Kind(), GroupKind, "group", 1)) + " " + d.Name()
}

// Spec is the documents of one cluster, sorted by kind and name.
type Spec struct{ Documents []Document }

// OfKind returns some of the documents.
func (s Spec) OfKind(kind string) []Document {
	return list.Where(s.Documents, func(d Document) bool { return d.Kind() == kind })
}

// Cluster is the zero Document if the spec has none.
func (s Spec) Cluster() Document { return cmp.Or(s.OfKind(ClusterKind)...) }

// Files names those that hold the documents.
func (s Spec) Files() []string {
	return words.Union(list.Map(s.Documents, func(d Document) string { return d.File }))
}

// Digest stands for all that the spec says, whatever its files, comments and layout.
func (s Spec) Digest() string {
	var trees []*settings.Tree
	for _, d := range s.Documents {
		trees = append(trees, d.Tree)
	}
	return fmt.Sprintf("%x", settings.List(trees...).Digest())
}

// Secrets returns the values that no message may repeat.
func (s Spec) Secrets() secret.Set {
	var secrets secret.Set
	for _, d := range s.Documents {
		d.Each(func(keys []string, text string) {
			if settings.MayBeSecret(text, keys...) {
				secrets.Add(text)
			}
		})
	}
	return secrets
}

// Read gathers the spec from the files that hold any of kOps's documents. It has none if no file does.
// known are the files that held it before. Any other is taken for a template if it has {{ and cannot be read.
func Read(files []File, known []string) (Spec, error) {
	var s Spec
	for _, file := range files {
		documents, err := documentsIn(file, slices.Contains(known, file.Name))
		if err != nil {
			return Spec{}, err
		}
		s.Documents = append(s.Documents, documents...)
	}
	slices.SortStableFunc(s.Documents, func(a, b Document) int {
		return cmp.Or(strings.Compare(a.Kind(), b.Kind()), strings.Compare(a.Name(), b.Name()))
	})
	if len(s.Documents) == 0 {
		return s, nil
	}
	return s, s.validate()
}

var (
	ofKops      = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(kops[./]|kubescheduler\.config\.)`)
	placeholder = regexp.MustCompile(`^\{\{.*\}\}`)
)

func documentsIn(file File, isKnown bool) ([]Document, error) {
	text := string(textfile.Decode(file.Content))
	if !isKnown && !ofKops.MatchString(text) {
		return nil, nil
	}
	reader := settings.Reader{Placeholder: placeholder}
	trees, err := reader.Read(text)
	if isTemplate := strings.Contains(text, "{{") && (err != nil || reader.SawPlaceholder) && hasTemplateName(text); isTemplate && !isKnown {
		return nil, nil
	}
	switch damage := kopsfile.Damage(text, false); {
	case damage != "" && err != nil:
		return nil, fault(file.Name, "%s %s.", file.Name, damage).Fixf("Mend the file.")
	case err != nil:
		return nil, fault(file.Name, "%s cannot be read: %v.", file.Name, err).Fixf("Mend the file. A tab or a wrong indent is the usual cause.")
	case reader.RepeatedAt > 0:
		return nil, fault(file.Name, "Line %d of %s repeats a key, so kOps would drop the first.", reader.RepeatedAt, file.Name).Fixf("Make one of the two.")
	}
	if reader.SawPlaceholder { // which is only a text here
		trees, _ = (&settings.Reader{}).Read(text)
	}

	var documents []Document
	for _, tree := range trees {
		if d := (Document{withoutAnchorHolders(tree), file.Name}); len(d.Keys()) > 0 || !tree.IsMapping() {
			documents = append(documents, d)
		}
	}
	return documents, nil
}

var templateName = regexp.MustCompile(`(?m)^\s*(\{\{|(name|kops\.k8s\.io/cluster|kubernetesVersion|configBase): .*\{\{)`)

// hasTemplateName tells a template of kops toolbox from a spec that has {{ in a script.
func hasTemplateName(text string) bool { return templateName.MatchString(text) }

// withoutAnchorHolders leaves out the keys at the top that are only there to be referred to.
func withoutAnchorHolders(document *settings.Tree) *settings.Tree {
	for _, key := range document.Keys() {
		member := document.At(key)
		holdsAnchors := member.IsAnchored() || slices.ContainsFunc(member.Keys(), func(inner string) bool { return member.At(inner).IsAnchored() })
		if holdsAnchors && key != "metadata" && key != "spec" && key != "apiVersion" && key != "kind" {
			document = document.With(key, nil)
		}
	}
	return document
}

func (s Spec) validate() error {
	clusters := s.OfKind(ClusterKind)
	switch {
	case len(clusters) == 0:
		return fault(s.Documents[0].File, "%s has a part of a spec, but no file has its Cluster.", s.Documents[0].File).
			Fixf("Keep the whole spec beside the output, in files that end in .yaml.")
	case len(clusters) > 1:
		return fault(clusters[1].File, "There are two Clusters, in %s and in %s.", clusters[0].File, clusters[1].File).
			Fixf("Give each cluster a directory of its own.")
	}
	name := clusters[0].Name()
	for i, d := range s.Documents {
		owner := d.At("metadata", "labels", ClusterLabel).Text()
		isNamed := d.Kind() == ClusterKind || d.Kind() == GroupKind
		switch {
		case d.Kind() == "" || d.At("apiVersion") == nil:
			return fault(d.File, "A document of %s has no kind, or no apiVersion.", d.File).Fixf("Give it both, or take it out.")
		case isNamed && (!settings.IsName(d.Name()) || strings.Contains(d.Name(), ":")):
			return fault(d.File, "%s has a %s whose metadata.name is missing, or is no name.", d.File, d.Kind()).
				Fixf("Name it in lower-case letters, digits, dots and dashes.")
		case isNamed && i > 0 && d.Title() == s.Documents[i-1].Title():
			return fault(d.File, "The spec has %s twice.", d.Title()).Fixf("Rename one, or take it out.")
		case owner != "" && owner != name:
			return fault(d.File, "In %s, %s is labelled for another cluster than %s.", d.File, d.Title(), name).
				Fixf("Set its label %s to %s.", ClusterLabel, name)
		}
	}
	return nil
}

func fault(file, format string, values ...any) *diag.Finding {
	return diag.Errorf(diag.CodeBadSpec, format, values...).In(diag.Source{File: file})
}
