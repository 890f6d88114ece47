package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestPinAllHidesNoLaterChange(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.ok("check", "--strict")

	s.set(template, "instance_type", `"t3.large"`)
	s.write("data/cluster-completed.spec", "changed\n")
	if diff := cmp.Diff(map[string]string{template: "update", spec: "update"}, s.plan().actions); diff != "" {
		t.Error(diff)
	}
}

func TestRemovedInstanceGroup(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.undeclare(nodes, template, hook)
	s.stops(2, diag.CodeStalePin, "check")
	equal(t, "orphans", s.stops(2, diag.CodeOrphan, "import", "--yes").count(match.StatusOrphan), 3)
	equal(t, "orphans that the pattern misses", s.stops(2, diag.CodeOrphan, "import", "--yes", "--forget", "aws_autoscaling_*").count(match.StatusOrphan), 1)

	o := s.ok("import", "--yes", "--forget", "*.nodes-demo-example-com", "--forget", "typo")
	o.finding(diag.CodeUnusedForget, "typo")
	equal(t, "forgotten", o.count(match.StatusForget), 3)
	equal(t, "in the state", len(s.state().ids()), fixtureSize-3)
	equal(t, "the group is still pinned", strings.Contains(s.read(tfconfig.OverrideFile), `"nodes-demo`), false)
	s.requireNoChanges()
	s.requireNoWrites()
}

// Addresses of an older kOps, hand imports with their traps, and resources of the user's own, all in one state.
func TestLongHalfAdoptedState(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.write("own.tf", `
resource "terraform_data" "own" {
  for_each = toset(["a", "b"])
  input    = each.key
}
resource "terraform_data" "renamed" {}
moved {
  from = terraform_data.before
  to   = terraform_data.renamed
}`)
	ownInstance := func(key string) map[string]json.RawMessage {
		value := `{"value": "` + key + `", "type": "string"}`
		return map[string]json.RawMessage{
			"index_key": []byte(`"` + key + `"`), "schema_version": []byte("0"),
			"attributes": []byte(`{"id": "` + key + `", "input": ` + value + `, "output": ` + value + `, "triggers_replace": null}`),
		}
	}
	const builtin = `provider["terraform.io/builtin/terraform"]`
	own := []stateResource{
		{Mode: "managed", Type: "terraform_data", Name: "own", Provider: builtin, Instances: []map[string]json.RawMessage{ownInstance("a"), ownInstance("b")}},
		{Mode: "managed", Type: "terraform_data", Name: "before", Provider: builtin, Instances: []map[string]json.RawMessage{{"schema_version": []byte("0"), "attributes": []byte(`{"id": "c"}`)}}},
	}
	want := s.state().ids()
	s.editState(func(st *state) {
		edit := func(address, old, replacement string) {
			instance := st.resource(address).Instances[0]
			instance["attributes"] = []byte(strings.Replace(string(instance["attributes"]), old, replacement, 1))
		}
		edit(keyPair, st.attribute(keyPair, "public_key"), "null")
		edit("aws_route53_record.api-demo-example-com", `"zone_id": "/hostedzone/`, `"zone_id": "`)
		edit("aws_security_group_rule.nodes-ipip", `"to_port": 65535`, `"to_port": 0`)
		st.resource("aws_route.route-0-0-0-0--0").Name = "0-0-0-0--0"
		st.resource("aws_vpc_ipv4_cidr_block_association.cidr-10-1-0-0--16").Name = "10-1-0-0--16"
		st.resource(etcdMain).Name = "tfer--vol"
		st.resource(nodes).Module = "module.old"
		st.resource(spec).Type = "aws_s3_bucket_object"
		st.Resources = append(slices.DeleteFunc(st.Resources, func(r stateResource) bool { return r.Type == "aws_subnet" }), own...)
	})
	before := s.read(stateFile)

	o := s.ok("import", "--yes", "--backup", "before.tfstate")
	equal(t, "moves", o.count(match.StatusMove), 5)
	equal(t, "imports", o.count(match.StatusImport), 4)
	equal(t, "the backup", s.read("before.tfstate"), before)
	after := s.state()
	equal(t, "lineage", after.Lineage, s.parseState(before).Lineage)
	for address, id := range want {
		equal(t, address, after.ids()[address], id)
	}
	for _, resource := range own {
		for i, instance := range resource.Instances {
			var then, now any
			noError(t, json.Unmarshal(instance["attributes"], &then))
			noError(t, json.Unmarshal(after.resource(resource.address()).Instances[i]["attributes"], &now))
			equal(t, resource.address(), cmp.Diff(then, now), "")
		}
	}
	equal(t, "the plan", cmp.Diff(map[string]string{"terraform_data.renamed": "move"}, s.plan().actions), "")

	s.addOrphan()
	for _, name := range []string{"before.tfstate", stateFile} {
		s.stops(1, diag.CodeUsage, "import", "--yes", "--forget", orphan, "--backup", name)
	}
	equal(t, "the backup", s.read("before.tfstate"), before)
}

func TestLongRootMovedIntoAModule(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	before := s.state().ids()
	noError(t, os.Mkdir(s.path("kops"), 0o755))
	for _, name := range []string{"kubernetes.tf", "data", tfconfig.OverrideFile} {
		noError(t, os.Rename(s.path(name), s.path("kops/"+name)))
	}
	s.replace("kops/kubernetes.tf", `"configuration_aliases".*`, "")
	s.write("main.tf", `module "kops" { source = "./kops" }`)

	equal(t, "moves", s.ok("import", "--yes").count(match.StatusMove), fixtureSize)
	after := s.state().ids()
	for address, id := range before {
		equal(t, address, after["module.kops."+address], id)
	}
	s.requireNoChanges()
}

func TestConflicts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edit         func(*state)
		address, fix string
	}{
		"swapped volumes": {func(st *state) {
			a, b := st.resource(etcdMain), st.resource(etcdEvents)
			a.Instances, b.Instances = b.Instances, a.Instances
		}, etcdMain, "terraform state rm"},
		"one object at two addresses": {func(st *state) {
			twice := *st.resource(vpc)
			twice.Name = "twice"
			st.Resources = append(st.Resources, twice)
		}, "aws_vpc.twice", "--forget aws_vpc.twice"},
		"tainted": {func(st *state) { st.resource(etcdMain).Instances[0]["status"] = []byte(`"tainted"`) }, etcdMain, "terraform untaint"},
		"deposed": {func(st *state) {
			deposed := maps.Clone(st.resource(template).Instances[0])
			deposed["deposed"] = []byte(`"00000001"`)
			st.resource(template).Instances = append(st.resource(template).Instances, deposed)
		}, template, "terraform state rm"},
	} {
		t.Run(name, func(t *testing.T) {
			s := adoptedFixture(t)
			s.editState(c.edit)
			o := s.stops(2, diag.CodeConflict, "import", "--yes")
			o.finding(diag.CodeConflict, c.fix)
			equal(t, c.address, o.resource(c.address).Status, match.StatusConflict)
		})
	}
}

func TestProofRefusesWhatNothingSettles(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	s.set("aws_subnet.eu-west-1a-demo-example-com", "cidr_block", `"172.20.64.0/19"`)
	o := s.stops(2, diag.CodeReplace, "import", "--yes")
	contains(t, strings.Join(strings.Fields(o.stdout), " "), `cidr_block from "172.20.32.0/19" to "172.20.64.0/19"`)
}

func TestOverrideFileWithOwnWorkIsNotRewritten(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.write(tfconfig.OverrideFile, s.read(tfconfig.OverrideFile)+`resource "aws_vpc" "demo-example-com" { instance_tenancy = "default" }`+"\n")
	s.stops(2, diag.CodeForeignFile, "import", "--yes").finding(diag.CodeForeignFile, "instance_tenancy")
}

func TestLongSavedMapping(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.ok("plan", "--out", "mapping.json", "--pin", "needed")
	saved := s.read("mapping.json")
	refused := func(mention string, args ...string) {
		t.Helper()
		s.stops(2, diag.CodeMappingOutdated, append([]string{"import", "--yes", "--mapping", "mapping.json"}, args...)...).finding(diag.CodeMappingOutdated, mention)
	}

	refused("--pin", "--pin", "none")
	for _, name := range []string{"kubernetes.tf", "data/user_data-nodes"} {
		original := s.read(name)
		s.write(name, original+"\n# edited\n")
		refused("configuration")
		s.write(name, original)
	}
	s.replace("mapping.json", `"id": "vol-`, `"id": "vol-0`)
	refused("matching now gives")
	s.write("mapping.json", strings.Replace(saved, "123456789012", "210987654321", 1))
	refused("210987654321")
	s.write("mapping.json", saved)
	s.write(stateFile, `{"version": 4, "serial": 7, "lineage": "other", "resources": []}`)
	refused("serial 7")
	s.remove(stateFile)

	equal(t, "state_written", s.ok("import", "--yes", "--mapping", "mapping.json").StateWritten, true)
	written := s.read(stateFile)
	s.ok("import", "--yes", "--mapping", "mapping.json")
	equal(t, "the state after a replay", s.read(stateFile), written)

	s.remove(stateFile)
	s.aws(`old = volume("a.etcd-main")
ec2.delete_volume(VolumeId=old["VolumeId"])
ec2.create_volume(AvailabilityZone="eu-west-1a", Size=20, TagSpecifications=[{"ResourceType": "volume", "Tags": old["Tags"]}])`)
	refused(etcdMain)
}

// logged returns a --terraform that logs its arguments, and a function that returns the lines which start so.
func (s *site) logged() (program string, runs func(start string) []string) {
	s.t.Helper()
	s.write("../logging", "#!/bin/sh\necho \"$*\" >>\"$0.log\"\nexec terraform \"$@\"\n")
	return s.path("../logging"), func(start string) []string {
		return slices.DeleteFunc(strings.Split(s.read("../logging.log"), "\n"), func(line string) bool { return !strings.HasPrefix(line, start) })
	}
}

func TestTerraformMovesAndRemoves(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.replace("kubernetes.tf", `"a-etcd-main-demo`, `"ebs-a-etcd-main-demo`)
	const renamed = "aws_ebs_volume.ebs-a-etcd-main-demo-example-com"
	program, runs := s.logged()

	s.ok("import", "--yes", "--forget", orphan, "--terraform", program)
	for start, end := range map[string]string{"state mv": etcdMain + " " + renamed, "state rm": " " + orphan, "state push": ".tfstate"} {
		if lines := runs(start); len(lines) != 1 || !strings.HasSuffix(lines[0], end) {
			t.Errorf("want one `%s … %s`, got %q", start, end, lines)
		}
	}
	s.requireNoChanges()
}
