package fake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

type terraformPort struct{ *Run }

func (t terraformPort) Find(context.Context) (port.Tool, error) {
	return t.Tool, t.call("Terraform.Find")
}

func (t terraformPort) Open(context.Context, tfconfig.Layout) (port.Directory, error) {
	return directoryPort(t), t.call("Terraform.Open")
}

func (t terraformPort) Close() error {
	t.Closed = true
	return nil
}

type directoryPort struct{ *Run }

func (directoryPort) NeedsInstall() bool              { return true }
func (d directoryPort) Install(context.Context) error { return d.call("Directory.Install") }
func (directoryPort) Providers() []port.Provider      { return nil }
func (d directoryPort) Sandbox() port.Sandbox         { return sandboxPort(d) }

func (d directoryPort) Backend(context.Context, []string) (port.Backend, error) {
	return backendPort(d), d.call("Directory.Backend")
}

type sandboxPort struct{ *Run }

func (s sandboxPort) Move(_ context.Context, state *tfstate.State, moves []tfstate.Move) (*tfstate.State, error) {
	entries := state.Entries()
	for _, move := range moves {
		i := slices.IndexFunc(entries, func(entry tfstate.Entry) bool { return entry.Address == move.From })
		if i < 0 || !move.From.IsValidHCL() {
			return nil, fmt.Errorf("cannot move %s", move.From)
		}
		entries[i].Address = move.To
	}
	return StateOf(entries...), s.call("Sandbox.Move")
}

// Remove takes every instance of a resource for an address with no key, as Terraform does.
func (s sandboxPort) Remove(_ context.Context, state *tfstate.State, addresses []addrs.Address) (*tfstate.State, error) {
	entries := state.Entries()
	for _, address := range addresses {
		if !address.IsValidHCL() {
			return nil, fmt.Errorf("cannot remove %s", address)
		}
		entries = slices.DeleteFunc(entries, func(entry tfstate.Entry) bool { return entry.Address.Within(address.String()) })
	}
	return StateOf(entries...), s.call("Sandbox.Remove")
}

func (s sandboxPort) Import(_ context.Context, state *tfstate.State, _ tfconfig.Files, object tfstate.Import) (*tfstate.State, error) {
	return s.imported(state, []tfstate.Import{object}), s.call("Sandbox.Import")
}

func (s sandboxPort) ImportBlocks(_ context.Context, state *tfstate.State, files tfconfig.Files) (*tfstate.State, error) {
	return s.imported(state, importsIn(files)), s.call("Sandbox.ImportBlocks")
}

func (s sandboxPort) Plan(_ context.Context, state *tfstate.State, files tfconfig.Files, replace ...addrs.Address) (port.Planned, error) {
	if err := s.call("Sandbox.Plan"); err != nil {
		return port.Planned{}, err
	}
	return s.Checkout.Plan(state, files, replace...)
}

func (c *Checkout) imported(state *tfstate.State, imports []tfstate.Import) *tfstate.State {
	entries := state.Entries()
	for _, imported := range imports {
		for _, object := range c.Live[imported.Address.Type] {
			if object.ID == imported.ID {
				entries = append(entries, EntryOf(imported.Address, object))
			}
		}
	}
	return StateOf(entries...)
}

func importsIn(files tfconfig.Files) []tfstate.Import {
	var imports []tfstate.Import
	for _, block := range blocksIn(files, "import") {
		id := hclfile.Literal(block.Attributes["id"].Expr)
		imports = append(imports, tfstate.Import{Address: addressIn(block, "to"), ID: id.AsString()})
	}
	return imports
}

func movesIn(files tfconfig.Files) []tfstate.Move {
	var moves []tfstate.Move
	for _, block := range blocksIn(files, "moved") {
		moves = append(moves, tfstate.Move{From: addressIn(block, "from"), To: addressIn(block, "to")})
	}
	return moves
}

func blocksIn(files tfconfig.Files, blockType string) []*hclsyntax.Body {
	var bodies []*hclsyntax.Body
	for _, name := range files.WritesFirst() {
		if !strings.HasSuffix(name, ".tf") {
			continue
		}
		body, _ := hclfile.Parse(name, files[name])
		for _, block := range body.(*hclsyntax.Body).Blocks {
			if block.Type == blockType {
				bodies = append(bodies, block.Body)
			}
		}
	}
	return bodies
}

func addressIn(block *hclsyntax.Body, argument string) addrs.Address {
	traversal, _ := hcl.AbsTraversalForExpr(block.Attributes[argument].Expr)
	address, _ := addrs.Parse(addrs.TraversalText(traversal))
	return address
}

// EntryOf is what importing an object puts into the state.
func EntryOf(address addrs.Address, object cloud.Object) tfstate.Entry {
	attributes := attrs.Attributes{"id": cty.StringVal(object.ID), "tags": cty.ObjectVal(attrs.OfStrings(object.Tags))}
	maps.Copy(attributes, object.Attributes)
	return tfstate.Entry{Address: address, Attributes: attributes}
}

// StateOf returns a state that was written once and holds the entries.
func StateOf(entries ...tfstate.Entry) *tfstate.State {
	var resources []string
	for _, entry := range entries {
		attributes, _ := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(entry.Attributes)}.MarshalJSON()
		key := cmp.Or(strings.Trim(entry.Address.Key, "[]"), "null")
		resources = append(resources, fmt.Sprintf(
			`{"module": %q, "mode": "managed", "type": %q, "name": %q, "provider": "provider[\"example.com/hashicorp/aws\"]", "instances": [{"index_key": %s, "attributes": %s}]}`,
			entry.Address.Module, entry.Address.Type, entry.Address.Name, key, attributes))
	}
	state, err := tfstate.Parse([]byte(`{"version": 4, "serial": 1, "lineage": "fake", "resources": [` + strings.Join(resources, ",") + "]}"))
	if err != nil {
		panic(err)
	}
	return state
}
