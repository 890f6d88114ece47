// Package addrs names things as Terraform does: resources, their blocks, and the values inside them.
package addrs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Address names one resource instance. Equal addresses compare equal with ==.
type Address struct {
	Module string // `module.a["key"].module.b`; empty in the root module
	Data   bool
	Action bool // an action, which a plan invokes; no state holds one
	Type   string
	Name   string
	Key    string // `[0]` or `["key"]`; empty without count and for_each
}

// Parse reads an address as Terraform prints it.
func Parse(text string) (Address, error) {
	steps, ok := parseSteps(text)
	var address Address
	for len(steps) > 2 && steps[0] == (step{name: "module"}) {
		address.Module = Join(address.Module, "module."+steps[1].name+steps[1].key)
		steps = steps[2:]
	}
	if len(steps) == 3 && steps[0] == (step{name: "data"}) {
		address.Data, steps = true, steps[1:]
	}
	if len(steps) == 3 && steps[0] == (step{name: "action"}) {
		address.Action, steps = true, steps[1:]
	}
	if !ok || len(steps) != 2 || steps[0].key != "" || steps[0].name == "module" {
		return Address{}, fmt.Errorf("%q is not a resource address such as aws_vpc.main or module.kops.aws_vpc.main", text)
	}
	address.Type, address.Name, address.Key = steps[0].name, steps[1].name, steps[1].key
	return address, nil
}

// String is empty for the zero Address.
func (a Address) String() string {
	if a.IsZero() {
		return ""
	}
	resource := a.Type + "." + a.Name + a.Key
	if a.Data {
		resource = "data." + resource
	} else if a.Action {
		resource = "action." + resource
	}
	return Join(a.Module, resource)
}

// MarshalText makes an address a plain string in JSON.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = Parse(string(text))
	return err
}

// IsZero reports whether a names nothing.
func (a Address) IsZero() bool { return a == Address{} }

// Compare orders addresses as their text does.
func (a Address) Compare(b Address) int { return strings.Compare(a.String(), b.String()) }

// Block returns the address of the resource block that a is an instance of.
func (a Address) Block() Address {
	steps, _ := parseSteps(a.Module)
	a.Module, a.Key = "", ""
	for _, s := range steps {
		a.Module = Join(a.Module, s.name)
	}
	return a
}

// IsValidHCL reports whether a block or a Terraform command can name a.
// Older kOps versions wrote names that start with a digit, which only a state can hold.
func (a Address) IsValidHCL() bool { return Path(a.String()).Traversal() != nil }

// BlockID names a resource block, which several calls of its module may share.
type BlockID struct {
	Dir  string // its module's directory, relative to the root module
	Type string
	Name string
}

// Within reports whether prefix, the address of a module or a resource, contains a.
func (a Address) Within(prefix string) bool { return startsWithSteps(a.String(), prefix) }

// startsWithSteps is strings.HasPrefix for whole steps: a.b starts a.b[0], and not a.bc.
func startsWithSteps(text, prefix string) bool {
	rest, found := strings.CutPrefix(text, prefix)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Join puts an address inside a module.
func Join(module, address string) string {
	if module == "" {
		return address
	}
	return module + "." + address
}

// Index spells an instance key or a map key as Terraform does.
func Index(key cty.Value) string { return "[" + Literal(key) + "]" }

// Literal spells a known value as HCL. Whatever a string holds stays text.
func Literal(value cty.Value) string { return string(hclwrite.TokensForValue(value).Bytes()) }

// TraversalText spells a traversal such as tags["Name"] or module.kops.aws_vpc.main.
func TraversalText(traversal hcl.Traversal) string {
	var text string
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			text = part.Name
		case hcl.TraverseAttr:
			text = Join(text, part.Name)
		case hcl.TraverseIndex:
			text += Index(part.Key)
		}
	}
	return text
}

type step struct{ name, key string }

var stepPattern = regexp.MustCompile(`^([\p{L}\p{M}\p{N}_-]+)(\[(?:\d{1,9}|"(?:[^"\\]|\\.)*")\])?`)

// parseSteps leaves only the keys to HCL: states from older kOps versions have names, such as 0-0-0-0--0, that HCL rejects.
func parseSteps(text string) ([]step, bool) {
	var steps []step
	for more := true; more; text, more = strings.CutPrefix(text, ".") {
		found := stepPattern.FindStringSubmatch(text)
		if found == nil {
			return nil, false
		}
		next := step{name: found[1]}
		if found[2] != "" {
			indexed := Path("x" + found[2]).Traversal()
			if len(indexed) != 2 {
				return nil, false
			}
			next.key = TraversalText(indexed[1:])
		}
		steps, text = append(steps, next), text[len(found[0]):]
	}
	return steps, text == ""
}
