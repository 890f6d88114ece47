package match_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks still override these.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "500") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// scenario is a generated cluster, with twins and gaps, and a generated state, with renames, wrong entries and strangers.
type scenario struct {
	match.Input
	live  account
	types map[string]string // of the live objects, by ID
}

func drawScenario(t *testing.T, r *rapid.T) scenario {
	w := scenario{live: account{}, types: map[string]string{}}
	tidy := rapid.IntRange(0, 3).Draw(r, "tidy") > 0 // most scenarios must be adoptable, or there is little to test
	trouble := func(label string) bool { return !tidy && rapid.IntRange(0, 5).Draw(r, label) == 0 }
	var hcl string
	var objects []cloud.Object
	add := func(address, declaration string, object cloud.Object) {
		resourceType := Address(address).Type
		hcl += declaration
		if trouble("twin") {
			twin := object
			twin.ID += "-twin"
			w.live[resourceType], w.types[twin.ID] = append(w.live[resourceType], twin), resourceType
			objects = append(objects, twin)
		}
		if !trouble("missing") {
			w.live[resourceType], w.types[object.ID] = append(w.live[resourceType], object), resourceType
		}
		objects = append(objects, object)
		if trouble("wrong object") {
			object = rapid.SampledFrom(objects).Draw(r, "other")
		}
		switch rapid.IntRange(0, 3).Draw(r, "in state") {
		case 1:
			w.State = append(w.State, entryOf(address, object))
		case 2:
			w.State = append(w.State, entryOf("module.old."+address, object))
		}
		if trouble("held twice") {
			w.State = append(w.State, entryOf(address+"-again", object))
		}
	}

	add("aws_vpc.v", block("aws_vpc.v", "c", ""), tagged("vpc", "c"))
	for i := range rapid.IntRange(1, 5).Draw(r, "volumes") {
		name, zone := fmt.Sprint("e", i), rapid.SampledFrom([]string{"a", "b"}).Draw(r, "zone")
		add(etcd.VolumeType+"."+name, etcdBlock(name, name, zone), etcdVolume("vol-"+name, name, zone))
	}
	for i := range rapid.IntRange(0, 3).Draw(r, "subnets") {
		name := fmt.Sprint("s", i)
		add("aws_subnet."+name, block("aws_subnet."+name, name, "vpc_id = aws_vpc.v.id"), tagged("subnet-"+name, name, "vpc_id=vpc"))
	}
	if trouble("a copied block") {
		hcl += etcdBlock("copy", "e0", "a")
	}
	if rapid.Bool().Draw(r, "a PersistentVolume") {
		w.State = append(w.State, entryOf("aws_ebs_volume.pvc", tagged("vol-pvc", "pvc")))
	}
	if trouble("another cluster's etcd volume") {
		w.State = append(w.State, entry("aws_ebs_volume.theirs", "id=vol-theirs", "tags.k8s.io/etcd/main=a/a"))
	}

	state := w.State
	w.Input = input(Files{"a.tf": hcl}.Load(t), w.live)
	w.State, w.Forget = state, rapid.SampledFrom([][]string{nil, {"*"}, {"*"}, {"aws_ebs*"}}).Draw(r, "forget")
	return w
}

func entryOf(address string, object cloud.Object) tfstate.Entry {
	return fake.EntryOf(Address(address), object)
}

// after is the state that carrying the mapping out leaves.
func (w scenario) after(mapping match.Mapping) []tfstate.Entry {
	edits := mapping.Edits()
	state := slices.DeleteFunc(slices.Clone(w.State), func(e tfstate.Entry) bool { return slices.Contains(edits.Removals, e.Address) })
	for _, move := range edits.Moves {
		state[slices.IndexFunc(state, func(e tfstate.Entry) bool { return e.Address == move.From })].Address = move.To
	}
	for _, resource := range mapping.Resources {
		if resource.Imports() {
			state = append(state, entryOf(resource.Address.String(), *resource.Object))
		}
	}
	return state
}

func TestOrderChangesNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := drawScenario(t, r)
		before, _ := json.Marshal(match.Run(w.Input))
		for _, source := range slices.Sorted(maps.Keys(w.live)) {
			w.live[source] = rapid.Permutation(w.live[source]).Draw(r, source)
		}
		w.State = rapid.Permutation(w.State).Draw(r, "state")
		if after, _ := json.Marshal(match.Run(w.Input)); string(after) != string(before) {
			r.Fatalf("%s\nbecame\n%s", before, after)
		}
	})
}

func TestAnAcceptedMappingIsSound(t *testing.T) {
	accepted, refused := 0, 0
	rapid.Check(t, func(r *rapid.T) {
		w := drawScenario(t, r)
		mapping := match.Run(w.Input)
		if mapping.Findings.HasErrors() {
			refused++
			return
		}
		accepted++
		after := w.after(mapping)

		holders := map[string]addrs.Address{}
		for _, held := range after {
			id := held.Attributes.Text("id")
			if other, taken := holders[id]; taken && w.types[id] == held.Address.Type && other.Type == held.Address.Type {
				r.Fatalf("%s is bound to both %s and %s", id, other, held.Address)
			}
			holders[id] = held.Address
		}
		for _, held := range w.State {
			kept := slices.ContainsFunc(after, func(e tfstate.Entry) bool {
				return e.Address.Type == etcd.VolumeType && e.Attributes.Text("id") == held.Attributes.Text("id")
			})
			if etcd.IsDisk(held.Address, held.Attributes.Tags()) && !kept {
				r.Fatalf("etcd volume %s left the state", held.Attributes.Text("id"))
			}
		}

		w.State = after
		if again := match.Run(w.Input); !again.Edits().IsEmpty() || again.Findings.HasErrors() {
			r.Fatalf("a second run makes the edits %+v, with findings %v", again.Edits(), again.Findings)
		}
	})
	if accepted < 100 || refused < 50 {
		t.Errorf("the generator is lopsided: %d accepted, %d refused", accepted, refused)
	}
}
