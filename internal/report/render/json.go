package render

import (
	"encoding/json"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// jsonReport has each piece of advice as text too, and no list that is null, so that scripts can range over them.
type jsonReport struct {
	Dir string `json:"dir,omitempty"` // in a fleet
	report.Report
	Findings []jsonFinding `json:"findings"`
	NextText string        `json:"next,omitempty"`
	Clusters []jsonReport  `json:"clusters,omitempty"`
}

type jsonFinding struct {
	*diag.Finding
	FixText string `json:"fix,omitempty"`
}

func renderJSON(r *report.Report, _ Style) string { return marshal(forJSON("", r)) }

func forJSON(dir string, r *report.Report) jsonReport {
	document := jsonReport{Dir: dir, Report: *r, Findings: []jsonFinding{}, NextText: r.Next.String()}
	document.Resources = append([]match.Resource{}, r.Resources...)
	document.LeftOut = append([]match.LeftOut{}, r.LeftOut...)
	for _, finding := range r.Findings {
		document.Findings = append(document.Findings, jsonFinding{finding, finding.Fix.String()})
	}
	for _, cluster := range r.Clusters {
		document.Clusters = append(document.Clusters, forJSON(cluster.Dir, cluster.Report))
	}
	return document
}

func marshal(document any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		panic(err) // the documents are plain structs
	}
	return withoutLogCommands(out.String(), `\u005b`)
}
