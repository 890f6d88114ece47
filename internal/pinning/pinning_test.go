package pinning_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

const volume = `resource "aws_ebs_volume" "v" {
  size      = 20
  encrypted = false
  tags      = { KubernetesCluster = "c", "k8s.io/etcd/main" = "a/a" }
  #more
}
`

func setUp(t *testing.T, hcl string, live cloud.Object) (*pinning.Pinner, match.Mapping) {
	t.Helper()
	loaded := Files{"a.tf": hcl}.Load(t)
	var mapping match.Mapping
	for i, declared := range loaded.Resources {
		mapping.Resources = append(mapping.Resources, match.Resource{
			Address: declared.Address, Status: match.StatusImport, Declared: &loaded.Resources[i], Object: &live,
			Etcd: etcd.IsDisk(declared.Address, declared.Tags),
		})
	}
	return pinning.New(loaded.Configuration, loaded.Static()), mapping
}

func pinned(t *testing.T, hcl string) string {
	t.Helper()
	pinner, mapping := setUp(t, hcl, cloud.Object{
		Attributes: attrs.OfStrings(map[string]string{"size": "30", "encrypted": "false", "type": "gp3"}),
		Tags:       attrs.Tags{attrs.ClusterTag: "c", "k8s.io/etcd/main": "a/a", "aws:backup": "x", "ignored": "x", "a\"\n${b}": "x"},
	})
	pins, findings := pinner.PredictPins(mapping, func(string) tfconfig.TagRules { return tfconfig.TagRules{IgnoredPrefixes: []string{"ign"}} })
	if len(findings) > 0 {
		t.Fatal(findings[0])
	}
	return string(pinner.NewPinSet(pinning.PinNeeded, override.Existing{}).With(pins).Files()[tfconfig.OverrideFile])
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
	existing, err := override.Parse(tfconfig.Files{tfconfig.OverrideFile: []byte(strings.ReplaceAll(pinned(t, volume), "\n", "\r\n"))})
	if err != nil || existing.Foreign != nil {
		t.Fatal(existing.Foreign, err)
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
		pinner, _ := setUp(t, strings.Replace(volume, c.old, c.replacement, 1), cloud.Object{})
		findings, breaks := pinner.Stale(existing.Blocks), len(pinner.Gone(existing.Blocks)) > 0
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
		pinner, mapping := setUp(t, fmt.Sprintf("resource \"aws_s3_object\" \"o\" {\n content = \"text\\n\"\n acl = %q\n}", c.acl), cloud.Object{})
		live := map[string]attrs.Attributes{
			catalog.ObjectBody: {"sha256": cty.StringVal(sum(c.body))},
			catalog.ObjectACL:  {"owner": cty.StringVal("me"), "grants": attrs.ListOf(c.grants...)},
			catalog.BucketACL:  {"owner": cty.StringVal(c.bucketOwner)},
		}
		evidence := cloud.Inventory{}
		for _, listing := range pinner.Evidence(mapping) {
			evidence[listing] = cloud.Listed{Objects: []cloud.Object{{Attributes: live[listing.Source]}}}
		}
		unset := []tfstate.Entry{{Address: Address("aws_s3_object.o"), Attributes: attrs.Attributes{"content": attrs.Null, "acl": attrs.Null}}}
		set := []tfstate.Entry{{Address: unset[0].Address, Attributes: attrs.OfStrings(map[string]string{"content": "", "acl": "private"})}}
		var filled []string
		for _, fill := range pinner.Fills(mapping, unset, evidence) {
			filled = append(filled, fill.Attribute)
		}
		if got := strings.Join(filled, " "); got != c.want {
			t.Errorf("%s: filled %q, want %q", name, got, c.want)
		}
		if len(pinner.Fills(mapping, unset, nil))+len(pinner.Fills(mapping, set, evidence)) > 0 {
			t.Errorf("%s: filled without evidence, or over a value", name)
		}
	}
}
