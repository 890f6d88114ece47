package allow

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

func TestFormat1StaysReadable(t *testing.T) {
	content, err := os.ReadFile("../../../testdata/formats/policy-1.hcl")
	if err != nil {
		t.Fatal(err)
	}
	const standing = `[traffic scale-down] destroy:aws_security_group_rule.* destroy:module.kops.aws_key_pair.old["*"]`
	lastMoment := time.Date(2027, 1, 31, 23, 59, 59, 0, time.UTC)
	asWindowsSavesIt := "\ufeff" + strings.ReplaceAll(string(content), "\n", "\r\n")
	for _, text := range []string{string(content), asWindowsSavesIt} {
		for now, want := range map[time.Time]string{
			lastMoment:                  standing + " destroy:nodes-b",
			lastMoment.Add(time.Second): standing + " expired at line 9",
		} {
			policy, err := ParseFile("p.hcl", []byte(text), now)
			got := fmt.Sprint(policy.FailOn)
			for _, rule := range policy.Rules {
				got += " " + rule.String() + rule.Group
			}
			for _, warning := range policy.Expired {
				got += fmt.Sprint(" expired at line ", warning.Line)
			}
			if got != want || err != nil {
				t.Errorf("at %s: got %s, %v", now, got, err)
			}
		}
	}
}

func TestBadFileIsAnErrorWithItsLine(t *testing.T) {
	rule := func(body string) string { return "\nallow \"destroy\" {\n" + body + "\n}" }
	for text, want := range map[string]string{
		"\nallow \"destroy\" {":                       "2: Unclosed",
		"\nfailon = []":                               `2: Did you mean "fail_on"`,
		`fail_on = "drift"`:                           "1: must be a list",
		`fail_on = ["drfit"]`:                         "1: no finding code",
		"format = 2\nnew = true":                      "1: only reads format 1",
		`allow "etcd-destroy" {}`:                     "1: cannot be allowed",
		`allow {}`:                                    "1: Missing code",
		rule(`addresses = ["a.b"]`):                   `2: "reason" is required`,
		rule(`reason = "r"`):                          "2: either addresses or an instance_group",
		rule("reason = \" \"\naddresses = [\"a.b\"]"): "3: not empty",
		rule("reason = \"r\"\naddresses = [\"vpc\"]"): "4: not a resource address",
		rule("reason = \"r\"\naddresses = [a.b]"):     "4: plain text",
		rule("reason = \"r\"\naddresses = [\"a.b\"]\ninstance_group = \"g\""):    "2: not both",
		rule("reason = \"r\"\ninstance_group = \"g\"\nuntil = \"31.1.2027\""):    "5: must be a date",
		rule("reason = \"r\"\ninstance_group = \"g\"\nuntil = 2027-01-31"):       "5: plain text",
		rule("reason = \"r\"\ninstance_group = \"g\"\nexpires = \"2020-01-01\""): "5: expires",
	} {
		policy, err := ParseFile("p.hcl", []byte(text), time.Time{})
		if err == nil {
			t.Errorf("%q is read as %v", text, policy)
			continue
		}
		line, mention, _ := strings.Cut(want, ": ")
		if finding := diag.AsFinding(err, ""); finding.Code != diag.CodeBadPolicy || fmt.Sprint(finding.Line) != line || !strings.Contains(finding.Message, mention) {
			t.Errorf("%q: got %+v", text, *finding)
		}
	}
}

func TestSuggestionAcceptsJustWhatWasFound(t *testing.T) {
	hostile := addrs.Address{Type: "a", Name: "b", Key: addrs.Index(cty.StringVal("*\"${x}%{y}\n"))}
	named := func(name string) addrs.Address { return addrs.Address{Type: "a", Name: name} }
	groups := map[addrs.Address]string{named("group"): "g", named("template"): "g", named("hook"): "h", named("kept"): "h"}
	var findings diag.Findings
	for _, address := range []addrs.Address{hostile, named("group"), named("template"), named("hook")} {
		finding := diag.Errorf(diag.CodeDestroy, "x").At(address)
		Of(finding.Code, address).Offer(finding, "")
		findings = append(findings, finding)
	}

	placeOf := func(address addrs.Address) Place { return Place{address, groups[address], "c"} }
	now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	suggested := Suggest(findings, placeOf, now)
	if strings.Count(suggested, `"2027-01-15"`) != 2 || strings.Count(suggested, "cluster") != 2 {
		t.Errorf("a rule lacks its last day or its cluster:\n%s", suggested)
	}
	policy, err := ParseFile("p.hcl", []byte(suggested), now)
	other := diag.Errorf(diag.CodeDestroy, "x").At(named("kept"))
	policy.Apply(append(findings, other), placeOf)
	if err != nil || findings.HasErrors() || other.Severity != diag.SeverityError || strings.Count(suggested, "allow ") != 2 {
		t.Errorf("%v, with %v left by:\n%s", err, findings.Errors(), suggested)
	}
}
