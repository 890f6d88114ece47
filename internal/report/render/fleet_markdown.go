package render

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Each part of a fleet's comment may fill it up to its mark, so a part gets the room that those before it leave.
const (
	endOfEtcdFindings = 55_000
	endOfReports      = 45_000
	endOfComment      = 63_000
)

// fleetMarkdown starts with what no bound on its size may cut, and gives the rest of the room to the most urgent.
func fleetMarkdown(r *report.Report, style Style) string {
	var m markdown
	clusters := byUrgency(r.Clusters)
	fmt.Fprintf(&m, "### kops-adopt %s: %s\n", r.Command, r.Result)
	m.needingAttention(clusters)
	m.etcdFindings(clusters)
	m.clusterReports(clusters, style)
	p := &page{}
	p.findings(r.Findings, nil)
	m.block("Findings", partBudget/6, p.String())
	p.Reset()
	for _, line := range fleetLines(&report.Report{Command: r.Command, Clusters: clusters}) {
		p.line(0, line)
	}
	m.block("Clusters", endOfComment-m.Len(), p.String())
	fmt.Fprintf(&m, "\n%s\n", conclusion(r))
	return m.String()
}

func aboutEtcd(cluster report.Cluster) diag.Findings {
	return bySeverity(cluster.Findings.Where(etcd.Concerns))
}

// byUrgency puts first the clusters whose etcd is at stake, then the refused, then those that could not run.
func byUrgency(clusters []report.Cluster) []report.Cluster {
	urgency := func(cluster report.Cluster) int {
		if aboutEtcd(cluster).HasErrors() {
			return diag.ResultRefused.ExitStatus() + 1
		}
		return cluster.Result.ExitStatus()
	}
	return slices.SortedStableFunc(slices.Values(clusters), func(a, b report.Cluster) int {
		return cmp.Compare(urgency(b), urgency(a))
	})
}

// needingAttention names every cluster that did not pass or has a finding about etcd. It is never cut, so the
// clusters that fared alike share a line.
func (m *markdown) needingAttention(clusters []report.Cluster) {
	urgent := slices.DeleteFunc(slices.Clone(clusters), func(cluster report.Cluster) bool {
		return cluster.OK() && len(aboutEtcd(cluster)) == 0
	})
	if len(urgent) > 0 {
		m.WriteString("\n")
	}
	for _, alike := range grouped(urgent, howItFared) {
		var dirs []string
		for _, cluster := range alike {
			dirs = append(dirs, code(cluster.Dir))
		}
		fmt.Fprintf(m, "- %s: %s\n", howItFared(alike[0]), strings.Join(dirs, ", "))
	}
}

// howItFared is a cluster's result, and the codes of its findings about etcd.
func howItFared(cluster report.Cluster) string {
	var codes []string
	for _, finding := range aboutEtcd(cluster) {
		codes = append(codes, code(string(finding.Code)))
	}
	if len(codes) == 0 {
		return fmt.Sprintf("**%s**", cluster.Result)
	}
	return fmt.Sprintf("**%s**, with %s", cluster.Result, words.Distinct(codes))
}

// etcdFindings says which volumes are meant, with the errors of all clusters before any warning.
func (m *markdown) etcdFindings(clusters []report.Cluster) {
	var errors, others page
	for _, cluster := range clusters {
		for _, finding := range aboutEtcd(cluster) {
			p := map[bool]*page{true: &errors, false: &others}[finding.Severity == diag.SeverityError]
			p.line(0, fmt.Sprintf("%s  %s  %s", cluster.Dir, finding.Code, finding.Address))
		}
	}
	m.block("Errors about etcd", endOfEtcdFindings-m.Len(), errors.String())
	// These must not crowd out the reports of the refused.
	m.block("Warnings and notes about etcd", min(partBudget, endOfEtcdFindings-m.Len()), others.String())
}

// clusterReports writes each report whole or not at all.
func (m *markdown) clusterReports(clusters []report.Cluster, style Style) {
	leftOut := 0
	for _, cluster := range clusters {
		var body markdown
		body.body(cluster.Report, style.in(cluster.Dir))
		open := map[bool]string{false: " open"}[cluster.OK()]
		section := fmt.Sprintf("\n<details%s><summary><code>%s</code>: %s</summary>\n%s\n</details>\n",
			open, withoutLogCommands(html.EscapeString(Printable(cluster.Dir)), `\[`), cluster.Result, body.String())
		if m.Len()+len(section) > endOfReports {
			leftOut++
		} else {
			m.WriteString(section)
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(m, "\nThe reports of %d more are too long for one comment; they are in the JSON report.\n", leftOut)
	}
}
