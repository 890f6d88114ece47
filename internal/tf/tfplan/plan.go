// Package tfplan reads the JSON of a Terraform or OpenTofu plan.
package tfplan

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Plan is what the verdict needs of a plan.
type Plan struct {
	Errored    bool
	Incomplete bool
	Changes    []Change // of managed resources, the unchanged ones included

	Invocations    []Invocation
	ChangedOutputs []string // sorted
	Edits          []Edit   // only of a plan between two sets of files
	Unread         []string // the members of the JSON that this version does not know, sorted

	// Secrets are the plan's sensitive variables and tags. A provider repeats them unmarked, as in tags_all.
	Secrets secret.Set
}

// Invocation is one run of a provider's action, which can do anything that the provider can.
type Invocation struct {
	Address addrs.Address
	Trigger string // the resource whose change sets it off; empty for `plan -invoke`
}

// Edit is a difference of two configurations that is in no resource's arguments: a provider block, a provisioner.
type Edit struct {
	Name    string        // the same for the same edit, in any report
	Text    string        // a sentence without its stop, which shows no value
	Address addrs.Address // of the resource whose block it is in, if any
	Source  diag.Source
	// MayDoAnything is set where an apply may then act on other things than the plan shows, or run a program.
	MayDoAnything bool
}

// Action is what a plan does to a resource.
type Action string

// The actions that are understood. Any other keeps the plan's own words, and never passes.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
)

// IsKnown reports whether the action is one of those above.
func (a Action) IsKnown() bool {
	return slices.Contains([]Action{NoOp, Create, Update, Replace, Delete, Forget}, a)
}

// Change is the plan for one resource instance.
type Change struct {
	Address     addrs.Address
	MovedFrom   addrs.Address // zero unless a `moved` block applies
	Action      Action
	Importing   bool
	Deposed     bool
	Tainted     bool
	IsTriggered bool // its replace_triggered_by replaces it
	KeepsOld    bool // the replaced object is forgotten, and keeps running

	Stored attrs.Attributes // the state before the refresh, where that found drift
	Before attrs.Attributes
	After  attrs.Attributes
	Diffs  []Diff // for an update or a replacement
	// References are the resources that each top-level argument names, where a value is unknown until the apply.
	// An argument that names only something else, such as a variable, has an entry with none.
	References map[string][]addrs.Address
}

// Destroys reports whether an object is deleted.
func (c Change) Destroys() bool { return c.Action == Delete || c.Action == Replace && !c.KeepsOld }

// DiffsWhere returns the differences that keep accepts.
func (c Change) DiffsWhere(keep func(Diff) bool) []Diff {
	return slices.DeleteFunc(slices.Clone(c.Diffs), func(diff Diff) bool { return !keep(diff) })
}

// WhyReplaced completes a sentence that says that the resource is replaced. describe words differences.
func (c Change) WhyReplaced(describe func([]Diff) string) string {
	forcing := c.DiffsWhere(func(diff Diff) bool { return diff.Replaces })
	switch {
	case c.Tainted:
		return ", because it is tainted"
	case c.IsTriggered && len(forcing) == 0:
		return ", because of its replace_triggered_by"
	case len(forcing) == 0:
		return ""
	default:
		return ": " + describe(forcing)
	}
}

// Either returns an attribute as it is, or for what does not exist yet, as it will be.
func (c Change) Either(name string) string { return cmp.Or(c.Before.Text(name), c.After.Text(name)) }

// Exists reports whether there is an object before the apply.
func (c Change) Exists() bool { return c.Action != Create && c.Action != "" }

// Remains reports whether there is an object after the apply, be that a new one or one that Terraform forgets.
func (c Change) Remains() bool { return c.Action != Delete && c.Action != "" }

// Outcome is the attributes after the apply.
func (c Change) Outcome() attrs.Attributes {
	if c.Action == Forget {
		return c.Before
	}
	return c.After
}

// Alters reports whether the change has a difference within a path.
func (c Change) Alters(path addrs.Path) bool {
	return slices.ContainsFunc(c.Diffs, func(diff Diff) bool { return diff.Path.Within(path) })
}

// Undoes reports whether a difference is of a value that somebody has changed outside Terraform, and from what.
func (c Change) Undoes(diff Diff) (stored cty.Value, undoes bool) {
	if c.Stored == nil || !diff.After.IsKnown() || c.Action == Replace && !diff.Replaces {
		return cty.NilVal, false
	}
	outside := Diff{Path: diff.Path, Before: diff.Path.In(c.Stored), After: diff.Before}
	return outside.Before, len(outside.narrow()) > 0
}

// Redacted returns the change with no sensitive value in its attributes.
func (c Change) Redacted() Change {
	c.Before, c.After = c.Before.Redacted(), c.After.Redacted()
	return c
}

// Unchanged is the plan of which Terraform has said that it changes nothing, given the objects that it has read.
func Unchanged(entries []tfstate.Entry) *Plan {
	plan := &Plan{}
	for _, entry := range entries {
		if entry.Address.Data {
			continue
		}
		plan.Changes = append(plan.Changes, Change{Address: entry.Address, Action: NoOp, Before: entry.Attributes, After: entry.Attributes})
		if tags, hasTags := entry.Attributes["tags"]; hasTags {
			plan.Secrets.AddMarked(tags)
		}
	}
	return plan
}
