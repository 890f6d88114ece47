package staleoutput

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// spec is what one file says of a cluster.
type spec struct {
	file             string
	clusters, groups []*settings.Tree
	// mayHideGroups is set if it speaks of instance groups that cannot be read, as a template does.
	mayHideGroups bool
	// whyUnread is set if it looks like the cluster's spec, is no template, and cannot be read.
	whyUnread string
}

func read(file SpecFile, clusterName string) spec {
	text := string(textfile.Decode(file.Content))
	s := spec{file: file.Name}
	speaksOfGroups := strings.Contains(text, "InstanceGroup")
	if !speaksOfGroups && !strings.Contains(text, "Cluster") {
		return s
	}
	reader := settings.Reader{Placeholder: placeholder}
	documents, err := reader.Read(text)
	s.mayHideGroups = speaksOfGroups && (err != nil || reader.SawPlaceholder)
	looksLikeIt := strings.Contains(text, clusterName) && strings.Contains(text, "apiVersion: kops")
	isTemplate := errors.Is(err, settings.ErrNoYAML) && placeholder.MatchString(text)
	if err != nil && looksLikeIt && !isTemplate {
		s.whyUnread = err.Error()
	}

	ofKind := func(kind string) []*settings.Tree {
		return slices.DeleteFunc(slices.Clone(documents), func(document *settings.Tree) bool {
			version := document.At("apiVersion").Text() // other tools have a kind Cluster too
			return document.At("kind").Text() != kind || version != "" && !strings.HasPrefix(version, "kops")
		})
	}
	clusters := ofKind("Cluster")
	for _, document := range clusters {
		if nameOf(document) == clusterName {
			s.clusters = append(s.clusters, document)
		}
	}
	for _, document := range ofKind("InstanceGroup") {
		owner := document.At("metadata", "labels", "kops.k8s.io/cluster").Text()
		if owner == "" && len(clusters) == 1 {
			owner = nameOf(clusters[0])
		}
		if owner == clusterName && settings.IsName(nameOf(document)) {
			s.groups = append(s.groups, document)
		}
		s.mayHideGroups = s.mayHideGroups || owner == ""
	}
	return s
}

func nameOf(document *settings.Tree) string { return document.At("metadata", "name").Text() }

var placeholder = regexp.MustCompile(`\{\{|\$\{|\{%|<%`)
