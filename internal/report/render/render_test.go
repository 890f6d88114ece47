package render

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

const hostile = "q\"' <script>]]> a|b ${x} `c` [l](http://u) @team\r\n::error::injected\n# h\x1b[2J ##[error]x ##vso[task.complete]"

var hostileAddress = addrs.Address{Type: "aws_ebs_volume", Name: "v", Key: addrs.Index(cty.StringVal(hostile))}

func hostileReport() *report.Report {
	r := report.New("check")
	r.Target.Cluster = hostile
	r.Resources = []match.Resource{{Address: hostileAddress, Status: match.StatusImport, ID: hostile, Evidence: hostile, Etcd: true}}
	r.LeftOut = []match.LeftOut{{Type: "aws_elb", ID: hostile, Reason: hostile}}
	r.Plan = &plansummary.Summary{Changes: []plansummary.Change{{Address: hostileAddress, Action: "update", Attributes: []plansummary.AttributeChange{{Path: addrs.TagPath(hostile)}}}}}
	r.Review = &review.Review{Cluster: hostile, Lines: []review.Line{{Topic: review.Groups, Subject: hostile, Text: hostile, Details: []review.Detail{{Text: hostile}}, Allowed: []string{hostile}}}}
	r.Add(diag.Errorf(diag.CodeEtcdRetag, "%s", hostile).At(hostileAddress).In(diag.Source{File: "a b,c:d.tf", Line: 7}).Fixf("%s", hostile))
	return r
}

func render(t *testing.T, r *report.Report, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, format, Style{Dir: "infra"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextHasNoControlCharactersOrCommands(t *testing.T) {
	// Text is what a CI log shows by default, where a line that starts with :: is a command.
	if text := render(t, hostileReport(), Text); strings.ContainsAny(text, "\x1b\r") || regexp.MustCompile(`(?m)^\s*::`).MatchString(text) {
		t.Error(text)
	}
}

func TestNoFormatHoldsALogCommand(t *testing.T) {
	passing := report.New("check")
	passing.Summary, passing.Skipped = "::"+hostile, []string{hostile}
	for _, r := range []*report.Report{hostileReport(), passing} {
		for _, format := range []Format{Text, JSON, Markdown, JUnit, SARIF, GitHub} {
			text := render(t, r, format)
			startsCommand := format != GitHub && regexp.MustCompile(`(?m)^\s*::`).MatchString(text)
			if strings.Contains(text, "##[") || strings.Contains(text, "##vso[") || startsCommand {
				t.Errorf("%s:\n%s", format, text)
			}
		}
	}
}

// outsideCode is the part of some Markdown in which markup counts.
func outsideCode(text string) string {
	var outside strings.Builder
	fence := ""
	for line := range strings.Lines(text) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = backticks.FindString(line)
		case fence == "":
			outside.WriteString(regexp.MustCompile("`` .* ``").ReplaceAllString(line, ""))
		case strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		}
	}
	return outside.String()
}

func TestMarkdownHasOnlyItsOwnMarkup(t *testing.T) {
	r := hostileReport()
	r.Review.Lines[0].Details[0].Text += strings.Repeat(" ```", 40)
	text := render(t, r, Markdown)
	bare := strings.NewReplacer("<details><summary>", "", "</summary>", "", "</details>", "").Replace(outsideCode(text))
	if strings.ContainsAny(bare, "<>`[]@$|") || strings.ContainsAny(text, "\x1b\r") || !strings.Contains(text, "a|b ${x} `c`") {
		t.Error(text)
	}
	if strings.Contains(text, "&#") {
		t.Errorf("it has entities, which a mail shows as they are:\n%s", text)
	}
}

func TestNameOfARevisionStaysTextInMarkdown(t *testing.T) {
	r := report.New("diff")
	r.Summary = "Since <b>*v_1*"
	if text := render(t, r, Markdown); !strings.Contains(text, `**Since \<b\>\*v\_1\***`) {
		t.Error(text)
	}
}

func TestMarkdownIsBoundedAndKeepsEtcd(t *testing.T) {
	r, long := hostileReport(), strings.Repeat("<|>", 2000)
	r.Findings, r.Target.Cluster = nil, long
	for i := range 5000 {
		address := addrs.Address{Type: fmt.Sprint("type_", i), Name: "n"}
		r.Add(diag.Errorf(diag.CodeDestroy, "%s", long).At(address))
		r.Resources = append(r.Resources, match.Resource{Address: address, Status: match.StatusMove, Etcd: true})
		r.LeftOut, r.Pins = append(r.LeftOut, match.LeftOut{ID: "id"}), append(r.Pins, override.Pin{Address: address})
		r.Plan.Changes = append(r.Plan.Changes, plansummary.Change{Address: address, Action: tfplan.Action(fmt.Sprint(i))})
		r.Review.Lines, r.Skipped = append(r.Review.Lines, review.Line{Topic: review.Other, Details: []review.Detail{{Text: long}}}), append(r.Skipped, "check")
		r.Fills, r.Written = append(r.Fills, tfstate.Fill{Address: address}), append(r.Written, "file")
		r.Review.RollingUpdate, r.SuggestedPolicy = []shell.Command{shell.Other("kops", strings.Repeat("x", 5000))}, r.SuggestedPolicy+"rule\n"
	}
	r.Add(diag.Errorf(diag.CodeEtcdDestroy, "the last finding"))
	if text := render(t, r, Markdown); len(text) > 65_000 || !strings.Contains(text, "the last finding") || !strings.Contains(text, "more lines are left out") {
		t.Errorf("%d bytes:\n%.2000s", len(text), text)
	}
}

func TestJUnit(t *testing.T) {
	var suites junitSuites
	if err := xml.Unmarshal([]byte(render(t, hostileReport(), JUnit)), &suites); err != nil {
		t.Fatal(err)
	}
	c := suites.Suites[0].Cases[0]
	if suites.Failures != 1 || c.Failure.Message != strings.ReplaceAll(hostile, "\x1b", "\ufffd") || c.File != "infra/a b,c:d.tf" || c.Line != 7 {
		t.Errorf("got %+v, %+v", c, c.Failure)
	}
}

func TestSARIF(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level string
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
					LogicalLocations []struct{ FullyQualifiedName string }
				}
			}
		}
	}
	text := render(t, hostileReport(), SARIF)
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	result := log.Runs[0].Results[0]
	place := result.Locations[0]
	if log.Version != "2.1.0" || result.RuleID != log.Runs[0].Tool.Driver.Rules[0].ID || result.Level != "error" || place.PhysicalLocation.Region.StartLine != 7 ||
		place.PhysicalLocation.ArtifactLocation.URI != "infra/a%20b,c:d.tf" || place.LogicalLocations[0].FullyQualifiedName != hostileAddress.String() {
		t.Error(text)
	}
}

func TestGitHub(t *testing.T) {
	lines := strings.Split(strings.TrimSuffix(render(t, hostileReport(), GitHub), "\n"), "\n")
	if len(lines) != 2 || !strings.HasPrefix(lines[0], "::error file=infra/a b%2Cc%3Ad.tf,line=7,title=kops-adopt etcd-retag::") || !strings.Contains(lines[0], `@team\r%0A::error::injected`) {
		t.Errorf("got %q", lines)
	}
}

// Scripts depend on these names.
func TestJSONFields(t *testing.T) {
	got := strings.Join(strings.Fields(render(t, report.New("plan"), JSON)), "")
	const want = `{"format_version":1,"command":"plan","result":"ok","state_written":false,` +
		`"target":{"cluster":"","account":"","region":"","backend":"","workspace":""},"resources":[],"left_out":[],"findings":[]}`
	if got != want {
		t.Errorf("got %s", got)
	}
	var read report.Report
	text := render(t, hostileReport(), JSON)
	if err := json.Unmarshal([]byte(text), &read); err != nil || read.Findings[0].Address != hostileAddress || read.Findings[0].Message != hostile {
		t.Errorf("got %s, %v", text, err)
	}
	for _, field := range []string{"address", "status", "id", "evidence", "type", "reason", "code", "severity", "message", "fix", "file", "line"} {
		if !strings.Contains(text, `"`+field+`":`) {
			t.Errorf("%s is gone", field)
		}
	}
}

func TestTextFitsEightyColumns(t *testing.T) {
	r := report.New("import")
	r.Add(diag.Errorf(diag.CodeOrphan, "%s", strings.Repeat("word ", 60)).At(addrs.Address{Type: "a", Name: "b"}).Fixf("%s\n  %s", strings.Repeat("word ", 60), strings.Repeat("command ", 20)))
	text := render(t, r, Text)
	for line := range strings.Lines(text) {
		if (len(line) > 81) != strings.Contains(line, "command") {
			t.Errorf("prose must be wrapped, and a command must not: %s", line)
		}
	}
}

func TestCommandsAreCodeThatCannotBeLeft(t *testing.T) {
	r := report.New("check")
	r.Next, r.SuggestedPolicy = diag.Advise("Run:", shell.Ours("check").Flag("--allow", "a.b[\"``` ##[x]\"]")), "reason = \"```` ##[x]\"\n"
	r.Add(diag.Errorf(diag.CodeDestroy, "x").Fixf("Run `one`, or:\n  two"))
	text := render(t, r, Markdown)
	for _, want := range []string{"\n````text\nNext: Run:\n  kops-adopt check", "\n`````hcl\nreason = \"```` ##\\u005bx]"} {
		if !strings.Contains(text, want) || strings.Contains(text, "##[") {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestLongCommandIsCutAsAShellReadsIt(t *testing.T) {
	long := "a --b " + strings.Repeat("c", 80)
	p := &page{}
	p.verbatim(2, shell.Ours("check").Flag("--allow", long).Flag("--strict", "").String())
	if want := "  kops-adopt check \\\n    --allow '" + long + "' \\\n    --strict\n"; p.String() != want {
		t.Errorf("got %q", p.String())
	}
}
