package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// The oracle asks Terraform itself, and shares no code with the product.

const stateFile = "terraform.tfstate"

func (s *site) tryTerraform(args ...string) outcome {
	s.t.Helper()
	return s.finish(s.command(s.program, args...))
}

func (s *site) terraform(args ...string) string {
	s.t.Helper()
	o := s.tryTerraform(args...)
	if o.status != 0 {
		s.t.Fatalf("%s %s exited with %d\n%s\n%s", s.program, strings.Join(args, " "), o.status, o.stdout, o.stderr)
	}
	return o.stdout
}

// planned is what a plain plan says.
type planned struct {
	Add, Change, Remove, Import int
	actions                     map[string]string // by address
	noChanges                   bool
}

func (s *site) plan(args ...string) planned {
	s.t.Helper()
	o := s.tryTerraform(append([]string{"plan", "-json", "-input=false", "-lock=false", "-detailed-exitcode"}, args...)...)
	plan, summarised := planned{actions: map[string]string{}, noChanges: o.status == 0}, false
	var diagnostics strings.Builder
	for line := range strings.Lines(o.stdout) {
		var event struct {
			Type   string
			Change struct {
				Resource struct{ Addr string }
				Action   string
			}
			Changes *planned
		}
		event.Changes = &plan
		noError(s.t, json.Unmarshal([]byte(line), &event))
		switch event.Type {
		case "planned_change":
			plan.actions[event.Change.Resource.Addr] = event.Change.Action
		case "change_summary":
			summarised = true
		case "diagnostic":
			diagnostics.WriteString(line)
		}
	}
	if o.status == 1 || !summarised {
		s.t.Fatalf("the plan failed:\n%s\n%s", &diagnostics, o.stderr)
	}
	return plan
}

// requireAdopted requires a plan that adds and destroys nothing and leaves volumes, keys, objects and listeners alone,
// and that nothing has written to AWS.
func (s *site) requireAdopted(args ...string) planned {
	s.t.Helper()
	plan := s.plan(args...)
	equal(s.t, "to add", plan.Add, 0)
	equal(s.t, "to destroy", plan.Remove, 0)
	for address, action := range plan.actions {
		for _, untouchable := range []string{"aws_ebs_volume.", "aws_key_pair.", "aws_s3_object.", "aws_lb_listener."} {
			if strings.Contains(address, untouchable) {
				s.t.Errorf("the plan would %s %s", action, address)
			}
		}
	}
	s.requireNoWrites()
	return plan
}

// updatedTemplates lists the launch templates that the plan changes, sorted.
func (p planned) updatedTemplates() string {
	addresses := slices.Sorted(maps.Keys(p.actions))
	return strings.Join(slices.DeleteFunc(addresses, func(address string) bool { return !strings.HasPrefix(address, "aws_launch_template.") }), " ")
}

func (s *site) requireNoChanges() {
	s.t.Helper()
	if plan := s.plan(); !plan.noChanges {
		s.t.Errorf("the plan has changes: %v", plan.actions)
	}
}

func (s *site) requireNoWrites() {
	s.t.Helper()
	if writes := must(s.lab.Calls())(s.t).Writes; len(writes) > 0 {
		s.t.Errorf("AWS was written to: %v", writes)
	}
}

// state is a state file, as far as the tests read and edit one.
type state struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version"`
	Serial           int             `json:"serial"`
	Lineage          string          `json:"lineage"`
	Outputs          json.RawMessage `json:"outputs"`
	Resources        []stateResource `json:"resources"`
}

type stateResource struct {
	Module    string                       `json:"module,omitempty"`
	Mode      string                       `json:"mode"`
	Type      string                       `json:"type"`
	Name      string                       `json:"name"`
	Provider  string                       `json:"provider"`
	Instances []map[string]json.RawMessage `json:"instances"`
}

func (r stateResource) address() string { return addrs.Join(r.Module, r.Type+"."+r.Name) }

func (s *site) parseState(text string) *state {
	s.t.Helper()
	var parsed state
	noError(s.t, json.Unmarshal([]byte(text), &parsed))
	return &parsed
}

func (s *site) state() *state {
	s.t.Helper()
	return s.parseState(s.read(stateFile))
}

func (s *site) editState(edit func(*state)) {
	s.t.Helper()
	edited := s.state()
	edit(edited)
	s.write(stateFile, string(must(json.Marshal(edited))(s.t)))
}

func (st *state) resource(address string) *stateResource {
	for i, r := range st.Resources {
		if r.address() == address {
			return &st.Resources[i]
		}
	}
	panic("the state lacks " + address)
}

// attribute returns the JSON of an attribute.
func (st *state) attribute(address, name string) string {
	var attributes map[string]json.RawMessage
	_ = json.Unmarshal(st.resource(address).Instances[0]["attributes"], &attributes)
	return string(attributes[name])
}

// ids returns the ID of every managed instance, by address.
func (st *state) ids() map[string]string {
	ids := map[string]string{}
	for _, r := range st.Resources {
		for _, instance := range r.Instances {
			var attributes struct{ ID string }
			_ = json.Unmarshal(instance["attributes"], &attributes)
			address := r.address()
			if key := instance["index_key"]; key != nil {
				address += fmt.Sprintf("[%s]", key)
			}
			if r.Mode == "managed" {
				ids[address] = attributes.ID
			}
		}
	}
	return ids
}

// addOrphan puts a resource into the state that no configuration declares, so that an import has something to write
// and takes only one plan.
func (s *site) addOrphan() {
	s.t.Helper()
	s.editState(func(st *state) {
		st.Resources = append(st.Resources, stateResource{
			Mode: "managed", Type: "aws_iam_user", Name: "deploy", Provider: st.resource(vpc).Provider,
			Instances: instanceOf(`{"id": "deploy", "name": "deploy"}`),
		})
	})
}

func instanceOf(attributes string) []map[string]json.RawMessage {
	return []map[string]json.RawMessage{{"schema_version": []byte("0"), "attributes": []byte(attributes)}}
}

var fixtureSize = func() int {
	content, _ := os.ReadFile("../../../testdata/cluster/kubernetes.tf")
	return strings.Count(string(content), "\nresource ")
}()

// Addresses of the fixture.
const (
	etcdMain   = "aws_ebs_volume.a-etcd-main-demo-example-com"
	etcdMainB  = "aws_ebs_volume.b-etcd-main-demo-example-com"
	etcdEvents = "aws_ebs_volume.a-etcd-events-demo-example-com"
	etcdCilium = "aws_ebs_volume.a-etcd-cilium-demo-example-com"
	vpc        = "aws_vpc.demo-example-com"
	keyPair    = "aws_key_pair.kubernetes-demo-example-com"
	nodes      = "aws_autoscaling_group.nodes-demo-example-com"
	template   = "aws_launch_template.nodes-demo-example-com"
	hook       = "aws_autoscaling_lifecycle_hook.nodes-demo-example-com"
	spec       = "aws_s3_object.cluster-completed-spec"
	discovery  = "aws_s3_object.discovery-json"
	listener   = "aws_lb_listener.api-demo-example-com-443"
	httpsRule  = "aws_security_group_rule.nodes-https"
	orphan     = "aws_iam_user.deploy"
)
