package facts

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

func version(number string) cloud.Origin {
	return cloud.Origin{TemplateID: "lt-1", TemplateName: "template", Version: number}
}

// worldWithGroup has group g with one instance, and a template whose default version is 2 and whose latest is 3.
func worldWithGroup(t *testing.T, role string, present, launched cloud.Origin) *world {
	w := newWorld(t, "")
	w.Live[catalog.ClusterGroups] = []cloud.Object{{
		ID: "g", Scope: cloud.Scope{Parent: "c"}, Tags: attrs.Tags{"k8s.io/role/" + role: "1"},
		Launches: cloud.Launches{Present: present, Running: map[string]cloud.Origin{"i-1": launched}},
	}}
	numbers := map[string]string{catalog.DefaultVersionNumber: "2", catalog.LatestVersionNumber: "3"}
	w.Live[catalog.TemplateType] = []cloud.Object{
		{ID: "lt-1", Scope: cloud.Scope{Name: "template"}, Attributes: attrs.OfStrings(numbers)},
	}
	return w
}

func TestOutdatedIsAsKopsDecides(t *testing.T) {
	for _, c := range []struct {
		present, launched cloud.Origin
		want              bool
	}{
		{version("2"), version("2"), false},
		{version("2"), version("3"), true},
		{version("$Latest"), version("3"), false},
		{version("$Latest"), version("2"), true},
		{version("$Default"), version("2"), false},
		{version(""), version("2"), false},
		{version(""), version("3"), true},
		{version("2"), cloud.Origin{TemplateID: "lt-other", Version: "2"}, true},
		{version("2"), cloud.Origin{Configuration: "a"}, true},
		{cloud.Origin{Configuration: "a"}, cloud.Origin{Configuration: "a"}, false},
		{cloud.Origin{Configuration: "a"}, cloud.Origin{}, true}, // its configuration was deleted
	} {
		facts, failures := worldWithGroup(t, "node", c.present, c.launched).read(t)
		if got := facts.Instances["g"]; len(got) != 1 || got[0].IsOutdated != c.want || len(failures) > 0 {
			t.Errorf("%v against %v: got %v, %v", c.launched, c.present, got, failures)
		}
	}
}

func TestGroupIsUnreadWithoutItsVersionsNumber(t *testing.T) {
	denied := worldWithGroup(t, "node", version("$Latest"), version("3"))
	denied.Denied = []string{catalog.TemplateType}
	gone := worldWithGroup(t, "node", version("$Latest"), version("3"))
	delete(gone.Live, catalog.TemplateType)
	for _, w := range []*world{denied, gone} {
		facts, failures := w.read(t)
		equal(t, "instances", facts.Instances, nil)
		equal(t, "failures", len(failures), 1)
	}
}

func TestUserDataIsAskedOnlyForAnAPIServer(t *testing.T) {
	asked := []string{"aws user data of instances: 1"}
	for role, want := range map[string][]string{"control-plane": asked, "master": asked, "apiserver": asked, "node": nil} {
		for _, present := range []string{"1", "2"} {
			w := worldWithGroup(t, role, version(present), version("1"))
			_, failures := w.read(t)
			equal(t, role, w.asked, want)
			equal(t, "failures for a version that is gone", len(failures), len(want))
		}
	}
}

func TestInstancesOutsideTheGroupCount(t *testing.T) {
	w := worldWithGroup(t, "node", version("2"), version("2"))
	w.Live[catalog.ClusterGroups][0].Launches.HasWarmPool = true
	w.Live[catalog.WarmPools] = []cloud.Object{
		{ID: "g", Scope: cloud.Scope{Parent: "g"}, Launches: cloud.Launches{Running: map[string]cloud.Origin{"i-warm": version("1")}}},
	}
	w.Live[catalog.DetachedInstances] = []cloud.Object{
		{ID: "i-detached", Scope: cloud.Scope{Parent: "c"}, Attributes: attrs.OfStrings(map[string]string{"group": "g"})},
	}
	facts, failures := w.read(t)
	isOutdated := map[string]bool{}
	for _, instance := range facts.Instances["g"] {
		isOutdated[instance.ID] = instance.IsOutdated
	}
	equal(t, "outdated", isOutdated, map[string]bool{"i-1": false, "i-warm": true, "i-detached": true})
	equal(t, "failures", failures, nil)
}
