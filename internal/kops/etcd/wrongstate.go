package etcd

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// WrongState refuses a state that holds nothing of the declared clusters, and another one's etcd volumes at no
// declared address. Any advice on single entries would take that other cluster apart. It is nil for any other state.
func WrongState(clusters []string, all, undeclared []tfstate.Entry) *diag.Finding {
	clusterOf := func(entry tfstate.Entry) string { return entry.Attributes.Tags()[attrs.ClusterTag] }
	isOurs := func(entry tfstate.Entry) bool {
		return !entry.Address.Data && slices.Contains(clusters, clusterOf(entry))
	}
	if len(clusters) == 0 || slices.ContainsFunc(all, isOurs) {
		return nil
	}
	var others []string
	for _, entry := range undeclared {
		if (Known{}).Holds(entry) && clusterOf(entry) != "" {
			others = append(others, clusterOf(entry))
		}
	}
	if len(others) == 0 {
		return nil
	}
	return diag.Errorf(diag.CodeWrongState, "This is the state of cluster %s, and the configuration is of %s. "+
		"Applying it would destroy the first, its etcd volumes included.", words.Distinct(others), words.Distinct(clusters)).
		Fixf("Change nothing in this state. Give this configuration one of its own: correct the backend's key, " +
			"the workspace or the state file that was copied, and run the command again.")
}
