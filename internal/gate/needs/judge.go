package needs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Change is what is judged: one cluster, and what the plan does that its value cannot show.
type Change struct {
	cluster.Pair
	// Changed are the resources that the plan changes.
	Changed map[addrs.Address]bool
	// InStages is set where the control plane will have been rolled before the workers' part is applied.
	InStages bool
	// IsPartial is set for a plan that lacks too much to tell what a cluster has.
	IsPartial bool
}

// Judge compares each need before and after.
func Judge(change Change) Outcome {
	outcome := Outcome{Touched: touched(change), RestsOn: map[addrs.Address]bool{}, ofControlPlane: map[addrs.Address]bool{}}
	isWhole := len(change.After.Groups)+len(change.Before.Groups) > 0 && !change.IsPartial
	mayNotBoot := false
	for _, need := range All {
		if !isWhole && !need.isOfTheChange {
			continue
		}
		j := judge(change, need)
		outcome.add(j)
		switch need {
		case quorum:
			outcome.Quorum = j.status
		case data:
			outcome.Data = j.status
		case api:
			outcome.API = j.status
		case boot:
			outcome.Boot = j.status
		}
		mayNotBoot = mayNotBoot || j.harmsTheControlPlane()
	}
	if mayNotBoot {
		outcome.doubtTheControlPlane()
	}
	// The API serves what etcd holds.
	if outcome.Quorum.IsLost || outcome.Data.IsLost || len(volumesOf(change.After)) < len(volumesOf(change.Before)) {
		outcome.API.IsInDoubt = true
	}
	return outcome
}

func judge(change Change, need *Need) *judgement {
	j := &judgement{Change: change, need: need, subjects: map[string][]string{}}
	before, after := need.Links(change.Before, change.Before), need.Links(change.Before, change.After)
	j.links = leaves(slices.Concat(before, after))
	j.compare(before, after)
	j.noteWhatItRestsOn()
	for _, link := range after {
		j.reads = append(j.reads, link.Reads...)
	}
	return j
}

func (o *Outcome) add(j *judgement) {
	for _, v := range j.verdicts {
		finding := j.finding(v)
		o.Findings = append(o.Findings, finding)
		if v.code == diag.CodeOutage && v.link.isAwaited {
			o.Awaited = append(o.Awaited, finding)
		}
	}
	if len(j.unchecked) > 0 {
		reasons := strings.Join(words.Unique(j.unchecked), "; ")
		o.NotChecked = append(o.NotChecked, fmt.Sprintf("%s, whether %s: %s", cmp.Or(j.need.code, diag.CodeOutage), j.need.Name, reasons))
	}

	o.Reads = append(o.Reads, j.reads...)
	maps.Copy(o.RestsOn, j.status.restsOn)
	for _, link := range list.Where(j.links, j.isOfControlPlane) {
		for _, address := range link.RestsOn {
			o.ofControlPlane[address] = true
		}
	}
}

// volumesOf returns those of etcd that hold data.
func volumesOf(c *cluster.Cluster) []*cluster.Volume {
	var volumes []*cluster.Volume
	for _, e := range c.Etcd {
		for _, member := range e.Members {
			if member.Volume != nil && !member.Volume.Fresh {
				volumes = append(volumes, member.Volume)
			}
		}
	}
	return volumes
}

func touched(change Change) map[addrs.Address]bool {
	addresses := map[addrs.Address]bool{}
	for _, volume := range volumesOf(change.After) {
		if slices.ContainsFunc(volume.TaggedBy, change.isChanged) {
			addresses[volume.Address] = true
		}
	}
	return addresses
}

func (c Change) isChanged(address addrs.Address) bool { return c.Changed[address] }

// ReviewByHand is the fix for what is in doubt.
const ReviewByHand = "Find out what it does to the cluster before you apply."

// judgement is that of one need.
type judgement struct {
	Change
	need      *Need
	links     []Link // before and after
	reads     []Read
	verdicts  []verdict
	subjects  map[string][]string // that share a verdict's words
	unchecked []string
	status    Status
}

// verdict is a finding, before all the subjects that share its words are known.
type verdict struct {
	code    diag.Code
	address addrs.Address
	link    Link
}

// compare follows the table of docs/check.md.
func (j *judgement) compare(before, after []Link) {
	j.status = Status{IsJudged: len(after) > 0, Holds: true}
	earlier := byKey(before)
	for _, link := range after {
		was, existed := earlier[[2]string{link.Subject, link.Key}]
		link = weighed(link, was, existed)
		// A cluster that is being made had nothing to lose.
		isNew := len(j.Before.Groups) == 0 && !j.need.isOfTheChange
		wasBroken := existed && was.State == Broken && !was.IsPartial
		culprits := j.culprits(was, link)

		switch {
		case link.State != Broken, link.isStaged && j.InStages:
		case link.isMild && j.need.code == "", wasBroken, isNew, len(culprits) == 0 && was.State != Holds:
			j.add(diag.CodeAtRisk, link, append(culprits, nearest(link))[0])
		default:
			j.status.IsLost = true
			if len(culprits) == 0 {
				culprits = []addrs.Address{nearest(link)}
			}
			for _, culprit := range culprits {
				j.add(cmp.Or(j.need.code, diag.CodeOutage), link, culprit)
			}
		}
		j.status.Holds = j.status.Holds && link.State == Holds
	}

	for _, link := range leaves(after) {
		was, existed := earlier[[2]string{link.Subject, link.Key}]
		link = weighed(link, was, existed)
		culprits := j.culprits(was, link)
		switch {
		case link.State != Unknown, link.isStaged && j.InStages:
		case existed && was.State == Holds && !link.IsAWS && len(culprits) > 0:
			j.add(diag.CodeUnreviewed, link, culprits[0])
		default:
			j.unchecked = append(j.unchecked, link.Why)
		}
	}
}

// weighed takes a partial link for broken only if it held before.
func weighed(link, was Link, existed bool) Link {
	if held := existed && was.State == Holds; link.State == Broken && link.IsPartial && !held {
		link.State, link.Why = Unknown, "Terraform shows "+link.Why+", which something else may make up for"
	}
	return link
}

func leaves(links []Link) []Link {
	var all []Link
	for _, link := range links {
		if link.Parts == nil {
			all = append(all, link)
		}
		all = append(all, link.Parts...)
	}
	return all
}

func byKey(links []Link) map[[2]string]Link {
	keyed := map[[2]string]Link{}
	for _, link := range slices.Concat(links, leaves(links)) {
		keyed[[2]string{link.Subject, link.Key}] = link
	}
	return keyed
}

func nearest(link Link) addrs.Address { return cmp.Or(link.RestsOn...) }

// culprits returns the changes that have made a link what it is: one, or one for each broken part.
func (j *judgement) culprits(was, link Link) []addrs.Address {
	if link.Parts != nil {
		var culprits []addrs.Address
		earlier := byKey(was.Parts)
		for _, part := range link.Parts {
			if wasPart := earlier[[2]string{part.Subject, part.Key}]; part.State == Broken && wasPart.State != Broken {
				culprits = append(culprits, j.culprits(wasPart, part)...)
			}
		}
		return culprits
	}
	changed := func(addresses, without []addrs.Address) []addrs.Address {
		return slices.DeleteFunc(slices.Clone(addresses), func(a addrs.Address) bool { return !j.Changed[a] || slices.Contains(without, a) })
	}
	// What the link has lost or gained is a likelier cause than what it has rested on all along.
	suspects := slices.Concat(
		changed(was.Witnesses, link.RestsOn), changed(link.RestsOn, was.RestsOn),
		changed(link.RestsOn, nil), changed(was.RestsOn, nil),
	)
	switch {
	case len(suspects) == 0:
		return nil
	case link.blamesAll:
		return changed(link.RestsOn, nil)
	case len(link.Blames) > 0:
		return link.Blames
	default:
		return suspects[:1]
	}
}

// add has one verdict for each harm at an address, and gathers the subjects that share its words.
func (j *judgement) add(code diag.Code, link Link, address addrs.Address) {
	j.status.IsInDoubt = j.status.IsInDoubt || code == diag.CodeUnreviewed || code == diag.CodeAtRisk
	isSame := func(v verdict) bool {
		isSameHarm := v.link.Why == link.Why && v.link.values == link.values // as of links that break for one reason
		return v.code == code && v.address == address && v.link.isMild == link.isMild && isSameHarm
	}
	if !slices.ContainsFunc(j.verdicts, isSame) {
		j.verdicts = append(j.verdicts, verdict{code, address, link})
	}
	j.subjects[keyOf(code, link)] = words.Unique(append(j.subjects[keyOf(code, link)], link.Subject))
}

func keyOf(code diag.Code, link Link) string {
	return fmt.Sprint(code, link.Why, link.values, link.members)
}

func (j *judgement) noteWhatItRestsOn() {
	j.status.restsOn = map[addrs.Address]bool{}
	for _, link := range j.links {
		for _, address := range link.RestsOn {
			if !address.IsZero() {
				j.status.restsOn[address] = true
			}
			j.status.IsTouched = j.status.IsTouched || j.Changed[address]
		}
	}
}

func (j *judgement) isOfControlPlane(link Link) bool {
	g := j.After.Group(link.Subject)
	return j.need == boot && g != nil && g.Role == cluster.ControlPlane
}

// harmsTheControlPlane reports whether the change may keep its nodes or their programs from starting.
func (j *judgement) harmsTheControlPlane() bool {
	return slices.ContainsFunc(j.verdicts, func(v verdict) bool {
		isOfIts := func(name string) bool { return j.isOfControlPlane(Link{Subject: name}) }
		isOfAny := j.need == features && v.code == diag.CodeOutage
		return v.code != diag.CodeAtRisk && (isOfAny || slices.ContainsFunc(j.subjects[keyOf(v.code, v.link)], isOfIts))
	})
}

func (j *judgement) finding(v verdict) *diag.Finding {
	var finding *diag.Finding
	subjects := j.subjects[keyOf(v.code, v.link)]
	switch v.code {
	case diag.CodeUnreviewed:
		finding = diag.Warnf(diag.CodeUnreviewed, "After this change it is no longer known whether %s: %s.", j.need.Name, v.link.Why).
			Fixf(ReviewByHand)
	case diag.CodeAtRisk:
		finding = diag.Warnf(diag.CodeAtRisk, "%s", j.need.explain(subjects, v.link, mood(j.Changed[v.address] && v.link.isMild))).
			Fixf("Mend that before a node has to be replaced.")
	case diag.CodeVersionSkew:
		finding = diag.Errorf(diag.CodeVersionSkew, "%s", j.need.explain(subjects, v.link, would)).
			Fixf("Set a version in the cluster spec that is one minor version on at most, and generate again.")
	default:
		finding = diag.Errorf(v.code, "%s", j.need.explain(subjects, v.link, would)).
			Fixf("Do not apply. Check the cluster spec that this was generated from, and any override file.")
	}
	if v.link.fix != nil && v.link.State == Broken {
		finding.Fix, finding.HasCure = v.link.fix, v.link.hasCure
	}
	if v.link.isMild {
		finding = finding.Warning()
	}
	return finding.At(v.address).Of(j.need.ID, v.link.Key, v.link.values)
}
