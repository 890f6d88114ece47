// Package report holds what a command has to say. Package render writes it in each format.
package report

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/kops/promotion"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Report is also the schema of the JSON report. Add fields; never rename one.
type Report struct {
	FormatVersion    int                  `json:"format_version"`
	Command          string               `json:"command"`
	Result           diag.Result          `json:"result"`
	StateWritten     bool                 `json:"state_written"`
	Target           Target               `json:"target"`
	Compared         *Compared            `json:"compared,omitempty"`
	Review           *review.Review       `json:"review,omitempty"`
	Promotion        *Promotion           `json:"promotion,omitempty"`
	Stage            *Stage               `json:"stage,omitempty"`
	Resources        []match.Resource     `json:"resources"`
	LeftOut          []match.LeftOut      `json:"left_out"`
	Findings         diag.Findings        `json:"findings"`
	Pins             []override.Pin       `json:"pins,omitempty"`
	Fills            []tfstate.Fill       `json:"fills,omitempty"`
	Plan             *plansummary.Summary `json:"plan,omitempty"`
	PredictedUpdates []plansummary.Change `json:"foreseen,omitempty"` // the updates that `plan` can tell without Terraform
	ExistingPins     []pinning.AuditedPin `json:"existing_pins,omitempty"`
	Skipped          []string             `json:"skipped,omitempty"`          // each "CHECK: why"
	SuggestedPolicy  string               `json:"suggested_policy,omitempty"` // the rules that would accept the errors
	Backup           string               `json:"backup,omitempty"`
	Written          []string             `json:"files_written,omitempty"`
	Summary          string               `json:"summary,omitempty"`
	Next             diag.Advice          `json:"next_steps,omitempty"`
	ClusterFile      string               `json:"cluster_file,omitempty"` // where kOps's resources are declared
	Clusters         []Cluster            `json:"clusters,omitempty"`     // for a command that was given several directories

	// These are for completing the commands in Next and in the fixes.
	PlainVariables []string          `json:"-"` // those of --var whose values may be repeated
	OutputDirs     map[string]string `json:"-"` // where kOps writes each cluster's files, from the root module
	UsesGenerate   bool              `json:"-"` // and not kOps by itself
	Answers        []Flag            `json:"-"` // what the user chose at a prompt
}

// Promotion is what promote carries from one cluster's spec into another's.
type Promotion struct {
	Source string           `json:"source"`
	Target string           `json:"target"`
	Since  string           `json:"since"`
	Items  []promotion.Item `json:"items"`
}

// Stage is the part of the plan that check has judged.
type Stage struct {
	Name     string          `json:"name"`
	HeldBack []addrs.Address `json:"held_back"`
}

// Compared names the two sides of a diff.
type Compared struct {
	Old     Side `json:"old"`
	New     Side `json:"new"`
	Differs bool `json:"differs"`

	// The rest is for sides that hold different clusters.
	TwoClusters bool                 `json:"two_clusters,omitempty"`
	Since       string               `json:"since,omitempty"`
	Differences []compare.Difference `json:"differences,omitempty"`
}

// Side is a directory, on disk or at a commit.
type Side struct {
	Name   string `json:"name"`
	Dir    string `json:"dir"`
	Commit string `json:"commit,omitempty"`
}

// IsVerdict reports whether the command judges a change, where the others adopt.
func (r *Report) IsVerdict() bool { return r.Command == "check" || r.Command == "diff" }

// Flag is one flag of a command line.
type Flag struct{ Name, Value string }

// New starts the report of a command.
func New(command string) *Report {
	return &Report{FormatVersion: 1, Command: command, Result: diag.ResultOK}
}

// Add records findings and what they do to the result. Not having run outweighs a refusal.
func (r *Report) Add(findings ...*diag.Finding) {
	for _, finding := range findings {
		r.Findings = append(r.Findings, finding)
		if finding.Severity == diag.SeverityError && r.Result != diag.ResultError {
			r.Result = finding.Code.Result()
		}
	}
}

// OK reports whether no finding is an error.
func (r *Report) OK() bool { return r.Result == diag.ResultOK }

// Target is what a command acts on.
type Target struct {
	Cluster   string `json:"cluster"`
	Account   string `json:"account"`
	Region    string `json:"region"`
	Backend   string `json:"backend"`
	Workspace string `json:"workspace"`
	State     string `json:"state,omitempty"`
}

// Rows labels the parts of the target that are known, for people.
func (t Target) Rows() [][2]string {
	backend := t.Backend
	if t.State != "" {
		backend += " (" + t.State + ")"
	}
	rows := [][2]string{
		{"Cluster", t.Cluster},
		{"Account", t.Account},
		{"Region", t.Region},
		{"Backend", backend},
		{"Workspace", t.Workspace},
	}
	return slices.DeleteFunc(rows, func(row [2]string) bool { return row[1] == "" })
}
