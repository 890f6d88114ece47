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
	return annotations(r, style, "") + notice(conclusion(r))
}

// annotations has one for each finding and each skipped check, whose text starts with a label.
func annotations(r *report.Report, style Style, label string) string {
	commands := map[diag.Severity]string{diag.SeverityError: "error", diag.SeverityWarning: "warning", diag.SeverityNote: "notice"}
	var out strings.Builder
	for _, f := range bySeverity(r.Findings) {
		properties := "title=" + githubProperty.Replace("kops-adopt "+string(f.Code))
		if f.Line > 0 {
			properties = fmt.Sprintf("line=%d,%s", f.Line, properties)
		}
		if file := fileOf(f, style); file != "" {
			properties = "file=" + githubProperty.Replace(Printable(file)) + "," + properties
		}
		fmt.Fprintf(&out, "::%s %s::%s\n", commands[f.Severity], properties, githubMessage(label+sentence(f)))
	}
	for _, skipped := range r.Skipped {
		out.WriteString(notice(label + "Not checked: " + skipped))
	}
	return withoutLogCommands(out.String(), `\[`)
}

func notice(text string) string {
	return withoutLogCommands("::notice title=kops-adopt::"+githubMessage(text)+"\n", `\[`)
}

// githubMessage keeps the line breaks, and no other control character: the log shows a terminal's escapes.
func githubMessage(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return githubData.Replace(strings.Join(lines, "\n"))
}
