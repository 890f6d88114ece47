package allow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

const (
	// FileName is where a root module keeps its policy.
	FileName = ".kops-adopt.hcl"
	// MaxSize bounds a policy file.
	MaxSize = 1 << 20

	format = 1 // users store these files: every later version must read this one
)

var (
	fileSchema = &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "format"}, {Name: "fail_on"}},
		Blocks:     []hcl.BlockHeaderSchema{{Type: "allow", LabelNames: []string{"code"}}},
	}
	ruleSchema = &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "addresses"}, {Name: "instance_group"}, {Name: "cluster"}, {Name: "harm"},
			{Name: "reason", Required: true}, {Name: "until"}},
	}
)

// ParseFile reads a policy file as it stands at a moment. Any fault in it is an error, so that none can pass a plan.
func ParseFile(name string, content []byte, now time.Time) (Policy, error) {
	if len(content) > MaxSize {
		return Policy{}, badPolicy(diag.Source{File: name}, "It is larger than %d MiB.", MaxSize>>20)
	}
	body, err := hclfile.Parse(name, textfile.Decode(content))
	if err != nil {
		return Policy{}, asBadPolicy(err)
	}
	// The format comes first: a later one may have arguments that this version does not know.
	top, diags := body.Content(fileSchema)
	if stated := top.Attributes["format"]; stated != nil && !hclfile.Literal(stated.Expr).RawEquals(cty.NumberIntVal(format)) {
		return Policy{}, badPolicy(hclfile.SourceOf(stated.Range), "This version of kops-adopt only reads format %d.", format).
			Fixf("Upgrade kops-adopt, or set format = %d.", format)
	}
	if diags.HasErrors() {
		return Policy{}, asBadPolicy(hclfile.Invalid(diags))
	}

	var policy Policy
	if policy.FailOn, err = listOf(top.Attributes["fail_on"], ParseFailOn); err != nil {
		return Policy{}, err
	}
	for _, block := range top.Blocks {
		if err := policy.addBlock(block, now); err != nil {
			return Policy{}, err
		}
	}
	return policy, nil
}

func (p *Policy) addBlock(block *hcl.Block, now time.Time) error {
	rule := Rule{Code: diag.Code(block.Labels[0]), Source: hclfile.SourceOf(block.DefRange)}
	if !slices.Contains(Codes, rule.Code) {
		return badPolicy(rule.Source, "%q cannot be allowed; only %s can.", rule.Code, Codes)
	}
	content, diags := block.Body.Content(ruleSchema)
	if diags.HasErrors() {
		return asBadPolicy(hclfile.Invalid(diags))
	}
	arguments := content.Attributes

	addresses, addressesErr := listOf(arguments["addresses"], ParseAddresses)
	group, groupErr := textOf(arguments["instance_group"])
	cluster, clusterErr := textOf(arguments["cluster"])
	harm, harmErr := textOf(arguments["harm"])
	reason, reasonErr := textOf(arguments["reason"])
	until, untilErr := textOf(arguments["until"])
	if err := cmp.Or(addressesErr, groupErr, clusterErr, harmErr, reasonErr, untilErr); err != nil {
		return err
	}
	if (len(addresses) == 0) == (group == "") {
		return badPolicy(rule.Source, "A rule needs either addresses or an instance_group, and not both.")
	}

	if until != "" {
		lastDay, err := time.Parse(time.DateOnly, until)
		if err != nil {
			return badPolicy(hclfile.SourceOf(arguments["until"].Range), "until is %q, and must be a date such as 2027-01-31.", until)
		}
		if !now.Before(lastDay.AddDate(0, 0, 1)) {
			p.Expired = append(p.Expired,
				diag.Warnf(diag.CodeUnusedAllow, "The rule %q expired after %s, and allows nothing.", reason, until).
					In(rule.Source).Fixf("Delete it, or give it a later date."))
			return nil
		}
	}

	rule.Reason, rule.Group, rule.Cluster, rule.Harm = reason, group, cluster, shell.Name(harm)
	if group != "" {
		p.Rules = append(p.Rules, rule)
	}
	for _, rule.Addresses = range addresses {
		p.Rules = append(p.Rules, rule)
	}
	return nil
}

// textOf is empty for an argument that is not there. One that is there must say something.
func textOf(argument *hcl.Attribute) (string, error) {
	if argument == nil {
		return "", nil
	}
	return textIn(argument.Expr, argument.Name)
}

func textIn(expr hcl.Expression, what string) (string, error) {
	value := hclfile.Literal(expr)
	if text, isKnown := attrs.AsText(value); isKnown && value.Type() == cty.String && strings.TrimSpace(text) != "" {
		return text, nil
	}
	return "", badPolicy(hclfile.SourceOf(expr.Range()), "%s must be plain text in quotes, and not empty.", what)
}

func listOf[T any](argument *hcl.Attribute, parse func(string) (T, error)) ([]T, error) {
	if argument == nil {
		return nil, nil
	}
	elements, diags := hcl.ExprList(argument.Expr)
	if diags.HasErrors() {
		return nil, badPolicy(hclfile.SourceOf(argument.Range), `%s must be a list, such as ["a", "b"].`, argument.Name)
	}
	var list []T
	for _, element := range elements {
		text, err := textIn(element, "Each of "+argument.Name)
		if err != nil {
			return nil, err
		}
		parsed, err := parse(text)
		if err != nil {
			return nil, badPolicy(hclfile.SourceOf(element.Range()), "In %s, %v.", argument.Name, err)
		}
		list = append(list, parsed)
	}
	return list, nil
}

func badPolicy(source diag.Source, format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeBadPolicy, format, args...).In(source).Fixf("Correct the policy file; docs/check.md describes it.")
}

func asBadPolicy(err error) error {
	finding := diag.AsFinding(err, diag.CodeBadPolicy)
	return badPolicy(finding.Source, "%s", finding.Message)
}
