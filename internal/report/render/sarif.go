package render

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	ExitCode      int                 `json:"exitCode"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   diag.Severity `json:"level"`
	Message sarifText     `json:"message"`
}

type sarifResult struct {
	Rule string `json:"ruleId"`
	sarifNotification
	Locations []sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region *sarifRegion `json:"region,omitempty"`
	} `json:"physicalLocation"`
	Logical []sarifLogical `json:"logicalLocations,omitempty"`
}

type sarifRegion struct {
	StartLine int `json:"startLine"`
}

type sarifLogical struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

// In a SARIF message, [text](target) is a link, which the standard escapes with backslashes.
var sarifLinks = strings.NewReplacer("](", `\](`)

// renderSARIF puts a fleet into one run, since code scanning takes only one from a tool.
func renderSARIF(r *report.Report, style Style) string {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "kops-adopt", style.Version, []sarifRule{}
	run.Invocations = []sarifInvocation{{Successful: r.Result != diag.ResultError, ExitCode: r.Result.ExitStatus()}}
	for _, cluster := range r.Clusters {
		run.add(cluster.Report, style.in(cluster.Dir), cluster.Dir+": ")
	}
	run.add(r, style, "")
	if len(r.Clusters) > 0 {
		run.note(fleetSummary(r))
	}
	return marshal(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func (run *sarifRun) add(r *report.Report, style Style, label string) {
	driver := &run.Tool.Driver
	for _, f := range bySeverity(r.Findings) {
		info, _ := f.Code.Info()
		if rule := (sarifRule{string(f.Code), sarifText{info.Meaning}}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		message := sarifNotification{f.Severity, sarifText{sarifLinks.Replace(label + sentence(f))}}
		run.Results = append(run.Results, sarifResult{string(f.Code), message, []sarifLocation{locate(f, r.ClusterFile, style)}})
	}
	for _, skipped := range r.Skipped {
		run.note(label + "Not checked: " + skipped)
	}
}

func (run *sarifRun) note(text string) {
	invocation := &run.Invocations[0]
	invocation.Notifications = append(invocation.Notifications, sarifNotification{diag.SeverityNote, sarifText{sarifLinks.Replace(text)}})
}

// locate falls back on the top of the cluster's file: code scanning shows no result without a line, and what a plan
// destroys has none any more.
func locate(f *diag.Finding, clusterFile string, style Style) sarifLocation {
	var location sarifLocation
	file := path.Join(style.Dir, cmp.Or(f.File, clusterFile, "kubernetes.tf"))
	location.Physical.Artifact.URI = (&url.URL{Path: file}).String()
	location.Physical.Region = &sarifRegion{max(f.Line, 1)}
	if !f.Address.IsZero() {
		location.Logical = []sarifLogical{{f.Address.String(), "resource"}}
	}
	return location
}
