// Package discover reads AWS. It is the only user of the SDK, and its clients refuse every operation
// that the catalog does not name as a read.
package discover

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

const concurrentCalls = 16

// Cloud answers listings, each as the provider block that it names.
type Cloud struct {
	mutex      sync.Mutex
	clients    map[string]*clients
	calls      atomic.Int64
	limits     limits
	throttling throttling
	hosts      *hostNames
}

// New returns a Cloud that has yet to be connected to a provider.
func New() *Cloud {
	hosts := &hostNames{lookUp: net.DefaultResolver.LookupHost}
	return &Cloud{clients: map[string]*clients{}, limits: defaultLimits, hosts: hosts}
}

// Calls returns the number of AWS operations so far.
func (c *Cloud) Calls() int { return int(c.calls.Load()) }

// WasThrottled reports whether AWS has throttled any of them.
func (c *Cloud) WasThrottled() bool { return c.throttling.seen.Load() }

// lister lists one source.
type lister struct {
	// list returns the objects of several scopes, each with its Scope set. Objects of other scopes are dropped.
	list   func(*clients, context.Context, []cloud.Scope) ([]cloud.Object, error)
	batch  int // the most scopes that list takes at once
	global bool
}

var listers = func() map[string]lister {
	all := map[string]lister{}
	for _, service := range []map[string]lister{
		networkListers, computeListers, machineListers, autoscalingListers, balancerListers, iamListers, keyListers,
		dnsListers, messagingListers, objectListers,
	} {
		maps.Copy(all, service)
	}
	return all
}()

// each makes a lister of a function that takes one scope.
func each(list func(*clients, context.Context, cloud.Scope) ([]cloud.Object, error)) lister {
	return lister{batch: 1, list: func(c *clients, ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
		objects, err := list(c, ctx, scopes[0])
		for i := range objects {
			objects[i].Scope = scopes[0]
		}
		return objects, err
	}}
}

// global marks a lister of a service whose names are unique across regions.
func global(l lister) lister {
	l.global = true
	return l
}

// List answers every listing, concurrently and in batches. Their providers must be identified.
func (c *Cloud) List(ctx context.Context, listings []cloud.Listing) cloud.Inventory {
	inventory := cloud.Inventory{}
	_ = parallel.Each(ctx, concurrentCalls, inBatches(listings), func(ctx context.Context, b batch) error {
		found, err := c.listBatch(ctx, b)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, scope := range b.scopes {
			listing := cloud.Listing{Provider: b.provider, Source: b.source, Scope: scope}
			inventory[listing] = cloud.Listed{Objects: found[scope], Err: err}
		}
		return nil // a failure is in the inventory, and stops no other listing
	})
	return inventory
}

// batch is the listings that one call of a lister answers.
type batch struct {
	provider, source string
	scopes           []cloud.Scope
}

func inBatches(listings []cloud.Listing) []batch {
	scopes := map[cloud.Listing][]cloud.Scope{} // by provider and source
	for _, listing := range listings {
		key := cloud.Listing{Provider: listing.Provider, Source: listing.Source}
		scopes[key] = append(scopes[key], listing.Scope)
	}
	var batches []batch
	for key, all := range scopes {
		for some := range slices.Chunk(all, max(1, listers[key.Source].batch)) {
			batches = append(batches, batch{key.Provider, key.Source, some})
		}
	}
	return batches
}

func (c *Cloud) listBatch(ctx context.Context, b batch) (map[cloud.Scope][]cloud.Object, error) {
	c.mutex.Lock()
	connected := c.clients[b.provider]
	c.mutex.Unlock()
	source, known := listers[b.source]
	if connected == nil || !known {
		return nil, fmt.Errorf("there is no lister of %s for provider %s", b.source, b.provider)
	}

	objects, err := source.list(connected, ctx, b.scopes)
	if err != nil {
		return nil, explain(err, b.provider) // part of a listing is no listing
	}
	found := map[cloud.Scope][]cloud.Object{}
	for _, object := range objects {
		object.ID = cmp.Or(object.ID, catalog.ObjectID(b.source, object.Attributes))
		object.Account = connected.identity.Account
		if !source.global {
			object.Region = connected.identity.Region
		}
		found[object.Scope] = append(found[object.Scope], object)
	}
	return found, nil
}

// texts are attributes under Terraform's names, as the listers gather them.
type texts map[string]string

// described is an object to which AWS gives no ID. Its catalog entry spells one from the attributes.
func described(scope cloud.Scope, attributes texts) cloud.Object {
	return cloud.Object{Scope: scope, Attributes: attrs.OfStrings(attributes)}
}

type paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// collect reads a listing to its end.
func collect[Page, Options, Item any](ctx context.Context, pages paginator[Page, Options], itemsOf func(Page) []Item) ([]Item, error) {
	var items []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, itemsOf(page)...)
	}
	return items, nil
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func parentOf(scope cloud.Scope) string { return scope.Parent }

func nameOf(scope cloud.Scope) string { return scope.Name }

// tagsOf gathers tags; every service has its own type for one.
func tagsOf[Tag any](tags []Tag, pair func(Tag) (key, value *string)) attrs.Tags {
	gathered := make(attrs.Tags, len(tags))
	for _, tag := range tags {
		key, value := pair(tag)
		gathered[text(key)] = text(value)
	}
	return gathered
}

// text spells an optional value of the SDK; it is empty if there is none.
func text[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
