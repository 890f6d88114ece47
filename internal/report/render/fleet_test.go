package render

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

func clusterWith(dir string, findings ...*diag.Finding) report.Cluster {
	r := report.New("check")
	r.Target.Cluster, r.Plan = dir+".example.com", &plansummary.Summary{Change: 7}
	r.Add(findings...)
	return report.Cluster{Dir: dir, Report: r}
}

func destroyed() *diag.Finding { return diag.Errorf(diag.CodeDestroy, "It goes.") }

func TestFleetEndsWithOneTableInEveryFormat(t *testing.T) {
	fleet := report.OfFleet("check", []report.Cluster{
		clusterWith("good"), clusterWith("bad", destroyed()), clusterWith("broken", diag.Errorf(diag.CodeTerraform, "No plan.")),
	})
	if fleet.Result != diag.ResultError {
		t.Errorf("the fleet's result is %s", fleet.Result)
	}
	for _, format := range []Format{Text, Markdown, JUnit, SARIF, GitHub} {
		words := regexp.MustCompile("</?code>|[|` ]+").ReplaceAllString(render(t, fleet, format), " ")
		words = strings.Join(strings.Fields(words), " ")
		for _, row := range []string{"good good.example.com ok 0 7 0", "bad bad.example.com refused 0 7 0", "1 of 3 ok, 1 refused, 1 could not run.", "It goes."} {
			if !strings.Contains(words, row) {
				t.Errorf("%s lacks %q:\n%s", format, row, words)
			}
		}
	}
	var read report.Report
	if err := json.Unmarshal([]byte(render(t, fleet, JSON)), &read); err != nil || len(read.Clusters) != 3 || read.Clusters[1].Result != diag.ResultRefused {
		t.Errorf("got %+v, %v", read, err)
	}
}

func TestDirectoryNamesStayText(t *testing.T) {
	fleet := report.OfFleet("check", []report.Cluster{{Dir: hostile, Report: hostileReport()}, clusterWith("::error::x")})
	for _, format := range []Format{Text, JSON, Markdown, JUnit, SARIF, GitHub} {
		text := render(t, fleet, format)
		if strings.Contains(text, "##[") || strings.Contains(text, "\x1b") || regexp.MustCompile(`(?m)^\s*::error::`).MatchString(text) {
			t.Errorf("%s:\n%s", format, text)
		}
	}
	if text := render(t, fleet, Markdown); strings.Contains(outsideCode(text), "<script>") {
		t.Error(text)
	}
}

func TestLargeFleetFitsOneCommentWithItsRefusalFirst(t *testing.T) {
	var clusters []report.Cluster
	for i := range 1000 {
		clusters = append(clusters, clusterWith(fmt.Sprint("cluster-", i)))
	}
	text := render(t, report.OfFleet("check", append(clusters, clusterWith("last", destroyed()))), Markdown)
	if len(text) > 65_000 || !strings.Contains(text, "It goes.") || !strings.Contains(text, "1000 of 1001 ok") {
		t.Errorf("%d bytes:\n%.500s", len(text), text)
	}
}

func TestWhatIsDestroyedHasALineAndACaseOfItsOwn(t *testing.T) {
	r := clusterWith("a", destroyed(), destroyed()).Report
	r.ClusterFile = "kops/kubernetes.tf"
	if sarif := render(t, r, SARIF); strings.Count(sarif, `"startLine": 1`) != 2 || !strings.Contains(sarif, `"infra/kops/kubernetes.tf"`) {
		t.Error(sarif)
	}
	var junit junitSuites
	if err := xml.Unmarshal([]byte(render(t, r, JUnit)), &junit); err != nil || junit.Suites[0].Cases[0].Name == junit.Suites[0].Cases[1].Name {
		t.Errorf("got %+v, %v", junit, err)
	}
}
