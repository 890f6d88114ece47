package settle_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	. "github.com/kops-adopt/kops-adopt/internal/config/configtest"
	"github.com/kops-adopt/kops-adopt/internal/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/settle"
)

const volume = `resource "aws_ebs_volume" "v" {
  size      = 20
  encrypted = false
  tags      = { KubernetesCluster = "c", "k8s.io/etcd/main" = "a/a" }
  #more
}
`

func setUp(t *testing.T, hcl string, live model.Object) (*settle.Settler, model.Mapping) {
	t.Helper()
	loaded := Files{"a.tf": hcl}.Load(t)
	var mapping model.Mapping
	for i, declared := range loaded.Resources {
		mapping.Resources = append(mapping.Resources, model.Resource{
			Address: declared.Address, Status: model.StatusImport, Declared: &loaded.Resources[i], Object: &live,
			Etcd: model.IsEtcdVolume(declared.Address.Type, declared.Tags),
		})
	}
	return settle.New(loaded.Configuration, loaded.Static()), mapping
}

func pinned(t *testing.T, hcl string) string {
	t.Helper()
	settler, mapping := setUp(t, hcl, model.Object{
		Attributes: model.Attributes{"size": "30", "encrypted": "false", "type": "gp3"},
		Tags:       model.Tags{model.ClusterTag: "c", "k8s.io/etcd/main": "a/a", "aws:backup": "x", "ignored": "x", "a\"\n${b}": "x"},
	})
	pins, findings := settler.Foresee(mapping, func(string) model.TagRules { return model.TagRules{IgnoredPrefixes: []string{"ign"}} })
	if len(findings) > 0 {
		t.Fatal(findings[0])
	}
	return string(hclgen.OverrideFiles(settler.Overrides(pins))[model.OverrideFile])
}

func TestPinsAreNarrow(t *testing.T) {
	const tag = `tags["a\"\n$${b}"]`
	for name, c := range map[string]struct{ hcl, want string }{
		"a constant gets the live value": {volume, "size = 30 lifecycle { prevent_destroy = true ignore_changes = [" + tag + "] }"},
		"a variable differs by workspace": {
			`variable "s" { default = 20 }` + "\n" + strings.Replace(volume, "= 20", "= var.s", 1), "lifecycle { prevent_destroy = true ignore_changes = [size, " + tag + "] }",
		},
		"instances share the block": {strings.Replace(volume, "#more", "count = 2", 1), "lifecycle { prevent_destroy = true ignore_changes = [size, " + tag + "] }"},
		"the resource's own list is kept": {
			strings.Replace(volume, "#more", "lifecycle { ignore_changes = [size, tags.Own] }", 1), `lifecycle { prevent_destroy = true ignore_changes = [size, tags["Own"], ` + tag + "] }",
		},
	} {
		var code []string
		for line := range strings.Lines(pinned(t, c.hcl)) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
				code = append(code, fields...)
			}
		}
		if diff := cmp.Diff(`resource "aws_ebs_volume" "v" { `+c.want+" }", strings.Join(code, " ")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStale(t *testing.T) {
	overrides, foreign, err := hclgen.ParseOverride(model.OverrideFile, []byte(strings.ReplaceAll(pinned(t, volume), "\n", "\r\n")))
	if err != nil || foreign != "" {
		t.Fatal(foreign, err)
	}
	for name, c := range map[string]struct{ old, replacement, mention string }{
		"unchanged":                {"", "", ""},
		"now equal to the pin":     {"= 20", "= 30", ""},
		"an unpinned value":        {"= false", "= true", ""},
		"no instances":             {"#more", "count = 0", ""},
		"another size":             {"= 20", "= 40", "stands in for 20, and the configuration now says 40"},
		"the tag is now generated": {`"a/a"`, `"a/a", "a\"\n$${b}" = "y"`, `now says "y"`},
		"a new ignore_changes":     {"#more", "lifecycle { ignore_changes = [type] }", "ignore_changes"},
		"renamed":                  {`"v"`, `"w"`, "etcd volume"},
	} {
		settler, _ := setUp(t, strings.Replace(volume, c.old, c.replacement, 1), model.Object{})
		findings, breaks := settler.Stale(overrides)
		if (len(findings) > 0) != (c.mention != "") || breaks != (name == "renamed") || c.mention != "" && !strings.Contains(findings[0].Message, c.mention) {
			t.Errorf("%s: got %v, %v", name, findings, breaks)
		}
	}
}

func TestObjectFills(t *testing.T) {
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	for name, c := range map[string]struct {
		acl, body, bucketOwner string
		grants                 []string
		want                   string
	}{
		"equal":                        {"public-read", "text\n", "", []string{"AllUsers READ", "me FULL_CONTROL"}, "content acl"},
		"a line ending differs":        {"private", "text\r\n", "", []string{"me FULL_CONTROL"}, "acl"},
		"a grant too many":             {"private", "text\n", "", []string{"me FULL_CONTROL", "AllUsers READ"}, "content"},
		"our own bucket":               {"bucket-owner-full-control", "", "me", []string{"me FULL_CONTROL"}, "acl"},
		"another's bucket":             {"bucket-owner-full-control", "", "them", []string{"me FULL_CONTROL", "them FULL_CONTROL"}, "acl"},
		"another's, without the grant": {"bucket-owner-full-control", "", "them", []string{"me FULL_CONTROL"}, ""},
		"an ACL that is not known":     {"aws-exec-read", "", "", []string{"me FULL_CONTROL"}, ""},
	} {
		settler, mapping := setUp(t, fmt.Sprintf("resource \"aws_s3_object\" \"o\" {\n content = \"text\\n\"\n acl = %q\n}", c.acl), model.Object{})
		live := map[string]model.Attributes{catalog.ObjectBody: {"sha256": sum(c.body)}, catalog.ObjectACL: {"owner": "me"}, catalog.BucketACL: {"owner": c.bucketOwner}}
		for i, grant := range c.grants {
			live[catalog.ObjectACL][fmt.Sprint("grants.", i)] = grant
		}
		evidence := model.Inventory{}
		for _, listing := range settler.Evidence(mapping) {
			evidence[listing] = model.Listed{Objects: []model.Object{{Attributes: live[listing.Source]}}}
		}
		unset := map[model.Address][]string{Address("aws_s3_object.o"): {"content", "acl"}}
		var filled []string
		for _, fill := range settler.Fills(mapping, unset, evidence) {
			filled = append(filled, fill.Attribute)
		}
		if got := strings.Join(filled, " "); got != c.want {
			t.Errorf("%s: filled %q, want %q", name, got, c.want)
		}
		if len(settler.Fills(mapping, unset, nil))+len(settler.Fills(mapping, nil, evidence)) > 0 {
			t.Errorf("%s: filled without evidence, or over a value", name)
		}
	}
}
