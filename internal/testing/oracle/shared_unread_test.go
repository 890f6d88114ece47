//go:build shared

package oracle

import (
	"fmt"
	"strings"
	"testing"
)

// These rest on files and resources that only a real cluster has.
func TestSharedHarmsInSettingsAndAttributes(t *testing.T) {
	const gate = "UserNamespacesPodSecurityStandards"
	const all = ` {; rule_no = 1; action = "allow"; protocol = "-1"; from_port = 0; to_port = 0; cidr_block = "172.20.0.0/16";};`
	inPublicSubnets := func(d draft) {
		for _, name := range d.nodes {
			d.override(scaling+"."+name, "vpc_zone_identifier = [aws_subnet.utility-$ZONE-$C.id]")
			d.rewrite("kubernetes.tf", `(?s)("aws_launch_template" "`+name+`".*?associate_public_ip_address =) false`, "$1 true")
		}
	}

	fullCluster().requireHarms(t, map[string]harm{
		"RBAC off": {want: exposure, says: "turns authorization off", edit: func(d draft) {
			d.regenerate("*", "authorizationMode: Node,RBAC", "authorizationMode: AlwaysAllow")
			d.regenerate("*completed*", "rbac: {}", "alwaysAllow: {}")
		}},
		"only on loopback": {want: outage, says: "bindAddress", edit: func(d draft) { d.regenerate("*", "bindAddress: 0.0.0.0", "bindAddress: 127.0.0.1") }},
		"no kube-proxy": {want: outage, says: "no kube-proxy", edit: func(d draft) {
			d.regenerate("*completed*", `(kubeProxy:\n(?:    .*\n)*?    enabled:) true`, "$1 false")
			d.regenerate("*nodeupconfig*", `(?m)^KubeProxy:\n(  .*\n)+`, "KubeProxy: null\n")
		}},
		"one member in place of three": {want: outage, says: "removes members", edit: func(d draft) {
			d.rewrite("data/*etcd-cluster-spec*", `"memberCount": 3`, `"memberCount": 1`)
		}},
		"a gate that the new Kubernetes lacks": {
			first: func(d draft) { d.regenerate("*", `( +)ImageVolume: "true"\n`, `${0}${1}`+gate+": \"true\"\n") },
			want:  outage, says: gate, edit: func(d draft) { d.regenerate("*nodeupconfig-control-plane*", `1\.34\.7`, "1.35.5") },
		},
		"another backup store": {want: outage, says: "starts an empty cluster", edit: func(d draft) {
			d.regenerate("*", "/backups/etcd/", "/etcd-backups/")
			d.rewrite("kubernetes.tf", "/backups/etcd/", "/etcd-backups/")
		}},
		"a role that kops-controller does not admit": {want: outage, says: "does not admit", edit: func(d draft) {
			d.override(template+".$NODES", "iam_instance_profile {; name = aws_iam_instance_profile.$MASTERS.id;}")
		}},
		"an ACL on the NAT gateways' subnets": {want: outage, says: "NAT gateway", edit: func(d draft) {
			d.add("aws_network_acl.own", `vpc_id = aws_vpc.$C.id; subnet_ids = [aws_subnet.utility-$ZONE-$C.id]; ingress`+all+`egress`+all)
		}},
		"workers lose their public addresses": {first: inPublicSubnets, want: outage, says: "from the next boot on", edit: func(d draft) {
			d.rewrite("kubernetes.tf", "(associate_public_ip_address =) true", "$1 false")
		}},
		"the nodes are locked out of the public load balancer": {
			first: func(d draft) {
				d.add("aws_route53_record.internal", `name = "api.internal.$NAME"; type = "A"; alias {; name = aws_lb.api-$C.dns_name;}`)
			},
			want: outage, says: "does not let in its own nodes",
			edit: func(d draft) { d.override(rule+"."+d.clientRules[0], `cidr_blocks = ["203.0.113.0/24"]`) },
		},
		"another public name": {want: outage, says: "certificates of the running API servers lack", edit: func(d draft) {
			d.regenerate("*", `(ublicName:) api\.`, "$1 k8s.")
			d.rewrite("kubernetes.tf", `(?s)("aws_route53_record" .*?name += )"api\.`, `$1"k8s.`)
		}},
		"policies that are too large together": {want: outage, says: "stops half-way", edit: func(d draft) {
			d.policy(fmt.Sprintf(`{ Effect = "Allow", Action = "s3:GetObject", Resource = %q }`, strings.Repeat("x", 8000)))
		}},
		"an add-on is edited by hand": {want: "warning not-applied", says: "coredns", edit: func(d draft) {
			d.rewrite("data/*addons-coredns*", `      tolerations:\n`, "${0}      - key: example\n")
		}},
	})
}

func TestSharedCertificateEndsClientCertificates(t *testing.T) {
	before, after := fullCluster().draft(t), fullCluster().draft(t)
	after.override("aws_lb_listener.api-$C-443", `protocol = "TLS"; certificate_arn = "arn"`)
	requireSaid(t, reviewText(after.assess(before)), "those with a client certificate", "kops export kubeconfig")
}

func TestSharedNewSSHKeyIsOneDestroy(t *testing.T) {
	before, after := fullCluster().draft(t), fullCluster().draft(t)
	after.rewrite("kubernetes.tf", `(aws_key_pair(\.|" ")kubernetes-$C)-\w+`, "$1-new")
	after.rewrite("kubernetes.tf", `7c:d5`, "01:23")
	after.rewrite("data/aws_key_pair*", "AAAA", "BBBB")
	if errors := after.assess(before).Findings.Errors(); len(errors) != 1 || strings.Contains(errors[0].Fix.String(), "renamed") {
		t.Errorf("got %v", errors)
	}
}

func TestSharedControlPlaneThatMovesToAnotherGroupKeepsItsClients(t *testing.T) {
	drafts := [2]draft{fullCluster().draft(t), fullCluster().draft(t)}
	for i, d := range drafts {
		name := fmt.Sprint("own", i)
		d.add("aws_security_group."+name, `vpc_id = aws_vpc.$C.id; ingress {; protocol = "tcp"; from_port = 443; to_port = 443; cidr_blocks = ["10.9.0.0/16"];}`)
		d.rewrite("kubernetes.tf", `(security_groups += \[aws_security_group.$MASTERS.id)`, "$1, aws_security_group."+name+".id")
	}
	if text := reviewText(drafts[1].assess(drafts[0])); strings.Contains(text, "stops accepting") {
		t.Errorf("it says:\n%s", text)
	}
}
