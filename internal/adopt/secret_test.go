package adopt_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/mappingfile"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/check"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

const theSecret = `hunter2 "and" more`

// secretInputs are the ways to give local.secret the one secret.
func secretInputs() map[string]func(Files, *config.Options) {
	const declared = "variable \"s\" { sensitive = true }\nlocals { secret = var.s }"
	literal := addrs.Literal(cty.StringVal(theSecret))
	return map[string]func(Files, *config.Options){
		"TF_VAR_": func(f Files, o *config.Options) { f["s.tf"], o.Environ = declared, []string{"TF_VAR_s=" + theSecret} },
		"--var": func(f Files, o *config.Options) {
			f["s.tf"], o.Arguments = declared, []config.Argument{{Name: "s", Value: theSecret}}
		},
		"a file of variables": func(f Files, _ *config.Options) { f["s.tf"], f["a.auto.tfvars"] = declared, "s = "+literal },
		"an ephemeral default": func(f Files, _ *config.Options) {
			f["s.tf"] = strings.Replace(declared, "{ sensitive = true }", "{\n ephemeral = true\n default = "+literal+"\n}", 1)
		},
		"sensitive()": func(f Files, _ *config.Options) { f["s.tf"] = "locals { secret = sensitive(" + literal + ") }" },
		"a module's output": func(f Files, _ *config.Options) {
			f["s.tf"] = "module \"m\" { source = \"./m\" }\nlocals { secret = module.m.o.inner }"
			f["m/a.tf"] = "output \"o\" {\n sensitive = true\n value = { inner = " + literal + " }\n}"
		},
	}
}

// Each use is the cluster's configuration with something replaced, and must end as it says.
var secretUses = map[string]struct {
	old, replacement string
	result           diag.Result
}{
	"a tag that the volume lacks": {`"k8s.io/etcd/main" = "a/a"`, `"k8s.io/etcd/main" = "a/a", Owner = local.secret`, diag.ResultRefused},
	"a tag that differs":          {`"k8s.io/etcd/main" = "a/a"`, `"k8s.io/etcd/main" = "a/a", Live = upper(local.secret)`, diag.ResultOK},
	"the etcd tag":                {`"k8s.io/etcd/main" = "a/a"`, `"k8s.io/etcd/main" = "x${local.secret}"`, diag.ResultRefused},
	"a default tag":               {`resource "aws_vpc"`, "provider \"aws\" {\n default_tags { tags = { Owner = local.secret } }\n}\nresource \"aws_vpc\"", diag.ResultRefused},
	"the key of a volume":         {`encrypted         = false`, "kms_key_id = local.secret", diag.ResultOK},
	"the name of a volume":        {`"a.etcd-main.c"`, `local.secret`, diag.ResultRefused},
	"an ID":                       {`resource "aws_vpc"`, "resource \"aws_iam_role\" \"r\" { name = local.secret }\nresource \"aws_vpc\"", diag.ResultOK},
	"an error":                    {`resource "aws_vpc"`, "resource \"aws_iam_role\" \"r\" { name = tonumber(local.secret) }\nresource \"aws_vpc\"", diag.ResultOK},
	"a file's name":               {`resource "aws_vpc"`, "resource \"aws_key_pair\" \"k\" { public_key = file(local.secret) }\nresource \"aws_vpc\"", diag.ResultError},
}

func TestNoSecretIsWritten(t *testing.T) {
	for inputName, give := range secretInputs() {
		for useName, use := range secretUses {
			t.Run(inputName+" as "+useName, func(t *testing.T) {
				files, options := Files{"a.tf": strings.Replace(clusterHCL, use.old, use.replacement, 1)}, config.Options{}
				give(files, &options)
				options.Dir = files.Write(t)
				written, result := everythingWritten(t, options)
				if result != use.result || strings.Contains(strings.ToLower(written), "hunter2") {
					t.Errorf("import ends as %s, and this is written:\n%s", result, written)
				}
			})
		}
	}
}

// everythingWritten runs each command, and returns their reports in every format, their questions and their files.
func everythingWritten(t *testing.T, options config.Options) (written string, ofImport diag.Result) {
	t.Helper()
	loaded, err := config.Load(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	run := &fake.Run{Checkout: fake.NewCheckout(loaded, liveCluster())}
	main := run.Live[etcd.VolumeType][0]
	main.Tags["Live"], main.Attributes["kms_key_id"] = "an older hunter2", cty.StringVal("arn:of-hunter2")
	if !strings.Contains(fmt.Sprint(loaded.Resources[1].Tags), "Live") {
		delete(main.Tags, "Live")
	}
	run.Live["aws_iam_role"] = []cloud.Object{{ID: theSecret}}

	var out bytes.Buffer
	asking := func(options *adopt.ImportOptions) {
		options.Ask = func(_ context.Context, question adopt.Question) (string, error) {
			if out.WriteString(question.Text); question.SoFar != nil {
				out.WriteString(render.Preview(question.SoFar, render.Style{}))
			}
			return "yes", nil
		}
	}
	reports := []*report.Report{
		adopt.PlanOffline(t.Context(), envOf(run), workspace.Options{}),
		adopt.Plan(t.Context(), envOf(run), workspace.Options{}, propose.Choices{Pin: pinning.PinNone}, ""),
		adopt.Plan(t.Context(), envOf(run), workspace.Options{}, defaultChoices, "mapping.json"),
		adopt.EmitBlocks(t.Context(), envOf(run), workspace.Options{}, defaultChoices),
	}
	fmt.Fprintf(&out, "%s", run.Disk.Files)
	clear(run.Disk.Files)
	imported := runImport(t.Context(), run, asking)
	for _, r := range append(reports, imported, runCheck(t, run)) {
		for _, format := range []render.Format{render.Text, render.JSON, render.Markdown, render.JUnit, render.SARIF, render.GitHub} {
			_ = render.Write(&out, r, format, render.Style{Verbose: true})
		}
	}
	fmt.Fprintf(&out, "%s %s", run.Steps, run.Disk.Files)
	return out.String(), imported.Result
}

func TestSensitivePinStillNoticesAChange(t *testing.T) {
	withKey := func(key string) *config.Config {
		return Files{"a.tf": strings.Replace(clusterHCL, "encrypted         = false", `kms_key_id = sensitive("`+key+`")`, 1)}.Load(t)
	}
	run := &fake.Run{Checkout: fake.NewCheckout(withKey("alias/one"), liveCluster())}
	run.Live[etcd.VolumeType][0].Attributes["kms_key_id"] = cty.StringVal("arn:key")
	requireResult(t, adopt.Plan(t.Context(), envOf(run), workspace.Options{}, defaultChoices, "mapping.json"), diag.ResultOK)

	approved, _ := mappingfile.Read(bytes.NewReader(run.Disk.Files["mapping.json"]))
	requireResult(t, runImport(t.Context(), run, func(options *adopt.ImportOptions) { options.Approved = approved }), diag.ResultOK)
	requireResult(t, runCheck(t, run), diag.ResultOK)

	requireStale := func() {
		t.Helper()
		r := runCheck(t, run)
		if requireResult(t, r, diag.ResultRefused, diag.CodeStalePin); strings.Contains(r.Findings[0].Message, "alias") {
			t.Error(r.Findings[0].Message)
		}
	}
	run.Disk.Config = withKey("alias/two")
	requireStale()

	// The first release recorded such a value in the clear. That file opens, and an import renews it.
	pins := run.Disk.Files[tfconfig.OverrideFile]
	run.Disk.Files[tfconfig.OverrideFile] = regexp.MustCompile(`\(sensitive\) .*`).ReplaceAll(pins, []byte(`"alias/two"`))
	requireStale()
	requireResult(t, runImport(t.Context(), run), diag.ResultOK)
	requireResult(t, runCheck(t, run), diag.ResultOK)
}

func TestSecretsOfASavedPlanAreHidden(t *testing.T) {
	plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2", "variables": {"s": {"value": "hunter2"}},
		"configuration": {"root_module": {"variables": {"s": {"sensitive": true}}}},
		"resource_changes": [
			{"address": "aws_vpc.v", "change": {"actions": ["update"], "before": {}, "after": {"tags_all": {"Default": "hunter2"}}}},
			{"address": "aws_ebs_volume.v", "change": {"actions": ["create"], "after_sensitive": {"tags": {"KubernetesCluster": true}},
				"after": {"tags": {"KubernetesCluster": "hunter3", "k8s.io/etcd/main": "a/a"}}}},
			{"address": "aws_ssm_parameter.p", "change": {"actions": ["create"], "after": {"value": "etcd volume"}, "after_sensitive": {"value": true}}}]}`))
	r := check.Plan(t.Context(), checkEnvOf(&fake.Run{Checkout: newCheckout(t)}), workspace.Options{}, plan)
	if text, _ := json.Marshal(r); bytes.Contains(text, []byte("hunter")) || !bytes.Contains(text, []byte("etcd volume")) {
		t.Errorf("%s", text)
	}
}

// An address comes from the configuration's names, so it stays whole where a secret happens to spell a part of it.
func TestHidingASecretLeavesAddressesWhole(t *testing.T) {
	plan := parsed(t, `{"format_version": "1.2", "variables": {"v": {"value": "deploy"}},
		"configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}},
		"resource_changes": [{"address": "aws_iam_user.deploy", "change": {"actions": ["delete"], "before": {}}}]}`)
	r := check.Plan(t.Context(), checkEnvOf(&fake.Run{Checkout: adoptedCheckout(t)}), workspace.Options{}, plan)
	for _, text := range []string{string(r.Findings[0].Allow), r.Findings[0].Fix.String(), r.Next.String(), r.SuggestedPolicy} {
		if !strings.Contains(text, "aws_iam_user.deploy") {
			t.Errorf("the address is not whole in %q", text)
		}
	}
}
