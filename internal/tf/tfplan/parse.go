package tfplan

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// planMembers is terraform-json's plan without its decoder, which would drop the members that document adds.
type planMembers tfjson.Plan

// document is the JSON of a plan.
type document struct {
	planMembers

	// terraform-json lacks these.
	Errored         bool   `json:"errored"`
	DeferredActions filled `json:"deferred_action_invocations"`

	// These are converted one by one, so that only one entry is in memory in both forms.
	ResourceChanges []entry `json:"resource_changes"`
	ResourceDrift   []entry `json:"resource_drift"`

	unread []string

	// These say every value twice more, and are not decoded.
	PlannedValues present `json:"planned_values"`
	PriorState    present `json:"prior_state"`

	Config struct {
		RootModule configModule `json:"root_module"`
	} `json:"configuration"`

	// These only tell what else a file is.
	Lineage present `json:"lineage"`
	Values  present `json:"values"`
	Level   present `json:"@level"`
}

// readMembers are those that Parse reads, and those that change nothing.
var readMembers = strings.Fields(`resource_changes resource_drift output_changes action_invocations
	deferred_changes deferred_action_invocations errored complete format_version variables configuration
	terraform_version timestamp applyable planned_values proposed_unknown prior_state relevant_attributes
	checks condition_results`)

// filled notes that a member holds something, without keeping it.
type filled bool

func (f *filled) UnmarshalJSON(raw []byte) error {
	*f = filled(!slices.Contains([]string{"null", "false", ""}, string(bytes.Trim(raw[:min(len(raw), 64)], "[]{} \t\r\n"))))
	return nil
}

// present notes that a member is there without keeping it.
type present bool

func (p *present) UnmarshalJSON(raw []byte) error {
	*p = string(raw) != "null"
	return nil
}

// Parse reads the output of `terraform show -json PLANFILE`. Anything else is an error that says what it is.
func Parse(data []byte) (*Plan, error) { return parse(bytes.NewReader(data)) }

func parse(r io.Reader) (*Plan, error) {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(buffered.Size())
	head = bytes.Clone(head)
	doc, err := readDocument(buffered)
	if err != nil {
		return nil, explainUnreadable(head, err)
	}
	if what := doc.otherThanPlan(); what != "" {
		return nil, notAPlan(what)
	}

	stored := map[addrs.Address]attrs.Attributes{}
	for _, drift := range doc.ResourceDrift {
		stored[drift.Address] = drift.Before
	}
	isPartial := doc.Complete != nil && !*doc.Complete
	defers := len(doc.DeferredChanges) > 0 || bool(doc.DeferredActions)
	plan := &Plan{
		Errored:        doc.Errored,
		Incomplete:     isPartial || defers,
		ChangedOutputs: doc.changedOutputs(),
		Unread:         doc.unread,
	}
	for _, entry := range doc.ResourceChanges {
		if entry.isManaged {
			entry.Stored = stored[entry.Address]
			plan.Changes = append(plan.Changes, entry.Change)
		}
	}
	doc.Config.RootModule.addReferences(plan.Changes)
	plan.Secrets = doc.secrets()
	if plan.Invocations, err = doc.invocations(); err != nil {
		return nil, err
	}
	return plan, nil
}

func (doc *document) secrets() secret.Set {
	var secrets secret.Set
	for name, declared := range doc.Config.RootModule.Variables {
		if given := doc.Variables[name]; given != nil && (declared.Sensitive || declared.Ephemeral) {
			secrets.AddMarked(attrs.Decoded{Value: given.Value, Sensitive: true}.Convert())
		}
	}
	// Other marked values are left out: a provider marks every parameter and secret, though it hold a VPC's ID.
	for _, entry := range doc.ResourceChanges {
		for _, object := range []attrs.Attributes{entry.Before, entry.After} {
			if tags, hasTags := object["tags"]; hasTags {
				secrets.AddMarked(tags)
			}
		}
	}
	return secrets
}

func (doc *document) changedOutputs() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(doc.OutputChanges)) {
		if change := doc.OutputChanges[name]; change != nil && !change.Actions.NoOp() {
			names = append(names, name)
		}
	}
	return names
}

func (doc *document) invocations() ([]Invocation, error) {
	var invocations []Invocation
	for _, listed := range doc.ActionInvocations {
		listed = cmp.Or(listed, &tfjson.ActionInvocation{})
		address, err := addrs.Parse(listed.Address)
		if err != nil {
			return nil, notAPlan(fmt.Sprintf("a plan with a malformed invocation of %q", listed.Address))
		}
		invocation := Invocation{Address: address}
		if listed.LifecycleActionTrigger != nil {
			invocation.Trigger = listed.LifecycleActionTrigger.TriggeringResourceAddress
		}
		invocations = append(invocations, invocation)
	}
	return invocations, nil
}

// decodeRest takes the members that were not decoded as they came.
func (doc *document) decodeRest(members map[string]json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var isFilled filled
		_ = isFilled.UnmarshalJSON(members[name]) // which cannot fail
		if bool(isFilled) && !slices.Contains(readMembers, name) {
			doc.unread = append(doc.unread, name)
		}
		if !slices.Contains(readMembers, name) && !slices.Contains([]string{"lineage", "values", "@level"}, name) {
			delete(members, name) // or one that differs only in case would pass for it
		}
	}
	object, err := json.Marshal(members)
	return cmp.Or(err, json.Unmarshal(object, doc))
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
	movedFrom, _ := addrs.Parse(decoded.PreviousAddress)
	change := Change{
		Address:     address,
		MovedFrom:   movedFrom,
		KeepsOld:    slices.Contains(details.Actions, tfjson.ActionForget),
		Action:      actionOf(details.Actions),
		Importing:   details.Importing != nil,
		Deposed:     decoded.DeposedKey != "",
		Tainted:     decoded.ActionReason == tfjson.ActionReasonReplaceBecauseTainted,
		IsTriggered: decoded.ActionReason == tfjson.ActionReasonReplaceByTriggers,
		Before:      before,
		After:       before,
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
	// Terraform creates first, and OpenTofu forgets first.
	createsAndForgets := slices.Equal(slices.Sorted(slices.Values(actions)), []tfjson.Action{tfjson.ActionCreate, tfjson.ActionForget})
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
	case actions.Replace(), createsAndForgets:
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
