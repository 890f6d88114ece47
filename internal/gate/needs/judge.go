package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Change is what is judged: one cluster, and what the plan does that its value cannot show.
type Change struct {
	cluster.Pair
	// Changed are the resources that the plan changes.
	Changed map[addrs.Address]bool
	// Unexplained are the changes that touch the cluster, and of which nothing knows what they mean.
	Unexplained []Unexplained
	// InStages is set where the control plane will have been rolled before the workers' part is applied.
	InStages bool
}

// Unexplained is one such change.
type Unexplained struct {
	Address addrs.Address
	What    string          // completes "The plan"
	ActsOn  []addrs.Address // the cluster's resources that it touches
}

// Outcome is what became of a cluster's needs.
type Outcome struct {
	Findings          diag.Findings
	NotChecked        []string // each "CHECK: why"
	Quorum, Boot, API Status
	// Touched are the resources that the plan acts on through another.
	Touched map[addrs.Address]bool
	// Awaited are the addresses of the outages that last until the files are generated again, and cannot be avoided.
	Awaited []addrs.Address
}

// Status sums one need up.
type Status struct {
	IsJudged  bool // the cluster has any link of it
	Holds     bool // every link does, after the change
	IsLost    bool // the change breaks one
	IsInDoubt bool // the change is unreviewed for it, or it is at risk
	IsTouched bool // something that it rests on changes
}

// Judge compares each need before and after.
func Judge(change Change) Outcome {
	outcome := Outcome{Touched: touched(change)}
	isCluster := len(change.After.Groups)+len(change.Before.Groups) > 0
	for _, need := range All {
		if !isCluster {
			break
		}
		j := judgement{Change: change, need: need, subjects: map[string][]string{}}
		j.compare(need.Links(change.Before, change.Before), need.Links(change.Before, change.After))
		for _, finding := range j.findings() {
			if finding.Code != diag.CodeUnreviewed || !isFoundAt(outcome.Findings, finding.Address) {
				outcome.Findings = append(outcome.Findings, finding)
			}
		}
		if len(j.unchecked) > 0 {
			reasons := strings.Join(words.Unique(j.unchecked), "; ")
			outcome.NotChecked = append(outcome.NotChecked, fmt.Sprintf("%s, whether %s: %s", cmp.Or(need.code, diag.CodeOutage), need.Name, reasons))
		}
		switch need {
		case quorum:
			outcome.Quorum = j.status
		case boot:
			outcome.Boot, outcome.Awaited = j.status, j.awaited()
		case api:
			outcome.API = j.status
		}
	}
	outcome.Findings = append(outcome.Findings, unexplained(change, outcome.Findings)...)
	return outcome
}

func touched(change Change) map[addrs.Address]bool {
	addresses := map[addrs.Address]bool{}
	for _, one := range change.Unexplained {
		for _, address := range one.ActsOn {
			addresses[address] = true
		}
	}
	for _, e := range change.After.Etcd {
		for _, member := range e.Members {
			if volume := member.Volume; volume != nil && slices.ContainsFunc(volume.TaggedBy, change.isChanged) {
				addresses[volume.Address] = true
			}
		}
	}
	return addresses
}

func (c Change) isChanged(address addrs.Address) bool { return c.Changed[address] }

const reviewByHand = "Find out what it does to the cluster before you apply."

// isFoundAt reports whether a change has a finding already, so that to call it unreviewed would add nothing.
func isFoundAt(findings diag.Findings, address addrs.Address) bool {
	return slices.ContainsFunc(findings, func(f *diag.Finding) bool { return f.Address == address && f.Code != diag.CodeAtRisk })
}

// unexplained leaves out a change that has a finding of a need already.
func unexplained(change Change, ofNeeds diag.Findings) diag.Findings {
	var findings diag.Findings
	for _, one := range change.Unexplained {
		if !isFoundAt(ofNeeds, one.Address) {
			findings = append(findings,
				diag.Warnf(diag.CodeUnreviewed, "The plan %s, and kops-adopt does not know what that means for the cluster.", one.What).
					At(one.Address).Fixf(reviewByHand))
		}
	}
	return findings
}

// judgement is that of one need.
type judgement struct {
	Change
	need      *Need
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
		isNew := len(j.Before.Groups) == 0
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
	j.noteWhatItRestsOn(leaves(slices.Concat(before, after)))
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

// add keeps the first link of each address, and gathers the subjects that share that.
func (j *judgement) add(code diag.Code, link Link, address addrs.Address) {
	j.status.IsInDoubt = j.status.IsInDoubt || code == diag.CodeUnreviewed || code == diag.CodeAtRisk
	isSame := func(v verdict) bool { return v.code == code && v.address == address && v.link.isMild == link.isMild }
	if !slices.ContainsFunc(j.verdicts, isSame) {
		j.verdicts = append(j.verdicts, verdict{code, address, link})
	}
	j.subjects[keyOf(code, link)] = words.Unique(append(j.subjects[keyOf(code, link)], link.Subject))
}

func keyOf(code diag.Code, link Link) string {
	return fmt.Sprint(code, link.Why, link.members)
}

func (j *judgement) noteWhatItRestsOn(links []Link) {
	restsOn := map[addrs.Address]bool{}
	for _, link := range links {
		for _, address := range link.RestsOn {
			restsOn[address] = true
			j.status.IsTouched = j.status.IsTouched || j.Changed[address]
		}
	}
	for _, one := range j.Unexplained {
		if slices.ContainsFunc(one.ActsOn, func(address addrs.Address) bool { return restsOn[address] }) {
			j.status.IsTouched, j.status.IsInDoubt = true, true
		}
	}
}

func (j *judgement) awaited() []addrs.Address {
	var addresses []addrs.Address
	for _, v := range j.verdicts {
		if v.code == diag.CodeOutage && v.link.isAwaited {
			addresses = append(addresses, v.address)
		}
	}
	return addresses
}

func (j *judgement) findings() diag.Findings {
	var findings diag.Findings
	for _, v := range j.verdicts {
		var finding *diag.Finding
		subjects := j.subjects[keyOf(v.code, v.link)]
		switch v.code {
		case diag.CodeUnreviewed:
			finding = diag.Warnf(diag.CodeUnreviewed, "After this change it is no longer known whether %s: %s.", j.need.Name, v.link.Why).
				Fixf(reviewByHand)
		case diag.CodeAtRisk:
			finding = diag.Warnf(diag.CodeAtRisk, "%s", j.need.explain(subjects, v.link, mood(j.Changed[v.address] && v.link.isMild))).
				Fixf("Mend that before a node has to be replaced.")
		case diag.CodeVersionSkew:
			finding = diag.Errorf(diag.CodeVersionSkew, "%s", j.need.explain(subjects, v.link, would)).
				Fixf("Set a version in the cluster spec that is one minor version on at most, and generate again.")
		default:
			finding = diag.Errorf(diag.CodeOutage, "%s", j.need.explain(subjects, v.link, would)).
				Fixf("Do not apply. Check the cluster spec that this was generated from, and any override file.")
		}
		if v.link.fix != nil && v.link.State == Broken {
			finding.Fix, finding.HasCure = v.link.fix, v.link.hasCure
		}
		if v.link.isMild {
			finding = finding.Warning()
		}
		findings = append(findings, finding.At(v.address))
	}
	return findings
}
