package adopt_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/check"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

const specKey = "c/backups/etcd/main/control/etcd-cluster-spec"

// withStoredSpec is an adopted cluster whose etcd-cluster-spec now has a body.
func withStoredSpec(t *testing.T, body string) *fake.Checkout {
	t.Helper()
	const written = `{"memberCount": 3, "etcdVersion": "3.6.12"}`
	checkout := adoptedCheckout(t)
	declared := fmt.Sprintf("resource \"aws_s3_object\" \"spec\" {\nbucket = \"b\"\nkey = %q\ncontent = %q\n}", specKey, written)
	checkout.Disk.Config = Files{"a.tf": clusterHCL + declared}.Load(t)

	object := cloud.Object{ID: "b/" + specKey, Scope: cloud.Scope{Parent: "b", Name: specKey}}
	object.Attributes = attrs.OfStrings(map[string]string{"bucket": "b", "key": specKey, "content": written})
	checkout.Live["aws_s3_object"] = []cloud.Object{object}
	checkout.Store.State = fake.StateOf(append(checkout.Store.State.Entries(), fake.EntryOf(Address("aws_s3_object.spec"), object))...)

	object.Attributes = attrs.OfStrings(map[string]string{"head": body, "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(body)))})
	checkout.Live[catalog.ObjectBody] = []cloud.Object{object}
	return checkout
}

func TestEtcdManagersOwnLayoutIsNotUnmanaged(t *testing.T) {
	rewritten := withStoredSpec(t, "{\n  \"etcdVersion\":  \"3.6.12\",\n  \"memberCount\":  3\n}")
	requireResult(t, runCheck(t, &fake.Run{Checkout: rewritten}), diag.ResultOK)

	edited := withStoredSpec(t, `{"memberCount": 1, "etcdVersion": "3.6.12"}`)
	requireResult(t, runCheck(t, &fake.Run{Checkout: edited}), diag.ResultOK, diag.CodeUnmanaged)
}

func TestFailOnDoesNotPassWhatWasNotRead(t *testing.T) {
	for _, c := range []struct {
		denied string
		failOn diag.Code
		want   diag.Result
	}{
		{catalog.ClusterGroups, diag.CodeUnmanaged, diag.ResultError},
		{catalog.ObjectBody, diag.CodeUnmanaged, diag.ResultError},
		{catalog.ObjectBody, diag.CodeKopsVersion, diag.ResultError},
		{catalog.ClusterGroups, diag.CodeKopsVersion, diag.ResultOK},
		{"", diag.CodeUnmanaged, diag.ResultOK},
	} {
		run := &fake.Run{Checkout: withStoredSpec(t, `{"memberCount": 3, "etcdVersion": "3.6.12"}`)}
		run.Denied = []string{c.denied}
		options := workspace.Options{Policy: gate.Policy{Standing: allow.Policy{FailOn: []diag.Code{c.failOn}}}}
		if got := check.Run(t.Context(), checkEnvOf(run), check.Options{Options: options}); got.Result != c.want {
			t.Errorf("check --fail-on %s without %q: got %s, %v", c.failOn, c.denied, got.Result, got.Findings)
		}
		if got := adopt.Plan(t.Context(), envOf(run), options, defaultChoices, ""); c.denied != catalog.ObjectBody && got.Result != c.want {
			t.Errorf("plan --fail-on %s without %q: got %s, %v", c.failOn, c.denied, got.Result, got.Findings)
		}
	}
}
