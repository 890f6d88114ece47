package allow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// suggestedFor is long enough to merge and apply a change, and too short to let another one through unseen.
const suggestedFor = 14 * 24 * time.Hour

// subject is what one suggested rule is about.
type subject struct {
	code           diag.Code
	harm           shell.Name
	group, cluster string
}

// Suggest writes the rules that accept just the errors which can be accepted. It is empty if there are none.
// It uses no wildcard, which would accept what a later plan brings too.
// Each rule holds for two weeks from now.
func Suggest(findings diag.Findings, placeOf func(addrs.Address) Place, now time.Time) string {
	var order []subject
	addresses := map[subject][]Addresses{}
	add := func(s subject, more ...Addresses) {
		if addresses[s] == nil {
			order = append(order, s)
		}
		addresses[s] = append(addresses[s], more...)
	}
	for _, finding := range findings.Errors() {
		if finding.Allow != "" {
			place := placeOf(finding.Address)
			add(subject{finding.Code, finding.Harm, place.Group, place.Cluster}, Of(finding.Code, finding.Address).Addresses)
		}
	}
	// One part of a group is no reason to accept the same of its others.
	for _, s := range slices.Clone(order) {
		if parts := distinct(addresses[s]); s.group != "" && len(parts) == 1 {
			add(subject{code: s.code, harm: s.harm, cluster: s.cluster}, parts...)
			delete(addresses, s)
		}
	}

	var blocks []string
	for _, s := range order {
		if addresses[s] != nil {
			blocks = append(blocks, suggestion(s, distinct(addresses[s]), now.UTC().Add(suggestedFor)))
		}
	}
	return strings.Join(blocks, "\n")
}

func distinct(addresses []Addresses) []Addresses {
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

func suggestion(s subject, addresses []Addresses, until time.Time) string {
	code, group := s.code, s.group
	quote := func(text string) string { return addrs.Literal(cty.StringVal(text)) }
	reason := cmp.Or(map[diag.Code]string{
		diag.CodeDestroy: "Meant to be destroyed", diag.CodeReplace: "Meant to be replaced",
	}[code], "Reviewed and accepted")

	subject := "instance_group = " + quote(group)
	if group == "" {
		subject = "addresses = [\n"
		for _, one := range addresses {
			subject += quote(string(one)) + ",\n"
		}
		subject += "]"
	}
	if s.harm != "" {
		subject += "\nharm = " + quote(string(s.harm))
	}
	if s.cluster != "" {
		subject += "\ncluster = " + quote(s.cluster)
	}
	block := fmt.Appendf(nil, "allow %s {\n%s\nreason = %s\nuntil = %q\n}\n", quote(string(code)), subject, quote(reason), until.Format(time.DateOnly))
	return string(hclwrite.Format(block))
}
