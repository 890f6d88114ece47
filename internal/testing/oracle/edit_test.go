package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// subject is a cluster to edit, with the names that differ between clusters.
type subject struct {
	dir, name     string
	planes, nodes []string // the blocks of the control plane's groups and templates, and the workers'
	masters       string   // the block of the control plane's security group, role, policy and profile
	zone, targets string   // of the first member; the API's target group
	clientRules   []string // that let the API's clients in
	workerRules   []string // that let the workers reach the API
}

func fixture() subject {
	return subject{
		dir: filepath.Join(lab.Root(), "testdata", "cluster"), name: "demo.example.com",
		planes: []string{"control-plane-masters-$C"}, nodes: []string{"nodes-$C"}, masters: "nodes-$C",
		zone: "eu-west-1a", targets: "tcp-$C",
		clientRules: []string{"nodes-https"}, workerRules: []string{"nodes-self"},
	}
}

// liveFacts is what AWS would say.
func liveFacts() cloud.Facts {
	zones := []string{"eu-west-1a", "us-east-1a", "us-east-1b", "us-east-1c"}
	intel := cloud.InstanceType{Architectures: []string{"x86_64"}, Zones: zones}
	return cloud.Facts{
		Images: map[string]cloud.Image{
			"ami-785db401": {Exists: true, Name: "ubuntu-jammy", Architecture: "x86_64"},
			"ami-1e749f67": {Exists: true, Name: "ubuntu-noble", Architecture: "x86_64"},
			"ami-arm":      {Exists: true, Architecture: "arm64"},
			"ami-gone":     {},
		},
		Types: map[string]cloud.InstanceType{
			"t3.medium": intel, "t3.large": intel, "m5.large": intel, "m5.xlarge": intel,
			"p5.48xlarge": {Architectures: []string{"x86_64"}, Zones: []string{"us-east-1f"}},
		},
		Policies: map[string]string{
			"arn:aws:iam::123456789012:policy/platform/logging":    `{"Statement": {"Effect": "Allow", "Action": "logs:*", "Resource": "*"}}`,
			"arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore": `{"Statement": {"Effect": "Allow", "Action": "ssm:*", "Resource": "*"}}`,
		},
	}
}

// draft is a copy of a subject's files.
type draft struct {
	subject
	t *testing.T
}

func (s subject) draft(t *testing.T) draft {
	t.Helper()
	d := draft{s, t}
	d.dir = t.TempDir()
	d.check(os.CopyFS(d.dir, os.DirFS(s.dir)))
	return d
}

func (d draft) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// expand puts the subject's names in.
func (d draft) expand(text string) string {
	text = strings.NewReplacer("$MASTERS", d.masters, "$TARGETS", d.targets, "$PLANE", d.planes[0], "$NODES", d.nodes[0]).Replace(text)
	return strings.NewReplacer("$C", strings.ReplaceAll(d.name, ".", "-"), "$NAME", d.name, "$ZONE", d.zone).Replace(text)
}

func (d draft) appendTo(name, text string) {
	old, _ := os.ReadFile(filepath.Join(d.dir, name))
	d.check(os.WriteFile(filepath.Join(d.dir, name), append(old, d.expand(text)+"\n"...), 0o644))
}

// add declares a resource. Semicolons in its body stand for line ends.
func (d draft) add(address, body string) { d.appendTo("own.tf", block(address, body)) }

func (d draft) override(address, body string) { d.appendTo("own_override.tf", block(address, body)) }

func (d draft) overrideGroups(names []string, body string) {
	for _, name := range names {
		d.override(scaling+"."+name, body)
	}
}

func block(address, body string) string {
	resourceType, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf("resource %q %q {\n%s\n}", resourceType, name, strings.ReplaceAll(body, ";", "\n"))
}

// remove takes blocks out of kubernetes.tf, by a pattern for their names.
func (d draft) remove(resourceType string, names ...string) {
	for _, name := range names {
		d.rewrite("kubernetes.tf", fmt.Sprintf(`(?ms)^resource "%s" "%s" \{.*?^\}\n`, resourceType, name), "")
	}
}

// rewrite edits the files that a pattern names by a regular expression, which must match in one of them.
func (d draft) rewrite(files, pattern, replacement string) {
	d.t.Helper()
	names, _ := filepath.Glob(filepath.Join(d.dir, files))
	expression, matches := regexp.MustCompile(d.expand(pattern)), 0
	for _, name := range names {
		content, err := os.ReadFile(name)
		d.check(err)
		matches += len(expression.FindIndex(content))
		d.check(os.WriteFile(name, expression.ReplaceAll(content, []byte(d.expand(replacement))), 0o644))
	}
	if matches == 0 {
		d.t.Fatalf("no %s has %s", files, pattern)
	}
}

// regenerate is rewrite as kOps would do it: the boot scripts get the new hashes of the node configurations.
func (d draft) regenerate(files, pattern, replacement string) {
	d.t.Helper()
	configs, _ := filepath.Glob(filepath.Join(d.dir, "data", "*nodeupconfig*"))
	hashOf := func(name string) string {
		content, err := os.ReadFile(name)
		d.check(err)
		return kopsfile.ConfigHash(string(content))
	}
	old := map[string]string{}
	for _, name := range configs {
		old[name] = hashOf(name)
	}
	d.rewrite("data/"+files, pattern, replacement)
	for _, name := range configs {
		if hashOf(name) != old[name] {
			d.rewrite("data/*user_data*", regexp.QuoteMeta(old[name]), hashOf(name))
		}
	}
}

func (d draft) policy(statement string) {
	d.add("aws_iam_role_policy.own", `name = "own"; role = aws_iam_role.$MASTERS.name; policy = jsonencode({ Statement = [`+statement+`] })`)
}

// assess judges the way from one draft to another.
func (d draft) assess(before draft) gate.Assessment {
	d.t.Helper()
	plan := planOf(d.t, before.dir, d.dir)
	assessment := assess(plan, liveFacts())
	requireEachChangeOnce(d.t, plan, assessment)
	return assessment
}
