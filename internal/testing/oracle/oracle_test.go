package oracle

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// edit is two outputs of kOps.
type edit struct{ name, before, after string }

// load reads a directory as diff does.
func load(t testing.TB, dir string) workspace.Sources {
	t.Helper()
	sources, err := workspace.ReadSources(t.Context(), files.Dir(dir), config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func planOf(t testing.TB, before, after string) *tfplan.Plan {
	t.Helper()
	return fileplan.Between(load(t, before).AsFiles(), load(t, after).AsFiles())
}

func assess(plan *tfplan.Plan, facts cloud.Facts) gate.Assessment {
	return gate.Assess(gate.Change{Plan: plan}, gate.Evidence{Facts: facts}, gate.Policy{})
}

func rendered(r *report.Report, format render.Format, verbose bool) string {
	var out strings.Builder
	if err := render.Write(&out, r, format, render.Style{Verbose: verbose}); err != nil {
		panic(err)
	}
	return out.String()
}

// reviewText is the review as the screen shows it.
func reviewText(assessment gate.Assessment) string {
	r := report.New("check")
	r.Review = review.Of(assessment)
	return strings.TrimSpace(rendered(r, render.Text, false)) + "\n"
}

// goldenText adds what the cluster's needs give, and counts the other findings.
func goldenText(assessment gate.Assessment) string {
	r := report.New("check")
	r.Review = review.Of(assessment)
	count := map[string]int{}
	for _, finding := range assessment.Findings {
		if slices.Contains(ofNeeds, finding.Code) {
			r.Findings = append(r.Findings, &diag.Finding{Code: finding.Code, Severity: finding.Severity, Address: finding.Address, Message: finding.Message})
		} else {
			count[fmt.Sprint(finding.Severity, " ", finding.Code)]++
		}
	}
	text := strings.TrimSpace(rendered(r, render.Text, false)) + "\n"
	for i, kind := range slices.Sorted(maps.Keys(count)) {
		text += fmt.Sprintf("%s%d × %s\n", map[bool]string{true: "\n"}[i == 0], count[kind], kind)
	}
	return text
}

var ofNeeds = []diag.Code{diag.CodeOutage, diag.CodeVersionSkew, diag.CodeUnreviewed, diag.CodeAtRisk, diag.CodeExposure, diag.CodeAlteredData, diag.CodeNotApplied}

// verdictOfNeeds lists the severity and the code of each kind of finding that the needs give.
func verdictOfNeeds(assessment gate.Assessment) string {
	var kinds []string
	for _, finding := range assessment.Findings {
		if slices.Contains(ofNeeds, finding.Code) {
			kinds = append(kinds, fmt.Sprint(finding.Severity, " ", finding.Code))
		}
	}
	return words.Distinct(kinds)
}

func requireGolden(t *testing.T, name, got string) {
	t.Helper()
	golden := filepath.Join(lab.Root(), "testdata", "reviews", name+".txt")
	if *update {
		if err := errors.Join(os.MkdirAll(filepath.Dir(golden), 0o755), os.WriteFile(golden, []byte(got), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("the review differs from %s; if it is right, run the test with -update:\n%s", golden, diff)
	}
}

// requireEachChangeOnce requires that each resource which changes is in exactly one line.
func requireEachChangeOnce(t *testing.T, plan *tfplan.Plan, assessment gate.Assessment) {
	t.Helper()
	var changed, listed []string
	for _, change := range plan.Changes {
		if change.Action != tfplan.NoOp {
			changed = append(changed, change.Address.String())
		}
	}
	for _, line := range review.Of(assessment).Lines {
		for _, address := range line.Addresses {
			listed = append(listed, address.String())
		}
	}
	if diff := cmp.Diff(words.Union(changed), slices.Sorted(slices.Values(listed)), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the lines do not have each change once:\n%s", diff)
	}
}
