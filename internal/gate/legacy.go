package gate

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// MigrationDue tells of what a cluster has and kOps 1.37 refuses. It is nil if that is nothing.
func MigrationDue(c *cluster.Cluster) *diag.Finding {
	var legacy []string
	balancers := c.APIBalancers()
	if slices.ContainsFunc(balancers, func(balancer *cluster.Balancer) bool { return balancer.IsClassic }) {
		legacy = append(legacy, "a classic load balancer for its API")
	}
	// Where the spec cannot be read, the name alone does not tell. But only gossip does without a way to kops-controller.
	servesController := slices.ContainsFunc(balancers, func(balancer *cluster.Balancer) bool {
		return slices.ContainsFunc(balancer.Listeners.Value, func(listener cluster.Listener) bool { return listener.Port == cluster.ControllerPort })
	})
	if c.UsesGossip() && (c.Spec.State == kopsfile.Read || len(balancers) > 0 && !servesController) {
		legacy = append(legacy, "gossip")
	}
	if len(legacy) == 0 {
		return nil
	}
	return diag.Notef(diag.CodeMigrationDue, "Cluster %s uses %s, which kOps 1.37 refuses.", c.Name, words.List(legacy, 2)).
		Fixf("Migrate on kOps 1.36, as docs/migrate.md tells. It takes the API down for a while, so plan for it.")
}
