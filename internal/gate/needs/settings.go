package needs

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Read is a setting that a link has judged, with all that is below it. Any other that differs is left to be doubted.
type Read struct {
	In   addrs.Address // the file; zero for every one
	Path string        // with dots between its keys
}

// source is a file that tells settings, on both sides.
type source struct {
	address       addrs.Address
	before, after *settings.Tree
	// The versions of Kubernetes that run by these settings.
	wasFor, isFor string
}

// sourcesOf returns the spec, and what each group is told: either may have been edited without the other.
func sourcesOf(was, c *cluster.Cluster) []source {
	var sources []source
	if was.Spec.State == kopsfile.Read && c.Spec.State == kopsfile.Read {
		sources = append(sources, source{c.Spec.Address, was.Spec.Content, c.Spec.Content, was.Kubernetes(), c.Kubernetes()})
	}
	for _, g := range c.Groups {
		if g.Kubernetes() == "" {
			continue
		}
		s := source{address: cmp.Or(g.Config.Address, g.Boot.Address), after: c.Settings(g), isFor: g.Kubernetes()}
		if before := was.Group(g.Name); before != nil && before.Kubernetes() != "" {
			s.before, s.wasFor = was.Settings(before), before.Kubernetes()
			// The spec fills in what a node is not told. It must not hide a section that the node loses.
			pair := cluster.Pair{Before: was, After: c}
			if was.Spec.State != c.Spec.State || losesASection(before, g) && !pair.ChangesKops() {
				s.before, s.after = pair.Told(before, g, false)
			}
		} else if len(sources) > 0 {
			s.before, s.wasFor = sectionsOf(was.Spec.Content, s.after), was.Kubernetes() // which a new group would have been told
		} else {
			continue
		}
		sources = append(sources, s)
	}
	return sources
}

// sectionsOf keeps of a spec the sections that another file has too.
func sectionsOf(spec, other *settings.Tree) *settings.Tree {
	members := spec.Members()
	maps.DeleteFunc(members, func(section string, _ *settings.Tree) bool { return other.At(section) == nil })
	return settings.Mapping(members)
}

func losesASection(before, after *cluster.Group) bool {
	_, lost := words.Compare(before.Config.Content.Settings.Keys(), after.Config.Content.Settings.Keys())
	return len(lost) > 0
}

// setting is one setting of a source.
type setting struct {
	source
	path     string
	from, to *settings.Tree
}

// isChanged reports whether it goes from one text to another.
func (s setting) isChanged() bool {
	return s.from.Text() != s.to.Text() && s.from.Text() != "" && s.to.Text() != ""
}

// broken is a link that the setting breaks. why has a %s for its two values, where those may be shown.
func (s setting) broken(why string) Link {
	change := settings.Difference{Path: pathOf(s.path), Before: s.from, After: s.to}.Change()
	from, to := cmp.Or(change.From, "unset"), cmp.Or(change.To, "unset")
	if from == settings.Withheld || to == settings.Withheld || strings.Contains(from+to, "…") {
		link := broken(fmt.Sprintf(why, ""))
		link.values = settings.Fingerprint(s.before, s.to)
		return link
	}
	if from == to {
		return broken(fmt.Sprintf(why, " ("+to+")"))
	}
	return broken(fmt.Sprintf(why, " ("+from+" -> "+to+")")).between(from, to)
}

func pathOf(dotted string) settings.Path {
	return list.Map(strings.Split(dotted, "."), func(key string) settings.Step { return settings.Step{Name: key} })
}

// judgeSetting answers for one setting. It reports false for a value that it does not know.
type judgeSetting func(setting) (link Link, isJudged bool)

// onSettings is the one way for a link to read settings, and notes what it has judged. paths have spaces between them.
func onSettings(sources []source, paths string, judge judgeSetting) Link {
	if len(sources) == 0 {
		return unknown("neither the cluster spec nor a node configuration can be read")
	}
	var links []Link
	var reads []Read
	for _, s := range sources {
		for _, path := range strings.Fields(paths) {
			link, isJudged := judge(setting{s, path, s.before.Get(path), s.after.Get(path)})
			if isJudged {
				reads = append(reads, Read{s.address, path})
			}
			// A file that changes only in other settings is nothing that the link rests on.
			if isJudged && (link.State != Holds || !s.before.Get(path).Equal(s.after.Get(path))) {
				links = append(links, link.on(s.address))
			}
		}
	}
	link := worst(links...)
	link.Reads = reads
	return link
}

// explaining takes settings that only follow from a broken link for judged too. paths have spaces between them.
func (l Link) explaining(paths string) Link {
	if l.State == Broken {
		for _, path := range strings.Fields(paths) {
			l.Reads = append(l.Reads, Read{Path: path})
		}
	}
	return l
}

// staysAsItIs judges a setting that must not change. One that comes or goes is not judged.
func staysAsItIs(why string) judgeSetting {
	return func(s setting) (Link, bool) {
		if s.isChanged() {
			return s.broken(why), true
		}
		return holds(), s.from.Equal(s.to)
	}
}
