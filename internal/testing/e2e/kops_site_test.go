//go:build kops

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func release(t *testing.T, version string) lab.Kops {
	t.Helper()
	return once(t, "kOps "+version, func() lab.Kops { return must(lab.InstallKops(version))(t) })
}

// emptyAccount is a site with the real kOps, and no cluster yet.
func emptyAccount(t *testing.T, version string) *site {
	t.Helper()
	l := ownLab(t, lab.Cluster{ForKops: true})
	s := newSite(t, l, t.TempDir()).initialised().withStubs().useKops(version)
	s.addToPath(release(t, version).Bin())
	s.setenv("KUBECONFIG=" + filepath.Join(s.temp, "kubeconfig"))
	s.runLine = (&rollWatch{}).runLine
	return s
}

func (s *site) useKops(version string) *site {
	s.t.Helper()
	s.setenv(release(s.t, version).Environ()...)
	return s
}

// create has kOps make a small cluster in direct mode. Flags that are given again override those here.
func (s *site) create(name string, flags ...string) *site {
	s.t.Helper()
	s.setenv("KOPS_CLUSTER_NAME=" + name)
	if !slices.Contains(flags, "--zones") {
		flags = append(flags, "--zones", "us-east-1a")
	}
	s.sh(0, "kops create cluster --yes --image ami-785db401 --kubernetes-version 1.34.7 --control-plane-size t3.medium --node-size t3.medium "+
		"--ssh-public-key "+lab.Kops{}.SSHKey()+" "+strings.Join(flags, " "))
	noError(s.t, s.lab.ResetCalls())
	return s
}

func madeByKops(t *testing.T, version, name string, flags ...string) *site {
	t.Helper()
	return emptyAccount(t, version).create(name, flags...)
}

// existingVPC makes one, and returns the flags that put a cluster into it.
func (s *site) existingVPC() []string {
	s.t.Helper()
	id := s.aws(`ec2 = client("ec2", "us-east-1")
vpc = ec2.create_vpc(CidrBlock="172.20.0.0/16")["Vpc"]["VpcId"]
ec2.modify_vpc_attribute(VpcId=vpc, EnableDnsHostnames={"Value": True})
ec2.attach_internet_gateway(VpcId=vpc, InternetGatewayId=ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"])
print(vpc)`)
	return []string{"--network-id", id, "--network-cidr", "172.20.0.0/16"}
}

// generate runs ours, and requires that it writes nothing to AWS.
func (s *site) generate(flags ...string) *site {
	s.t.Helper()
	noError(s.t, s.lab.ResetCalls())
	s.ok(append([]string{"generate", "--name", s.clusterName()}, flags...)...)
	s.requireNoWrites()
	return s
}

// requireStored requires that kOps's own reading of the state store is the spec here. It shares no code with the product.
func (s *site) requireStored() {
	s.t.Helper()
	specsIn := func(text string) map[string]any {
		specs := map[string]any{}
		for document := range strings.SplitSeq(text, "\n---\n") {
			var read struct {
				Metadata struct{ Name string }
				Spec     any
			}
			noError(s.t, yaml.Unmarshal([]byte(document), &read))
			specs[read.Metadata.Name] = read.Spec
		}
		delete(specs, "")
		return specs
	}
	if diff := cmp.Diff(specsIn(s.read("cluster.yaml")), specsIn(s.sh(0, "kops get all -o yaml").stdout)); diff != "" {
		s.t.Errorf("the state store has another spec:\n%s", diff)
	}
}

// renderedByKops is for those who do without generate. It stores cluster.yaml, if there is one, and has kOps write its files.
func (s *site) renderedByKops() *site {
	s.t.Helper()
	if s.exists("cluster.yaml") {
		s.sh(0, "kops replace -f cluster.yaml --force")
	}
	s.sh(0, "kops update cluster --target=terraform --out=.")
	noError(s.t, s.lab.ResetCalls())
	return s
}

// editSpec edits cluster.yaml by a regular expression, and first fetches it if it is not there.
func (s *site) editSpec(pattern, replacement string) *site {
	s.t.Helper()
	if !s.exists("cluster.yaml") {
		s.sh(0, "kops get all -o yaml > cluster.yaml")
	}
	s.replace("cluster.yaml", pattern, replacement)
	return s
}

// addGroup adds workers to cluster.yaml. Semicolons in the further settings stand for line ends.
func (s *site) addGroup(name, settings string) *site {
	s.t.Helper()
	return s.editSpec(`\z`, `
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  labels:
    kops.k8s.io/cluster: `+s.clusterName()+`
  name: `+name+`
spec:
  image: ami-785db401
  machineType: t3.medium
  role: Node
  subnets: [us-east-1a]
  `+strings.ReplaceAll(settings, "; ", "\n  ")+"\n")
}

func (s *site) removeGroup(name string) *site {
	s.t.Helper()
	return s.editSpec(`---\n+apiVersion: .*\nkind: InstanceGroup\nmetadata:\n(  .*\n)*?  name: `+name+`\nspec:\n(  .*\n)*`, "")
}

func (s *site) clusterName() string {
	for _, pair := range slices.Backward(s.env) {
		if name, isIt := strings.CutPrefix(pair, "KOPS_CLUSTER_NAME="); isIt {
			return name
		}
	}
	return ""
}

func (s *site) adopted(flags ...string) *site {
	s.t.Helper()
	s.renderedByKops().ok(append([]string{"import", "--yes"}, flags...)...)
	return s
}

// generatedAndAdopted leaves a repository whose plan has no changes.
func (s *site) generatedAndAdopted() *site {
	s.t.Helper()
	s.generate().ok("import", "--yes", "--pin", "all")
	return s.commit("Adopt")
}

func (s *site) commit(message string) *site {
	s.t.Helper()
	s.write(".gitignore", ".terraform/\n*.tfstate*\ntfplan\n")
	s.sh(0, "git init -q -b main && git add . && git commit -qm '"+message+"'")
	return s
}

var needsUpdate = regexp.MustCompile(`(?m)^(\S+)\s+NeedsUpdate\b`)

// outdated returns the groups that kOps would roll.
func (s *site) outdated() []string {
	s.t.Helper()
	var groups []string
	for _, row := range needsUpdate.FindAllStringSubmatch(s.sh(0, "kops rolling-update cluster").stdout, -1) {
		groups = append(groups, row[1])
	}
	return words.Union(groups)
}

// rollWatch holds each apply of a saved plan to its review: kOps must then want to roll the groups that it named.
type rollWatch struct{ saved outcome }

func (w *rollWatch) runLine(s *site, status int, line string) outcome {
	s.t.Helper()
	if !strings.HasPrefix(line, "terraform ") || !strings.HasSuffix(line, "tfplan") {
		o := s.runWithReport(status, line)
		if strings.Contains(line, "--save-plan") && o.status == 0 {
			w.saved = o
		}
		return o
	}

	named := s.outdated()
	pending := w.saved.Findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodePendingRoll })
	equal(s.t, "groups with a pending roll", len(pending), len(named))
	isRoll := func(detail review.Detail) bool { return detail.Kind == review.RollKind }
	for _, l := range w.saved.Review.Lines {
		if l.Topic == review.Groups && slices.ContainsFunc(l.Details, isRoll) && !strings.Contains(l.Text, "Karpenter") {
			named = append(named, l.Subject)
		}
	}
	o := s.runWithReport(status, line)
	equal(s.t, "the groups that kOps rolls", strings.Join(s.outdated(), " "), strings.Join(words.Union(named), " "))
	return o
}

// booting asks AWS what a new node of each group would run, and stops if it could not boot. It shares no code with
// the product.
func (s *site) booting() string {
	s.t.Helper()
	return s.aws(`import base64, hashlib, re
cluster, ec2, s3, scaling = "` + s.clusterName() + `", client("ec2", "us-east-1"), client("s3", "us-east-1"), client("autoscaling", "us-east-1")
classic = [lb["LoadBalancerName"] for lb in client("elb", "us-east-1").describe_load_balancers()["LoadBalancerDescriptions"]]
interfaces = ec2.describe_network_interfaces(Filters=[{"Name": "interface-type", "Values": ["network_load_balancer"]}])["NetworkInterfaces"]
def stored(key):
    return s3.get_object(Bucket="kops-state", Key=f"{cluster}/{key}")["Body"].read()
def script(template):
    version = ec2.describe_launch_template_versions(LaunchTemplateId=template["LaunchTemplateId"], Versions=[template["Version"]])
    return base64.b64decode(version["LaunchTemplateVersions"][0]["LaunchTemplateData"].get("UserData", "")).decode()
def runs(role, name, boot_script):
    config = stored(f"igconfig/{role}/{name}/nodeupconfig.yaml")
    assert base64.b64encode(hashlib.sha256(config).digest()).decode() in boot_script, name + " names another node configuration"
    return re.search(r"KubernetesVersion: (.*)", config.decode())[1]
said = set()
for group in scaling.describe_auto_scaling_groups()["AutoScalingGroups"]:
    name = group["AutoScalingGroupName"]
    if name.startswith("bastions"):
        continue
    role, present = "control-plane" if ".masters." in name else "node", script(group["LaunchTemplate"])
    assert set(group["LoadBalancerNames"]) <= set(classic), name + " names a deleted load balancer"
    instances = group["Instances"] + scaling.describe_warm_pool(AutoScalingGroupName=name)["Instances"]
    words = [role, runs(role, name.split(".")[0], present)]
    words += ["with addresses"] * any(f"- {interface['PrivateIpAddress']}\n" in present for interface in interfaces)
    words += ["not rolled"] * any(script(instance["LaunchTemplate"]) != present for instance in instances)
    said.add(" ".join(words))
channel = stored("addons/bootstrap-channel.yaml").decode()
for key, digest in re.findall(r"manifest: (karpenter.*)\n +manifestHash: (.*)", channel):
    manifest = stored("addons/" + key)
    assert hashlib.sha256(manifest.strip()).hexdigest() == digest, "the channel has another hash of Karpenter's add-on"
    for name in re.findall(r"InstanceGroupName: (.*)", manifest.decode()):
        said.add("karpenter " + runs("node", name, manifest.decode()))
print(", ".join(sorted(said)))`)
}

func (s *site) requireQuiet() {
	s.t.Helper()
	quiet := s.ok("check", "--strict", "--fail-on", "pending-roll,at-risk")
	quiet.requireFindings()
	equal(s.t, "steps that are left", quiet.Review.Steps.String(), "")
	equal(s.t, "the groups that kOps rolls", len(s.outdated()), 0)
	s.requireNoChanges()
}

// requireNoDoubt requires that the needs have found nothing.
func (o outcome) requireNoDoubt() outcome {
	o.t.Helper()
	for _, code := range []diag.Code{diag.CodeOutage, diag.CodeUnreviewed, diag.CodeAtRisk} {
		equal(o.t, string(code), o.said(code), "")
	}
	return o
}
