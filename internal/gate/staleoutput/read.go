package staleoutput

import (
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// The bounds on a file. A spec with a thousand instance groups is within each.
const (
	maxSize  = 1 << 20
	maxNodes = 200_000
	maxDepth = 128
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
	reader := expander{}
	documents, isYAML := reader.documents(text)
	s.mayHideGroups = speaksOfGroups && (!isYAML || reader.sawPlaceholder)
	switch looksLikeIt := strings.Contains(text, clusterName) && strings.Contains(text, "apiVersion: kops"); {
	case isYAML || !looksLikeIt:
	case reader.isExhausted:
		s.whyUnread = "its anchors stand for too much"
	case len(text) > maxSize:
		s.whyUnread = "it is larger than 1 MiB"
	case !placeholder.MatchString(text):
		s.whyUnread = "it is not valid YAML" + reader.where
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

// expander reads YAML as people write it, which settings.Parse refuses: with aliases, and a template's placeholders.
type expander struct {
	nodes          int
	isExhausted    bool
	sawPlaceholder bool
	where          string // the line of a syntax error; the parser's own words may quote a secret
}

var lineOfError = regexp.MustCompile(`^yaml:( line \d+):`)

// documents reports false, and returns none, unless it can read them all.
func (e *expander) documents(text string) ([]*settings.Tree, bool) {
	if len(text) > maxSize {
		return nil, false
	}
	var documents []*settings.Tree
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for !e.isExhausted {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, true
		} else if err != nil {
			if found := lineOfError.FindStringSubmatch(err.Error()); found != nil {
				e.where = " near" + found[1]
			}
			break
		}
		documents = append(documents, e.tree(node.Content[0], 0))
	}
	return nil, false
}

var placeholder = regexp.MustCompile(`\{\{|\$\{|\{%|<%`)

// tree leaves out what a template has yet to fill in.
func (e *expander) tree(node *yaml.Node, depth int) *settings.Tree {
	e.nodes++
	e.isExhausted = e.isExhausted || e.nodes > maxNodes || depth > maxDepth
	switch {
	case e.isExhausted || node.Tag == "!!null":
		return nil
	case node.Kind == yaml.AliasNode:
		return e.tree(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		return e.mapping(node, depth)
	case node.Kind == yaml.SequenceNode:
		var items []*settings.Tree
		for _, item := range node.Content {
			items = append(items, e.tree(item, depth+1))
		}
		return settings.List(items...)
	}

	e.nodes += len(node.Value) / 100 // an alias may repeat a long text
	// A block may well be a script, which has the same signs.
	if placeholder.MatchString(node.Value) && node.Style != yaml.LiteralStyle {
		e.sawPlaceholder = true
		return nil
	}
	return settings.Scalar(node.Value)
}

func (e *expander) mapping(node *yaml.Node, depth int) *settings.Tree {
	members, own := map[string]*settings.Tree{}, map[string]*settings.Tree{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := e.tree(node.Content[i], depth+1), e.tree(node.Content[i+1], depth+1)
		switch {
		case !key.IsScalar(): // to YAML, {{ .name }} is a mapping whose key is another
			e.sawPlaceholder = true
			return nil
		case node.Content[i].Tag == "!!merge":
			for _, merged := range slices.Backward(append([]*settings.Tree{value}, value.Items()...)) {
				maps.Copy(members, merged.Members())
			}
		default:
			own[key.Text()] = value
		}
	}
	maps.Copy(members, own)
	return settings.Mapping(members)
}
