package tfplan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
)

// planMembers is terraform-json's plan without its decoder, which would drop the members that document adds.
type planMembers tfjson.Plan

// document is the JSON of a plan.
type document struct {
	planMembers
	Errored bool `json:"errored"` // terraform-json lacks it

	// These are converted one by one, so that only one entry is in memory in both forms.
	ResourceChanges []entry `json:"resource_changes"`
	ResourceDrift   []entry `json:"resource_drift"`

	// These say every value twice more, and are not decoded.
	PlannedValues present `json:"planned_values"`
	PriorState    present `json:"prior_state"`
	Config        present `json:"configuration"`

	// These only tell what else a file is.
	Lineage present `json:"lineage"`
	Values  present `json:"values"`
	Level   present `json:"@level"`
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
		return nil, explainUnreadable(data, err)
	}
	if what := doc.otherThanPlan(); what != "" {
		return nil, notAPlan(what)
	}

	stored := map[addrs.Address]attrs.Attributes{}
	for _, drift := range doc.ResourceDrift {
		stored[drift.Address] = drift.Before
	}
	isPartial := doc.Complete != nil && !*doc.Complete
	plan := &Plan{Errored: doc.Errored, Incomplete: isPartial || len(doc.DeferredChanges) > 0}
	for _, entry := range doc.ResourceChanges {
		if entry.isManaged {
			entry.Stored = stored[entry.Address]
			plan.Changes = append(plan.Changes, entry.Change)
		}
	}
	return plan, nil
}

func (doc *document) otherThanPlan() string {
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
	case (*tfjson.Plan)(&doc.planMembers).Validate() != nil:
		return fmt.Sprintf("a plan in format %q, which this version of kops-adopt does not know", doc.FormatVersion)
	default:
		return ""
	}
}

// entry is an element of resource_changes or resource_drift.
type entry struct {
	Change
	isManaged bool
}

const ephemeralMode tfjson.ResourceMode = "ephemeral"

func (e *entry) UnmarshalJSON(raw []byte) error {
	var decoded tfjson.ResourceChange
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return err
	}
	if decoded.Mode == tfjson.DataResourceMode || decoded.Mode == ephemeralMode {
		return nil
	}
	change, err := convertChange(decoded)
	if err != nil {
		return notAPlan(fmt.Sprintf("a plan with a malformed entry for %q", decoded.Address))
	}
	*e = entry{Change: change, isManaged: true}
	return nil
}

func convertChange(decoded tfjson.ResourceChange) (Change, error) {
	details := cmp.Or(decoded.Change, &tfjson.Change{})
	address, addressErr := addrs.Parse(decoded.Address)
	before, beforeErr := attrs.Decoded{Value: details.Before, Sensitive: details.BeforeSensitive}.Attributes()
	change := Change{
		Address:   address,
		Action:    actionOf(details.Actions),
		Importing: details.Importing != nil,
		Deposed:   decoded.DeposedKey != "",
		Tainted:   decoded.ActionReason == tfjson.ActionReasonReplaceBecauseTainted,
		Before:    before,
		After:     before,
	}
	var afterErr error
	if change.Action != NoOp {
		after := attrs.Decoded{Value: details.After, Unknown: details.AfterUnknown, Sensitive: details.AfterSensitive}
		change.After, afterErr = after.Attributes()
	}
	if change.Action == Update || change.Action == Replace {
		change.Diffs = compare(change.Before, change.After, replacePaths(details))
	}
	return change, errors.Join(addressErr, beforeErr, afterErr)
}

func actionOf(actions tfjson.Actions) Action {
	createsThenForgets := slices.Equal(actions, tfjson.Actions{tfjson.ActionCreate, tfjson.ActionForget})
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
	case actions.Replace(), createsThenForgets:
		return Replace
	default:
		return Action(fmt.Sprintf("%q", actions))
	}
}

// longestPath bounds the steps of a path; no difference is found that deep.
const longestPath = 32

// replacePaths spells the paths that force a replacement.
func replacePaths(details *tfjson.Change) []addrs.Path {
	var paths []addrs.Path
	for _, listed := range details.ReplacePaths {
		steps, _ := listed.([]any)
		var path addrs.Path
		for _, step := range steps[:min(len(steps), longestPath)] {
			switch step := step.(type) {
			case string:
				path = path.Member(step)
			case json.Number:
				index, _ := strconv.Atoi(step.String())
				path = path.Element(index)
			}
		}
		paths = append(paths, path)
	}
	return paths
}
