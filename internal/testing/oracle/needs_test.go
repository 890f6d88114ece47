package oracle

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// harm is an edit, and what the needs make of it.
type harm struct {
	edit func(draft)
	// want is the kinds of finding, and says a part of one's address and message.
	want, says string
	// first is an edit of both sides.
	first func(draft)
}

const (
	outage     = "error outage"
	skew       = "error version-skew"
	unreviewed = "warning unreviewed"
	exposure   = "warning exposure"
	altered    = "error altered-data"
	quiet      = ""

	scaling  = "aws_autoscaling_group"
	template = "aws_launch_template"
	rule     = "aws_security_group_rule"
)

func withKey(d draft) {
	d.add("aws_kms_key.etcd", `description = "etcd"`)
	d.rewrite("kubernetes.tf", `(resource "aws_ebs_volume" .*)`, "${1}\nkms_key_id = aws_kms_key.etcd.arn")
}

func kubernetes(version string) func(draft) {
	return func(d draft) { d.regenerate("*", `1\.34\.7`, version) }
}

var harms = map[string]harm{
	// The network
	"an inline ingress revokes the rest": {want: outage, says: "aws_security_group.$MASTERS: ", edit: func(d draft) {
		d.override("aws_security_group.$MASTERS", `ingress {; from_port = 22; to_port = 22; protocol = "tcp"; cidr_blocks = ["10.0.0.0/8"];}`)
	}},
	"an inline route revokes the rest": {want: outage, says: "no default route", edit: func(d draft) {
		d.override("aws_route_table.private-$ZONE-$C", `route {; cidr_block = "10.9.0.0/16"; transit_gateway_id = "tgw-1";}`)
	}},
	"a route is added": {want: quiet, edit: func(d draft) {
		d.add("aws_route.own", `route_table_id = aws_route_table.private-$ZONE-$C.id; destination_cidr_block = "10.9.0.0/16"; transit_gateway_id = "tgw-1"`)
	}},
	"a table loses its only route": {want: outage, says: "aws_route_table.private-$ZONE-$C: ", edit: func(d draft) {
		d.remove("aws_route", "route-private-$ZONE-0-0-0-0--0")
	}},
	"the NAT gateway's own way out goes": {want: outage, says: "aws_route", edit: func(d draft) { d.remove("aws_route", "route-0-0-0-0--0") }},
	"an empty network ACL": {want: outage, says: "aws_network_acl.own: ", edit: func(d draft) {
		d.add("aws_network_acl.own", `vpc_id = aws_vpc.$C.id; subnet_ids = [aws_subnet.$ZONE-$C.id]`)
	}},
	"a network ACL that allows all": {want: quiet, edit: func(d draft) {
		const all = ` {; rule_no = 1; action = "allow"; protocol = "-1"; from_port = 0; to_port = 0; cidr_block = "0.0.0.0/0";};`
		d.add("aws_network_acl.own", `vpc_id = aws_vpc.$C.id; subnet_ids = [aws_subnet.$ZONE-$C.id]; ingress`+all+`egress`+all)
	}},
	"a network ACL that forgets the replies": {want: outage, says: "network ACL own denies it", edit: func(d draft) {
		const https = ` {; rule_no = 1; action = "allow"; protocol = "tcp"; from_port = 443; to_port = 443; cidr_block = "0.0.0.0/0";};`
		d.add("aws_network_acl.own", `vpc_id = aws_vpc.$C.id; subnet_ids = [aws_subnet.$ZONE-$C.id]; ingress`+https+`egress`+https)
	}},
	"no DNS in the VPC": {want: outage, says: "no DNS in the VPC", edit: func(d draft) { d.override("aws_vpc.$C", "enable_dns_support = false") }},
	"a health check that speaks HTTP to TLS": {want: outage, says: "aws_lb_target_group.$TARGETS: ", edit: func(d draft) {
		d.override("aws_lb_target_group.$TARGETS", `health_check {; protocol = "HTTP";}`)
	}},
	"the listener goes":        {want: outage, says: "aws_lb_listener.api-$C-443: ", edit: func(d draft) { d.remove("aws_lb_listener", "api-$C-443") }},
	"the record goes":          {want: outage, says: "no DNS record", edit: func(d draft) { d.remove("aws_route53_record", "api-$C") }},
	"off the target group":     {want: outage, says: scaling + ".$PLANE: ", edit: func(d draft) { d.overrideGroups(d.planes, "target_group_arns = []") }},
	"the workers' rules go":    {want: outage, says: "no way from the workers to the control plane", edit: func(d draft) { d.remove(rule, d.workerRules...) }},
	"the API's only CIDR goes": {want: outage, says: "lets any client in", edit: func(d draft) { d.remove(rule, d.clientRules...) }},

	// etcd
	"the control plane leaves its volumes' zone": {want: outage, says: "no instance in", edit: func(d draft) {
		d.add("aws_subnet.own", `vpc_id = aws_vpc.$C.id; availability_zone = "us-east-1f"; cidr_block = "172.20.24.0/24"`)
		d.overrideGroups(d.planes, "vpc_zone_identifier = [aws_subnet.own.id]")
	}},
	"it is scaled to 0": {want: outage, says: "quorum at the apply", edit: func(d draft) { d.overrideGroups(d.planes, "min_size = 0; max_size = 0") }},
	"it is scheduled to 0": {want: outage, says: "when the schedule runs", edit: func(d draft) {
		for _, name := range d.planes {
			d.add("aws_autoscaling_schedule."+name, "autoscaling_group_name = "+scaling+"."+name+".name; min_size = 0; max_size = -1; desired_capacity = 0")
		}
	}},
	"its minimum alone is lowered": {want: quiet, edit: func(d draft) { d.overrideGroups(d.planes, "min_size = 0") }},
	"its key is disabled":          {first: withKey, want: outage, says: "aws_kms_key.etcd: ", edit: func(d draft) { d.override("aws_kms_key.etcd", "is_enabled = false") }},
	"its key gets a policy":        {first: withKey, want: unreviewed, edit: func(d draft) { d.override("aws_kms_key.etcd", `policy = "{}"`) }},
	"its volumes are retagged from outside": {want: outage, says: "aws_ec2_tag.a: ", edit: func(d draft) {
		for _, member := range []string{"a", "b"} {
			d.add("aws_ec2_tag."+member, `resource_id = aws_ebs_volume.`+member+`-etcd-main-$C.id; key = "k8s.io/role/control-plane"; value = "0"`)
		}
	}},
	"a volume gets a tag of the user's": {want: quiet, edit: func(d draft) {
		d.add("aws_ec2_tag.own", `resource_id = aws_ebs_volume.a-etcd-main-$C.id; key = "team"; value = "x"`)
	}},
	"its manifests are emptied": {want: outage, says: "an empty manifest", edit: func(d draft) {
		d.rewrite("data/*etcd*", `(?s)^apiVersion: v1\nkind: Pod.*`, "")
	}},
	"its manifests ask for another tag": {want: outage, says: "without the tags", edit: func(d draft) { d.rewrite("data/*etcd*", "=owned", "=shared") }},
	"its manifests cannot be read":      {want: altered, says: "not valid YAML", edit: func(d draft) { d.rewrite("data/*etcd*", `kind: Pod`, "[") }},

	// The role
	"without AttachVolume": {want: outage, says: "may not call ec2:AttachVolume", edit: func(d draft) {
		d.rewrite("data/*policy*", "ec2:AttachVolume", "ec2:DescribeTags")
	}},
	"under AWSDenyAll": {want: outage, says: "aws_iam_role_policy_attachment.own: ", edit: func(d draft) {
		d.add("aws_iam_role_policy_attachment.own", `role = aws_iam_role.$MASTERS.name; policy_arn = "arn:aws:iam::aws:policy/AWSDenyAll"`)
	}},
	"with a harmless managed policy": {want: quiet, edit: func(d draft) {
		d.add("aws_iam_role_policy_attachment.own", `role = aws_iam_role.$MASTERS.name; policy_arn = "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"`)
	}},
	"with a policy that AWS was not asked for": {want: quiet, edit: func(d draft) {
		d.add("aws_iam_role_policy_attachment.own", `role = aws_iam_role.$MASTERS.name; policy_arn = "arn:aws:iam::1:policy/unread"`)
	}},
	"with nothing that kOps gave it": {want: outage, says: "without the permissions that kOps gives it", edit: func(d draft) {
		d.override("aws_iam_role_policy.nodes-$C", `policy = jsonencode({ Statement = [] })`)
	}},
	"with another trust policy": {want: outage, says: "EC2 may not assume", edit: func(d draft) { d.rewrite("data/*policy*", `ec2\.amazonaws`, "lambda.amazonaws") }},
	"swapped in the profile": {want: outage, says: "aws_iam_role.own: ", edit: func(d draft) {
		d.add("aws_iam_role.own", `name = "own"; assume_role_policy = aws_iam_role.$MASTERS.assume_role_policy`)
		d.override("aws_iam_instance_profile.$MASTERS", "role = aws_iam_role.own.name")
	}},
	"denied all but what it needs": {want: quiet, edit: func(d draft) {
		d.policy(`{ Effect = "Deny", Resource = "*", NotAction = ["ec2:*", "s3:*", "kms:*", "ecr:*", "iam:*", "sqs:*", "route53:*", "autoscaling:*", "elasticloadbalancing:*"] }`)
	}},
	"denied all but S3":      {want: outage, edit: func(d draft) { d.policy(`{ Effect = "Deny", Resource = "*", NotAction = "s3:*" }`) }},
	"denied another service": {want: quiet, edit: func(d draft) { d.policy(`{ Effect = "Deny", Resource = "*", Action = "rds:*" }`) }},
	"denied on a condition": {want: unreviewed, edit: func(d draft) {
		d.policy(`{ Effect = "Deny", Resource = "*", Action = "ec2:*", Condition = { IpAddress = { "aws:SourceIp" = "10.0.0.0/8" } } }`)
	}},

	// A node's boot
	"a node configuration without its hash": {want: outage, says: "without the hash", edit: func(d draft) {
		d.rewrite("data/*nodeupconfig-nodes*", "KubeletConfig:", "KubeletConfig:\n  maxPods: 60")
	}},
	"one with it":                    {want: quiet, edit: func(d draft) { d.regenerate("*nodeupconfig-nodes*", "KubeletConfig:", "KubeletConfig:\n  maxPods: 60") }},
	"an image that does not exist":   {want: outage, says: "ami-gone", edit: func(d draft) { d.override(template+".$NODES", `image_id = "ami-gone"`) }},
	"one of another architecture":    {want: outage, says: "arm64", edit: func(d draft) { d.override(template+".$NODES", `image_id = "ami-arm"`) }},
	"one that AWS was not asked for": {want: quiet, edit: func(d draft) { d.override(template+".$NODES", `image_id = "ami-new"`) }},
	"one that was gone already": {
		first: func(d draft) { d.override(template+".$NODES", `image_id = "ami-gone"`) },
		want:  "warning at-risk", says: "has an image that does not exist", edit: func(draft) {},
	},
	"a type that the zone lacks": {want: outage, says: "p5.48xlarge", edit: func(d draft) { d.override(template+".$PLANE", `instance_type = "p5.48xlarge"`) }},
	"user data over 16 KiB": {want: outage, says: "16 KiB", edit: func(d draft) {
		d.rewrite("data/*user_data*", "#!/bin/bash", "#!/bin/bash\n# "+strings.Repeat("x", 16<<10))
	}},
	"no metadata service": {want: outage, edit: func(d draft) { d.override(template+".$NODES", `metadata_options {; http_endpoint = "disabled";}`) }},
	"no cluster tag": {want: outage, says: scaling + ".$NODES: ", edit: func(d draft) {
		d.override(scaling+".$NODES", `tag {; key = "Name"; value = "x"; propagate_at_launch = true;}`)
	}},
	"dns-controller goes": {want: outage, says: "dns-controller", edit: func(d draft) { d.remove("aws_s3_object", `[\w-]*addons-dns-controller[\w-]*`) }},
	"no worker":           {want: outage, says: scaling + ".$NODES: ", edit: func(d draft) { d.overrideGroups(d.nodes, "min_size = 0; max_size = 0") }},
	"no worker but Karpenter's": {
		first: func(d draft) {
			d.add("aws_s3_object.karpenter", `bucket = "b"; key = "$NAME/addons/karpenter.sh/k8s-1.19.yaml"; content = "kind: Deployment"`)
			d.rewrite("data/*bootstrap*", `\z`, "  - {manifest: karpenter.sh/k8s-1.19.yaml}\n")
			d.add("aws_s3_object.script", `bucket = "b"; key = "$NAME/igconfig/node/burst/nodeupscript.sh"; content = "#!/bin/bash"`)
		},
		want: quiet, edit: func(d draft) { d.overrideGroups(d.nodes, "min_size = 0; max_size = 0") },
	},

	// Pods and versions
	"another service range": {want: outage, says: "100.64.0.0/13 -> 100.72.0.0/13", edit: func(d draft) { d.regenerate("*", `100\.64\.0\.0/13`, "100.72.0.0/13") }},
	"another pod range":     {want: outage, says: "pod range", edit: func(d draft) { d.regenerate("*", `100\.96\.0\.0/11`, "100.112.0.0/12") }},
	"another domain":        {want: outage, says: "cluster domain", edit: func(d draft) { d.regenerate("*", `cluster\.local`, "k8s.internal") }},
	"another issuer":        {want: outage, says: "issuer", edit: func(d draft) { d.regenerate("*", `serviceAccountIssuer: \S+`, "serviceAccountIssuer: https://new") }},
	"another issuer, and the old one accepted": {want: quiet, edit: func(d draft) {
		d.regenerate("*", `( +)serviceAccountIssuer: (\S+)`, "${1}serviceAccountIssuer: https://new\n${1}additionalServiceAccountIssuers: ['${2}']")
	}},
	"a CA swapped in one step": {want: outage, says: "before any node trusts them", edit: func(d draft) {
		d.regenerate("*nodeupconfig*", `(?s)(  kubernetes-ca: \|\n).*?END CERTIFICATE-----\n`, "${1}"+certificate(d.t, 42))
		d.regenerate("*nodeupconfig*", `kubernetes-ca: "\d+"`, `kubernetes-ca: "42"`)
	}},
	"a CA staged":          {want: quiet, edit: stageCA},
	"a staged CA promoted": {first: stageCA, want: quiet, edit: func(d draft) { d.regenerate("*nodeupconfig*", `kubernetes-ca: "\d+"`, `kubernetes-ca: "42"`) }},
	"a patch up":           {want: quiet, edit: kubernetes("1.34.8")},
	"a patch down":         {want: quiet, edit: kubernetes("1.34.6")},
	"a minor version up":   {want: "warning version-skew", says: "still runs 1.34.7", edit: kubernetes("1.35.5")},
	"three up":             {want: skew, says: "one minor version at a time", edit: kubernetes("1.37.0")},
	"one down":             {want: skew, says: "back from 1.34.7 to 1.33.9", edit: kubernetes("1.33.9")},
	"etcd 3.6 to 3.5":      {want: skew, says: "etcd back", edit: func(d draft) { d.rewrite("data/*spec*", `3\.6\.12`, "3.5.31") }},
	"workers ahead":        {want: skew, says: "newer than the API server's", edit: func(d draft) { d.regenerate("*nodeupconfig-nodes*", `1\.34\.7`, "1.35.5") }},
	"workers far behind":   {want: skew, says: "behind", edit: func(d draft) { d.regenerate("*nodeupconfig-nodes*", `1\.34\.7`, "1.30.0") }},

	// The rest
	"an attribute that nothing knows": {want: unreviewed, says: "placement_group", edit: func(d draft) { d.override(scaling+".$PLANE", `placement_group = "p"`) }},
	"one inside a block":              {want: unreviewed, says: "placement.host_id", edit: func(d draft) { d.override(template+".$NODES", `placement {; host_id = "h";}`) }},
	"etcd's spec is emptied":          {want: unreviewed, says: "empties it", edit: func(d draft) { d.rewrite("data/*etcd-cluster-spec*", `(?s).+`, "") }},
	"a policy that scales a group": {want: unreviewed, says: "act on " + scaling, edit: func(d draft) {
		d.add("aws_autoscaling_policy.own", "name = \"p\"; autoscaling_group_name = "+scaling+".$PLANE.name")
	}},
	"a volume is attached elsewhere": {want: unreviewed, edit: func(d draft) {
		d.add("aws_volume_attachment.own", `volume_id = aws_ebs_volume.a-etcd-main-$C.id; instance_id = "i-1"`)
	}},
	"a policy for the state store": {want: unreviewed, says: "state store", edit: func(d draft) {
		d.add("aws_s3_bucket_policy.own", `bucket = aws_s3_object.cluster-completed-spec.bucket; policy = "{}"`)
	}},
	"a database that lets the nodes in, with an alarm and a snapshot": {want: quiet, edit: func(d draft) {
		d.add("aws_security_group.db", `name = "db"; vpc_id = aws_vpc.$C.id`)
		d.add(rule+".db", `security_group_id = aws_security_group.db.id; source_security_group_id = aws_security_group.nodes-$C.id
			type = "ingress"; protocol = "tcp"; from_port = 5432; to_port = 5432`)
		d.add("aws_db_subnet_group.db", "subnet_ids = [aws_subnet.$ZONE-$C.id]")
		d.add("aws_db_instance.db", "vpc_security_group_ids = [aws_security_group.db.id]; db_subnet_group_name = aws_db_subnet_group.db.id")
		d.add("aws_cloudwatch_metric_alarm.own", "dimensions = { AutoScalingGroupName = "+scaling+".$NODES.name }")
		d.add("aws_ebs_snapshot.own", "volume_id = aws_ebs_volume.a-etcd-main-$C.id")
	}},
}

func stageCA(d draft) {
	d.regenerate("*nodeupconfig*", `(  kubernetes-ca: \|\n)`, "${1}"+certificate(d.t, 42))
}

// certificate is one with a serial number, indented for a node configuration.
func certificate(t *testing.T, serial int64) string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	own := &x509.Certificate{SerialNumber: big.NewInt(serial)}
	der, err := x509.CreateCertificate(rand.Reader, own, own, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), "    $1")
}

func (s subject) requireHarms(t *testing.T, harms map[string]harm) {
	for name, h := range harms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, after := s.draft(t), s.draft(t)
			if h.first != nil {
				h.first(before)
				h.first(after)
			}
			h.edit(after)
			assessment := after.assess(before)

			var said strings.Builder
			for _, finding := range assessment.Findings {
				if slices.Contains(ofNeeds, finding.Code) {
					fmt.Fprintf(&said, "%s: %s\n", finding.Address, finding.Message)
				}
			}
			// What breaks one link often leaves another in doubt.
			got := verdictOfNeeds(assessment)
			if h.want == outage {
				got = strings.NewReplacer(", warning at-risk", "", ", "+unreviewed, "", ", warning not-applied", "").Replace(got)
			}
			if got != h.want || !strings.Contains(said.String(), after.expand(h.says)) {
				t.Errorf("got %q, want %q with %q:\n%s", got, h.want, h.says, &said)
			}
			requireNoFalseComfort(t, assessment)
		})
	}
}

// requireNoFalseComfort requires that a topic is not called untouched beside a finding about it.
func requireNoFalseComfort(t *testing.T, assessment gate.Assessment) {
	t.Helper()
	for _, finding := range assessment.Findings {
		for _, line := range review.Of(assessment).Lines {
			isAboutIt := slices.Contains(ofNeeds, finding.Code) && strings.Contains(finding.Message, string(line.Topic)+" ")
			isComfort := strings.Contains(line.Text, "untouched") || strings.Contains(line.Text, "reachable as before")
			if isAboutIt && isComfort && finding.Code != diag.CodeVersionSkew {
				t.Errorf("%s is %q, though: %s", line.Topic, line.Text, finding.Message)
			}
		}
	}
}

func TestEditsOfTheFixture(t *testing.T) { fixture().requireHarms(t, harms) }

func TestEveryNeedHoldsOnTheFixture(t *testing.T) {
	d := fixture().draft(t)
	if assessment := d.assess(d); len(assessment.Findings)+len(assessment.NotChecked) > 0 {
		t.Errorf("got %v, and not checked: %q", assessment.Findings, assessment.NotChecked)
	}
}

func TestWarningsOfTheReview(t *testing.T) {
	open := func(group string, port int) string {
		return fmt.Sprintf(`security_group_id = aws_security_group.%s.id; type = "ingress"; protocol = "tcp"; from_port = %d; to_port = %[2]d; cidr_blocks = ["0.0.0.0/0"]`, group, port)
	}
	groups := func(d draft) {
		for _, name := range []string{"bastion", "bastion-elb"} {
			d.add("aws_security_group."+name, `tags = { KubernetesCluster = "$NAME", Name = "`+name+`.$NAME" }`)
		}
	}
	for name, c := range map[string]struct {
		before, after func(draft)
		want          string
	}{
		"a port is opened": {groups, func(d draft) { d.add(rule+".own", open("bastion", 22)) }, "exposure"},
		"an open port moves to other instances": {
			func(d draft) { d.add(rule+".own", open("bastion", 22)) }, func(d draft) { d.add(rule+".own", open("nodes-$C", 22)) }, "exposure, replace",
		},
		"an open port moves to its balancer": {
			func(d draft) { d.add(rule+".own", open("bastion", 22)) }, func(d draft) { d.add(rule+".own", open("bastion-elb", 22)) }, "replace",
		},
		"in the newer form": {groups, func(d draft) {
			d.add("aws_vpc_security_group_ingress_rule.own", `security_group_id = aws_security_group.bastion.id; ip_protocol = "-1"; cidr_ipv4 = "0.0.0.0/0"`)
		}, "exposure"},
		"every action is granted": {groups, func(d draft) { d.policy(`{ Effect = "Allow", Action = "*:*", Resource = "*" }`) }, "exposure"},
		"IMDSv2 becomes optional": {groups, func(d draft) { d.override(template+".$NODES", `metadata_options {; http_tokens = "optional";}`) }, "exposure, rolling-update"},
		"fewer nodes": {
			func(d draft) { d.override(scaling+".$NODES", "min_size = 3; max_size = 3") }, func(draft) {}, "scale-down",
		},
		"a template's own tags": {groups, func(d draft) {
			d.rewrite("kubernetes.tf", `(?s)("aws_launch_template" "$NODES".*?tags = \{)`, "${1}\nteam = 1")
		}, ""},
		"a template is swapped inside a mix": {
			func(d draft) { d.add(template+".own", `name = "own"`) },
			func(d draft) {
				d.add(template+".own", `name = "own"`)
				d.rewrite("kubernetes.tf", `(launch_template_id *= *)\S+`, "${1}"+template+".own.id")
			}, "outage, rolling-update, unreviewed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := fixture().draft(t), fixture().draft(t)
			for d, edit := range map[*draft]func(draft){&before: c.before, &after: c.after} {
				if edit(*d); !strings.Contains(d.read("own.tf"), `"bastion-elb" {`) {
					groups(*d)
				}
			}
			var codes []string
			for _, finding := range after.assess(before).Findings {
				codes = append(codes, string(finding.Code))
			}
			if got := words.Distinct(codes); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func (d draft) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(d.dir, name))
	return string(content)
}

// Two clusters in one plan: one's workers must not make up for the other's, and a rule may be for one of them.
func TestEachClusterIsJudgedAlone(t *testing.T) {
	twoClusters := func(edit func(draft)) string {
		root := t.TempDir()
		for _, name := range []string{"demo", "twin"} {
			d := fixture().draft(t)
			edit(d)
			d.rewrite("*.tf", "demo", name)
			d.regenerate("*", "demo", name)
			d.check(os.CopyFS(filepath.Join(root, name), os.DirFS(d.dir)))
			d.check(os.WriteFile(filepath.Join(root, name+".tf"), fmt.Appendf(nil, "module %q { source = \"./%[1]s\" }", name), 0o644))
		}
		return root
	}
	plan := planOf(t, twoClusters(func(draft) {}), twoClusters(func(d draft) { d.override(scaling+".$NODES", "min_size = 0; max_size = 0") }))
	for cluster, want := range map[string]string{
		`cluster = "twin.example.com"`: "error outage demo, note outage twin",
		"":                             "note outage demo, note outage twin, warning unused-allow ",
	} {
		standing, err := allow.ParseFile("p.hcl", []byte("allow \"outage\" {\ninstance_group = \"nodes\"\nreason = \"r\"\n"+cluster+"\n}"), time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		assessment := gate.Assess(gate.Change{Plan: plan}, gate.Evidence{}, gate.Policy{Standing: standing})
		var got []string
		for _, f := range assessment.Findings.Where(func(f *diag.Finding) bool { return f.Code != diag.CodeScaleDown }) {
			got = append(got, fmt.Sprint(f.Severity, " ", f.Code, " ", strings.TrimPrefix(f.Address.Module, "module.")))
		}
		if words.Distinct(got) != want || len(review.Of(assessment).Sections(false)) != 2 {
			t.Errorf("with %q: got %q\n%s", cluster, got, reviewText(assessment))
		}
		if cluster != "" && !strings.Contains(assessment.SuggestedPolicy, `"demo.example.com"`) {
			t.Errorf("the suggested rule names no cluster:\n%s", assessment.SuggestedPolicy)
		}
	}
}
