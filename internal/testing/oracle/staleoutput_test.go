package oracle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/staleoutput"
)

func TestStaleOutput(t *testing.T) {
	const head = "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {name: demo.example.com}\n"
	spec := func(members string) string { return head + "spec: {" + members + "}\n" }
	group := func(name, members string) string {
		return "---\nkind: InstanceGroup\nmetadata: {name: " + name + ", labels: {kops.k8s.io/cluster: demo.example.com}}\n" +
			"spec: {" + members + "}\n"
	}
	bomb := head + "a0: &a0 [x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	const newer = "kubernetesVersion is 1.35.5 in the file and 1.34.7 in the output"

	c := twinOfFixture(t, "demo", inSpec("  x: {cpu: 500m, memory: 1Gi, wait: 5m0s, enabled: true, password: SECRET-1}\n")).Cluster
	for name, test := range map[string]struct {
		files []string
		want  string
	}{
		"spelt anew": {[]string{spec(`kubernetesVersion: v1.34.7, x: {cpu: 0.5, memory: 1024Mi, wait: 5m, enabled: yes},
			kubeProxy: {image: "registry.k8s.io/kube-proxy:v1.34.7"}, api: {loadBalancer: {type: public}}`)}, ""},
		"dropped": {[]string{spec(`masterInternalName: a, topology: {masters: private}, iam: {legacy: false}, containerRuntime: containerd`)}, ""},
		"groups as they are": {[]string{
			spec("") + group("control-plane", "role: Master, image: owner/ubuntu, minSize: 2") + group("nodes", "machineType: t3.medium"),
		}, ""},
		"another cluster":       {[]string{strings.Replace(spec("kubernetesVersion: 1.35.5"), "demo", "other", 1)}, ""},
		"another tool's":        {[]string{strings.Replace(spec("paused: true"), "kops.k8s.io", "cluster.x-k8s.io", 1)}, ""},
		"no YAML":               {[]string{"\x00Cluster\xff", "- Cluster", "", head + "{{ if .x }}\nspec: {}\n{{ end }}"}, ""},
		"placeholders":          {[]string{spec(`kubernetesVersion: {{ .version }}, podCIDR: "${cidr}"`)}, ""},
		"groups kept elsewhere": {[]string{spec(""), group("control-plane", "")}, ""},
		"groups of a template":  {[]string{spec("") + group("control-plane", ""), "{{ range .x }}\nkind: InstanceGroup\n"}, ""},

		"a version":      {[]string{spec("kubernetesVersion: 1.35.5")}, newer},
		"a BOM and CRLF": {[]string{"\ufeff" + strings.ReplaceAll(spec("kubernetesVersion: 1.35.5"), "\n", "\r\n")}, newer},
		"anchors":        {[]string{head + "base: &base {kubernetesVersion: 1.35.5}\nspec: {<<: *base}\n"}, newer},
		"too many":       {[]string{bomb}, "is not compared"},
		"a new setting":  {[]string{spec("kubelet: {maxPods: 60}")}, "kubelet.maxPods is 60 in the file and unset in the output"},
		"a plugin":       {[]string{spec("networking: {calico: {}}")}, "networking.calico is not as in the file"},
		"a range":        {[]string{spec("kubernetesApiAccess: [10.0.0.0/8]")}, "has 10.0.0.0/8 in the file and 198.51.100.0/24 in"},
		"in a list":      {[]string{spec("etcdClusters: [{name: main, version: 3.5.31}]")}, "etcdClusters[main].version is 3.5.31"},
		"a password":     {[]string{spec("x: {password: secret-1}")}, "x.password is not as in the file"},
		"a private key":  {[]string{spec("containerd: {configAdditions: {SECRET: 1}}")}, "containerd.configAdditions is not as in"},
		"a size":         {[]string{spec(""), group("nodes", "maxSize: 9")}, "nodes: maxSize is 9 in the file and 1 in the output"},
		"an image":       {[]string{spec(""), group("nodes", "image: ami-1e749f67")}, "nodes: image is ami-1e749f67 in the file"},
		"a taint":        {[]string{spec(""), group("nodes", "taints: ['a=b:NoSchedule']")}, "nodes: taints"},
		"a new group":    {[]string{spec(""), group("gpu", "")}, "the instance group gpu is only in the file"},
		"a removed one":  {[]string{spec("") + group("control-plane", "")}, "the instance group nodes is only in the output"},
	} {
		t.Run(name, func(t *testing.T) {
			var files []staleoutput.SpecFile
			for i, content := range test.files {
				files = append(files, staleoutput.SpecFile{Name: fmt.Sprint(i, ".yaml"), Content: []byte(content)})
			}
			findings := staleoutput.Findings(files, c)
			if len(findings) != min(len(test.want), 1) {
				t.Fatalf("got %v, want %q", findings, test.want)
			}
			for _, f := range findings {
				if !strings.Contains(f.Message, test.want) || strings.Contains(strings.ToUpper(f.Message), "SECRET") {
					t.Errorf("got %q, want %q and no secret", f.Message, test.want)
				}
				if f.File != files[len(files)-1].Name || len(f.Fix.Commands()) == 0 {
					t.Errorf("the file is %s, and the fix %s", f.File, f.Fix)
				}
			}
		})
	}
}
