package fake

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
)

// Account is the live objects, by their resource type.
type Account map[string][]cloud.Object

// Answer answers a listing as discovery would.
func (a Account) Answer(listing cloud.Listing) cloud.Listed {
	source := listing.Source
	if source == catalog.VolumeByID {
		source = etcd.VolumeType
	}
	isElsewhere := func(object cloud.Object) bool {
		return object.Scope != listing.Scope && object.ID != listing.Scope.Name
	}
	return cloud.Listed{Objects: slices.DeleteFunc(slices.Clone(a[source]), isElsewhere)}
}

type cloudPort struct{ *Run }

func (c cloudPort) Identify(context.Context, cloud.Provider) (cloud.Identity, error) {
	return cloud.Identity{Account: "1", Principal: "me", Region: "r"}, c.call("Cloud.Identify")
}

func (c cloudPort) List(_ context.Context, listings []cloud.Listing) cloud.Inventory {
	err := c.call("Cloud.List")
	inventory := cloud.Inventory{}
	for _, listing := range listings {
		inventory[listing] = c.Live.Answer(listing)
		if slices.Contains(c.Denied, listing.Source) {
			inventory[listing] = cloud.Listed{Err: cloud.Deny(diag.Errorf(diag.CodeUnknown, "Access is denied."))}
		}
		if err != nil {
			inventory[listing] = cloud.Listed{Err: err}
		}
	}
	return inventory
}
