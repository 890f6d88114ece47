package match_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

type account = fake.Account

// lister answers every listing but those of one source.
func lister(live account, denied string) func([]cloud.Listing) cloud.Inventory {
	return func(listings []cloud.Listing) cloud.Inventory {
		inventory := cloud.Inventory{}
		for _, listing := range listings {
			inventory[listing] = live.Answer(listing)
			if listing.Source == denied {
				inventory[listing] = cloud.Listed{Err: errors.New("denied")}
			}
		}
		return inventory
	}
}

func pairs(list ...string) map[string]string {
	entries := map[string]string{}
	for _, pair := range list {
		key, value, _ := strings.Cut(pair, "=")
		entries[key] = value
	}
	return entries
}

// tagged is an object of cluster c; each field is ATTRIBUTE=VALUE or tag:KEY=VALUE.
func tagged(id, name string, fields ...string) cloud.Object {
	object := cloud.Object{ID: id, Scope: cloud.Scope{Parent: "c"}, Region: "r", Tags: attrs.Tags{"Name": name, attrs.ClusterTag: "c"}, Attributes: attrs.Attributes{}}
	for field, value := range pairs(fields...) {
		if key, isTag := strings.CutPrefix(field, "tag:"); isTag {
			object.Tags[key] = value
		} else {
			object.Attributes[field] = cty.StringVal(value)
		}
	}
	return object
}

func inside(parent string, object cloud.Object) cloud.Object {
	object.Scope = cloud.Scope{Parent: parent}
	return object
}

func entry(address string, attributes ...string) tfstate.Entry {
	return tfstate.Entry{Address: Address(address), Attributes: attrs.OfFlat(pairs(attributes...))}
}

func block(address, name, body string) string {
	resourceType, label, _ := strings.Cut(address, ".")
	return fmt.Sprintf("resource %q %q {\n tags = { Name = %q, KubernetesCluster = \"c\" }\n%s\n}\n", resourceType, label, name, body)
}

func etcdBlock(label, name, zone string) string {
	return strings.Replace(block(etcd.VolumeType+"."+label, name, fmt.Sprintf("availability_zone = %q", zone)), " }", `, "k8s.io/etcd/main" = "a/a" }`, 1)
}

func etcdVolume(id, name, zone string) cloud.Object {
	return tagged(id, name, "availability_zone="+zone, "tag:k8s.io/etcd/main=a/a")
}

func input(loaded *config.Config, live account) match.Input {
	return match.Input{Config: loaded.Configuration, Evaluator: loaded.Evaluator, List: lister(live, "")}
}

func TestStatuses(t *testing.T) {
	network := block("aws_vpc.v", "c", "") + block("aws_subnet.s", "s", "vpc_id = aws_vpc.v.id")
	liveNetwork := account{"aws_vpc": {tagged("vpc-1", "c")}, "aws_subnet": {tagged("subnet-1", "s", "vpc_id=vpc-1")}}
	with := func(more account) account {
		all := maps.Clone(liveNetwork)
		maps.Copy(all, more)
		return all
	}
	nat := block("aws_nat_gateway.n", "n", "subnet_id = aws_subnet.s.id\nallocation_id = aws_eip.e.id") + block("aws_eip.e", "n", "") +
		"resource \"aws_route\" \"r\" {\n route_table_id = \"rtb-1\"\n destination_cidr_block = \"0.0.0.0/0\"\n nat_gateway_id = aws_nat_gateway.n.id\n}"
	key := "resource \"aws_key_pair\" \"k\" { key_name = \"deploy\" }\n"

	for name, c := range map[string]struct {
		hcl    string
		live   account
		state  []tfstate.Entry
		denied string
		want   map[string]string // beside the network, unless it names that
		codes  string
	}{
		"a subnet's twin in another VPC": {
			live: with(account{"aws_subnet": {tagged("subnet-0", "s", "vpc_id=vpc-0"), tagged("subnet-1", "s", "vpc_id=vpc-1")}}),
		},
		"what depends on a failed listing is unknown": {
			live: liveNetwork, denied: "aws_vpc", want: pairs("aws_vpc.v=unknown", "aws_subnet.s=unknown"), codes: "unknown",
		},
		"a failed survey changes no status": {live: liveNetwork, denied: "aws_elb", codes: "left-out-incomplete"},
		"what depends on an ambiguous parent waits": {
			live: with(account{"aws_vpc": {tagged("vpc-1", "c"), tagged("vpc-2", "c")}}), want: pairs("aws_vpc.v=ambiguous", "aws_subnet.s=ambiguous"), codes: "ambiguous",
		},
		"a subnet is found although its VPC is not": {live: with(account{"aws_vpc": nil}), want: pairs("aws_vpc.v=absent"), codes: "absent"},
		"a NAT gateway and its address by the route, not by their tags": {
			hcl: nat,
			live: with(account{
				"aws_route":         {inside("rtb-1", tagged("route", "", "destination=0.0.0.0/0", "nat_gateway_id=nat-used"))},
				"aws_nat_gateway":   {inside("subnet-1", tagged("nat-tagged", "n")), inside("subnet-1", tagged("nat-used", "", "allocation_id=eip-used"))},
				"aws_eip":           {tagged("eip-tagged", "n")},
				catalog.AddressByID: {{ID: "eip-used"}},
			}),
			want: pairs("aws_route.r=import route", "aws_nat_gateway.n=import nat-used", "aws_eip.e=import eip-used"),
		},
		"a route table with no Name tag": {
			hcl:  strings.Replace(block("aws_route_table.t", "c", "vpc_id = aws_vpc.v.id"), " }", `, "kubernetes.io/kops/role" = "public" }`, 1),
			live: with(account{"aws_route_table": {tagged("rtb-1", "", "vpc_id=vpc-1", "tag:kubernetes.io/kops/role=public")}}),
			want: pairs("aws_route_table.t=import rtb-1"),
		},
		"the highest revision, as a number": {
			hcl:  block("aws_lb.l", "api", ""),
			live: with(account{"aws_lb": {tagged("a", "api"), tagged("b", "api", "tag:kops.k8s.io/revision=10"), tagged("c", "api", "tag:kops.k8s.io/revision=9")}}),
			want: pairs("aws_lb.l=import b"),
		},
		"equal revisions": {
			hcl: block("aws_lb.l", "api", ""), live: with(account{"aws_lb": {tagged("a", "api"), tagged("b", "api")}}), want: pairs("aws_lb.l=ambiguous"), codes: "ambiguous",
		},
		"a volume with the name and without the etcd tag": {
			hcl: etcdBlock("e", "e", "a"), live: with(account{etcd.VolumeType: {tagged("vol-1", "e", "availability_zone=a")}}),
			want: pairs("aws_ebs_volume.e=absent"), codes: "etcd-absent",
		},
		"an etcd volume in another zone": {
			hcl: etcdBlock("e", "e", "a"), live: with(account{etcd.VolumeType: {etcdVolume("vol-1", "e", "b")}}), want: pairs("aws_ebs_volume.e=conflict"), codes: "conflict",
		},
		"a plain volume never takes an etcd one": {
			hcl: block("aws_ebs_volume.e", "e", `availability_zone = "a"`), live: with(account{etcd.VolumeType: {etcdVolume("vol-1", "e", "a")}}),
			want: pairs("aws_ebs_volume.e=conflict"), codes: "conflict",
		},
		"a queue of a cluster with a similar name": {
			hcl: block("aws_sqs_queue.q", "q", `name = "q"`), live: with(account{"aws_sqs_queue": {tagged("q", "q", "tag:KubernetesCluster=other")}}),
			want: pairs("aws_sqs_queue.q=conflict"), codes: "conflict",
		},
		"two blocks for one object": {
			hcl: block("aws_vpc.copy", "c", ""), live: liveNetwork, want: pairs("aws_vpc.v=conflict vpc-1", "aws_vpc.copy=conflict vpc-1"), codes: "conflict conflict",
		},
		"the object is bound to a resource of the user's own": {
			hcl: `resource "aws_vpc" "own" {}`, live: liveNetwork, state: []tfstate.Entry{entry("aws_vpc.own", "id=vpc-1")},
			want: pairs("aws_vpc.v=conflict vpc-1", "aws_vpc.own=in_state vpc-1"), codes: "conflict",
		},
		"the same name in another region is no move": {
			hcl: key, live: with(account{"aws_key_pair": {tagged("deploy", "")}}),
			state: []tfstate.Entry{entry("aws_key_pair.far", "id=deploy", "arn=arn:aws:ec2:elsewhere:1:key-pair/deploy")},
			want:  pairs("aws_key_pair.k=import deploy", "aws_key_pair.far=orphan deploy"), codes: "orphan",
		},
		"an ID from the user's own resource in the state": {
			hcl:   "resource \"other_thing\" \"t\" {}\nresource \"aws_vpc_dhcp_options_association\" \"a\" { vpc_id = other_thing.t.id }",
			live:  with(account{"aws_vpc_dhcp_options_association": {inside("vpc-9", tagged("vpc-9", ""))}}),
			state: []tfstate.Entry{entry("other_thing.t", "id=vpc-9")},
			want:  pairs("other_thing.t=in_state vpc-9", "aws_vpc_dhcp_options_association.a=import vpc-9"),
		},
		"what only Terraform can expand, move or remove is no orphan": {
			hcl: "data \"x_y\" \"d\" {}\nresource \"x_y\" \"each\" { for_each = data.x_y.d.all }\nresource \"x_y\" \"counted\" { count = 1 }\n" +
				"removed {\n from = x_y.gone\n lifecycle { destroy = false }\n}\nmoved {\n from = aws_vpc.old\n to = aws_vpc.v\n}",
			live:  liveNetwork,
			state: []tfstate.Entry{entry(`x_y.each["k"]`, "id=1"), entry("x_y.counted", "id=2"), entry("x_y.gone", "id=3"), entry("aws_vpc.old", "id=vpc-1")},
			want:  pairs(`x_y.each["k"]=in_state 1`, "x_y.counted[0]=in_state 2", "x_y.gone=in_state 3", "aws_vpc.v=in_state vpc-1"),
		},
		"an etcd volume of the user's own": {
			hcl: `resource "aws_ebs_volume" "own" { tags = { "k8s.io/etcd/own" = "a" } }`, live: liveNetwork,
			state: []tfstate.Entry{entry("aws_ebs_volume.own", "id=vol-1")}, want: pairs("aws_ebs_volume.own=in_state vol-1"),
		},
		"somebody else's expression stops nothing": {
			hcl: `resource "aws_iam_role" "own" { name = uuid() }`, live: liveNetwork, want: pairs("aws_iam_role.own=unsupported"), codes: "unsupported",
		},
		"kOps's own does": {
			hcl: "variable \"v\" {}\n" + block("aws_iam_role.r", "r", "name = var.v"), live: liveNetwork, want: pairs("aws_iam_role.r=unknown"), codes: "bad-config",
		},
		"an orphaned volume whose live tags cannot be read": {
			live: liveNetwork, state: []tfstate.Entry{entry("aws_ebs_volume.o", "id=vol-1")}, denied: catalog.VolumeByID,
			want: pairs("aws_ebs_volume.o=unknown vol-1"), codes: "unknown",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(Files{"a.tf": network + c.hcl}.Load(t), c.live)
			in.State, in.List = c.state, lister(c.live, c.denied)
			mapping := match.Run(in)

			want, got := pairs("aws_vpc.v=import vpc-1", "aws_subnet.s=import subnet-1"), map[string]string{}
			maps.Copy(want, c.want)
			for _, resource := range mapping.Resources {
				got[resource.Address.String()] = strings.TrimSpace(string(resource.Status) + " " + resource.ID)
			}
			var codes []string
			for _, finding := range mapping.Findings {
				codes = append(codes, string(finding.Code))
			}
			if diff := cmp.Diff(want, got) + cmp.Diff(c.codes, strings.Join(codes, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestForgetPatterns(t *testing.T) {
	loaded := Files{"a.tf": block("aws_vpc.v", "c", "")}.Load(t)
	for pattern, want := range map[string]bool{
		"*": true, `module.m.a_b.c["k.1"]`: true, "module.*.c*": true, "*a_b*]": true,
		"": false, "a_b.*": false, "module.m": false, `module.m.a_b.c["k?1"]`: false, "*c*c*": false,
	} {
		in := input(loaded, account{"aws_vpc": {tagged("vpc-1", "c")}})
		in.State, in.Forget = []tfstate.Entry{entry(`module.m.a_b.c["k.1"]`)}, []string{pattern}
		if got := match.Run(in).Resources[1].Status == match.StatusForget; got != want {
			t.Errorf("%q: got %v", pattern, got)
		}
	}
}

func TestOnlyWhatTerraformCannotKeepIsImportedAgain(t *testing.T) {
	loaded := Files{"a.tf": block("aws_lb.new", "api", "")}.Load(t)
	legacy := entry("aws_lb.old", "id=lb")
	legacy.Legacy = true
	for want, entries := range map[string][]tfstate.Entry{
		"{[] [{aws_lb.old aws_lb.new}] []}":    {entry("aws_lb.old", "id=lb")},
		"{[aws_lb.old] [] [{aws_lb.new lb}]}":  {legacy, entry("aws_lb.old", "id=lb", "timeouts.create=10m")},
		"{[aws_alb.new] [] [{aws_lb.new lb}]}": {entry("aws_alb.new", "id=lb")},
		"{[] [] []}":                           {entry("aws_lb.new", "id=lb", "timeouts.create=10m")},
	} {
		for _, held := range entries {
			in := input(loaded, account{"aws_lb": {tagged("lb", "api")}})
			in.State = []tfstate.Entry{held}
			if got := fmt.Sprint(match.Run(in).Edits()); got != want {
				t.Errorf("%+v: got %s, want %s", held, got, want)
			}
		}
	}
}

func TestOrphans(t *testing.T) {
	loaded := Files{"a.tf": block("aws_vpc.v", "c", "")}.Load(t)
	stored := entry("aws_subnet.old", "id=subnet-1", "tags.Name=old", "tags.KubernetesCluster=c")
	stored.Provider = "aws"
	elsewhere := stored
	elsewhere.Provider = "aws.other"
	for name, c := range map[string]struct {
		entry           tfstate.Entry
		exists, allowed bool
		denied, want    string
	}{
		"it exists":             {entry: stored, exists: true, want: "orphan: Terraform would destroy it."},
		"it is allowed":         {entry: stored, exists: true, allowed: true, want: "orphan"},
		"it is gone":            {entry: stored, want: "gone"},
		"the listing is denied": {entry: stored, denied: "aws_subnet", want: "orphan: Terraform would destroy it, if it still exists."},
		"another provider's":    {entry: elsewhere, want: "orphan: Terraform would destroy it, if it still exists."},
	} {
		live := account{"aws_vpc": {tagged("vpc-1", "c")}}
		if c.exists {
			live["aws_subnet"] = []cloud.Object{tagged("subnet-1", "renamed")}
		}
		in := input(loaded, live)
		in.State, in.List = []tfstate.Entry{c.entry}, lister(live, c.denied)
		if c.allowed {
			in.Allow = allow.Rules{allow.Of(diag.CodeDestroy, stored.Address)}
		}
		mapping := match.Run(in)
		got := string(mapping.Resources[0].Status)
		for _, refusal := range mapping.Findings.Errors() {
			_, effect, _ := strings.Cut(refusal.Message, ", so")
			got += ":" + effect
		}
		if got != c.want || len(mapping.Edits().Removals)+len(mapping.LeftOut) > 0 {
			t.Errorf("%s: got %q, with %v left out", name, got, mapping.LeftOut)
		}
	}
}
