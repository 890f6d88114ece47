package oracle

import (
	"encoding/base64"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// ofSettings mutates each setting of the spec or of a node configuration. The boot script gets the new hash.
func ofSettings(change tfplan.Change, base *tfplan.Plan) []mutation {
	file := map[kopsfile.Kind]string{kopsfile.SpecKind: "spec", kopsfile.NodeConfigKind: "node"}[kopsfile.ParseKey(change.Before.Text("key")).Kind]
	content := change.Before.Text("content")
	var document yaml.Node
	if file == "" || yaml.Unmarshal([]byte(content), &document) != nil {
		return nil
	}
	root := document.Content[0]
	if file == "spec" {
		root = root.Content[len(root.Content)-1]
	}

	var mutations []mutation
	eachScalar(root, file+":", func(path string, scalar *yaml.Node) {
		original := *scalar
		for way, value := range map[string]yaml.Node{
			"blank": {Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"},
			"wrong": {Kind: yaml.ScalarNode, Value: wrongText(original.Value)},
		} {
			*scalar = value
			text, _ := yaml.Marshal(&document)
			changes := append(rehashed(base, content, string(text)), withText(change, "content", string(text)))
			mutations = append(mutations, mutation{way + " " + path, changes})
		}
		*scalar = original
	})
	return mutations
}

// eachScalar takes only the first item of a list, and only the first member of a mapping whose keys are data.
func eachScalar(node *yaml.Node, path string, visit func(string, *yaml.Node)) {
	switch {
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Value != "":
		visit(path, node)
	case len(node.Content) == 0:
	case node.Kind == yaml.SequenceNode:
		eachScalar(node.Content[0], path, visit)
	case strings.HasSuffix(path, "Labels") || strings.HasSuffix(path, "CAs") || strings.HasSuffix(path, "KeypairIDs"):
		eachScalar(node.Content[1], path, visit)
	default:
		for i := 0; i < len(node.Content); i += 2 {
			eachScalar(node.Content[i+1], strings.Replace(path+"."+node.Content[i].Value, ":.", ":", 1), visit)
		}
	}
}

func withText(change tfplan.Change, attribute, text string) tfplan.Change {
	after := maps.Clone(change.Before)
	after[attribute] = cty.StringVal(text)
	return updated(change, after)
}

func rehashed(base *tfplan.Plan, before, after string) []tfplan.Change {
	var changes []tfplan.Change
	from, to := kopsfile.ConfigHash(before), kopsfile.ConfigHash(after)
	for _, change := range base.Changes {
		if script, _ := base64.StdEncoding.DecodeString(change.Before.Text("user_data")); strings.Contains(string(script), from) {
			changes = append(changes, withText(change, "user_data", base64.StdEncoding.EncodeToString([]byte(strings.Replace(string(script), from, to, 1)))))
		}
	}
	return changes
}
