package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// compareBoot says nothing of a hash, a nodeup or a trusted authority that follows from what other lines say.
func (r *reader) compareBoot(pair groupPair) []Detail {
	var texts []string
	was, is := pair.before.Config, pair.after.Config
	_, wasRead := pair.before.Runs()
	_, isRead := pair.after.Runs()
	configChanges := r.isChanged(was.Address, is.Address) && !r.areCosmetic([]addrs.Address{is.Address})
	if configChanges && (!wasRead || !isRead) {
		texts = append(texts, "its node configuration "+verbOf(r.changes[cmp.Or(is.Address, was.Address)]))
	} else if configChanges && !r.isRotating() && keysetsDiffer(was.Content.Keysets, is.Content.Keysets) {
		texts = append(texts, "its certificate authorities change")
	}

	holder := r.changes[pair.after.Boot.Address]
	if !holder.Alters("user_data") && !holder.Alters("content") && pair.before.Boot.Address == pair.after.Boot.Address {
		return notes(texts)
	}
	if pair.before.Boot.State != kopsfile.Read || pair.after.Boot.State != kopsfile.Read {
		return notes(slices.Insert(texts, 0, "new boot script"))
	}
	before, after := pair.before.Boot.Content, pair.after.Boot.Content
	var details []Detail
	followsKops := before.Nodeup == r.before.Kops.Content && after.Nodeup == r.after.Kops.Content
	switch {
	case before.Nodeup != after.Nodeup && !followsKops:
		details = append(details, versionChange("nodeup", before.Nodeup, after.Nodeup))
	case before.Nodeup == after.Nodeup && before.Script != after.Script:
		texts = append(texts, "new boot script")
	}
	switch {
	case before.ConfigBase != "" && len(after.ConfigServers) > 0:
		texts = append(texts, "boots from kops-controller, and no longer from the state store")
	case after.ConfigBase != "" && len(before.ConfigServers) > 0:
		texts = append(texts, "boots from the state store, and no longer from kops-controller")
	case before.ConfigBase != after.ConfigBase || !slices.Equal(before.ConfigServers, after.ConfigServers):
		texts = append(texts, "boots from another place")
	}
	for text, isSo := range map[string]bool{
		"the API's addresses in its boot script change":       !slices.Equal(before.APIAddresses, after.APIAddresses),
		"additionalUserData changes":                          before.Additional != after.Additional,
		"its boot script asks for another node configuration": before.ConfigHash != after.ConfigHash && !configChanges,
		"its certificate authorities change":                  !r.isRotating() && len(before.Trusted)*len(after.Trusted) > 0 && !slices.Equal(before.Trusted, after.Trusted),
	} {
		if isSo {
			texts = append(texts, text)
		}
	}
	return append(details, notes(words.Union(texts))...)
}

func (r *reader) isRotating() bool {
	return slices.ContainsFunc(r.lines, func(line Line) bool { return line.Topic == Certificates })
}

// keysetsDiffer passes over what only one side says: kOps versions tell a node different keysets.
func keysetsDiffer(before, after map[string]kopsfile.Keyset) bool {
	for name, is := range after {
		if len(stepsOf(before[name], is)) > 0 {
			return true
		}
	}
	return false
}
