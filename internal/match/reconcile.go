package match

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// reconciler turns lookups and state entries into the rows of a mapping.
type reconciler struct {
	*matcher
	findings     diag.Findings
	entries      map[objectKey][]*tfstate.Entry // every managed entry, by what it holds
	claims       map[objectKey][]*Resource
	isUndeclared map[*tfstate.Entry]bool
	twinOf       map[*tfstate.Entry]addrs.Address // undeclared entries whose object is in the state at its right address too
	moved        map[*tfstate.Entry]bool
	used         map[string]bool // --forget patterns
}

func (m *matcher) reconcile() Mapping {
	r := &reconciler{
		matcher: m,
		entries: map[objectKey][]*tfstate.Entry{}, claims: map[objectKey][]*Resource{},
		isUndeclared: map[*tfstate.Entry]bool{}, twinOf: map[*tfstate.Entry]addrs.Address{},
		moved: map[*tfstate.Entry]bool{}, used: map[string]bool{},
	}
	for _, entry := range m.undeclared {
		r.isUndeclared[entry] = true
	}
	for _, entry := range sortedEntries(m.State) {
		if !entry.Address.Data {
			r.entries[keyOfEntry(entry)] = append(r.entries[keyOfEntry(entry)], entry)
		}
	}

	rows := make([]Resource, len(m.Config.Resources))
	for i := range rows {
		rows[i] = r.rowOf(&m.Config.Resources[i])
		if row := &rows[i]; row.Object != nil {
			key := keyOf(row.Address.Type, row.Object)
			r.claims[key] = append(r.claims[key], row)
		}
	}
	for i := range rows {
		r.decide(&rows[i])
	}
	r.checkBinds()
	r.checkSomethingMatches(rows)

	for _, entry := range m.undeclared {
		if !r.moved[entry] {
			rows = append(rows, r.undeclaredRow(entry))
		}
	}
	for _, pattern := range m.Forget {
		if !r.used[pattern] {
			r.add(diag.Warnf(diag.CodeUnusedForget, "--forget %s names no orphan.", shell.Quote(pattern)))
		}
	}
	return Mapping{Resources: sortedRows(append(rows, m.unexpandedRows()...)), Findings: r.findings}
}

func (r *reconciler) add(finding *diag.Finding) { r.findings = append(r.findings, finding) }

func (r *reconciler) rowOf(declared *tfconfig.Declared) Resource {
	found, entry := r.lookups[declared.Address], r.held[declared.Address]
	row := Resource{
		Address: declared.Address, Status: found.status, ID: found.importID, Evidence: found.evidence,
		Declared: declared, Object: found.object, Entry: entry,
	}
	row.Etcd = r.Etcd.IsDisk(row.Address, declared.Tags) || entry != nil && r.isEtcd(entry)
	for _, candidate := range found.candidates {
		row.Candidates = append(row.Candidates, candidateOf(candidate))
	}
	return row
}

func candidateOf(object cloud.Object) Candidate {
	return Candidate{ID: object.ID, Zone: object.Attributes.Text("availability_zone"), Created: object.Created, Attachment: object.Attachment}
}

func (r *reconciler) decide(row *Resource) {
	found, entry := r.lookups[row.Address], row.Entry
	switch {
	case found.isUndecided():
		r.findings = appendOnce(r.findings, found.cause)
	case r.refuseTwinInUse(row):
	case entry != nil && entry.Tainted:
		r.conflict(row, "the state marks it as tainted, so Terraform would replace it",
			"If it is healthy:", shell.Terraform("untaint").Operand(entry.Address.String()))
	case entry != nil && entry.Deposed:
		r.conflict(row, "the state holds a deposed object for it, which Terraform would destroy",
			"Finish that replacement, or drop the entry, which deletes nothing in AWS, and import again:", stateRm(entry.Address))
	case row.Object != nil:
		r.decideFound(row)
	case entry != nil && row.Etcd && found.status == StatusAbsent:
		r.conflict(row, fmt.Sprintf("the state binds it to %s, but %s", entry.ID(), found.evidence),
			"Check the account, the region and the volume's tags. If the entry is wrong:", stateRm(entry.Address))
	case entry != nil:
		row.Status, row.ID = StatusInState, entry.ID()
		row.Evidence = "left as the state has it: " + found.evidence
	case row.Etcd:
		r.add(diag.Errorf(diag.CodeEtcdAbsent, "No live volume fits this etcd volume, so Terraform would create a blank one.").At(row.Address).
			Fixf("Check the account and the region. The volume needs the configuration's Name, cluster and k8s.io/etcd tags."))
	case r.Config.Imported.Has(row.Address):
		row.Status, row.ID, row.Evidence = StatusImport, r.Config.Imported[row.Address], "an `import` block of the configuration names it"
	case row.Status == StatusAbsent:
		r.add(diag.Warnf(diag.CodeAbsent, "It is not in AWS, so Terraform would create it.").At(row.Address).
			Fixf("If that is a surprise, generate the configuration with the kOps version and the spec that last applied."))
	case kindOf(row.Declared) != nil && kindOf(row.Declared).Find == nil:
		r.add(diag.Warnf(diag.CodeUnsupported, "It is left to Terraform, which would create it: %s.", found.evidence).At(row.Address).
			Fixf("Let the first apply create it: AWS accepts an attachment that exists already."))
	case row.Declared.Provider != "":
		r.add(diag.Warnf(diag.CodeUnsupported, "It is left to Terraform, which would create it: %s.", found.evidence).At(row.Address).
			Fixf("If it exists already, write an `import` block for it, and adopt it with the cluster:").Run(shell.Ours("import")))
	}
}

// decideFound gives its status to a resource that exactly one live object fits.
func (r *reconciler) decideFound(row *Resource) {
	key, own := keyOf(row.Address.Type, row.Object), row.Entry
	sharers := only(r.claims[key], func(other *Resource) bool {
		return other != row && other.Object.Account == row.Object.Account && other.Object.Region == row.Object.Region
	})
	if len(sharers) > 0 && !kindOf(row.Declared).MayRepeat {
		r.conflict(row, fmt.Sprintf("%s fits both it and %s", row.Object.ID, sharers[0].Address),
			"Declare the object once: remove one of the two blocks.")
		return
	}
	if len(sharers) > 0 && row == r.claims[key][0] {
		r.add(diag.Warnf(diag.CodeSharedRule, "%s declares the same rule, and both are bound to it. "+
			"If Terraform destroys either, that revokes the rule for both.", sharers[0].Address).At(row.Address).
			Fixf("When kOps stops writing one of them, drop it with `import --forget`, not by an apply."))
	}
	if own != nil && !holds(own, row.Address.Type, row.Object) {
		r.conflict(row, fmt.Sprintf("the state binds it to %s, but the object that fits is %s", keyOfEntry(own).id, row.Object.ID),
			"Drop the entry, which deletes nothing in AWS, and import again:", stateRm(own.Address))
		return
	}

	others := only(r.entries[key], func(entry *tfstate.Entry) bool {
		isSharers := slices.ContainsFunc(sharers, func(sharer *Resource) bool { return r.held[sharer.Address] == entry })
		return entry != own && !isSharers && !r.moved[entry] && holds(entry, row.Address.Type, row.Object)
	})
	if declared := only(others, func(entry *tfstate.Entry) bool { return !r.isUndeclared[entry] }); len(declared) > 0 {
		r.conflict(row, fmt.Sprintf("the state binds its object, %s, to %s", row.Object.ID, declared[0].Address),
			"Drop that entry, which deletes nothing in AWS, and import again:", stateRm(declared[0].Address))
		return
	}

	switch {
	case own != nil && needsReimport(own, row):
		row.Status, row.Reimport = StatusImport, true
		row.Evidence += "; read afresh, as Terraform cannot keep it in the form that the state has"
	case own != nil:
		row.Status = StatusInState
	case len(others) == 0:
		row.Status = StatusImport
	default:
		r.decideMoved(row, others)
	}
	for _, other := range others {
		r.twinOf[other] = row.Address
	}
}

// decideMoved is for a resource whose object the state holds at other addresses.
func (r *reconciler) decideMoved(row *Resource, holders []*tfstate.Entry) {
	// Of several, the one that --forget does not name is the one that moves.
	unnamed := only(holders, func(entry *tfstate.Entry) bool { return len(r.patternsFor(entry)) == 0 })
	from := append(unnamed, holders...)[0]
	r.moved[from] = true
	if from.Tainted || from.Deposed {
		r.conflict(row, fmt.Sprintf("the state holds its object at %s, tainted or half replaced", from.Address),
			"If it is healthy, drop that entry, which deletes nothing in AWS, and import again:", stateRm(from.Address))
		return
	}
	// Terraformer's configurations leave timeouts in the state, which Terraform would plan as an update.
	hasTimeouts := !from.Attributes.Get("timeouts").IsNull()
	row.Status, row.From, row.Entry = StatusMove, from.Address, from
	row.Reimport = needsReimport(from, row) || hasTimeouts
}

// needsReimport reports whether Terraform cannot keep an entry for the resource as it is.
func needsReimport(entry *tfstate.Entry, row *Resource) bool {
	hasWrongForm := kindOf(row.Declared).NeedsReimport
	return entry.Legacy ||
		entry.Address.Type != row.Address.Type ||
		hasWrongForm != nil && hasWrongForm(entry.Attributes, row.ID)
}

func (r *reconciler) conflict(row *Resource, why, fix string, commands ...shell.Command) {
	row.Status, row.Evidence = StatusConflict, why
	r.add(diag.Errorf(diag.CodeConflict, "It cannot be adopted as it stands: %s.", why).At(row.Address).
		Advising(diag.Advise(fix, commands...)))
}

// checkBinds covers the --bind flags that no choice among candidates has dealt with.
func (r *reconciler) checkBinds() {
	for _, address := range sortedAddresses(r.Binds) {
		if found, declared := r.lookups[address]; !declared {
			r.add(diag.Errorf(diag.CodeUsage, "--bind names %s, which the configuration does not declare.", address).
				Fixf("Use the address as the report prints it."))
		} else if found.object == nil && !found.isUndecided() {
			r.add(badBind(address, r.Binds[address]))
		}
	}
}

// checkSomethingMatches looks at regional objects only: IAM and S3 answer the same in a wrong region.
func (r *reconciler) checkSomethingMatches(rows []Resource) {
	for _, cluster := range r.Config.ClusterNames() {
		mayBeHere := func(row Resource) bool {
			isInRegion := row.Object != nil && row.Object.Region != ""
			return row.Declared.Tags[attrs.ClusterTag] == cluster && (isInRegion || r.lookups[row.Address].isUndecided())
		}
		if !slices.ContainsFunc(rows, mayBeHere) {
			refusal := diag.Errorf(diag.CodeNothingMatches, "Nothing of cluster %s is in this account and region.", cluster).
				Fixf("Check the provider block's region and profile, and your AWS credentials.")
			r.findings = slices.Insert(r.findings, 0, refusal)
		}
	}
}

// unexpandedRows lists the entries under blocks whose instances only Terraform can tell; they stay as they are.
func (m *matcher) unexpandedRows() []Resource {
	var rows []Resource
	for _, unexpanded := range m.Config.Unexpanded {
		before := len(rows)
		for address, entry := range m.held {
			if !address.Data && address.Within(unexpanded.Prefix) {
				rows = append(rows, Resource{
					Address: address, Status: StatusInState, ID: entry.ID(), Entry: entry,
					Etcd: m.isEtcd(entry), Evidence: "left as the state has it: " + unexpanded.Reason,
				})
			}
		}
		if address, err := addrs.Parse(unexpanded.Prefix); err == nil && len(rows) == before {
			rows = append(rows, Resource{Address: address, Status: StatusUnsupported, Evidence: unexpanded.Reason})
		}
	}
	return rows
}

func stateRm(address addrs.Address) shell.Command {
	return shell.Terraform("state rm").Operand(address.String())
}
