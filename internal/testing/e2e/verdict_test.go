package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// realPlans are what Terraform or OpenTofu printed for edits of the adopted fixture.
type realPlans struct{ fatal, allowable, safe, errored, targeted, binary, stream, state string }

const (
	hostileKey  = `a\"<b>|$${c}::d\ne`
	otherDoomed = `terraform_data.own["` + hostileKey + `"]`
	route       = "aws_route.route-0-0-0-0--0"
)

func plansOf(t *testing.T, program string) realPlans {
	t.Helper()
	return once(t, "the plans of "+program, func() (plans realPlans) {
		s := adoptedFixture(t)
		if s.program = program; program == "tofu" {
			s.terraform("init")
		}
		generated, pins := s.read("kubernetes.tf"), s.read(tfconfig.OverrideFile)
		// The state is fresh, and each edit starts from the generated files.
		show := func(args ...string) string {
			s.remove("tfplan")
			s.tryTerraform(append([]string{"plan", "-refresh=false", "-out=tfplan"}, args...)...)
			defer s.write("kubernetes.tf", generated)
			defer s.remove("own.tf")
			return s.terraform("show", "-json", "tfplan")
		}

		s.set(template, "instance_type", `"t3.large"`)
		s.write("own.tf", `resource "terraform_data" "new" { input = "SECRET" }`)
		plans.safe, plans.binary = show(), s.read("tfplan")
		s.set(etcdMain, "encrypted", "false")
		plans.errored = show()
		if program == "terraform" { // OpenTofu's JSON does not say that a plan was targeted
			plans.targeted, plans.state = show("-target="+vpc), s.terraform("show", "-json")
			plans.stream = s.terraform("plan", "-refresh=false", "-json")
		}

		s.remove(tfconfig.OverrideFile)
		s.undeclare(etcdMain, etcdMainB)
		s.write("own.tf", "removed {\n from = "+etcdMainB+"\n lifecycle { destroy = false }\n}")
		s.set(etcdEvents, "encrypted", "false")
		s.set(etcdCilium, `"k8s.io/etcd/cilium"`, `"`+hostileKey+`"`)
		plans.fatal = show()

		s.write(tfconfig.OverrideFile, pins)
		s.editState(func(st *state) {
			st.Resources = append(st.Resources, stateResource{
				Mode: "managed", Type: "terraform_data", Name: "own", Provider: `provider["terraform.io/builtin/terraform"]`,
				Instances: []map[string]json.RawMessage{{"index_key": []byte(`"a\"<b>|${c}::d\ne"`), "attributes": []byte(`{"id": "1"}`)}},
			})
		})
		s.set(etcdMain, "size", "30")
		s.set(hook, "name", `"renamed"`)
		s.set(route, "gateway_id", `"igw-0123"`)
		s.write("own.tf", "resource \"aws_ebs_volume\" \"new\" {\n availability_zone = \"eu-west-1b\"\n size = 20\n tags = { \"k8s.io/etcd/main\" = \"c/a,b,c\" }\n}")
		plans.allowable = show()
		return plans
	})
}

// offline is a site with the fixture's configuration, and with neither AWS nor Terraform.
func offline(t *testing.T) *site {
	t.Helper()
	s := fixture(t)
	s.env = []string{"PATH=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}
	return s
}

func (s *site) judge(status int, plan string, args ...string) outcome {
	s.t.Helper()
	s.write("plan.json", plan)
	return s.run(status, append([]string{"check", "--plan-json", "plan.json"}, args...)...)
}

func (o outcome) requireFindings(want ...string) {
	o.t.Helper()
	var got []string
	for _, f := range o.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Address)))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		o.t.Error(diff)
	}
}

func TestVerdictTable(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			plans, s := plansOf(t, program), offline(t)
			pins := adoptedFixture(t).read(tfconfig.OverrideFile)
			s.judge(0, plans.safe).finding(diag.CodeUnguarded, "kops-adopt import")
			s.write(tfconfig.OverrideFile, pins)
			rows := func(severity string, table map[string]string) (findings, allowances []string) {
				for address, code := range table {
					findings, allowances = append(findings, severity+" "+code+" "+address), append(allowances, "--allow="+code+":"+address)
				}
				return findings, allowances
			}

			fatal := map[string]string{etcdMain: "etcd-destroy", etcdMainB: "etcd-forget", etcdEvents: "etcd-replace", etcdCilium: "etcd-retag"}
			errors, allowances := rows("error", fatal)
			// That plan was made without the pins.
			errors = append(errors, "note rolling-update "+template, "warning rolling-update aws_launch_template.control-plane-masters-demo-example-com")
			errors = append(errors, "error outage "+etcdCilium) // etcd-manager would no longer find it
			s.judge(2, plans.fatal).requireFindings(errors...)
			for address := range fatal {
				allowances = append(allowances, "--allow=destroy:"+address, "--allow=replace:"+address, "--allow=etcd-update:"+address)
			}
			s.judge(2, plans.fatal, allowances...).requireFindings(append(errors, slices.Repeat([]string{"warning unused-allow"}, len(allowances))...)...)

			allowable := map[string]string{etcdMain: "etcd-update", "aws_ebs_volume.new": "etcd-create", hook: "replace", otherDoomed: "destroy"}
			errors, allowances = rows("error", allowable)
			// Both the nodes and the API's clients take that route.
			ofRoute := []string{"warning traffic " + route, "warning unreviewed " + route, "warning unreviewed " + route}
			notes, _ := rows("note", allowable)
			s.judge(2, plans.allowable).requireFindings(append(errors, ofRoute...)...)
			s.judge(2, plans.allowable, allowances[1:]...)
			s.judge(0, plans.allowable, allowances...).requireFindings(append(notes, ofRoute...)...)

			safe := s.judge(0, plans.safe, "--verbose")
			safe.requireFindings("note rolling-update " + template)
			contains(t, safe.stdout, "instance_type", "t3.large", "create terraform_data.new", "Not checked", "duplicate")
			s.judge(2, plans.safe, "--strict").requireFindings("error change "+template, "error change terraform_data.new", "note rolling-update "+template)

			s.judge(2, plans.errored).requireFindings("error plan-incomplete", "error etcd-replace "+etcdMain)
			s.judge(2, strings.Replace(plans.safe, `"actions":["create"]`, `"actions":["transmute"]`, 1)).
				requireFindings("error unknown-action terraform_data.new", "note rolling-update "+template)

			s.set("aws_sqs_queue.demo-example-com-nth", "message_retention_seconds", "300\n  max_message_size = 2048")
			s.judge(2, plans.safe).requireFindings("error stale-pin aws_sqs_queue.demo-example-com-nth", "note rolling-update "+template)
		})
	}
}

func TestWhatIsNoWholePlanNeverPasses(t *testing.T) {
	t.Parallel()
	plans, s := plansOf(t, "terraform"), offline(t)
	s.judge(2, plans.targeted).finding(diag.CodePlanIncomplete, "-target")
	for input, what := range map[string]string{
		plans.binary: "binary plan", plans.stream: "plan -json", plans.state: "a state", adoptedFixture(t).read(stateFile): "a state file",
		"": "empty", plans.safe[:len(plans.safe)/2]: "cut off",
	} {
		s.judge(1, input).finding(diag.CodeBadPlan, what, "terraform show -json")
	}

	piped := s.command(binary, "check", "--plan-json", "-")
	piped.Stdin = strings.NewReader(plans.fatal)
	equal(t, "the exit status for a plan on stdin", s.finish(piped).status, 2)
}

func TestFormatsOfARealPlan(t *testing.T) {
	t.Parallel()
	plans, s := plansOf(t, "terraform"), offline(t)
	before, _, _ := strings.Cut(s.read("kubernetes.tf"), `"a-etcd-main-`)
	line := strings.Count(before, "\n") + 1
	in := func(format string) string { return s.judge(2, plans.allowable, "--format", format).stdout }

	contains(t, in("github"), fmt.Sprintf("::error file=kubernetes.tf,line=%d,title=kops-adopt etcd-update::", line), otherDoomed)
	contains(t, in("sarif"), fmt.Sprintf(`"startLine": %d`, line))
	contains(t, in("markdown"), "```text\n", otherDoomed)
	var junit struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	noError(t, xml.Unmarshal([]byte(in("junit")), &junit))
	contains(t, fmt.Sprint(junit), "destroy "+otherDoomed)

	for _, format := range []string{"text", "json", "markdown"} {
		text := s.judge(0, plans.safe, "--format", format).stdout
		equal(t, format+" has a word that Atlantis takes for a refusal, or a secret", strings.Contains(text, "fail") || strings.Contains(text, "SECRET"), false)
	}
}
