package oracle

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// onlyIdentity matches the mutations of what says which cluster one is, and so differs between any two.
// A node's version is also that of its kubelet, so to leave it out changes nothing.
var onlyIdentity = regexp.MustCompile(`:(CAs|KeypairIDs|etcdManifests|configBase|dnsZone|etcdClusters\.etcdMembers\.(name|instanceGroup))$|discovery-json\.bucket$|^blank node:KubernetesVersion$`)

// Each attribute and setting of one side is blanked and given a wrong value, and each resource is deleted.
func TestComparisonLeavesNoEditOut(t *testing.T) {
	t.Parallel()
	base := planOf(t, fixture().dir, fixture().dir)
	var missed []string
	mutations := mutationsOf(base)
	for _, m := range mutations {
		changes := slices.Clone(base.Changes)
		for _, change := range m.changes {
			i := slices.IndexFunc(changes, func(c tfplan.Change) bool { return c.Address == change.Address })
			changes[i] = tfplan.Change{Address: change.Address, Action: tfplan.NoOp, Before: change.After, After: change.After}
		}
		mutated := &tfplan.Plan{Changes: list.Where(changes, func(change tfplan.Change) bool { return change.After != nil })}
		if len(compare.Clusters(inputOf(base), inputOf(mutated)).Differences()) == 0 && !onlyIdentity.MatchString(m.path) {
			missed = append(missed, m.path)
		}
	}
	t.Logf("%d mutations", len(mutations))
	if len(missed) > 0 {
		t.Errorf("these are left out:\n%s", strings.Join(words.Union(missed), "\n"))
	}
}
