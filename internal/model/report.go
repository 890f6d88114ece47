package model

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

// Result is the outcome of a command.
type Result string

// The results.
const (
	ResultOK      Result = "ok"
	ResultError   Result = "error"
	ResultRefused Result = "refused"
)

// ExitStatus is the process's exit status for r.
func (r Result) ExitStatus() int {
	switch r {
	case ResultOK:
		return 0
	case ResultRefused:
		return 2
	default:
		return 1
	}
}

// Report is what a command has to say, and the schema of its JSON. Add fields; never rename one.
type Report struct {
	FormatVersion int        `json:"format_version"`
	Command       string     `json:"command"`
	Result        Result     `json:"result"`
	StateWritten  bool       `json:"state_written"`
	Target        Target     `json:"target"`
	Resources     []Resource `json:"resources"`
	LeftOut       []LeftOut  `json:"left_out"`
	Findings      Findings   `json:"findings"`
	Pins          []Pin      `json:"pins,omitempty"`
	Fills         []Fill     `json:"fills,omitempty"`
	Plan          *Outlook   `json:"plan,omitempty"`
	Skipped       []string   `json:"skipped,omitempty"`
	Backup        string     `json:"backup,omitempty"`
	Written       []string   `json:"files_written,omitempty"`
	Summary       string     `json:"summary,omitempty"`
	Next          string     `json:"next,omitempty"`
}

// NewReport starts the report of a command.
func NewReport(command string) *Report {
	return &Report{FormatVersion: 1, Command: command, Result: ResultOK}
}

// Add records findings and what they do to the result. Not having run outweighs a refusal.
func (r *Report) Add(findings ...*Finding) {
	for _, finding := range findings {
		r.Findings = append(r.Findings, finding)
		if finding.Severity == SeverityError && r.Result != ResultError {
			r.Result = ResultError
			if info, known := finding.Code.Info(); known {
				r.Result = info.Result
			}
		}
	}
}

// OK reports whether nothing has gone wrong so far.
func (r *Report) OK() bool { return r.Result == ResultOK }

// Target is what a command acts on.
type Target struct {
	Cluster   string `json:"cluster"`
	Account   string `json:"account"`
	Region    string `json:"region"`
	Backend   string `json:"backend"`
	Workspace string `json:"workspace"`
	State     string `json:"state,omitempty"`
}

// Outlook is what applying a plan would do.
type Outlook struct {
	Import  int      `json:"import"`
	Add     int      `json:"add"`
	Change  int      `json:"change"`
	Destroy int      `json:"destroy"`
	Changes []Change `json:"changes"`
}

// Counts words the plan's totals as Terraform does.
func (o Outlook) Counts() string {
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", o.Add, o.Change, o.Destroy)
}

// Change is what a plan does to one resource.
type Change struct {
	Address    Address           `json:"address"`
	Action     string            `json:"action"`
	Attributes []AttributeChange `json:"attributes,omitempty"`
}

// AttributeChange is one changed value, fit for a report: contents and secrets are withheld.
type AttributeChange struct {
	Path    Path   `json:"path"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Reason  string `json:"reason,omitempty"`
	Traffic bool   `json:"traffic,omitempty"`
}

// Pin keeps a live value that the generated configuration would change.
type Pin struct {
	Address   Address `json:"address"`
	Path      Path    `json:"path"`
	Live      string  `json:"live"`
	Generated string  `json:"generated"`
	Reason    string  `json:"reason"`

	// Value is written over the generated one. Where it is cty.NilVal, the path goes into ignore_changes.
	Value cty.Value `json:"-"`
}

// GuardPath is the Path of the pin that sets prevent_destroy.
const GuardPath Path = "prevent_destroy"

// Override is one resource block of an override file.
type Override struct {
	Block   BlockID
	Source  Source
	Pins    []Pin
	Ignored []Path // its whole ignore_changes, which replaces the resource's own
}

// Fill is a value that import cannot read back, to be put into the state.
type Fill struct {
	Address   Address `json:"address"`
	Attribute string  `json:"attribute"`
	Evidence  string  `json:"evidence"`

	Value cty.Value `json:"-"`
}
