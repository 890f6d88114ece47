package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/stage"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const controlPlaneGroup = "control-plane.masters.demo.example.com"

// at is the fixture with its control plane and its workers at two versions of Kubernetes.
func at(t *testing.T, controlPlane, workers string) draft {
	t.Helper()
	d := fixture().draft(t)
	d.regenerate("*completed*", `1\.34\.7`, controlPlane)
	d.regenerate("*nodeupconfig*control-plane*", `1\.34\.7`, controlPlane)
	d.regenerate("*nodeupconfig*nodes*", `1\.34\.7`, workers)
	return d
}

// launchedFrom is what AWS says where the control plane's one instance has booted from a draft.
func launchedFrom(d draft, isOutdated bool) cloud.Facts {
	userData, err := os.ReadFile(filepath.Join(d.dir, "data", "user_data-control-plane"))
	d.check(err)
	facts := liveFacts()
	facts.Instances = map[string][]cloud.Instance{controlPlaneGroup: {{ID: "i-1", IsOutdated: isOutdated, UserData: string(userData)}}}
	return facts
}

// firstStage assesses a stage, with a targeted plan as Terraform would make it. That also has the changes in pulledIn.
func firstStage(whole *tfplan.Plan, name string, evidence gate.Evidence, policy gate.Policy, pulledIn ...addrs.Address) gate.Assessment {
	first := stage.Of(whole, name)
	targeted := &tfplan.Plan{Incomplete: true}
	for _, change := range whole.Changes {
		if slices.Contains(first.Targets, change.Address) || slices.Contains(pulledIn, change.Address) {
			targeted.Changes = append(targeted.Changes, change)
		}
	}
	return gate.Assess(gate.Change{Plan: first.LaidOver(targeted), Stage: first}, evidence, policy)
}

func withCode(assessment gate.Assessment, code diag.Code) diag.Findings {
	return assessment.Findings.Where(func(f *diag.Finding) bool { return f.Code == code })
}

func requireSaid(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(oneLine(text), part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestWorkersWaitForTheControlPlanesRoll(t *testing.T) {
	old, half, whole, next := at(t, "1.34.7", "1.34.7"), at(t, "1.35.5", "1.34.7"), at(t, "1.35.5", "1.35.5"), at(t, "1.36.1", "1.34.7")
	retyped := at(t, "1.35.5", "1.34.7")
	retyped.rewrite("data/user_data-control-plane", `\z`, "# the same node configuration\n")
	denied := launchedFrom(old, true)
	denied.Instances[controlPlaneGroup][0].UserData = ""

	for name, c := range map[string]struct {
		before, after draft
		facts         cloud.Facts
		want          string
		isUnchecked   bool
	}{
		"both rise":                         {before: old, after: whole, facts: launchedFrom(old, false), want: "warning version-skew"},
		"the control plane rises":           {before: old, after: half, facts: launchedFrom(old, false)},
		"workers rise after the roll":       {before: half, after: whole, facts: launchedFrom(half, false)},
		"workers rise before the roll":      {before: half, after: whole, facts: launchedFrom(old, true), want: skew},
		"the group has not got its version": {before: half, after: whole, facts: launchedFrom(old, false), want: skew},
		"only the template is newer":        {before: half, after: whole, facts: launchedFrom(retyped, true)},
		"workers take a patch":              {before: half, after: at(t, "1.35.5", "1.34.8"), facts: launchedFrom(old, true)},
		"it rises again before its roll":    {before: half, after: next, facts: launchedFrom(old, true), want: skew},
		"AWS was not read":                  {before: half, after: whole, facts: liveFacts(), isUnchecked: true},
		"the user data was denied":          {before: half, after: whole, facts: denied, isUnchecked: true},
	} {
		assessment := assess(planOf(t, c.before.dir, c.after.dir), c.facts)
		isUnchecked := slices.ContainsFunc(assessment.NotChecked, func(check string) bool { return strings.HasPrefix(check, "version-skew") })
		if got := verdictOfNeeds(assessment); got != c.want || isUnchecked != c.isUnchecked {
			t.Errorf("%s: got %q and %q, want %q:\n%s", name, got, assessment.NotChecked, c.want, goldenText(assessment))
		}
	}
}

func TestPendingRoll(t *testing.T) {
	d := fixture().draft(t)
	quiet := planOf(t, d.dir, d.dir)
	if found := withCode(assess(quiet, launchedFrom(d, false)), diag.CodePendingRoll); len(found) > 0 {
		t.Errorf("with no outdated instance: %v", found)
	}

	evidence := gate.Evidence{Facts: launchedFrom(d, true)}
	failing := gate.Policy{Standing: allow.Policy{FailOn: []diag.Code{diag.CodePendingRoll}}}
	allowing := failing
	allowing.Allow = allow.Rules{{Code: diag.CodePendingRoll, Group: "control-plane"}}
	for name, c := range map[string]struct {
		policy gate.Policy
		passes bool
	}{
		"by default": {gate.Policy{Strict: true}, true}, "failed on": {failing, false},
		"allowed": {allowing, true}, "in an adoption": {failing.ForAdoption(nil), true},
	} {
		assessment := gate.Assess(gate.Change{Plan: quiet}, evidence, c.policy)
		if assessment.Passed() != c.passes || len(withCode(assessment, diag.CodePendingRoll)) != 1 {
			t.Errorf("%s: %v", name, assessment.Findings)
		}
	}
	fixOf := func(facts cloud.Facts) string {
		return withCode(assess(quiet, facts), diag.CodePendingRoll)[0].Fix.String()
	}
	requireSaid(t, fixOf(evidence.Facts), "kops rolling-update cluster --name demo.example.com --instance-group control-plane")
	evidence.Facts.Images["ami-785db401"] = cloud.Image{}
	requireSaid(t, fixOf(evidence.Facts), "First make sure that new nodes can boot")
}

func TestControlPlaneStage(t *testing.T) {
	old := at(t, "1.34.7", "1.34.7")
	evidence := gate.Evidence{Facts: launchedFrom(old, false)}
	unattended := gate.Policy{Standing: allow.Policy{FailOn: []diag.Code{diag.CodeVersionSkew}}}
	upgraded := func(edit func(draft)) *tfplan.Plan {
		d := at(t, "1.35.5", "1.35.5")
		edit(d)
		return planOf(t, old.dir, d.dir)
	}
	upgrade := upgraded(func(draft) {})

	if whole := gate.Assess(gate.Change{Plan: upgrade}, evidence, unattended); whole.Passed() || review.Of(whole).FirstStage != shell.ControlPlaneStage {
		t.Errorf("the whole plan: %v, and the stage %q", whole.Findings, review.Of(whole).FirstStage)
	}
	first := firstStage(upgrade, shell.ControlPlaneStage, evidence, unattended)
	if !first.Passed() || len(first.Held) == 0 {
		t.Fatalf("the stage: %v, and %v held", first.Findings, first.Held)
	}
	requireEachChangeOnce(t, upgrade, first)
	requireSaid(t, reviewText(first), "still 1.34.7 on the workers, until the next stage", "Held back nodes Kubernetes 1.34.7 -> 1.35.5",
		"--name demo.example.com \\ --instance-group control-plane 3. Then go on")

	pulled := firstStage(upgrade, shell.ControlPlaneStage, evidence, gate.Policy{}, first.Held[0])
	if found := withCode(pulled, diag.CodePlanIncomplete); len(found) != 1 || found[0].Address != first.Held[0] || pulled.Passed() {
		t.Errorf("with a worker's change pulled in: %v", pulled.Findings)
	}

	noImage := upgraded(func(d draft) { d.override("aws_launch_template.$NODES", `image_id = "ami-gone"`) })
	requireSaid(t, fmt.Sprint(firstStage(noImage, shell.ControlPlaneStage, evidence, gate.Policy{}).Findings.Errors()),
		"In the next stage: Group nodes would have an image that does not exist")

	// The flags that the stage has used up do not go on to the rest, and those for the rest do.
	rule, _ := allow.Parse("outage:*")
	allowed := firstStage(noImage, shell.ControlPlaneStage, evidence, gate.Policy{Allow: allow.Rules{rule}})
	requireSaid(t, review.Of(allowed).StepsAfterTheApply().String(), "check --save-plan tfplan --allow outage:aws_launch_template.nodes-demo-example-com")

	newKey := upgraded(func(d draft) {
		d.rewrite("kubernetes.tf", `kubernetes-$C`, "other")
		d.override("aws_key_pair.other", `key_name = "other"`)
	})
	ofTheSplit := withCode(firstStage(newKey, shell.ControlPlaneStage, evidence, gate.Policy{}), diag.CodeOutage)
	if len(ofTheSplit) != 1 || !strings.Contains(ofTheSplit[0].Fix.String(), "only of splitting the plan") {
		t.Errorf("with the key pair of the held workers deleted: %v", ofTheSplit)
	}
}

func TestStageKeepsWhatIsMovedOrImported(t *testing.T) {
	d := fixture().draft(t)
	plan := planOf(t, d.dir, d.dir)
	from := addrs.Address{Type: plan.Changes[0].Address.Type, Name: "old"}
	plan.Changes[0].MovedFrom, plan.Changes[len(plan.Changes)-1].Importing = from, true
	targets := stage.Of(plan, shell.ControlPlaneStage).Targets
	for _, address := range []addrs.Address{from, plan.Changes[0].Address, plan.Changes[len(plan.Changes)-1].Address} {
		if !slices.Contains(targets, address) {
			t.Errorf("%s is not among %v", address, targets)
		}
	}
}

func TestKubeProxyThatWentAheadIsNoNews(t *testing.T) {
	ahead := at(t, "1.35.5", "1.34.7")
	ahead.regenerate("*nodeupconfig*nodes*", `kube-proxy:v1\.34\.7`, "kube-proxy:v1.35.5")
	if text := reviewText(at(t, "1.35.5", "1.35.5").assess(ahead)); strings.Contains(text, "kube-proxy") {
		t.Errorf("the second round says:\n%s", text)
	}
}

func TestSecondRoundIsDueUntilItIsDone(t *testing.T) {
	old, half, whole := at(t, "1.34.7", "1.34.7"), at(t, "1.35.5", "1.34.7"), at(t, "1.35.5", "1.35.5")
	for _, c := range []struct {
		before, after draft
		isDue         bool
	}{{old, half, true}, {half, half, true}, {half, whole, false}, {old, whole, false}, {whole, whole, false}} {
		if text := oneLine(reviewText(c.after.assess(c.before))); strings.Contains(text, "second round of generate") != c.isDue {
			t.Errorf("due is %v, and the review says: %s", c.isDue, text)
		}
	}
}
