package catalog

import (
	"regexp"
	"slices"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

func TestEntriesAreComplete(t *testing.T) {
	if len(Kinds) < 37 {
		t.Errorf("kOps has written 37 types, and there are only %d", len(Kinds))
	}
	for _, kind := range Kinds {
		if Lookup(kind.Type) != kind || kind.Identity == "" || kind.Find != nil && (kind.ImportID == "" || len(kind.Lists) == 0) {
			t.Errorf("%s is incomplete", kind.Type)
		}
		for _, pin := range kind.Pins {
			if pin.Path.Traversal() == nil || pin.Reason == "" {
				t.Errorf("%s has a malformed pin %s", kind.Type, pin.Path)
			}
		}
	}
}

func TestEveryActionIsARead(t *testing.T) {
	read := regexp.MustCompile(`^\w+:(Describe|List|Get)`)
	for _, action := range slices.Concat(ListActions(), ReadActions()) {
		if !read.MatchString(action) {
			t.Errorf("%s is no read", action)
		}
	}
}

func TestRuleSpellings(t *testing.T) {
	for _, c := range []struct {
		declared, live Rule
		importID       string
	}{
		{Rule{"sg-1", "egress", "-1", "0", "0", "0.0.0.0/0"}, Rule{"sg-1", "egress", "-1", "-1", "-1", "0.0.0.0/0"}, "sg-1_egress_all_0_0_0.0.0.0/0"},
		{Rule{"sg-1", "ingress", "4", "0", "65535", "sg-2"}, Rule{"sg-1", "ingress", "4", "-1", "-1", "sg-2"}, "sg-1_ingress_4_0_65535_sg-2"},
		{Rule{"sg-1", "ingress", "icmpv6", "-1", "-1", "2001:DB8:0::/32"}, Rule{"sg-1", "ingress", "58", "-1", "-1", "2001:db8::/32"}, "sg-1_ingress_icmpv6_-1_-1_2001:DB8:0::/32"},
		{Rule{"sg-1", "ingress", "6", "443", "443", "pl-1"}, Rule{"sg-1", "ingress", "tcp", "443", "443", "pl-1"}, "sg-1_ingress_tcp_443_443_pl-1"},
	} {
		if c.declared.ID() != c.live.ID() || c.declared.importID() != c.importID {
			t.Errorf("%v: ID %s against %s; import ID %s", c.declared, c.declared.ID(), c.live.ID(), c.declared.importID())
		}
	}
	if (Rule{"sg-1", "ingress", "-1", "0", "0", "::/0"}).ID() == (Rule{"sg-1", "egress", "-1", "0", "0", "::/0"}).ID() {
		t.Error("the direction is not part of a rule's identity")
	}
}

func TestObjectID(t *testing.T) {
	for _, c := range []struct {
		resourceType string
		held         map[string]string
		want         string
	}{
		{"aws_alb", map[string]string{"id": "arn:lb"}, "arn:lb"},
		{"aws_s3_bucket_object", map[string]string{"id": "k", "bucket": "b", "key": "/k"}, "b/k"},
		{"aws_autoscaling_lifecycle_hook", map[string]string{"id": "kops-warmpool", "autoscaling_group_name": "g", "name": "kops-warmpool"}, "g/kops-warmpool"},
		{"aws_route53_record", map[string]string{"zone_id": "/hostedzone/Z1", "fqdn": `\052.Example.com.`, "type": "A"}, "Z1_*.example.com_A"},
		{"aws_security_group_rule", map[string]string{"security_group_id": "sg-1", "type": "ingress", "protocol": "-1", "self": "true"}, "sg-1_ingress_all_0_0_sg-1"},
	} {
		if got := ObjectID(c.resourceType, attrs.OfStrings(c.held)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.resourceType, got, c.want)
		}
	}
}
