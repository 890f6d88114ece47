package adopt_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/check"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/report"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks still override these.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "300") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// The live volumes are encrypted and the configuration says that they are not,
// so a state that holds them is only safe with its pins.
const clusterHCL = `
resource "aws_vpc" "v" { tags = { Name = "c", KubernetesCluster = "c" } }
resource "aws_ebs_volume" "main" {
  availability_zone = "a"
  encrypted         = false
  tags              = { Name = "a.etcd-main.c", KubernetesCluster = "c", "k8s.io/etcd/main" = "a/a" }
}
resource "aws_ebs_volume" "events" {
  availability_zone = "a"
  encrypted         = false
  tags              = { Name = "a.etcd-events.c", KubernetesCluster = "c", "k8s.io/etcd/events" = "a/a" }
}
`

func tagged(id, name string) cloud.Object {
	return cloud.Object{ID: id, Scope: cloud.Scope{Parent: "c"}, Region: "r", Tags: attrs.Tags{"Name": name, attrs.ClusterTag: "c"}}
}

func volume(cluster string) cloud.Object {
	object := tagged("vol-"+cluster, "a.etcd-"+cluster+".c")
	object.Tags["k8s.io/etcd/"+cluster] = "a/a"
	object.Attributes = attrs.OfStrings(map[string]string{"availability_zone": "a", "encrypted": "true"})
	return object
}

func liveCluster() fake.Account {
	return fake.Account{"aws_vpc": {tagged("vpc-1", "c")}, etcd.VolumeType: {volume("main"), volume("events")}}
}

func checkoutOf(t testing.TB, files Files) *fake.Checkout {
	t.Helper()
	return fake.NewCheckout(files.Load(t), liveCluster())
}

func newCheckout(t testing.TB) *fake.Checkout {
	t.Helper()
	return checkoutOf(t, Files{"a.tf": clusterHCL})
}

func adoptedCheckout(t testing.TB) *fake.Checkout {
	t.Helper()
	checkout := newCheckout(t)
	requireResult(t, runImport(t.Context(), &fake.Run{Checkout: checkout}), diag.ResultOK)
	checkout.Store.Writes = 0
	clear(checkout.Disk.Backups)
	return checkout
}

func addEntries(checkout *fake.Checkout, addresses ...string) {
	entries := checkout.Store.State.Entries()
	for _, address := range addresses {
		entries = append(entries, fake.EntryOf(Address(address), cloud.Object{ID: address}))
	}
	checkout.Store.State = fake.StateOf(entries...)
}

var defaultChoices = propose.Choices{Pin: pinning.PinNeeded}

func envOf(run *fake.Run) adopt.Env {
	files, state := run.Writers()
	return adopt.Env{Ports: run.Ports(), Commit: commit.NewWriter(run.Ports(), files, state)}
}

func checkEnvOf(run *fake.Run) check.Env {
	return check.Env{Ports: run.Ports(), Plans: envOf(run).Commit}
}

func runImport(ctx context.Context, run *fake.Run, edits ...func(*adopt.ImportOptions)) *report.Report {
	options := adopt.ImportOptions{Choices: defaultChoices}
	for _, edit := range edits {
		edit(&options)
	}
	return adopt.Import(ctx, envOf(run), options)
}

func forgetting(patterns ...string) func(*adopt.ImportOptions) {
	return func(options *adopt.ImportOptions) { options.Choices.Forget = patterns }
}

// at returns a hook that acts before the nth call of a name.
func at(call string, nth int, act func() error) fake.Hook {
	seen := 0
	return func(made string) error {
		if made == call {
			if seen++; seen == nth {
				return act()
			}
		}
		return nil
	}
}

func both(first, second fake.Hook) fake.Hook {
	return func(call string) error { return errors.Join(first(call), second(call)) }
}

var errBroken = errors.New("it broke")

func failing() error { return errBroken }

// requireResult requires a result, and findings with exactly these codes.
func requireResult(t testing.TB, r *report.Report, result diag.Result, codes ...diag.Code) {
	t.Helper()
	var got []diag.Code
	for _, finding := range r.Findings {
		got = append(got, finding.Code)
	}
	if r.Result != result || !slices.Equal(got, codes) {
		t.Fatalf("got %s with %v, want %s with %v\n%v", r.Result, got, result, codes, r.Findings)
	}
}

// requireUntouched requires that neither the state nor a file was written to a checkout that had none.
func requireUntouched(t testing.TB, checkout *fake.Checkout) {
	t.Helper()
	if checkout.Store.Writes > 0 || len(checkout.Disk.Files) > 0 {
		t.Errorf("%d pushes, and the files %v", checkout.Store.Writes, checkout.Disk.Files.WritesFirst())
	}
}

func mentions(finding *diag.Finding, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(finding.Message+"\n"+finding.Fix.String(), part) })
}
