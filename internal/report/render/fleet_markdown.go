package render

import (
	"cmp"
	"fmt"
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
	m.table("Findings", tableBudget/6, []string{"Finding"}, rowsOf(r.Findings, func(f *diag.Finding) []string {
		return []string{prose(sentence(f))}
	}))
	header, rows := fleetTable(&report.Report{Command: r.Command, Clusters: clusters})
	m.table("Clusters", endOfComment-m.Len(), header, rowsOf(rows, func(row []string) []string {
		return append([]string{code(row[0]), code(row[1])}, row[2:]...)
	}))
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
	var errors, others [][]string
	for _, cluster := range clusters {
		for _, alike := range grouped(aboutEtcd(cluster), func(f *diag.Finding) string { return fmt.Sprint(f.Severity, f.Code) }) {
			var addresses []string
			for _, finding := range alike {
				addresses = append(addresses, code(finding.Address.String()))
			}
			first := alike[0]
			row := []string{code(cluster.Dir), string(first.Severity), code(string(first.Code)), strings.Join(addresses, "<br>")}
			if first.Severity == diag.SeverityError {
				errors = append(errors, row)
			} else {
				others = append(others, row)
			}
		}
	}
	header := []string{"Directory", "Severity", "Code", "Volumes"}
	m.table("Errors about etcd", endOfEtcdFindings-m.Len(), header, errors)
	// These must not crowd out the reports of the refused.
	m.table("Warnings and notes about etcd", min(tableBudget, endOfEtcdFindings-m.Len()), header, others)
}

// clusterReports writes each report whole or not at all.
func (m *markdown) clusterReports(clusters []report.Cluster, style Style) {
	leftOut := 0
	for _, cluster := range clusters {
		_, body, _ := strings.Cut(renderMarkdown(cluster.Report, style), "\n")
		open := map[bool]string{false: " open"}[cluster.OK()]
		section := fmt.Sprintf("\n<details%s><summary>%s: %s</summary>\n%s\n</details>\n",
			open, code(cluster.Dir), cluster.Result, body)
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
