package promotion

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// place is where a value is.
type place struct {
	group string
	path  settings.Path
	isOwn bool
	// isNew is set in a group that the target gains. That has no value of its own to keep, so it cannot simply go without.
	isNew bool
}

func (p place) then(name string, isItem bool) place {
	p.path = append(slices.Clip(p.path), settings.Step{Name: name, IsItem: isItem})
	return p
}

// merge returns the target's value with what changed from base to source.
func (m *merger) merge(at place, base, source, target *settings.Tree) *settings.Tree {
	areAll := func(is func(*settings.Tree) bool) bool {
		return !slices.ContainsFunc([]*settings.Tree{base, source, target}, func(t *settings.Tree) bool { return t != nil && !is(t) })
	}
	// A setting of one network plugin, or of one item of a list, says nothing of a cluster that has another.
	isAbsent := base != nil && target == nil && len(at.path) > 0 && (at.path[len(at.path)-1].IsItem || spec.Choice.MatchString("."+at.path.Setting()))
	isWholeItem := len(at.path) > 0 && at.path[len(at.path)-1].IsItem && (base == nil || source == nil)

	switch {
	case isSame(base, source):
		return target
	case isAbsent || isWholeItem:
		return m.mergeValue(at, base, source, target)
	case areAll((*settings.Tree).IsMapping) && len(base.Keys())+len(source.Keys()) > 0:
		return m.mergeMembers(at, base, source, target)
	case areAll(isListOfTexts):
		return m.mergeEntries(at, base, source, target)
	case areAll(isListOfNamed):
		return m.mergeItems(at, base, source, target)
	default:
		return m.mergeValue(at, base, source, target)
	}
}

func isSame(a, b *settings.Tree) bool {
	return a.Equal(b) || a.IsScalar() && b.IsScalar() && settings.Canonical(a.Text()) == settings.Canonical(b.Text())
}

func isListOfTexts(t *settings.Tree) bool {
	return t.Items() != nil && len(t.Texts()) == len(t.Items())
}

func nameOf(item *settings.Tree) string { return item.At("name").Text() }

func isListOfNamed(t *settings.Tree) bool {
	names := list.Map(t.Items(), nameOf)
	return len(names) > 0 && !slices.Contains(names, "") && len(words.Unique(names)) == len(names)
}

func (m *merger) mergeMembers(at place, base, source, target *settings.Tree) *settings.Tree {
	members := target.Members()
	for _, key := range words.Union(base.Keys(), source.Keys()) {
		members[key] = m.merge(at.then(key, false), base.At(key), source.At(key), target.At(key))
	}
	merged := settings.Mapping(members)
	if isEmptied := source == nil || target == nil && len(source.Keys()) > 0; isEmptied && len(merged.Keys()) == 0 {
		return nil
	}
	return merged
}

// mergeItems keeps the target's order, and adds at the end.
func (m *merger) mergeItems(at place, base, source, target *settings.Tree) *settings.Tree {
	named := func(t *settings.Tree, name string) *settings.Tree {
		return cmp.Or(list.Where(t.Items(), func(item *settings.Tree) bool { return nameOf(item) == name })...)
	}
	names := words.Unique(list.Map(slices.Concat(target.Items(), source.Items(), base.Items()), nameOf))
	return settings.List(list.Map(names, func(name string) *settings.Tree {
		return m.merge(at.then(name, true), named(base, name), named(source, name), named(target, name))
	})...)
}

// mergeEntries adds and removes what the source did, and keeps the target's other entries.
func (m *merger) mergeEntries(at place, base, source, target *settings.Tree) *settings.Tree {
	added, removed := settings.Difference{Before: base, After: source}.Entries()
	has := func(entry *settings.Tree) bool { return slices.ContainsFunc(target.Items(), entry.Equal) }
	added, removed = list.Where(added, func(entry *settings.Tree) bool { return !has(entry) }), list.Where(removed, has)
	if len(added)+len(removed) == 0 {
		return target
	}
	kept := list.Where(target.Items(), func(entry *settings.Tree) bool { return !slices.ContainsFunc(removed, entry.Equal) })
	merged := settings.List(append(kept, added...)...)

	item := at.item(target, merged)
	if item.Why = at.whyNot(settings.List(append(added, removed...)...)); item.Why != "" {
		item.Outcome = at.unasked()
	} else if rival := rivalOf(added, kept); rival {
		item.Outcome, item.Why = Conflict, "the target has another value for one of those"
	}
	if m.decide(item) {
		return merged
	}
	return target
}

// rivalOf reports whether an entry of the form KEY=VALUE would come to stand beside another with its key.
func rivalOf(added, kept []*settings.Tree) bool {
	keys := func(entries []*settings.Tree) []string {
		return list.Map(entries, func(entry *settings.Tree) string {
			key, _, _ := strings.Cut(entry.Text(), "=")
			return strings.TrimSpace(key)
		})
	}
	others, _ := words.Compare(keys(kept), keys(added))
	return len(others) < len(added)
}

// mergeValue takes a value whole.
func (m *merger) mergeValue(at place, base, source, target *settings.Tree) *settings.Tree {
	if isSame(source, target) {
		return target
	}
	item := at.item(base, source)
	if item.Why = cmp.Or(at.whyNot(source), at.whyNot(base)); item.Why != "" {
		item.Outcome = at.unasked()
	} else if !isSame(base, target) {
		item.Outcome, item.Why = Conflict, "the target has "+at.shown(target)
	}
	if m.decide(item) {
		return source
	}
	return target
}

// item words a change that is to be carried.
func (p place) item(from, to *settings.Tree) Item {
	change := settings.Difference{Path: p.path, Before: from, After: to, Common: len(p.path) - 1}.Change()
	item := Item{Path: change.Path, Group: p.group, Text: change.String(), Outcome: Carried}
	if p.group != "" {
		item.Path = p.group + ":" + item.Path
	}
	return item
}

func (p place) shown(value *settings.Tree) string {
	switch shown := (settings.Difference{Path: p.path, After: value}).Change().To; {
	case value == nil:
		return "none"
	case shown == settings.Withheld || shown == "":
		return "a third value"
	default:
		return shown
	}
}

func (p place) unasked() Outcome {
	if p.isNew {
		return Conflict
	}
	return Left
}

var (
	// ownSetting matches what says how large a cluster is, where it is, or what it is called.
	ownSetting = regexp.MustCompile(`(^|\.)(minSize|maxSize|subnets|zones|etcdMembers|\w*(CIDR|CIDRs|IPRange|Access)|networkID|` +
		`dnsZone|master\w+Name|bastionPublicName|additionalSans|sshKeyName|configBase|\w+Store|topology\.dns)($|\.)`)

	// ownValue matches an address, a zone, an ID, an ARN of an account and a bucket. A machine image is what is promoted.
	ownValue = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}\b|[0-9a-f]*::?[0-9a-f:]*/\d+$|` + spec.Zone.String() +
		`|\b(vpc|subnet|sg|nat|igw|tgw|rtb|eipalloc|pl|vpce|snap|cr)-[0-9a-f]{8,}|arn:[\w-]+:(s3:|\w+:[\w-]*:\d{12})|s3://|\b\d{12}\.dkr`)
)

// whyNot says why a value is not copied unasked. It is empty for one that is.
func (p place) whyNot(value *settings.Tree) string {
	isOwn, isSecret := p.isOwn || ownSetting.MatchString(p.path.Setting()), false
	value.Each(func(keys []string, text string) {
		isSecret = isSecret || settings.MayBeSecret(text, keys...)
		isOwn = isOwn || ownValue.MatchString(text)
	}, p.path.Keys()...)

	switch {
	case isSecret && !ownSetting.MatchString(p.path.Setting()):
		return "it may hold a secret"
	case isOwn:
		return "each cluster has its own"
	default:
		return ""
	}
}
