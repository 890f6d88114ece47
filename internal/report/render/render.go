// Package render writes a report for people, scripts and CI systems.
// Names and tags come from AWS and from users, so every format treats them as text.
package render

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	JUnit    Format = "junit"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
)

// Style is what a format needs to know of its surroundings.
type Style struct {
	Color   bool
	Width   int       // of the terminal
	Verbose bool      // list every resource
	Now     time.Time // for ages
	Dir     string    // the root module, from the top of the repository
	Version string

	Locate func(dir string) string // gives the Dir for one directory of a fleet
}

// Write renders a report.
func Write(w io.Writer, r *report.Report, format Format, style Style) error {
	render := map[Format]func(*report.Report, Style) string{
		Text: renderText, JSON: renderJSON, Markdown: renderMarkdown, JUnit: renderJUnit, SARIF: renderSARIF, GitHub: renderGitHub,
	}[format]
	if len(r.Clusters) > 0 {
		render = map[Format]func(*report.Report, Style) string{
			Text: fleetText, JSON: renderJSON, Markdown: fleetMarkdown, JUnit: renderJUnit, SARIF: renderSARIF, GitHub: fleetGitHub,
		}[format]
	}
	if render == nil {
		return fmt.Errorf("there is no format %q", format)
	}
	_, err := io.WriteString(w, render(r, style))
	return err
}

// Printable spells out control characters, so that no name can move a cursor or start a line of its own.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// conclusion is the report in one sentence. When all is well it avoids the word that Atlantis looks for, "fail".
func conclusion(r *report.Report) string {
	errors := len(r.Findings.Errors())
	state := ""
	if r.Command == "import" && !r.StateWritten {
		state = " No state was written."
	}
	switch {
	case r.Result == diag.ResultOK || len(r.Clusters) > 0:
		return r.Summary
	case r.Result == diag.ResultError:
		return "Could not run to the end: " + words.Count(errors, "error") + "."
	case r.Compared != nil && r.Compared.TwoClusters:
		return "The clusters differ."
	case r.Command == "diff":
		return "The change is refused: " + words.Count(errors, "error") + "."
	case r.IsVerdict():
		return "The plan is not safe: " + words.Count(errors, "error") + "."
	default:
		return "Refused: " + words.Count(errors, "error") + "." + state
	}
}

// bySeverity puts errors first, and among them those about volumes, so that no bound on a report's size cuts those.
func bySeverity(findings diag.Findings) diag.Findings {
	rank := func(f *diag.Finding) int {
		rank := 2 * slices.Index([]diag.Severity{diag.SeverityError, diag.SeverityWarning, diag.SeverityNote}, f.Severity)
		if !etcd.Concerns(f) && f.Code != diag.CodeNothingMatches {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *diag.Finding) int { return cmp.Compare(rank(a), rank(b)) })
}

// grouped gathers items by a key, in the order of each key's first item.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	position := map[K]int{}
	for _, item := range items {
		i, seen := position[key(item)]
		if !seen {
			i, position[key(item)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func fileOf(f *diag.Finding, style Style) string {
	if f.File == "" {
		return ""
	}
	return path.Join(style.Dir, f.File)
}

// sentence is a finding in plain text, for the formats that have one field for all of it.
func sentence(f *diag.Finding) string {
	text := f.Message
	if address := f.Address.String(); address != "" {
		text = address + ": " + text
	}
	if f.Fix != nil {
		text += "\nFix: " + f.Fix.String()
	}
	return text
}

// describeAttribute returns the line that names a value, and those below it.
func describeAttribute(a plansummary.AttributeChange) (first string, details []string) {
	for _, removed := range a.Removed {
		details = append(details, "- "+removed)
	}
	for _, added := range a.Added {
		details = append(details, "+ "+added)
	}
	if a.Traffic {
		details = append(details, "this moves traffic")
	}
	if a.Drift {
		details = append(details, "the present value was set outside Terraform")
	}
	if a.Reason != "" {
		details = append(details, a.Reason)
	}
	return strings.TrimSpace(string(a.Path) + ": " + a.Text), details
}

// changesTitle speaks of what is left for a command that adopts.
func changesTitle(r *report.Report) string {
	if r.IsVerdict() {
		return "Changes"
	}
	return "The next apply would still change"
}

const predictedTitle = "The first apply would still change these; import's plan may show more"

// typeCount is how many resources of a type have each status.
type typeCount struct {
	resourceType string
	byStatus     map[match.Status]int
}

// countByType also returns the statuses that occur.
func countByType(resources []match.Resource) (counts []typeCount, total typeCount, statuses []match.Status) {
	total = typeCount{"total", map[match.Status]int{}}
	for _, group := range grouped(resources, func(r match.Resource) string { return r.Address.Type }) {
		count := typeCount{group[0].Address.Type, map[match.Status]int{}}
		for _, resource := range group {
			count.byStatus[resource.Status]++
			total.byStatus[resource.Status]++
		}
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b typeCount) int { return strings.Compare(a.resourceType, b.resourceType) })
	return counts, total, slices.DeleteFunc(slices.Clone(match.Statuses), func(s match.Status) bool { return total.byStatus[s] == 0 })
}

const fillsTitle = "Filled in, as import cannot read them back"

// fillsByType returns a type with its count, and the evidence, for each kind of fill.
func fillsByType(fills []tfstate.Fill) (rows [][2]string) {
	for _, group := range grouped(fills, func(f tfstate.Fill) [2]string { return [2]string{f.Address.Type, f.Evidence} }) {
		resources := grouped(group, func(f tfstate.Fill) addrs.Address { return f.Address })
		rows = append(rows, [2]string{fmt.Sprintf("%s (%d)", group[0].Address.Type, len(resources)), group[0].Evidence})
	}
	return rows
}

// alike gathers the resources that change in the same way.
func alike(changes []plansummary.Change) [][]plansummary.Change {
	return grouped(changes, func(c plansummary.Change) string { return fmt.Sprint(c.Action, c.Attributes) })
}
