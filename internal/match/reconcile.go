package match

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// ledger turns sightings and state entries into the rows of a mapping.
type ledger struct {
	*matcher
	findings model.Findings
	entries  map[objectKey][]*model.Entry // every managed entry, by what it holds
	claims   map[objectKey][]*model.Resource
	isStray  map[*model.Entry]bool
	twinOf   map[*model.Entry]model.Address // strays whose object is in the state at its right address too
	moved    map[*model.Entry]bool
	used     map[string]bool // --forget patterns
}

func (m *matcher) reconcile() model.Mapping {
	l := &ledger{
		matcher: m,
		entries: map[objectKey][]*model.Entry{}, claims: map[objectKey][]*model.Resource{},
		isStray: map[*model.Entry]bool{}, twinOf: map[*model.Entry]model.Address{},
		moved: map[*model.Entry]bool{}, used: map[string]bool{},
	}
	for _, entry := range m.strays {
		l.isStray[entry] = true
	}
	for _, entry := range sortedEntries(m.State) {
		if !entry.Address.Data {
			l.entries[keyOfEntry(entry)] = append(l.entries[keyOfEntry(entry)], entry)
		}
	}

	rows := make([]model.Resource, len(m.Config.Resources))
	for i := range rows {
		rows[i] = l.sighted(&m.Config.Resources[i])
		if row := &rows[i]; row.Object != nil {
			key := keyOf(row.Address.Type, row.Object)
			l.claims[key] = append(l.claims[key], row)
		}
	}
	for i := range rows {
		l.decide(&rows[i])
	}
	l.checkBinds()
	l.checkSomethingMatches(rows)

	for _, entry := range m.strays {
		if !l.moved[entry] {
			rows = append(rows, l.stray(entry))
		}
	}
	for _, pattern := range m.Forget {
		if !l.used[pattern] {
			l.add(model.Warnf(model.CodeUnusedForget, "--forget %s names no orphan.", model.ShellQuote(pattern)))
		}
	}
	return model.Mapping{Resources: sortedRows(append(rows, m.opaqueRows()...)), Findings: l.findings}
}

func (l *ledger) add(finding *model.Finding) { l.findings = append(l.findings, finding) }

func (l *ledger) sighted(declared *model.Declared) model.Resource {
	seen, entry := l.sightings[declared.Address], l.held[declared.Address]
	row := model.Resource{
		Address: declared.Address, Status: seen.status, ID: seen.importID, Evidence: seen.evidence,
		Declared: declared, Object: seen.object, Entry: entry,
	}
	row.Etcd = model.IsEtcdVolume(row.Address.Type, declared.Tags) || entry != nil && l.isEtcd(entry)
	for _, candidate := range seen.candidates {
		row.Candidates = append(row.Candidates, model.Candidate{
			ID: candidate.ID, Zone: candidate.Attributes["availability_zone"], Created: candidate.Created, Attachment: candidate.Attachment,
		})
	}
	return row
}

func (l *ledger) decide(row *model.Resource) {
	seen, entry := l.sightings[row.Address], row.Entry
	switch {
	case seen.blocks():
		l.findings = appendOnce(l.findings, seen.cause)
	case entry != nil && entry.Tainted:
		l.conflict(row, "the state marks it as tainted, so Terraform would replace it", "If it is healthy:\n  terraform untaint %s", quoted(entry.Address))
	case entry != nil && entry.Deposed:
		l.conflict(row, "the state holds a deposed object for it, which Terraform would destroy",
			"Finish that replacement, or drop the entry, which deletes nothing in AWS, and import again:\n  terraform state rm %s", quoted(entry.Address))
	case row.Object != nil:
		l.decideFound(row)
	case entry != nil && row.Etcd && seen.status == model.StatusAbsent:
		l.conflict(row, fmt.Sprintf("the state binds it to %s, but %s", entry.Attributes["id"], seen.evidence),
			"Check the account, the region and the volume's tags. If the entry is wrong:\n  terraform state rm %s", quoted(entry.Address))
	case entry != nil:
		row.Status, row.ID, row.Evidence = model.StatusInState, entry.Attributes["id"], "left as the state has it: "+seen.evidence
	case row.Etcd:
		l.add(model.Errorf(model.CodeEtcdAbsent, "No live volume fits this etcd volume, so Terraform would create a blank one.").At(row.Address).
			Fixf("Check the account and the region. The volume needs the configuration's Name, cluster and k8s.io/etcd tags."))
	case row.Status == model.StatusAbsent:
		l.add(model.Warnf(model.CodeAbsent, "It is not in AWS, so Terraform would create it.").At(row.Address).
			Fixf("If that is a surprise, generate the configuration with the kOps version and the spec that last applied."))
	case row.Declared.Provider != "":
		l.add(model.Warnf(model.CodeUnsupported, "It is left to Terraform, which would create it: %s.", seen.evidence).At(row.Address).
			Fixf("If it exists already, import it yourself before you apply."))
	}
}

func (l *ledger) decideFound(row *model.Resource) {
	key, own := keyOf(row.Address.Type, row.Object), row.Entry
	for _, rival := range l.claims[key] {
		if rival != row && rival.Object.Account == row.Object.Account && rival.Object.Region == row.Object.Region {
			l.conflict(row, fmt.Sprintf("%s fits both it and %s", row.Object.ID, rival.Address), "Declare the object once: remove one of the two blocks.")
			return
		}
	}
	if own != nil && !holds(own, row.Address.Type, row.Object) {
		l.conflict(row, fmt.Sprintf("the state binds it to %s, but the object that fits is %s", keyOfEntry(own).id, row.Object.ID),
			"Drop the entry, which deletes nothing in AWS, and import again:\n  terraform state rm %s", quoted(own.Address))
		return
	}

	strays := only(l.entries[key], func(entry *model.Entry) bool { return entry != own && holds(entry, row.Address.Type, row.Object) })
	if i := slices.IndexFunc(strays, func(entry *model.Entry) bool { return !l.isStray[entry] }); i >= 0 {
		l.conflict(row, fmt.Sprintf("the state binds its object, %s, to %s", row.Object.ID, strays[i].Address),
			"Drop that entry, which deletes nothing in AWS, and import again:\n  terraform state rm %s", quoted(strays[i].Address))
		return
	}

	misspelt := kindOf(row.Declared).Misspelt
	switch {
	case own != nil && (own.Legacy || misspelt != nil && misspelt(own.Attributes, row.ID)):
		row.Status, row.Evidence = model.StatusImport, row.Evidence+"; read afresh, as Terraform cannot keep it in the form that the state has"
	case own != nil:
		row.Status = model.StatusInState
	case len(strays) == 0:
		row.Status = model.StatusImport
	case strays[0].Tainted || strays[0].Deposed:
		l.moved[strays[0]] = true
		l.conflict(row, fmt.Sprintf("the state holds its object at %s, tainted or half replaced", strays[0].Address),
			"If it is healthy, drop that entry, which deletes nothing in AWS, and import again:\n  terraform state rm %s", quoted(strays[0].Address))
	default:
		// Of several entries for the object, the one that --forget does not name is the one that moves.
		from := strays[max(0, slices.IndexFunc(strays, func(entry *model.Entry) bool { return len(l.patternsFor(entry)) == 0 }))]
		row.Status, row.From, row.Entry, l.moved[from] = model.StatusMove, from.Address, from, true
	}
	for _, stray := range strays {
		l.twinOf[stray] = row.Address
	}
}

func (l *ledger) conflict(row *model.Resource, why, fix string, args ...any) {
	row.Status, row.Evidence = model.StatusConflict, why
	l.add(model.Errorf(model.CodeConflict, "It cannot be adopted as it stands: %s.", why).At(row.Address).Fixf(fix, args...))
}

// checkBinds covers the --bind flags that no choice among candidates has dealt with.
func (l *ledger) checkBinds() {
	for _, address := range sortedAddresses(l.Binds) {
		if seen, declared := l.sightings[address]; !declared {
			l.add(model.Errorf(model.CodeUsage, "--bind names %s, which the configuration does not declare.", address).
				Fixf("Use the address as `kops-adopt plan` prints it."))
		} else if seen.object == nil && !seen.blocks() {
			l.add(badBind(address, l.Binds[address]))
		}
	}
}

// checkSomethingMatches looks at regional objects only: IAM and S3 answer the same in a wrong region.
func (l *ledger) checkSomethingMatches(rows []model.Resource) {
	for _, cluster := range l.Config.Clusters() {
		if !slices.ContainsFunc(rows, func(row model.Resource) bool {
			found := row.Object != nil && row.Object.Region != ""
			return row.Declared.Tags[model.ClusterTag] == cluster && (found || l.sightings[row.Address].blocks())
		}) {
			l.findings = slices.Insert(l.findings, 0, model.Errorf(model.CodeNothingMatches, "Nothing of cluster %s is in this account and region.", cluster).
				Fixf("Check the provider block's region and profile, and your AWS credentials."))
		}
	}
}

// opaqueRows lists the entries under blocks whose instances only Terraform can tell; they stay as they are.
func (m *matcher) opaqueRows() []model.Resource {
	var rows []model.Resource
	for _, opaque := range m.Config.Opaque {
		before := len(rows)
		for address, entry := range m.held {
			if !address.Data && address.Within(opaque.Prefix) {
				rows = append(rows, model.Resource{
					Address: address, Status: model.StatusInState, ID: entry.Attributes["id"], Entry: entry,
					Etcd: m.isEtcd(entry), Evidence: "left as the state has it: " + opaque.Reason,
				})
			}
		}
		if address, err := model.ParseAddress(opaque.Prefix); err == nil && len(rows) == before {
			rows = append(rows, model.Resource{Address: address, Status: model.StatusUnsupported, Evidence: opaque.Reason})
		}
	}
	return rows
}

func quoted(address model.Address) string { return model.ShellQuote(address.String()) }
