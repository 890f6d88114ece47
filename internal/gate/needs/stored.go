package needs

import (
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// kOps knows the cluster. It rolls, validates and exports only what its state store has the spec of.
var stored = &Need{
	ID:   "spec",
	Name: "kOps knows the cluster",
	Links: func(was, c *cluster.Cluster) []Link {
		if was.Stored.State == kopsfile.Missing || len(c.Groups) == 0 {
			return nil
		}
		links := []Link{isStillStored(c.Stored, "the cluster", "kOps no longer finds it").named("cluster")}
		for _, g := range c.Groups {
			if c.Stored.State.Exists() {
				links = append(links, isStillStored(g.Stored, "group "+g.Name, "kOps leaves it out of every roll").about(g.Name).named("group"))
			}
		}
		return links
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The state store %s %s.", m.have(1), link.Why)
	},
}

func isStillStored(file kopsfile.File[*settings.Tree], what, harm string) Link {
	link := require(file.State != kopsfile.Deleted && file.State != kopsfile.Empty, "no spec of "+what+", so "+harm, file.Address)
	link.fix = diag.Advise("To go back to files with no record, leave the specs in the store, and drop them from the state:",
		shell.Ours("import").Flag("--forget", "*"+file.Address.Type+"."+kopsfile.StoredSpecName+"-*")).
		Then("If that is not meant, write the files again:", shell.Ours("generate"))
	link.hasCure = true
	return link
}
