package facts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/port"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// base declares cluster c, and a second provider block.
const base = `
provider "aws" { region = "r" }
provider "aws" {
  alias  = "other"
  region = "s"
}
resource "aws_vpc" "v" { tags = { KubernetesCluster = "c" } }
`

// tagged is the cluster's tag in a plan.
const tagged = `"tags": {"KubernetesCluster": "c"}`

// groupOn is an instance group of the cluster, with some members more.
func groupOn(members string) tfplan.Change {
	return unchanged("aws_autoscaling_group.a", `"name": "a.c", "tag": [{"key": "KubernetesCluster", "value": "c"}], `+members)
}

// usingRoleA is a group whose template is aws_launch_template.a, with the members of each side, and the role a.
func usingRoleA(before, after string) []tfplan.Change {
	const template = `"id": "lt-1", "iam_instance_profile": [{"name": "a"}], `
	return []tfplan.Change{
		groupOn(`"launch_template": [{"id": "lt-1"}]`),
		change("aws_launch_template.a", template+before, template+after),
		unchanged("aws_iam_instance_profile.a", `"name": "a", "role": "a"`),
	}
}

// world is a workspace on the fakes, which notes what AWS is asked.
type world struct {
	port.Cloud
	*fake.Checkout
	opened   workspace.Workspace
	asked    []string // each as "PROVIDER SOURCE: NAME"
	deniedTo string   // a provider block
}

func newWorld(t *testing.T, configuration string) *world {
	t.Helper()
	w := &world{Checkout: fake.NewCheckout(Files{"main.tf": base + configuration}.Load(t), fake.Account{})}
	ports := (&fake.Run{Checkout: w.Checkout}).Ports()
	w.Cloud, ports.Cloud = ports.Cloud, w
	var err error
	if w.opened, err = workspace.Open(t.Context(), ports, workspace.Options{}, workspace.Needs{}); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) List(ctx context.Context, listings []cloud.Listing) cloud.Inventory {
	answers := w.Cloud.List(ctx, listings)
	for _, l := range listings {
		if l.Scope.Name != "" {
			w.asked = append(w.asked, fmt.Sprintf("%s %s: %s", l.Provider, l.Source, l.Scope.Name))
		}
		if l.Provider == w.deniedTo {
			answers[l] = cloud.Listed{Err: cloud.Deny(errors.New("denied"))}
		}
	}
	slices.Sort(w.asked)
	return answers
}

func (w *world) read(t *testing.T, changes ...tfplan.Change) (cloud.Facts, []Failure) {
	return Read(t.Context(), w.opened, &tfplan.Plan{Changes: changes})
}

// change takes the members of a JSON object for each side.
func change(address, before, after string) tfplan.Change {
	parse := func(members string) attrs.Attributes {
		attributes, err := attrs.Parse([]byte("{" + members + "}"))
		if err != nil {
			panic(err)
		}
		return attributes
	}
	return tfplan.Change{Address: Address(address), Action: tfplan.Update, Before: parse(before), After: parse(after)}
}

func unchanged(address, members string) tfplan.Change { return change(address, members, members) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
