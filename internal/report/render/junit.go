package render

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// renderJUnit has a suite for each cluster. The last of a fleet's holds its table.
func renderJUnit(r *report.Report, style Style) string {
	all := junitSuites{junitCounts: junitCounts{Name: "kops-adopt " + r.Command}}
	for _, cluster := range r.Clusters {
		suite := suiteOf(cluster.Report, style.in(cluster.Dir))
		suite.Name += " " + cluster.Dir
		for i := range suite.Cases {
			suite.Cases[i].Name = cluster.Dir + ": " + suite.Cases[i].Name
		}
		all.Suites = append(all.Suites, suite)
	}
	own := suiteOf(r, style)
	if len(r.Clusters) > 0 {
		own.Output = fleetSummary(r)
	}
	all.Suites = append(all.Suites, own)
	for _, suite := range all.Suites {
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		all.Skipped += suite.Skipped
	}

	document, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		panic(err) // the document is a plain struct
	}
	return xml.Header + withoutLogCommands(string(document), "&#91;") + "\n"
}

// suiteOf makes a case of each finding and each skipped check, and one of a pass, so that no suite is empty.
func suiteOf(r *report.Report, style Style) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: "kops-adopt " + r.Command}}
	if r.OK() {
		suite.Cases = append(suite.Cases, junitCase{Name: "the plan passes", Class: "kops-adopt", Output: conclusion(r)})
	}
	for _, f := range bySeverity(r.Findings) {
		c := junitCase{Name: strings.TrimSpace(string(f.Code) + " " + f.Address.String()), Class: "kops-adopt." + string(f.Code), File: fileOf(f, style), Line: f.Line}
		problem := &junitProblem{Message: f.Message, Type: string(f.Code), Text: sentence(f)}
		switch info, _ := f.Code.Info(); {
		case f.Severity != diag.SeverityError:
			c.Output = string(f.Severity) + ": " + sentence(f)
		case info.Result == diag.ResultRefused:
			c.Failure = problem
			suite.Failures++
		default:
			c.Error = problem
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, skipped := range r.Skipped {
		name, why, _ := strings.Cut(skipped, ": ")
		suite.Cases = append(suite.Cases, junitCase{Name: name, Class: "kops-adopt", Skipped: &junitProblem{Message: why}})
		suite.Skipped++
	}
	suite.Tests = len(suite.Cases)

	// A reader shows only one of the cases that share a name.
	seen := map[string]int{}
	for i, c := range suite.Cases {
		if seen[c.Name]++; seen[c.Name] > 1 {
			suite.Cases[i].Name += fmt.Sprintf(" (%d)", seen[c.Name])
		}
	}
	return suite
}
