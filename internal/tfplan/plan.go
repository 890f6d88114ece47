// Package tfplan reads the JSON of a Terraform or OpenTofu plan.
package tfplan

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
)

// Plan is what the verdict needs of a plan.
type Plan struct {
	Errored    bool
	Incomplete bool
	Changes    []Change // of managed resources, the unchanged ones included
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
	Address   addrs.Address
	Action    Action
	Importing bool
	Deposed   bool
	Tainted   bool

	Stored attrs.Attributes // the state before the refresh, where that found drift
	Before attrs.Attributes
	After  attrs.Attributes
	Diffs  []Diff // for an update or a replacement
}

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
	case len(forcing) == 0:
		return ""
	default:
		return ": " + describe(forcing)
	}
}
