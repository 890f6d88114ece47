package oracle

import (
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// The second oracle. Each resource is deleted, and each attribute and setting is blanked and given a wrong value.
// testdata/may-pass.txt lists what may then pass with no finding, and why.
func TestNoBlindSpot(t *testing.T) {
	t.Parallel()
	requireNoBlindSpot(t, fixture().dir)
}

// mutation is a plan with one thing wrong.
type mutation struct {
	path    string // as the list has it
	changes []tfplan.Change
}

func mutationsOf(base *tfplan.Plan) []mutation {
	var mutations []mutation
	for _, change := range oneOfEachKind(base.Changes) {
		if strings.Contains(change.Address.Name, "bastion") {
			continue // which is only for SSH, so no need rests on it
		}
		deleted := tfplan.Change{Address: change.Address, Action: tfplan.Delete, Before: change.Before}
		mutations = append(mutations, mutation{"delete " + kindOf(change), []tfplan.Change{deleted}})
		mutations = slices.Concat(mutations, ofAttributes(change), ofSettings(change, base))
	}
	return mutations
}

func requireNoBlindSpot(t *testing.T, dir string) {
	base := planOf(t, dir, dir)
	mutations := mutationsOf(base)
	var passed []string
	for _, m := range mutations {
		plan := &tfplan.Plan{Changes: slices.Clone(base.Changes)}
		for _, change := range m.changes {
			plan.Changes[slices.IndexFunc(plan.Changes, func(c tfplan.Change) bool { return c.Address == change.Address })] = change
		}
		// A delete is an error by itself, so it counts only if the gate also sees what follows from it.
		isNoticed := slices.ContainsFunc(assess(plan, liveFacts()).Findings, func(f *diag.Finding) bool {
			return !slices.Contains([]diag.Code{diag.CodeDestroy, diag.CodeRollingUpdate, diag.CodeAtRisk}, f.Code) ||
				f.Code == diag.CodeAtRisk && strings.Contains(f.Message, "would")
		})
		if !isNoticed {
			passed = append(passed, m.path)
		}
	}
	t.Logf("%d mutations, of which %d pass, at %d paths", len(mutations), len(passed), len(words.Union(passed)))
	if unlisted, _ := words.Compare(mayPass(t), words.Union(passed)); len(unlisted) > 0 {
		t.Errorf("these pass with no finding:\n%s", strings.Join(unlisted, "\n"))
	}
}

// mayPass reads lines of a path and the ways in which it may be mutated.
func mayPass(t *testing.T) []string {
	listed, err := os.ReadFile(filepath.Join(lab.Root(), "testdata", "may-pass.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var allowed []string
	for line := range strings.Lines(string(listed)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] != "#" {
			allowed = append(allowed, list.Map(fields[1:], func(way string) string { return way + " " + fields[0] })...)
		}
	}
	return allowed
}

var particular = regexp.MustCompile(`-?(demo|prod|privatecalico)-example-com|(us|eu)-(east|west|test)-1[a-c]|^[abc]-|-[ab]\b|-[a-z0-9]{6}$|-[0-9a-f]{32}|-k8s-1-\d+`)

// kindOf is a resource's address without its cluster and its zone.
func kindOf(change tfplan.Change) string {
	return change.Address.Type + "." + strings.Trim(particular.ReplaceAllString(change.Address.Name, ""), "-")
}

func oneOfEachKind(changes []tfplan.Change) []tfplan.Change {
	isSeen := map[string]bool{}
	return list.Where(changes, func(change tfplan.Change) bool {
		wasSeen := isSeen[kindOf(change)]
		isSeen[kindOf(change)] = true
		return !wasSeen
	})
}

// updated is a change to another object, as Terraform would plan it.
func updated(change tfplan.Change, after attrs.Attributes) tfplan.Change {
	change.Action, change.After = tfplan.Update, after
	change.Diffs = tfplan.Between(change.Before, after)
	for i, diff := range change.Diffs {
		change.Diffs[i].Replaces = catalog.Replaces(change, diff)
	}
	if slices.ContainsFunc(change.Diffs, func(diff tfplan.Diff) bool { return diff.Replaces }) {
		change.Action = tfplan.Replace
	}
	return change
}

var givenByAWS = strings.Fields("id arn dns_name zone_id latest_version desired_capacity")

func ofAttributes(change tfplan.Change) []mutation {
	var mutations []mutation
	subject := change.Address.Type
	if catalog.IsObject(subject) { // whose meaning lies in which one it is
		subject = kindOf(change)
	}
	for _, name := range slices.Sorted(maps.Keys(change.Before)) {
		if slices.Contains(givenByAWS, name) {
			continue
		}
		for _, v := range variantsOf(name, change.Before[name]) {
			after := maps.Clone(change.Before)
			after[name] = v.value
			if mutated := updated(change, after); len(mutated.Diffs) > 0 {
				mutations = append(mutations, mutation{v.way + " " + subject + "." + v.path, []tfplan.Change{mutated}})
			}
		}
	}
	return mutations
}

type variant struct {
	way, path string
	value     cty.Value
}

// variantsOf returns a value with each of its parts blank, and with each wrong. Tags count as one part.
func variantsOf(path string, value cty.Value) []variant {
	var variants []variant
	switch {
	case !value.IsKnown() || value.IsNull() || value.IsMarked():
	case strings.HasSuffix(path, "tags"):
		variants = []variant{{"blank", path, cty.EmptyObjectVal}}
	case attrs.IsMap(value):
		for _, key := range slices.Sorted(maps.Keys(value.AsValueMap())) {
			for _, v := range variantsOf(path+"."+key, value.AsValueMap()[key]) {
				members := value.AsValueMap()
				members[key] = v.value
				variants = append(variants, variant{v.way, v.path, cty.ObjectVal(members)})
			}
		}
	case attrs.IsList(value) && value.LengthInt() > 0:
		variants = []variant{{"blank", path, cty.EmptyTupleVal}}
		for _, v := range variantsOf(path, value.AsValueSlice()[0]) {
			variants = append(variants, variant{v.way, v.path, cty.TupleVal(append([]cty.Value{v.value}, value.AsValueSlice()[1:]...))})
		}
	case value.Type() == cty.Bool:
		variants = []variant{{"wrong", path, value.Not()}}
	case value.Type() == cty.Number:
		variants = []variant{{"blank", path, cty.Zero}, {"wrong", path, cty.NumberIntVal(7)}}
	case value.Type() == cty.String:
		variants = []variant{{"blank", path, cty.StringVal("")}, {"wrong", path, cty.StringVal(wrongText(value.AsString()))}}
	}
	return variants
}

// wrongText keeps the shape of a text, so that it can still be read.
func wrongText(text string) string {
	_, notRange := netip.ParsePrefix(text)
	_, notNumber := strconv.Atoi(text)
	switch {
	case text == "true" || text == "false":
		return strconv.FormatBool(text == "false")
	case notRange == nil:
		return "203.0.113.0/28"
	case notNumber == nil:
		return "7"
	default:
		return "wrong"
	}
}
