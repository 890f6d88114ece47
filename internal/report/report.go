// Package report writes a report for people, scripts and CI systems.
// Names and tags come from AWS and from users, so every format treats them as text.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kops-adopt/kops-adopt/internal/model"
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
}

// Write renders a report.
func Write(w io.Writer, r *model.Report, format Format, style Style) error {
	render := map[Format]func(*model.Report, Style) string{
		Text: renderText, JSON: renderJSON, Markdown: renderMarkdown, JUnit: renderJUnit, SARIF: renderSARIF, GitHub: renderGitHub,
	}[format]
	if render == nil {
		return fmt.Errorf("there is no format %q", format)
	}
	_, err := io.WriteString(w, render(r, style))
	return err
}

func renderJSON(r *model.Report, _ Style) string {
	// Scripts can range over these without a test for null.
	complete := *r
	complete.Resources = append([]model.Resource{}, r.Resources...)
	complete.LeftOut = append([]model.LeftOut{}, r.LeftOut...)
	complete.Findings = append(model.Findings{}, r.Findings...)
	return marshal(complete)
}

func marshal(document any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		panic(err) // the documents are plain structs
	}
	return out.String()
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
func conclusion(r *model.Report) string {
	errors := len(r.Findings.Errors())
	state := ""
	if r.Command == "import" && !r.StateWritten {
		state = " No state was written."
	}
	switch {
	case r.Result == model.ResultOK:
		return r.Summary
	case r.Result == model.ResultError:
		return "Could not run to the end: " + model.Count(errors, "error") + "."
	case r.Command == "check":
		return "The plan is not safe: " + model.Count(errors, "error") + "."
	default:
		return "Refused: " + model.Count(errors, "error") + "." + state
	}
}

// bySeverity puts errors first, and among them those about volumes, so that no bound on a report's size cuts those.
func bySeverity(findings model.Findings) model.Findings {
	rank := func(f *model.Finding) int {
		rank := 2 * slices.Index([]model.Severity{model.SeverityError, model.SeverityWarning, model.SeverityNote}, f.Severity)
		if !strings.HasPrefix(string(f.Code), "etcd-") && f.Code != model.CodeNothingMatches && f.Address.Type != model.VolumeType {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *model.Finding) int { return cmp.Compare(rank(a), rank(b)) })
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

func fileOf(f *model.Finding, style Style) string {
	if f.File == "" {
		return ""
	}
	return path.Join(style.Dir, f.File)
}

// sentence is a finding in plain text, for the formats that have one field for all of it.
func sentence(f *model.Finding) string {
	text := f.Message
	if address := f.Address.String(); address != "" {
		text = address + ": " + text
	}
	if f.Fix != "" {
		text += "\nFix: " + f.Fix
	}
	return text
}

func describeAttribute(a model.AttributeChange) string {
	return string(a.Path) + ": " + a.Before + " -> " + a.After
}

// typeCount is how many resources of a type have each status.
type typeCount struct {
	resourceType string
	byStatus     map[model.Status]int
}

// countByType also returns the statuses that occur.
func countByType(resources []model.Resource) (counts []typeCount, total typeCount, statuses []model.Status) {
	total = typeCount{"total", map[model.Status]int{}}
	for _, group := range grouped(resources, func(r model.Resource) string { return r.Address.Type }) {
		count := typeCount{group[0].Address.Type, map[model.Status]int{}}
		for _, resource := range group {
			count.byStatus[resource.Status]++
			total.byStatus[resource.Status]++
		}
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b typeCount) int { return strings.Compare(a.resourceType, b.resourceType) })
	return counts, total, slices.DeleteFunc(slices.Clone(model.Statuses), func(s model.Status) bool { return total.byStatus[s] == 0 })
}

func targetRows(t model.Target) [][2]string {
	backend := t.Backend
	if t.State != "" {
		backend += " (" + t.State + ")"
	}
	rows := [][2]string{{"Cluster", t.Cluster}, {"Account", t.Account}, {"Region", t.Region}, {"Backend", backend}, {"Workspace", t.Workspace}}
	return slices.DeleteFunc(rows, func(row [2]string) bool { return row[1] == "" })
}
