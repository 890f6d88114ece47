package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// object is a resource's attributes as JSON. Unknown, as a value, is one that only the apply will tell.
type object map[string]any

const unknown = "?"

func (o object) with(key string, value any) object {
	edited := maps.Clone(o)
	edited[key] = value
	return edited
}

func scalingGroup(name, role string, size int) object {
	return object{
		"name": name + ".c", "min_size": size, "max_size": size, "desired_capacity": size,
		"target_group_arns": []string{"arn:aws:elasticloadbalancing:r:1:targetgroup/tcp-c/1"},
		"tag":               []object{{"key": "KubernetesCluster", "value": "c"}, {"key": "k8s.io/role/" + role, "value": "1"}},
	}
}

func rule(port int, cidr string) object {
	return object{"security_group_id": "sg-1", "type": "ingress", "protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": []string{cidr}}
}

func policy(name string, statements ...string) object {
	return object{"role": "masters.c", "name": name, "policy": `{"Statement": [` + strings.Join(statements, ",") + `]}`}
}

func template(tokens string) object {
	return object{"name": "n.c", "tags": object{"KubernetesCluster": "c", "Name": "n.c"}, "metadata_options": []object{{"http_tokens": tokens}}}
}

func mix(templateID string) []object {
	return []object{{"launch_template": []object{{"launch_template_specification": []object{{"launch_template_id": templateID}}}}}}
}

const (
	mixed                           = "aws_autoscaling_group.mixed"
	planeA, planeB, planeC, workers = "aws_autoscaling_group.a", "aws_autoscaling_group.b", "aws_autoscaling_group.c", "aws_autoscaling_group.n"
	https, ssh, ownPolicy           = "aws_security_group_rule.https", "aws_security_group_rule.ssh", "aws_iam_role_policy.masters"
	describes                       = `{"Effect": "Allow", "Action": "ec2:DescribeVolumes", "Resource": "*"}`
)

var cluster = map[string]object{
	planeA: scalingGroup("a", "control-plane", 1), planeB: scalingGroup("b", "control-plane", 1), planeC: scalingGroup("c", "master", 1),
	workers: scalingGroup("n", "node", 9), "aws_launch_template.n": template("required"),
	"aws_security_group.api": {"id": "sg-1", "tags": object{"KubernetesCluster": "c", "Name": "api-elb.c"}, "ingress": []object{{"from_port": 443}}},
	https:                    rule(443, "0.0.0.0/0"), ssh: rule(22, "10.0.0.0/8"),
	"aws_security_group.masters":       {"id": "sg-2", "tags": object{"KubernetesCluster": "c", "Name": "masters.c"}},
	"aws_security_group_rule.direct":   rule(8443, "0.0.0.0/0").with("security_group_id", "sg-2"),
	"aws_security_group_rule.internal": rule(443, "10.0.0.0/8").with("security_group_id", "sg-2"),
	mixed:                              scalingGroup("mixed", "bastion", 1).with("mixed_instances_policy", mix("lt-1")),
	"aws_route_table.t":                {"id": "rtb-1", "tags": object{"KubernetesCluster": "c"}},
	"aws_route.r":                      {"route_table_id": "rtb-1"},
	"aws_lb.api-c":                     {"arn": "lb", "tags": object{"Name": "api.c"}},
	"aws_lb_listener.api-443":          {"load_balancer_arn": "lb", "port": 443},
	"aws_iam_role.masters":             {"name": "masters.c"}, ownPolicy: policy("masters.c", describes),
}

// edits are what becomes of addresses: nil deletes one, and an object with "replace" set replaces it.
type edits map[string]object

func (e edits) plan(t *testing.T) *tfplan.Plan {
	t.Helper()
	after := maps.Clone(cluster)
	maps.Copy(after, e)
	var changes []object
	for _, address := range slices.Sorted(maps.Keys(after)) {
		_, isEdited := e[address]
		actions, unknowns := []string{"update"}, object{}
		switch {
		case !isEdited:
			actions = []string{"no-op"}
		case cluster[address] == nil:
			actions = []string{"create"}
		case after[address] == nil:
			actions = []string{"delete"}
		case after[address]["replace"] != nil:
			actions = []string{"delete", "create"}
		}
		for key, value := range after[address] {
			unknowns[key] = value == unknown
		}
		changes = append(changes, object{"address": address, "change": object{
			"actions": actions, "before": cluster[address], "after": after[address], "after_unknown": unknowns,
		}})
	}
	document, _ := json.Marshal(object{"format_version": "1.2", "resource_changes": changes})
	plan, err := tfplan.Parse(document)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func edited(address, key string, value any) object { return cluster[address].with(key, value) }

func TestFindings(t *testing.T) {
	detached := func(to any) edits {
		return edits{
			planeA: edited(planeA, "target_group_arns", to), planeB: edited(planeB, "target_group_arns", to), planeC: edited(planeC, "target_group_arns", to),
		}
	}
	more := func(statement string) edits {
		return edits{"aws_iam_role_policy.more": policy("additional", statement)}
	}
	for name, c := range map[string]struct {
		edits edits
		want  string
	}{
		"one of three is replaced":              {edits{planeA: edited(planeA, "replace", true)}, ""},
		"two of three go down":                  {edits{planeA: nil, planeB: edited(planeB, "max_size", 0)}, "outage outage scale-down"},
		"new ones make no quorum":               {edits{planeA: nil, planeB: nil, "aws_autoscaling_group.d": scalingGroup("d", "control-plane", 2)}, "outage outage"},
		"the last nodes go":                     {edits{workers: nil}, "outage"},
		"other nodes come":                      {edits{workers: nil, "aws_autoscaling_group.m": scalingGroup("m", "node", 1)}, ""},
		"fewer nodes":                           {edits{workers: edited(workers, "max_size", 2)}, "scale-down"},
		"a lower minimum":                       {edits{workers: edited(workers, "min_size", 0)}, ""},
		"off every balancer":                    {detached([]string{}), "outage outage outage"},
		"onto a foreign group only":             {detached([]string{"arn:aws:elasticloadbalancing:r:1:targetgroup/metrics/1"}), "outage outage outage"},
		"onto another of the API":               {detached([]string{"arn:aws:elasticloadbalancing:r:1:targetgroup/tcp-new/1"}), ""},
		"onto one yet to be made":               {detached(unknown), ""},
		"one is detached":                       {edits{planeA: edited(planeA, "target_group_arns", nil)}, ""},
		"the listener goes":                     {edits{"aws_lb_listener.api-443": nil}, "outage"},
		"the balancer is made anew":             {edits{"aws_lb.api-c": edited("aws_lb.api-c", "replace", true)}, ""},
		"every rule goes":                       {edits{https: nil, ssh: nil}, "outage"},
		"a rule stays":                          {edits{https: nil}, ""},
		"the group goes too":                    {edits{https: nil, ssh: nil, "aws_security_group.api": nil}, ""},
		"an empty inline list":                  {edits{"aws_security_group.api": edited("aws_security_group.api", "ingress", []object{})}, "outage"},
		"every route goes":                      {edits{"aws_route.r": nil}, "outage"},
		"another route comes":                   {edits{"aws_route.r": nil, "aws_route.s": cluster["aws_route.r"]}, ""},
		"the cluster's tag goes":                {edits{workers: edited(workers, "tag", []object{{"key": "k8s.io/role/node", "value": "1"}})}, "outage"},
		"another tag goes":                      {edits{workers: edited(workers, "tag", []object{{"key": "KubernetesCluster", "value": "c"}})}, ""},
		"the policy is emptied":                 {edits{ownPolicy: policy("masters.c")}, "outage"},
		"the policy goes":                       {edits{ownPolicy: nil}, "outage"},
		"the role goes too":                     {edits{ownPolicy: nil, "aws_iam_role.masters": nil}, ""},
		"the policy is unknown":                 {edits{ownPolicy: edited(ownPolicy, "policy", unknown)}, ""},
		"its service is denied":                 {more(`{"Effect": "Deny", "Action": "ec2:*", "Resource": "*"}`), "outage"},
		"another service is denied":             {more(`{"Effect": "Deny", "Action": "rds:*", "Resource": "*"}`), ""},
		"every action is granted":               {more(`{"Effect": "Allow", "Action": "*:*", "Resource": "*"}`), "exposure"},
		"some actions are granted":              {more(`{"Effect": "Allow", "Action": "s3:Get*", "Resource": "*"}`), ""},
		"etcd is opened":                        {edits{"aws_security_group_rule.new": rule(2380, "::/0")}, "exposure"},
		"in the newer form":                     {edits{"aws_vpc_security_group_ingress_rule.new": {"ip_protocol": "-1", "cidr_ipv4": "0.0.0.0/0"}}, "exposure"},
		"to the VPC":                            {edits{"aws_security_group_rule.new": rule(2380, "10.0.0.0/8")}, ""},
		"an open rule is renamed":               {edits{https: nil, "aws_security_group_rule.new": cluster[https]}, ""},
		"an open port moves to other instances": {edits{https: nil, "aws_security_group_rule.new": cluster[https].with("security_group_id", "sg-2")}, "exposure"},
		"an open port moves to its balancer":    {edits{"aws_security_group_rule.direct": nil, "aws_security_group_rule.new": rule(8443, "0.0.0.0/0")}, ""},
		"a template is swapped in a mix":        {edits{mixed: edited(mixed, "mixed_instances_policy", mix("lt-2"))}, "rolling-update"},
		"a template moves out of a mix":         {edits{mixed: edited(mixed, "mixed_instances_policy", nil).with("launch_template", []object{{"id": "lt-1"}})}, ""},
		"IMDSv2 becomes optional":               {edits{"aws_launch_template.n": template("optional")}, "exposure rolling-update"},
		"a template's own tags":                 {edits{"aws_launch_template.n": edited("aws_launch_template.n", "tags", object{"KubernetesCluster": "c", "Name": "n.c", "a": "b"})}, ""},
		"an instance's empty tag":               {edits{"aws_launch_template.n": edited("aws_launch_template.n", "metadata_options", []object{{"http_tokens": "required", "tags": object{"a": ""}}})}, "rolling-update"},
	} {
		plan := c.edits.plan(t)
		findings := Findings(plan)
		var codes []string
		for _, finding := range findings {
			codes = append(codes, string(finding.Code))
		}
		if got := strings.Join(slices.Sorted(slices.Values(codes)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q\n%v", name, got, c.want, findings)
		}

		var listed []string
		for _, line := range Of(plan, etcd.Known{}, findings).Lines {
			for _, address := range line.Addresses {
				listed = append(listed, address.String())
			}
		}
		if slices.Sort(listed); !slices.Equal(listed, slices.Sorted(maps.Keys(c.edits))) {
			t.Errorf("%s: the review's lines have %v", name, listed)
		}
	}
}

func TestReviewShowsNoSensitiveValue(t *testing.T) {
	plan := edits{https: rule(443, "203.0.113.7/32").with("replace", true)}.plan(t)
	for _, change := range plan.Changes {
		if change.Address.String() == https {
			change.After["cidr_blocks"] = change.After["cidr_blocks"].Mark(attrs.Sensitive)
		}
	}
	text := fmt.Sprint(Of(plan, etcd.Known{}, nil).Lines)
	if strings.Contains(text, "203.0.113.7") || !strings.Contains(text, "accepts (sensitive) on tcp 443") {
		t.Error(text)
	}
}
