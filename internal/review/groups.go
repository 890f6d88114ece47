// Package review reads a plan as the cluster's operator would. It does no I/O.
package review

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// group is one of kOps's instance groups, with what the plan does to its parts.
type group struct {
	name, cluster  string
	isControlPlane bool
	scaling        tfplan.Change // its autoscaling group
	template       tfplan.Change // the zero Change if the plan has none for it
}

// groupsOf finds the instance groups, the unchanged ones included.
func groupsOf(plan *tfplan.Plan) []group {
	templates := map[string]tfplan.Change{}
	for _, change := range plan.Changes {
		if change.Address.Type == catalog.TemplateType && !change.Deposed {
			templates[change.Either("name")], templates[change.Either("id")] = change, change
		}
	}
	delete(templates, "")
	var groups []group
	for _, change := range plan.Changes {
		if change.Address.Type != catalog.GroupType || change.Deposed {
			continue
		}
		tags := catalog.GroupTags(change.After)
		maps.Copy(tags, catalog.GroupTags(change.Before))
		cluster, fullName := tags[attrs.ClusterTag], change.Either("name")
		if cluster == "" {
			continue
		}
		// kOps names a group NAME.CLUSTER or NAME.masters.CLUSTER, and its template the same.
		shortName, isMasters := strings.CutSuffix(strings.TrimSuffix(fullName, "."+cluster), ".masters")
		groups = append(groups, group{
			name:           cmp.Or(tags[attrs.GroupTag], shortName),
			cluster:        cluster,
			isControlPlane: isMasters,
			scaling:        change,
			template:       templates[cmp.Or(catalog.TemplateID(change.Before), fullName)],
		})
	}
	return groups
}

// running is how many instances the group is to have now.
func (g group) running() int {
	count, _ := strconv.Atoi(g.scaling.Before.Text("desired_capacity"))
	return count
}

// rolls reports whether kOps will want to replace the group's instances. It compares versions, not their contents.
func (g group) rolls() bool {
	makesVersion := func(diff tfplan.Diff) bool { return catalog.RollsNodes(catalog.TemplateType, diff.Path) }
	stays := g.scaling.Action == tfplan.NoOp || g.scaling.Action == tfplan.Update
	return stays && (g.template.Action == tfplan.Replace || slices.ContainsFunc(g.template.Diffs, makesVersion))
}

// RollingUpdates says which nodes kOps will want to replace after the apply.
func RollingUpdates(plan *tfplan.Plan) diag.Findings {
	var findings diag.Findings
	for _, g := range groupsOf(plan) {
		if !g.rolls() {
			continue
		}
		finding := diag.Notef(diag.CodeRollingUpdate, "Instance group %s gets a new launch template version, so kOps will want to replace its %s.",
			g.name, words.Count(g.running(), "node")).At(g.template.Address).
			Fixf("After the apply:\n  kops rolling-update cluster --name %s --instance-group %s", words.ShellQuote(g.cluster), words.ShellQuote(g.name))
		if g.isControlPlane {
			finding = finding.Warning()
		}
		findings = append(findings, finding)
	}
	return findings
}
