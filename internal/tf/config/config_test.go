package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func valueOf(values tfconfig.Evaluator, address string, path addrs.Path) string {
	value, err := values.Value(Address(address), path)
	if err != nil {
		return "error: " + err.Error()
	}
	return addrs.Literal(value)
}

func TestLayouts(t *testing.T) {
	const child = `variable "name" {}
resource "aws_iam_role" "r" { name = var.name }`
	for name, c := range map[string]struct {
		files   Files
		address string
	}{
		"BOM and CRLF": {Files{"a.tf": "\ufeffresource \"aws_iam_role\" \"r\" {\r\n  name = \"want\"\r\n}\r\n"}, "aws_iam_role.r"},
		"JSON":         {Files{"a.tf.json": `{"locals": {"n": "want"}, "resource": {"aws_iam_role": {"r": {"name": "${local.n}"}}}}`}, "aws_iam_role.r"},
		"overrides, in order": {Files{
			"z.tf": `resource "aws_iam_role" "r" { name = "base" }`, "a_override.tf": `resource "aws_iam_role" "r" { name = "early" }`,
			"override.tf.json": `{"resource": {"aws_iam_role": {"r": {"name": "want"}}}}`, "zz_override.tf": `resource "aws_iam_role" "r" { path = "/" }`,
		}, "aws_iam_role.r"},
		"our override, editors' files and .tofu files are left out": {Files{
			"a.tf": `resource "aws_iam_role" "r" { name = "want" }`, tfconfig.OverrideFile: `resource "aws_iam_role" "r" { name = "pinned" }`,
			".#a.tf": "{", "a.tf~": "{", "a.tofu": "{",
		}, "aws_iam_role.r"},
		"nested modules outside the root": {Files{
			"a.tf": `module "outer" { source = "../outer" }`, "../outer/a.tf": "module \"inner\" {\n source = \"../kops\"\n name = \"want\"\n}", "../kops/a.tf": child,
		}, "module.outer.module.inner.aws_iam_role.r"},
		"a module for each key": {Files{
			"a.tf": "module \"m\" {\n for_each = { x = \"want\", y = \"other\" }\n source = \"./m\"\n name = each.value\n}", "m/a.tf": child,
		}, `module.m["x"].aws_iam_role.r`},
		"count": {Files{"a.tf": "resource \"aws_iam_role\" \"r\" {\n count = 2\n name = [\"other\", \"want\"][count.index]\n}"}, "aws_iam_role.r[1]"},
		"another module's output": {Files{
			"a.tf":   "module \"names\" { source = \"./n\" }\nresource \"aws_iam_role\" \"r\" { name = module.names.good }",
			"n/a.tf": "output \"good\" { value = \"want\" }\noutput \"bad\" { value = timestamp() }",
		}, "aws_iam_role.r"},
		"an installed module": {Files{
			"a.tf": "module \"m\" {\n source = \"git::https://example.com/m\"\n name = \"want\"\n}", ".terraform/modules/m/a.tf": child,
			".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`,
		}, "module.m.aws_iam_role.r"},
		"a file beside the module": {Files{
			"a.tf": `module "m" { source = "./m" }`, "m/data/n": "want", "m/a.tf": `resource "aws_iam_role" "r" { name = file("${path.module}/data/n") }`,
		}, "module.m.aws_iam_role.r"},
		"beside what only Terraform can evaluate": {Files{"a.tf": `
resource "aws_iam_role" "r" {
  name = lower("WANT")
  tags = provider::x::f(data.external.e.result)
}
resource "kubernetes_namespace" "n" { for_each = data.external.e.result }
data "external" "e" {}
module "remote" { source = "example/remote/aws" }`}, "aws_iam_role.r"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := valueOf(c.files.Load(t).Static(), c.address, "name"); got != `"want"` {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestLinkedDirectories(t *testing.T) {
	root := Files{"a.tf": `module "m" { source = "./link" }`, "../real/a.tf": `resource "aws_vpc" "v" {}`}.Write(t)
	alias := filepath.Join(t.TempDir(), "alias")
	if os.Symlink("../real", filepath.Join(root, "link")) != nil || os.Symlink(root, alias) != nil {
		t.Fatal("cannot link")
	}
	loaded, err := config.Load(t.Context(), config.Options{Dir: alias})
	if err != nil || loaded.Resources[0].Dir != "../real" {
		t.Errorf("got %+v, %v", loaded, err)
	}
}

func TestReferences(t *testing.T) {
	loaded := Files{"a.tf": `
locals {
  cidr   = aws_vpc.v.ipv6_cidr_block
  length = local.cidr == "" ? null : tonumber(regex(".*/(\\d+)", local.cidr)[0])
}
data "aws_vpc" "shared" { id = "vpc-shared" }
resource "aws_vpc" "v" {}
resource "aws_eip" "many" { count = 2 }
resource "aws_subnet" "s" {
  ipv6_cidr_block = cidrsubnet(local.cidr, 64 - local.length, 10)
  vpc_id          = data.aws_vpc.shared.id
  splat           = aws_eip.many[*].id
  pending         = aws_route.later.id
  guarded         = try(uuid(), "fallback")
  tags            = { Name = "known", Owner = aws_route.later.id }
  block {
    inner { value = filebase64("a.txt") }
  }
}
resource "aws_route" "later" {}`, "a.txt": "hi"}.Load(t)
	values := loaded.Evaluator(func(address addrs.Address) (attrs.Attributes, error) {
		if address.Type == "aws_route" {
			return nil, tfconfig.ErrPending
		}
		return attrs.OfStrings(map[string]string{"id": "id" + address.Key, "ipv6_cidr_block": "2001:db8:0:100::/56"}), nil
	})
	for path, want := range map[addrs.Path]string{
		"ipv6_cidr_block": `"2001:db8:0:10a::/64"`, "vpc_id": `"vpc-shared"`, "splat": `["id[0]", "id[1]"]`, "block[0].inner[0].value": `"aGk="`,
		`tags["Name"]`: `"known"`, `tags["Owner"]`: "error: not matched yet", "pending": "error: not matched yet",
		`tags["None"]`: "null", "unset": "null", "block[1].inner[0].value": "null",
		"guarded": "error: kops-adopt does not evaluate the function uuid().",
	} {
		if got := valueOf(values, "aws_subnet.s", path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestVariablePrecedence(t *testing.T) {
	names := []string{"default", "env", "tfvars", "json", "auto", "flag", "file"}
	from := func(i int, format string) (text string) {
		for _, name := range names[i:] {
			text += fmt.Sprintf(format, name, names[i])
		}
		return text
	}
	var options config.Options
	options.Dir = Files{
		"a.tf": from(0, "variable %q { default = %q }\n") + `variable "list" { type = list(string) }
resource "a_b" "c" { all = concat([var.default, var.env, var.tfvars, var.json, var.auto, var.flag, var.file], var.list) }`,
		"terraform.tfvars": from(2, "%s = %q\n"), "terraform.tfvars.json": "{" + from(3, "%q: %q,") + `"undeclared": 1}`,
		"a.auto.tfvars": from(4, "%s = %q\n"), "last.tfvars": from(6, "%s = %q\n"),
	}.Write(t)
	options.Environ = strings.Fields(from(1, "TF_VAR_%s=%s ") + `TF_VAR_list=["$${x}"] TF_VAR_undeclared=1`)
	options.Arguments = []config.Argument{{Name: "flag", Value: "flag"}, {Name: "file", Value: "flag"}, {File: "last.tfvars"}}

	loaded, err := config.Load(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if got := valueOf(loaded.Static(), "a_b.c", "all"); got != `["default", "env", "tfvars", "json", "auto", "flag", "file", "$${x}"]` {
		t.Errorf("got %s", got)
	}
	// Terraform reads this file last, so it may only hold what wins anyway.
	if diff := cmp.Diff("env  = \"env\"\nflag = \"flag\"\nlist = [\"$${x}\"]\n", string(loaded.Layout.Variables)); diff != "" {
		t.Error(diff)
	}
}

func TestProviders(t *testing.T) {
	loaded := Files{"a.tf": `
variable "role" { default = "arn:role" }
provider "aws" { region = "root" }
provider "aws" {
  alias   = "other"
  region  = "other"
  profile = "p"
  dynamic "assume_role" {
    for_each = var.role == "" ? [] : [var.role]
    content { role_arn = assume_role.value }
  }
  default_tags { tags = { Team = "t" } }
}
provider "kubernetes" { host = module.own.host }
module "passed" {
  source    = "./m"
  providers = { aws.files = aws.other }
}
module "own" { source = "./own" }`,
		"m/a.tf":   "provider \"aws\" { alias = \"files\" }\nresource \"aws_vpc\" \"inherits\" {}\nresource \"aws_vpc\" \"aliased\" { provider = aws.files }",
		"own/a.tf": "provider \"aws\" { region = \"own\" }\nresource \"aws_vpc\" \"v\" {}\nresource \"helm_release\" \"h\" {}",
	}.Load(t)

	got := map[string]string{}
	for _, declared := range loaded.Resources {
		if declared.Provider != "" {
			provider, err := loaded.Provider(declared.Provider)
			got[declared.Address.String()] = fmt.Sprint(provider.Name, " ", provider.Region, " ", provider.Profile, len(provider.Roles), err)
		}
	}
	want := map[string]string{
		"module.own.aws_vpc.v": "module.own.aws own 0 <nil>", "module.passed.aws_vpc.inherits": "aws root 0 <nil>", "module.passed.aws_vpc.aliased": "aws.other other p1 <nil>",
	}
	other, _ := loaded.Provider("aws.other")
	if diff := cmp.Diff(want, got) + cmp.Diff("arn:role", other.Roles[0].ARN) + cmp.Diff(attrs.Tags{"Team": "t"}, loaded.TagRules("aws.other").Defaults) +
		cmp.Diff([]string{"aws", "helm", "kubernetes"}, loaded.Layout.Providers); diff != "" {
		t.Error(diff)
	}
}

func TestBackendIsTakenOut(t *testing.T) {
	for name, content := range map[string]string{
		"a.tf":      "terraform {\r\n  required_version = \">= 1\"\r\n  backend \"s3\" {\r\n    bucket = \"b\"\r\n  }\r\n}\r\nresource \"a_b\" \"c\" {}\r\n",
		"a.tf.json": `{"terraform": [{"backend": {"s3": {"bucket": "b"}}}], "resource": {"a_b": {"c": {}}}}`,
	} {
		layout := Files{name: content}.Load(t).Layout
		rest := Files{name: string(layout.WithoutBackend[name])}.Load(t)
		alone := Files{}
		for name, content := range layout.Backend.File {
			alone[name] = string(content)
		}
		if only := alone.Load(t); layout.Backend.Type != "s3" || rest.Layout.Backend.Type != "" || len(rest.Resources) != 1 || only.Layout.Backend.Type != "s3" || len(only.Resources) != 0 {
			t.Errorf("%s is split into %s and %v", name, layout.WithoutBackend[name], alone)
		}
	}
}

func TestRefusedConfigurations(t *testing.T) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i, i+1)
		}
		return text.String()
	}
	deepModules := Files{"a.tf": `module "m" { source = "./0" }`, "40/a.tf": ""}
	for i := range 40 {
		deepModules[fmt.Sprint(i, "/a.tf")] = fmt.Sprintf(`module "m" { source = "../%d" }`, i+1)
	}
	for name, c := range map[string]struct {
		files   Files
		code    diag.Code
		mention string
	}{
		"0.11":                       {Files{"a.tf": "terraform = {\n required_version = \">= 0.9.3\"\n}\nresource \"a\" \"b\" {\n tag = {}\n tag = {}\n}"}, diag.CodeOldSyntax, "0.11"},
		"0.11, as kOps 1.4 wrote it": {Files{"a.tf": "resource \"aws_autoscaling_group\" \"b\" {\n tag = {}\n tag = {}\n}"}, diag.CodeOldSyntax, "0.11"},
		"0.11 that parses":           {Files{"a.tf": "resource \"aws_launch_configuration\" \"b\" {\n lifecycle = {}\n}"}, diag.CodeOldSyntax, "0.11"},
		"0.11 over two files":        {Files{"a.tf": "resource \"a\" \"b\" {\n x = {}\n x = {}\n}", "z.tf": "terraform = {}"}, diag.CodeOldSyntax, "0.11"},
		"a slip in a current file":   {Files{"a.tf": "resource \"aws_vpc\" \"b\" {\n tags = { tag = {} }\n tags = {}\n}"}, diag.CodeBadConfig, "redefined"},
		"UTF-16":                     {Files{"a.tf": "\xff\xfel\x00"}, diag.CodeBadConfig, "UTF-16"},
		"declared twice":             {Files{"a.tf": `resource "a" "b" {}`, "a copy.tf": `resource "a" "b" {}`}, diag.CodeBadConfig, "twice"},
		"locals cycle":               {Files{"a.tf": "locals {\n a = local.b\n b = [local.a]\n}"}, diag.CodeBadConfig, "cycle"},
		"module cycle":               {Files{"a.tf": `module "m" { source = "./m" }`, "m/a.tf": `module "up" { source = "../" }`}, diag.CodeBadConfig, "cycle"},
		"missing module":             {Files{"a.tf": `module "m" { source = "./m" }`}, diag.CodeBadConfig, "./m"},
		"large file":                 {Files{"a.tf": strings.Repeat(" ", 17<<20)}, diag.CodeLimit, "16 MiB"},
		"deep brackets":              {Files{"a.tf": "locals { a = " + strings.Repeat("[", 100_000)}, diag.CodeLimit, "256"},
		"long operators":             {Files{"a.tf": "locals { a = " + strings.Repeat("!", 100_000) + "true }"}, diag.CodeLimit, "operators"},
		"deep JSON":                  {Files{"a.tf.json": strings.Repeat("[", 100_000)}, diag.CodeLimit, "256"},
		"deep in strings":            {Files{"a.tf.json": `{"locals": {"a": "${` + strings.Repeat("(", 100_000) + `"}}`}, diag.CodeLimit, "256"},
		"deep modules":               {deepModules, diag.CodeLimit, "32"},
		"huge count":                 {Files{"a.tf": `resource "a" "b" { count = 1e9 }`}, diag.CodeLimit, "instances"},
		"long chain":                 {Files{"a.tf": "locals {\n" + repeat(1200, "a%d = local.a%d\n") + "}"}, diag.CodeLimit, "chain"},
		"doubling locals":            {Files{"a.tf": "locals {\na64 = \"ab\"\n" + repeat(64, "a%d = \"${local.a%[2]d}${local.a%[2]d}\"\n") + "}\nresource \"a\" \"b\" { count = length(local.a0) }"}, diag.CodeLimit, "32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := config.Load(t.Context(), config.Options{Dir: c.files.Write(t)})
			if err == nil {
				t.Fatal("it loads")
			}
			if finding := diag.AsFinding(err, ""); finding.Code != c.code || !strings.Contains(finding.Message, c.mention) || finding.Fix == nil {
				t.Errorf("got %+v", *finding)
			}
		})
	}
}

func TestCycleThroughModulesIsAnError(t *testing.T) {
	loaded := Files{
		"a.tf":   "module \"m\" {\n source = \"./m\"\n in = module.m.out\n}",
		"m/a.tf": "variable \"in\" {}\noutput \"out\" { value = var.in }\nresource \"aws_iam_role\" \"r\" { name = var.in }",
	}.Load(t)
	if got := valueOf(loaded.Static(), "module.m.aws_iam_role.r", "name"); !strings.Contains(got, "cycle") {
		t.Errorf("got %s", got)
	}
}

func TestHashFollowsContentAndNotPlace(t *testing.T) {
	hash := func(name, content string) string {
		files := Files{"a.tf": `variable "v" {}`, "data/file": "x", "terraform.tfvars": "v = 1"}
		files[name] = content
		return files.Load(t).Hash
	}
	base := hash("README", "")
	if base != "sha256:b756598c86477d1f913b6b096a32682aefa68b2135282131c9028dd4a1650946" {
		t.Errorf("saved mappings hold this hash, so its method must not change: %s", base)
	}
	if hash(tfconfig.OverrideFile, "") != base {
		t.Error("the hash follows the directory or the pins")
	}
	for name, content := range map[string]string{"b.tf": "", "data/file": "y", "terraform.tfvars": "v = 2"} {
		if hash(name, content) == base {
			t.Errorf("the hash misses %s", name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		`resource "aws_ebs_volume" "v" { tags = merge(null, { KubernetesCluster = 1 }) }`, `resource "aws_vpc" "v" { for_each = toset([null]) }`,
		`resource "aws_vpc" "v" { count = length(aws_vpc.v) }`, "resource \"aws_eip\" \"v\" {\n provider = 1\n tags = var\n lifecycle { ignore_changes = [1, \"\"] }\n}",
		"moved {\n from = a[0]\n to = 1\n}", "terraform {\n required_providers { aws = 1 }\n}", `module "m" { source = var.x }`,
		`resource "a" "b" { tags = { for i in range(9) : "k${i * 1e9}" => formatlist("%09.3f%[1]s", [i, i]) } }`,
		`resource "a" "b" { tags = try(sensitive(split("", replace("%{for c in [1]}${c}%{endfor}", "/(.)/", "$1$1"))), {}) }`,
		"variable \"v\" {\n sensitive = true\n type = map(number)\n default = { a = \"1e3\" }\n}\nresource \"a\" \"b\" {\n for_each = var.v\n tags = var.v[*]\n}",
		"resource \"a\" \"b\" {\n dynamic \"tags\" {\n for_each = jsondecode(\"[1]\")\n content { k = tags.value }\n }\n}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		loaded, err := config.Load(t.Context(), config.Options{Dir: Files{"a.tf": content}.Write(t)})
		if err != nil {
			return
		}
		for _, declared := range loaded.Resources {
			if value, err := loaded.Static().Value(declared.Address, "tags"); value.IsWhollyKnown() != (err == nil) {
				t.Errorf("%#v comes with the error %v", value, err)
			}
		}
	})
}

func TestVariableFromTheEnvironmentHasItsDeclaredType(t *testing.T) {
	for declared, c := range map[string]struct{ given, want string }{
		"map(string)":            {`{ a = "b" }`, "b"},
		"object({ a = string })": {`{"a": "b"}`, "b"},
		"list(string)":           {`["b"]`, "b"},
		"string":                 {`{ a = 1 }`, "{ a = 1 }"},
	} {
		dir := Files{"a.tf": `variable "x" { type = ` + declared + ` }
resource "a_b" "c" { v = try(var.x.a, var.x[0], var.x) }`}.Write(t)
		loaded, err := config.Load(t.Context(), config.Options{Dir: dir, Environ: []string{"TF_VAR_x=" + c.given}})
		if err != nil {
			t.Fatal(err)
		}
		if got := valueOf(loaded.Static(), "a_b.c", "v"); got != `"`+c.want+`"` {
			t.Errorf("%s: got %s", declared, got)
		}
	}
}
