package oracle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/review/compare"
)

func requireDifferences(t *testing.T, comparison compare.Comparison, want ...string) {
	t.Helper()
	differences := comparison.Differences()
	var got []string
	for _, d := range differences {
		got = append(got, strings.TrimSpace(d.Topic+" "+d.Subject)+": "+d.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("other differences:\n%s", diff)
	}
	asJSON, _ := json.Marshal(differences)
	if all := fmt.Sprintf("%s %+v", asJSON, differences); strings.Contains(all, "SECRET") {
		t.Errorf("a secret is in %s", all)
	}
}

func inSpec(text string) rewrite { return rewrite{"cluster-completed.spec", "", text} }

func inKubelet(files, text string) rewrite {
	return rewrite{files, "KubeletConfig:\n", "KubeletConfig:\n  " + text + "\n"}
}

func additions(entries string) rewrite {
	return rewrite{"cluster-completed.spec", "  containerd:\n", "  containerd:\n    configAdditions: {" + entries + "}\n"}
}

func secretObject(value string) rewrite {
	return rewrite{"addon-cilium.yaml", "", "---\nkind: Secret\nmetadata: {name: s}\ndata: {SECRET: " + value + "}\n"}
}

var (
	newKubernetes = rewrite{"*", "1.34.7", "1.35.5"}
	newImage      = rewrite{"kubernetes.tf", "ami-785db401", "ami-1e749f67"}
	moreWorkers   = rewrite{"kubernetes.tf", "max_size            = 1", "max_size            = 9"}
	loneGroup     = rewrite{"kubernetes.tf", "", `
resource "aws_autoscaling_group" "gpu" {
  name     = "gpu.demo.example.com"
  min_size = 0
  max_size = 4
  launch_template { id = aws_launch_template.gpu.id }
  tag {
    key                 = "KubernetesCluster"
    value               = "demo.example.com"
    propagate_at_launch = true
  }
  tag {
    key                 = "kops.k8s.io/instancegroup"
    value               = "gpu"
    propagate_at_launch = true
  }
}
resource "aws_launch_template" "gpu" {
  name          = "gpu.demo.example.com"
  instance_type = "g5.xlarge"
  image_id = "ami-785db401"
  tags = { "KubernetesCluster" = "demo.example.com", "kops.k8s.io/instancegroup" = "gpu" }
}
`}
)

func loneImage(from, to string) rewrite {
	return rewrite{"kubernetes.tf", `image_id = "` + from, `image_id = "` + to}
}

func TestCompareClusters(t *testing.T) {
	type rewrites = []rewrite
	const long = "a-cluster-with-a-rather-long-name"
	for name, test := range map[string]struct {
		first, second rewrites
		want          []string
	}{
		"only the names": {},
		"IDs, keys and hashed names": {
			rewrites{inSpec("  x: [api-demo-example-com-9ufptm, vpc-0123abcd, 'arn:aws:iam::111111111111:role/r']\n  sshKeyName: a\n")},
			rewrites{
				inSpec("  x: [api-a-cluster-with-a-rath-0a1b2c, vpc-4567abcd, 'arn:aws:iam::222222222222:role/r']\n  sshKeyName: b\n"),
				{"nodeupconfig-*", "7000000", "7111111"}, {"*", "demo-state", "other-bucket"},
			},
			nil,
		},
		"Kubernetes": {nil, rewrites{newKubernetes}, []string{"Kubernetes: 1.34.7 vs 1.35.5"}},
		"the workers": {nil, rewrites{{"nodeupconfig-nodes.yaml", "1.34.7", "1.33.1"}}, []string{
			"Instance groups nodes: Kubernetes 1.34.7 vs 1.33.1",
			"Instance groups nodes: kubelet 1.34.7 vs 1.33.1",
			"Instance groups nodes: kubeProxy.image v1.34.7 vs v1.33.1",
		}},
		"kube-proxy": {
			nil, rewrites{{"*", "kube-proxy:v1.34.7", "kube-proxy:v1.34.1"}}, []string{"Settings: kubeProxy.image v1.34.7 vs v1.34.1"},
		},
		"kOps": {nil, rewrites{{"*", "1.36.2", "1.36.3"}}, []string{"Kubernetes: kOps 1.36.2 vs 1.36.3"}},
		"etcd": {nil, rewrites{{"*", "3.6.12", "3.5.31"}}, []string{"Kubernetes: etcd 3.6.12 vs 3.5.31"}},
		"containerd": {nil, rewrites{{"*", "2.2.4", "2.2.5"}}, []string{
			"Settings: containerd.version 2.2.4 vs 2.2.5",
			"Instance groups control plane: containerd 2.2.4 vs 2.2.5",
			"Instance groups nodes: containerd 2.2.4 vs 2.2.5",
		}},
		"cilium": {nil, rewrites{{"*", "v1.18.6", "v1.18.7"}}, []string{
			"Settings: networking.cilium.version v1.18.6 vs v1.18.7", "Add-ons cilium: cilium v1.18.6 vs v1.18.7",
		}},
		"an add-on's image": {
			nil, rewrites{{"addon-cilium.yaml", "v1.18.6", "v1.18.7"}}, []string{"Add-ons cilium: cilium v1.18.6 vs v1.18.7"},
		},
		"machines": {nil, rewrites{newImage, moreWorkers}, []string{
			"Instance groups control plane: image ami-785db401 vs ami-1e749f67",
			"Instance groups nodes: image ami-785db401 vs ami-1e749f67",
			"Instance groups nodes: maximum size 1 vs 9",
		}},
		"a control plane of another name": {nil, rewrites{
			{"kubernetes.tf", `"control-plane"`, `"cp-1"`}, {"kubernetes.tf", "control-plane.masters.", "cp-1.masters."},
			{"kubernetes.tf", "control-plane-masters-", "cp-1-masters-"},
			{"kubernetes.tf", "/control-plane/nodeupconfig", "/cp-1/nodeupconfig"},
			{"cluster-completed.spec", "instanceGroup: control-plane", "instanceGroup: cp-1"},
		}, nil},
		"a group of one": {rewrites{loneGroup}, nil, []string{
			"Instance groups gpu: only in prod.example.com",
		}},
		"a node's setting": {
			nil, rewrites{inKubelet("nodeupconfig-nodes.yaml", "maxPods: 60")}, []string{"Instance groups nodes: kubelet.maxPods unset vs 60"},
		},
		"secrets": {
			rewrites{additions("SECRET-KEY: SECRET-1"), secretObject("SECRET-1")},
			rewrites{additions("SECRET-KEY: SECRET-2, SECRET-PORT: 1"), secretObject("SECRET-2")},
			[]string{"Settings: containerd.configAdditions differs", "Add-ons cilium: Secret s differs"},
		},
		"a secret of one": {
			rewrites{additions("SECRET-KEY: 1")}, nil, []string{"Settings: containerd.configAdditions is set only in prod.example.com"},
		},
		"an opaque spec": {
			rewrites{inSpec("[")}, nil,
			[]string{"Other aws_s3_object.cluster-completed-spec: content differs"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := twinOfFixture(t, "prod", test.first...), twinOfFixture(t, long, test.second...)
			requireDifferences(t, compare.Clusters(first, second), test.want...)
		})
	}
}

func TestCompareSince(t *testing.T) {
	type rewrites = []rewrite
	both := func(r ...rewrite) [2]rewrites { return [2]rewrites{r, r} }
	mirror := rewrite{"*", "registry.k8s.io/kube-", "mirror.example.org/kube-"}
	for name, test := range map[string]struct {
		earlier, change [2]rewrites // of each cluster
		want            []string
	}{
		"one bound of a size": {
			[2]rewrites{{{"kubernetes.tf", "min_size            = 1", "min_size            = 0"}}}, both(moreWorkers), nil,
		},
		"an entry of a list": {
			[2]rewrites{{inSpec("  sshAccess:\n  - 10.1.0.0/16\n")}, {inSpec("  sshAccess:\n")}}, both(inSpec("  - 10.2.0.0/16\n")), nil,
		},
		"a line of a text": {
			[2]rewrites{{inSpec("  x: |\n    SECRET-1\n")}, {inSpec("  x: |\n    SECRET-2\n")}}, both(inSpec("    more\n")), nil,
		},
		"a section of one": {
			[2]rewrites{{inSpec("  x:\n    a: 1\n    b: 1\n    c: 1\n    d: 1\n")}, {inSpec("  x:\n")}},
			both(inSpec("    e: 1\n")), nil,
		},
		"next to a secret": {
			[2]rewrites{{additions("a: SECRET-1")}, {additions("a: SECRET-2")}},
			both(rewrite{"cluster-completed.spec", "{a:", "{b: SECRET-3, a:"}), nil,
		},
		"an upgrade from a mirror":     {[2]rewrites{{mirror}}, both(newKubernetes), nil},
		"a lone group that goes along": {[2]rewrites{{loneGroup}}, both(newImage, newKubernetes), nil},
		"a lone group that stays":      {[2]rewrites{{loneGroup, loneImage("ami-785db401", "ami-0000aaaa")}}, both(newImage), nil},
		"a lone group that departs": {
			[2]rewrites{{loneGroup}}, [2]rewrites{{loneImage("ami-785db401", "ami-0000aaaa")}},
			[]string{"Instance groups gpu: image has changed to ami-0000aaaa, in a part that only prod.example.com has"},
		},
		"another version": {[2]rewrites{{mirror}}, [2]rewrites{{newKubernetes}}, []string{"Kubernetes: 1.35.5 vs 1.34.7"}},
		"another secret": {
			[2]rewrites{{additions("a: SECRET-1")}, {additions("a: SECRET-2")}}, [2]rewrites{{{"*", "SECRET-1", "SECRET-3"}}},
			[]string{"Settings: containerd.configAdditions differs"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			after := func(change [2]rewrites) []compare.Input {
				return []compare.Input{
					twinOfFixture(t, "prod", slices.Concat(test.earlier[0], change[0])...),
					twinOfFixture(t, "staging", slices.Concat(test.earlier[1], change[1])...),
				}
			}
			then := after([2]rewrites{})
			if len(compare.Clusters(then[0], then[1]).Differences()) == 0 {
				t.Fatal("the clusters did not differ before")
			}
			requireDifferences(t, compare.Between(after(test.change), then), test.want...)
		})
	}
}
