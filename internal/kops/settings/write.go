package settings

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/list"
)

// YAML spells a tree as kOps does: with sorted keys, and lists that are not indented.
func (t *Tree) YAML() string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(t.node()) // which fails only for a node that is no value
	_ = encoder.Close()
	return text.String()
}

func (t *Tree) node() *yaml.Node {
	switch {
	case t == nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	case t.IsScalar():
		return scalarNode(t.text, t.isQuoted)
	case !t.IsMapping():
		return &yaml.Node{Kind: yaml.SequenceNode, Content: list.Map(t.items, (*Tree).node)}
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range t.Keys() {
		mapping.Content = append(mapping.Content, scalarNode(key, true), t.members[key].node())
	}
	return mapping
}

// scalarNode leaves it to the library which texts need quotes, for YAML 1.1 too.
func scalarNode(text string, isText bool) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if isText {
		_ = node.Encode(text) // a text always can be
	}
	return node
}
