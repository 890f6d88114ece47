//go:build kops

package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

func TestKopsClusterIsAdopted(t *testing.T) {
	t.Parallel()
	for _, version := range []string{lab.OldKops, lab.NewKops()} {
		for _, dns := range []string{"public", "none"} {
			t.Run(version+" "+dns, func(t *testing.T) {
				t.Parallel()
				s, flags := emptyAccount(t, version), []string{"--dns", dns}
				if version == lab.OldKops && dns == "none" {
					flags = append(flags, s.existingVPC()...) // the next test has the reason
				}
				s.create("a.example.com", flags...).adopted()
				equal(t, "templates that get a new version", s.requireAdopted().updatedTemplates(), "")

				checked := s.shell(0, "kops-adopt check --save-plan tfplan")
				checked.requireFindings()
				equal(t, "steps", checked.Review.Steps.String(), "")
				equal(t, "etcd's quorum is left unchecked", strings.Contains(strings.Join(checked.Skipped, "\n"), "quorum"), false)
				s.follow(0, checked.Next)
				equal(t, "the groups that kOps rolls", len(s.outdated()), 0)
			})
		}
	}
}

// In a VPC of the cluster's own, this kOps finds the load balancer's addresses in direct mode alone.
func TestKopsThatLosesTheAddressesIsRefused(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.OldKops, "a.example.com", "--dns", "none")
	equal(t, "in direct mode", s.booting(), "control-plane 1.34.7, node 1.34.7 with addresses")

	refused := s.renderedByKops().stops(2, diag.CodeOutage, "import", "--yes")
	refused.finding(diag.CodeOutage, "no address of the API's load balancer", "such as 1.37")
	equal(t, "a rule is suggested", refused.SuggestedPolicy, "")

	s.useKops(lab.NewKops()).follow(0, refused.Next)
	noError(t, s.lab.ResetCalls())
	s.ok("import", "--yes").requireNoDoubt().finding(diag.CodeKopsVersion)
	equal(t, "to destroy", s.plan().Remove, 0)
	s.requireNoWrites()
}

func TestKopsReadme(t *testing.T) {
	t.Parallel()
	readme := readManual(t, "README.md")
	s := madeByKops(t, lab.NewKops(), "demo.example.com", "--dns", "public")
	readme.follow(s, "Adopt a cluster")
	s.commit("Adopt").editSpec(`(?s)(name: nodes-.*machineType:) t3.medium`, "$1 m5.large").generate()
	readme.follow(s, "kops-adopt")
}

func TestKopsAdoptionPage(t *testing.T) {
	t.Parallel()
	page, s := readManual(t, "docs/adopt.md"), madeByKops(t, lab.NewKops(), "demo.example.com", "--dns", "public")
	s.aws(`tags = lambda more: [{"Key": key, "Value": value} for key, value in ({"kubernetes.io/cluster/demo.example.com": "owned", "KubernetesCluster": "demo.example.com"} | more).items()]
client("ec2", "us-east-1").create_volume(AvailabilityZone="us-east-1a", Size=1,
    TagSpecifications=[{"ResourceType": "volume", "Tags": tags({"ebs.csi.aws.com/cluster": "true", "CSIVolumeName": "pvc-1"})}])
client("elb", "us-east-1").create_load_balancer(LoadBalancerName="a0123456789abcdef0123456789abcde", AvailabilityZones=["us-east-1a"],
    Listeners=[{"Protocol": "tcp", "LoadBalancerPort": 80, "InstancePort": 30080}], Tags=tags({"kubernetes.io/service-name": "ingress/nginx"}))`)
	s.sh(0, "git init -q")
	page.follow(s, "1. Generate the configuration")
	noError(t, s.lab.ResetCalls())
	page.follow(s, "2. Preview")
	page.follow(s, "Rehearse the first run", "What to send with a bug report")
	s.remove("report.json")
	page.follow(s, "3. Import", "4. Commit")
	s.requireAdopted()
	equal(t, "files that Git would take and should not", s.sh(0, "git ls-files -co --exclude-standard '*tfstate*' .terraform").stdout, "")
	page.follow(s, "Have one person approve and a pipeline write")
}
