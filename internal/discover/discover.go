// Package discover reads AWS. It is the only user of the SDK, and its clients refuse every operation
// that the catalog does not name as a read.
package discover

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const concurrentCalls = 16

// Cloud answers listings, each as the provider block that it names.
type Cloud struct {
	mutex   sync.Mutex
	clients map[string]*clients
	calls   atomic.Int64
	limits  limits
}

// New returns a Cloud that has yet to be connected to a provider.
func New() *Cloud { return &Cloud{clients: map[string]*clients{}, limits: defaultLimits} }

// Calls returns the number of AWS operations so far.
func (c *Cloud) Calls() int { return int(c.calls.Load()) }

// lister lists one source.
type lister struct {
	// list returns the objects of several scopes, each with its Scope set. Objects of other scopes are dropped.
	list   func(*clients, context.Context, []model.Scope) ([]model.Object, error)
	batch  int // the most scopes that list takes at once
	global bool
}

var listers = func() map[string]lister {
	all := map[string]lister{}
	for _, service := range []map[string]lister{
		networkListers, computeListers, autoscalingListers, balancerListers, iamListers, dnsListers, messagingListers, objectListers,
	} {
		maps.Copy(all, service)
	}
	return all
}()

// each makes a lister of a function that takes one scope.
func each(list func(*clients, context.Context, model.Scope) ([]model.Object, error)) lister {
	return lister{batch: 1, list: func(c *clients, ctx context.Context, scopes []model.Scope) ([]model.Object, error) {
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

// List answers every listing, concurrently and in batches. Their providers must be connected.
func (c *Cloud) List(ctx context.Context, listings []model.Listing) model.Inventory {
	scopes := map[model.Listing][]model.Scope{} // by provider and source
	for _, listing := range listings {
		key := model.Listing{Provider: listing.Provider, Source: listing.Source}
		scopes[key] = append(scopes[key], listing.Scope)
	}

	inventory := model.Inventory{}
	var group errgroup.Group
	group.SetLimit(concurrentCalls)
	for key, all := range scopes {
		for batch := range slices.Chunk(all, max(1, listers[key.Source].batch)) {
			group.Go(func() error {
				found, err := c.listBatch(ctx, key, batch)
				c.mutex.Lock()
				defer c.mutex.Unlock()
				for _, scope := range batch {
					inventory[model.Listing{Provider: key.Provider, Source: key.Source, Scope: scope}] = model.Listed{Objects: found[scope], Err: err}
				}
				return nil
			})
		}
	}
	_ = group.Wait() // failures are in the inventory
	return inventory
}

func (c *Cloud) listBatch(ctx context.Context, key model.Listing, scopes []model.Scope) (map[model.Scope][]model.Object, error) {
	c.mutex.Lock()
	connected := c.clients[key.Provider]
	c.mutex.Unlock()
	source, known := listers[key.Source]
	if connected == nil || !known {
		return nil, fmt.Errorf("there is no lister of %s for provider %s", key.Source, key.Provider)
	}

	objects, err := source.list(connected, ctx, scopes)
	if err != nil {
		return nil, explain(err, key.Provider) // part of a listing is no listing
	}
	found := map[model.Scope][]model.Object{}
	for _, object := range objects {
		if object.Account = connected.identity.Account; !source.global {
			object.Region = connected.identity.Region
		}
		found[object.Scope] = append(found[object.Scope], object)
	}
	return found, nil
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

func parentOf(scope model.Scope) string { return scope.Parent }

func nameOf(scope model.Scope) string { return scope.Name }

// tagsOf gathers tags; every service has its own type for one.
func tagsOf[Tag any](tags []Tag, pair func(Tag) (key, value *string)) model.Tags {
	gathered := make(model.Tags, len(tags))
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
