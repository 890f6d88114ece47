package oracle

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func TestWhatNoListWouldHaveCaught(t *testing.T) {
	opaqueManifests := func(d draft) { d.rewrite("data/etcd-*.yaml", `(?s).+`, "a digest") }
	fixture().requireHarms(t, map[string]harm{
		"another port":    {want: outage, says: "443 -> 6443", edit: func(d draft) { d.regenerate("*", "securePort: 443", "securePort: 6443") }},
		"a new setting":   {want: unreviewed, says: "kubeAPIServer.later", edit: func(d draft) { d.regenerate("*.spec", "  kubeAPIServer:\n", "${0}    later: 1\n") }},
		"a new section":   {want: unreviewed, says: "later.on", edit: func(d draft) { d.regenerate("*.spec", atTheSpec, "${0}  later: {on: true}\n") }},
		"a log level":     {want: quiet, edit: func(d draft) { d.regenerate("*.spec", "  kubeAPIServer:\n", "${0}    logLevel: 4\n") }},
		"room for no pod": {want: unreviewed, edit: func(d draft) { d.regenerate("*nodeupconfig-nodes*", "KubeletConfig:", "${0}\n  maxPods: 1") }},

		"a listener for UDP": {want: outage, says: "takes UDP", edit: func(d draft) { d.override("aws_lb_listener.api-$C-443", `protocol = "UDP"`) }},
		"a root disk of 1 GiB": {want: outage, says: "1 GiB", edit: func(d draft) {
			d.override(template+".$NODES", `block_device_mappings {; device_name = "/dev/sda1"; ebs {; volume_size = 1;};}`)
		}},
		"SSH from two halves": {want: exposure, says: "tcp 22", edit: func(d draft) {
			d.add(rule+".own", `security_group_id = aws_security_group.$MASTERS.id; type = "ingress"; protocol = "tcp"; from_port = 22; to_port = 22
				cidr_blocks = ["0.0.0.0/1", "128.0.0.0/1"]`)
		}},
		"a template version by its number": {want: unreviewed, says: "another version", edit: func(d draft) {
			d.rewrite("kubernetes.tf", `\S+\.latest_version`, `"1"`)
		}},

		"a tag on volumes whose manifests are opaque": {first: opaqueManifests, want: outage, edit: func(d draft) {
			d.add("aws_ec2_tag.own", `resource_id = aws_ebs_volume.a-etcd-events-$C.id; key = "kubernetes.io/cluster/$NAME"; value = "shared"`)
		}},
		"a reservation of a subnet's addresses": {want: unreviewed, says: "act on aws_subnet", edit: func(d draft) {
			d.add("aws_ec2_subnet_cidr_reservation.own", `subnet_id = aws_subnet.$ZONE-$C.id; cidr_block = "172.20.32.0/19"`)
		}},

		"conflict markers": {want: altered, says: "conflict markers", edit: func(d draft) {
			d.rewrite("data/*.spec", "  podCIDR.*\n", "<<<<<<< HEAD\n${0}=======\n>>>>>>> topic\n")
		}},
		"CRLF on one line": {want: altered + ", " + outage, says: "some lines", edit: func(d draft) {
			d.rewrite("data/nodeupconfig-nodes*", "KubeletConfig:\n", "KubeletConfig:\r\n")
		}},
	})
}

func TestSettingsOfDNSMayGoOnlyWithIt(t *testing.T) {
	const noDNS, settingsOfDNS = "dns:\n      type: None", `(?m)^  (dnsZone|masterPublicName|gossipConfig): .*\n`
	for name, c := range map[string]struct{ dns, replacement, doubted string }{
		"they go with it":     {dns: noDNS},
		"they go alone":       {dns: "$0", doubted: "dnsZone gossipConfig"},
		"they change with it": {dns: noDNS, replacement: "  $1: other\n", doubted: "dnsZone gossipConfig masterPublicName"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, after := fixture().draft(t), fixture().draft(t)
			for _, d := range []draft{before, after} {
				d.regenerate("*.spec", atTheSpec, "${0}  gossipConfig: {protocol: mesh}\n")
			}
			after.regenerate("*.spec", settingsOfDNS, c.replacement)
			after.regenerate("*.spec", "dns:\n      type: Public", c.dns)

			var doubted []string
			for _, finding := range after.assess(before).Findings {
				if finding.Code == diag.CodeUnreviewed {
					doubted = append(doubted, regexp.MustCompile(`The plan changes (\w+)`).FindStringSubmatch(finding.Message)[1])
				}
			}
			if got := strings.Join(words.Union(doubted), " "); got != c.doubted {
				t.Errorf("doubted: got %q, want %q", got, c.doubted)
			}
		})
	}
}

// The rule that is suggested for one harm accepts that, and no other at the same address.
func TestApprovalIsOfOneHarm(t *testing.T) {
	cni := func(d draft) { d.regenerate("*.spec", "    cilium:", "    calico:") }
	for name, c := range map[string]struct{ approved, other func(draft) }{
		"a further version": {kubernetes("1.35.5"), kubernetes("1.36.1")},
		"a downgrade":       {kubernetes("1.35.5"), kubernetes("1.33.9")},
		"a second harm":     {cni, func(d draft) { cni(d); d.regenerate("*", `100\.64\.0\.0/13`, "100.72.0.0/13") }},
		"another value": {
			func(d draft) { d.regenerate("*.spec", atTheSpec, "${0}  later: 1\n") }, func(d draft) { d.regenerate("*.spec", atTheSpec, "${0}  later: 2\n") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			judged := func(edit func(draft), rules string) gate.Assessment {
				before, after := fixture().draft(t), fixture().draft(t)
				edit(after)
				standing, err := allow.ParseFile("p.hcl", []byte(rules), time.Time{})
				after.check(err)
				standing.FailOn = []diag.Code{diag.CodeVersionSkew, diag.CodeUnreviewed}
				return gate.Assess(gate.Change{Plan: planOf(t, before.dir, after.dir)}, gate.Evidence{}, gate.Policy{Standing: standing})
			}
			rules := judged(c.approved, "").SuggestedPolicy
			if !judged(c.approved, rules).Passed() || judged(c.other, rules).Passed() {
				t.Errorf("the rules are:\n%s", rules)
			}
			if byAddress := regexp.MustCompile(`.*harm .*`).ReplaceAllString(rules, ""); !strings.Contains(name, "downgrade") && !judged(c.other, byAddress).Passed() {
				t.Errorf("a rule with no harm has lost its meaning:\n%s", byAddress)
			}
		})
	}
}

func TestFailedReadNeverPassesSomething(t *testing.T) {
	half, whole := at(t, "1.35.5", "1.34.7"), at(t, "1.35.5", "1.35.5")
	denied := func(codes ...diag.Code) gate.Evidence {
		return gate.Evidence{Unread: []gate.Unread{{Codes: codes, Why: "Denied."}}}
	}
	onRisk := gate.Policy{Standing: allow.Policy{FailOn: []diag.Code{diag.CodeAtRisk}}}
	for name, c := range map[string]struct {
		after    draft
		evidence gate.Evidence
		policy   gate.Policy
		passes   bool
	}{
		"a denial":                      {half, denied(diag.CodeAtRisk), gate.Policy{}, true},
		"one that the policy rests on":  {half, denied(diag.CodeAtRisk), onRisk, false},
		"one that the workers wait for": {whole, denied(diag.CodeVersionSkew), gate.Policy{}, false},
		"a throttled read":              {half, gate.Evidence{}.WithFailures(diag.Findings{diag.Errorf(diag.CodeUnknown, "Throttled.")}), gate.Policy{}, false},
	} {
		assessment := gate.Assess(gate.Change{Plan: planOf(t, half.dir, c.after.dir)}, c.evidence, c.policy)
		if assessment.Passed() != c.passes || !c.passes && assessment.Findings.Errors()[0].Code != diag.CodeUnknown {
			t.Errorf("%s: %v", name, assessment.Findings)
		}
	}
}
