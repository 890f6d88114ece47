// Package tfplan reads the JSON of a Terraform or OpenTofu plan.
package tfplan

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/kops-adopt/kops-adopt/internal/model"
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

// Change is the plan for one resource instance.
type Change struct {
	Address   model.Address
	Action    Action
	Importing bool
	Deposed   bool
	Tainted   bool

	Stored model.Attributes // the state before the refresh, where that found drift
	Before model.Attributes
	After  model.Attributes
	Diffs  []Diff // for an update or a replacement
}

// IsEtcd reports whether the change is to an etcd volume.
func (c Change) IsEtcd() bool {
	return c.Address.Type == model.VolumeType && model.IsEtcdVolume(c.Address.Type, c.Stored.Tags(), c.Before.Tags(), c.After.Tags())
}

// document is not tfjson.Plan, which drops `errored` and decodes every value of the plan three times over.
type document struct {
	FormatVersion   string           `json:"format_version"`
	Errored         bool             `json:"errored"`
	Complete        *bool            `json:"complete"`
	ResourceChanges []resourceChange `json:"resource_changes"`
	ResourceDrift   []resourceChange `json:"resource_drift"`
	Deferred        []present        `json:"deferred_changes"`
	PlannedValues   present          `json:"planned_values"`

	// These only tell what else a file is.
	Lineage present `json:"lineage"`
	Values  present `json:"values"`
	Level   present `json:"@level"`
}

type resourceChange struct {
	Address string              `json:"address"`
	Mode    tfjson.ResourceMode `json:"mode"`
	Deposed string              `json:"deposed"`
	Reason  string              `json:"action_reason"`
	Change  change              `json:"change"`
}

type change struct {
	Actions         tfjson.Actions  `json:"actions"`
	Importing       present         `json:"importing"`
	Before          json.RawMessage `json:"before"`
	After           json.RawMessage `json:"after"`
	AfterUnknown    json.RawMessage `json:"after_unknown"`
	BeforeSensitive json.RawMessage `json:"before_sensitive"`
	AfterSensitive  json.RawMessage `json:"after_sensitive"`
	ReplacePaths    json.RawMessage `json:"replace_paths"`
}

// present notes that a member is there without keeping it.
type present bool

func (p *present) UnmarshalJSON(raw []byte) error {
	*p = string(raw) != "null"
	return nil
}

// Parse reads the output of `terraform show -json PLANFILE`. Anything else is an error that says what it is.
func Parse(data []byte) (*Plan, error) {
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, notAPlan(describeUnreadable(data, err))
	}
	if what := doc.otherThanPlan(); what != "" {
		return nil, notAPlan(what)
	}

	stored := map[string]json.RawMessage{}
	for _, drift := range doc.ResourceDrift {
		stored[drift.Address] = drift.Change.Before
	}
	plan := &Plan{Errored: doc.Errored, Incomplete: doc.Complete != nil && !*doc.Complete || len(doc.Deferred) > 0}
	for _, raw := range doc.ResourceChanges {
		if raw.Mode == tfjson.DataResourceMode || raw.Mode == "ephemeral" {
			continue
		}
		parsed, err := raw.parse(stored[raw.Address])
		if err != nil {
			return nil, notAPlan(fmt.Sprintf("a plan with a malformed entry for %q", raw.Address))
		}
		plan.Changes = append(plan.Changes, parsed)
	}
	return plan, nil
}

func (doc document) otherThanPlan() string {
	isPlan := bool(doc.PlannedValues) || doc.ResourceChanges != nil || doc.Errored
	switch {
	case bool(doc.Level):
		return eventStream
	case bool(doc.Lineage):
		return "a state file"
	case bool(doc.Values) && !isPlan:
		return "a state, as `terraform show -json` prints it when given no plan file"
	case doc.FormatVersion == "":
		return "JSON of another kind"
	case !isPlan:
		return "an empty state or JSON of another kind"
	case !strings.HasPrefix(doc.FormatVersion, "0.") && !strings.HasPrefix(doc.FormatVersion, "1."):
		return fmt.Sprintf("a plan in format %q, which this version of kops-adopt does not know", doc.FormatVersion)
	default:
		return ""
	}
}

func (raw resourceChange) parse(stored json.RawMessage) (Change, error) {
	parsed := Change{
		Action:    actionOf(raw.Change.Actions),
		Importing: bool(raw.Change.Importing),
		Deposed:   raw.Deposed != "",
		Tainted:   raw.Reason == "replace_because_tainted",
	}
	var errs [5]error
	parsed.Address, errs[0] = model.ParseAddress(raw.Address)
	parsed.Stored, errs[1] = model.ParseAttributes(stored)
	parsed.Before, errs[2] = model.ParseAttributes(raw.Change.Before)
	if parsed.Action == NoOp {
		parsed.After = parsed.Before
	} else {
		parsed.After, errs[3] = model.ParseAttributes(raw.Change.After)
	}
	if parsed.Action == Update || parsed.Action == Replace {
		parsed.Diffs, errs[4] = raw.Change.diffs()
	}
	return parsed, errors.Join(errs[:]...)
}

func actionOf(actions tfjson.Actions) Action {
	switch {
	case actions.NoOp():
		return NoOp
	case actions.Create():
		return Create
	case actions.Update():
		return Update
	case actions.Delete():
		return Delete
	case actions.Forget():
		return Forget
	case actions.Replace(), len(actions) == 2 && actions[0] == tfjson.ActionCreate && actions[1] == tfjson.ActionForget:
		return Replace
	default:
		return Action(fmt.Sprintf("%q", actions))
	}
}
