package adopt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// judgedPlan is a plan, with what is wrong with it and what could not be found out.
type judgedPlan struct {
	plan     *tfplan.Plan
	findings diag.Findings
	skipped  []string
}

// judgeLivePlan plans against the real state, and judges that plan with what AWS says of the things it touches.
func judgeLivePlan(ctx context.Context, w open.Workspace, policy verdict.Policy, progress port.Progress) (judgedPlan, error) {
	progress("Planning")
	reading := parallel.Start(func() (open.Evidence, error) { return w.AWS.ListFor(ctx, string(diag.CodeEtcdRival), etcdListings(w)) })
	planned, err := w.Backend.Plan(ctx)
	volumes, unread := reading.Wait()
	if err != nil {
		return judgedPlan{}, explainNoPlan(err)
	}
	if wrong := verdict.WrongState(planned.Plan); wrong != nil {
		return judgedPlan{}, wrong
	}

	existing, unknownCreates := lookUpCreates(ctx, w, planned.Plan, progress)
	liveTags, unknownVolumes := lookUpVolumes(ctx, w, planned.Plan)
	policy.Existing, policy.Etcd = existing, w.Etcd.With(liveTags)
	findings, err := verdict.JudgeOurs(planned.Plan, planned.Stopped, policy)
	if err != nil {
		return judgedPlan{}, err
	}
	findings = withTwinsInUse(findings, w, planned.Plan, volumes.Inventory)

	// A plan that is known to be unsafe stays a refusal, whatever else could not be found out.
	isUnsafe := findings.HasErrors()
	if unread != nil {
		volumes.Skipped = append(volumes.Skipped, fmt.Sprintf("%s: %v", diag.CodeEtcdRival, unread))
	}
	for _, finding := range slices.Concat(unknownCreates, unknownVolumes) {
		if isUnsafe {
			finding = finding.Warning()
		}
		findings = append(findings, finding)
	}
	return judgedPlan{planned.Plan, findings, volumes.Skipped}, nil
}

func etcdListings(w open.Workspace) []cloud.Listing {
	var listings []cloud.Listing
	for _, declared := range w.Config.Resources {
		if declared.Kops && declared.Address.Type == etcd.VolumeType && etcd.HasMemberTag(declared.Tags) {
			listings = append(listings, match.ClusterVolumes(&declared))
		}
	}
	return listings
}

// withTwinsInUse adds a refusal for each etcd volume of the state in whose place etcd runs on another.
func withTwinsInUse(findings diag.Findings, w open.Workspace, plan *tfplan.Plan, volumes cloud.Inventory) diag.Findings {
	for _, change := range plan.Changes {
		declared, id := w.Settler.Declared(change.Address), change.Before.Text("id")
		if change.Address.Type != etcd.VolumeType || declared == nil || id == "" {
			continue
		}
		inUse, found := match.TwinInUse(declared, id, volumes[match.ClusterVolumes(declared)].Objects)
		if !found {
			continue
		}
		for _, other := range findings {
			if other.Address == change.Address {
				other.Fix, other.Allow = "Bind the volume in use first.", "" // other advice would be about the wrong one
			}
		}
		stored := &tfstate.Entry{Address: cmp.Or(change.MovedFrom, change.Address)}
		findings = append(findings, match.Rebind(declared, stored, id, inUse))
	}
	return findings
}

// explainNoPlan tells the errors that are verdicts from those that are failures.
func explainNoPlan(err error) error {
	switch port.CauseOf(err) {
	case port.LegacyProvider:
		return diag.Errorf(diag.CodeLegacyState, "The state has provider addresses from before Terraform 0.13, "+
			"as Terraformer writes them, so it cannot be planned.").
			Fixf("Convert it:\n  kops-adopt import")
	case port.DestroyPrevented: // before Terraform 1.5, no plan is left to show which resource
		return diag.Errorf(diag.CodePlanIncomplete, "%v", err).Fixf("Do not lift prevent_destroy. Run `kops-adopt import`.")
	default:
		return err
	}
}

// lookUpCreates finds out which of the things that the plan creates exist already, and which look-ups failed.
func lookUpCreates(ctx context.Context, w open.Workspace, plan *tfplan.Plan, progress port.Progress) (map[addrs.Address]string, diag.Findings) {
	created := map[addrs.Address]bool{}
	var state []tfstate.Entry
	for _, change := range plan.Changes {
		if change.Action == tfplan.Create {
			created[change.Address] = true
		} else if !change.Deposed && w.Settler.Declared(change.Address) != nil {
			state = append(state, tfstate.Entry{Address: change.Address, Attributes: change.Before})
		}
	}
	if len(created) == 0 {
		return nil, nil
	}

	progress("Looking in AWS for " + words.Count(len(created), "resource") + " that the plan creates")
	mapping := w.Match(ctx, state, match.Choices{})
	isCreated := func(resource match.Resource) bool { return created[resource.Address] }
	if slices.ContainsFunc(mapping.WithStatus(match.StatusUnknown), isCreated) {
		return mapping.LiveIDs(), mapping.Findings.Failures()
	}
	return mapping.LiveIDs(), nil
}

// lookUpVolumes reads the live tags of the volumes that the plan touches and that nothing else calls etcd's.
func lookUpVolumes(ctx context.Context, w open.Workspace, plan *tfplan.Plan) (map[addrs.Address]attrs.Tags, diag.Findings) {
	listings := map[addrs.Address]cloud.Listing{}
	for _, change := range plan.Changes {
		id := change.Before.Text("id")
		isTouched := change.Address.Type == etcd.VolumeType && change.Action != tfplan.NoOp && id != ""
		if isTouched && !w.Etcd.IsChanged(change) {
			listings[change.Address] = match.VolumeListing(w.Config.Configuration, change.Address, id)
		}
	}
	answers, err := w.AWS.ListAll(ctx, slices.SortedFunc(maps.Values(listings), cloud.Listing.Compare))
	tags := map[addrs.Address]attrs.Tags{}
	for address, listing := range listings {
		for _, volume := range answers[listing].Objects {
			tags[address] = volume.Tags
		}
	}
	return tags, diag.Of(err)
}
