package render

import (
	"fmt"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// The escapes of GitHub's workflow commands. Without them, a line break in a tag could start a command.
var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func renderGitHub(r *report.Report, style Style) string {
	commands := map[diag.Severity]string{diag.SeverityError: "error", diag.SeverityWarning: "warning", diag.SeverityNote: "notice"}
	var out strings.Builder
	for _, f := range bySeverity(r.Findings) {
		properties := "title=" + githubProperty.Replace("kops-adopt "+string(f.Code))
		if f.Line > 0 {
			properties = fmt.Sprintf("line=%d,%s", f.Line, properties)
		}
		if file := fileOf(f, style); file != "" {
			properties = "file=" + githubProperty.Replace(file) + "," + properties
		}
		fmt.Fprintf(&out, "::%s %s::%s\n", commands[f.Severity], properties, githubData.Replace(sentence(f)))
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintf(&out, "::notice title=kops-adopt::Not checked: %s\n", githubData.Replace(skipped))
	}
	fmt.Fprintf(&out, "::notice title=kops-adopt::%s\n", githubData.Replace(conclusion(r)))
	return withoutLogCommands(out.String(), `\[`)
}
