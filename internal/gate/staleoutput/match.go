package staleoutput

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// matcher looks for what a document sets in what kOps made of it.
type matcher struct {
	// hasOtherNames is set for another version of kOps's API than the output's, so that a missing name tells nothing.
	hasOtherNames bool
	// movesImages is set where kOps takes container images from a mirror.
	movesImages bool
}

func matcherOf(document *settings.Tree, c *cluster.Cluster) matcher {
	version := document.At("apiVersion").Text()
	return matcher{
		hasOtherNames: version != "" && !strings.HasSuffix(version, "/v1alpha2"),
		movesImages:   c.Spec.Content.At("assets") != nil,
	}
}

// legacySettings are the ends of the paths that kOps accepts, and then drops or writes under another name.
var legacySettings = regexp.MustCompile(`\.(masterInternalName|configStore|` +
	`topology\.(masters|nodes)|bastion\.idleTimeoutSeconds|` +
	`kubeDNS\.(image|replicas)|externalDns\.disable|enableEtcdTLS|enableTLSAuth|disableTxChecksumOffloading|` +
	`containerRuntime|docker|serviceOIDCProvider|awsEBSCSIDriver\.enabled|` +
	`calico\.(majorVersion|crossSubnet)|(additional|external)Policies\.control-plane)$`)

// lacking words what a mapping sets, and the output does not have.
func (m matcher) lacking(set, output *settings.Tree) []string {
	set, output = m.members("", set, output)
	var phrases []string
	for _, change := range settings.Compare(output, set) {
		phrases = append(phrases, phrase(change))
	}
	return phrases
}

func phrase(change settings.Change) string {
	switch {
	case len(change.Added) > 0 && len(change.Removed) > 0:
		return contrast(change.Path+" has", words.List(change.Added, 4), words.List(change.Removed, 4))
	case len(change.Added) > 0:
		return change.Path + " has " + words.List(change.Added, 4) + " only in the file"
	case len(change.Removed) > 0:
		return change.Path + " has " + words.List(change.Removed, 4) + " only in the output"
	case change.From == settings.Withheld || change.To == settings.Withheld || change.From == change.To:
		return change.Path + " is not as in the file"
	default:
		return contrast(change.Path+" is", change.To, cmp.Or(change.From, "unset"))
	}
}

func contrast(subject, inFile, inOutput string) string {
	return subject + " " + inFile + " in the file and " + inOutput + " in the output"
}

// unmet cuts both trees down to where the output lacks what is set. Both are nil if it lacks nothing.
func (m matcher) unmet(path string, set, output *settings.Tree) (ofSet, ofOutput *settings.Tree) {
	switch {
	case set == nil:
		return nil, nil
	case output == nil && (m.hasOtherNames || legacySettings.MatchString(path) || isDefault(path, set)):
		return nil, nil
	case set.IsScalar():
		// An empty text leaves the choice to kOps.
		if set.Text() == "" || output != nil && (!output.IsScalar() || m.isSame(path, set.Text(), output.Text())) {
			return nil, nil
		}
		return set, output
	case output.IsScalar():
		return nil, nil // a form that kOps converts
	case set.IsMapping() && len(set.Keys()) == 0 && output == nil:
		return set, nil
	case set.IsMapping():
		return m.members(path, set, output)
	case len(set.Texts()) == len(set.Items()):
		return m.entries(path, set, output)
	default:
		return m.items(path, set, output)
	}
}

func (m matcher) members(path string, set, output *settings.Tree) (ofSet, ofOutput *settings.Tree) {
	unmet, instead := map[string]*settings.Tree{}, map[string]*settings.Tree{}
	for _, key := range set.Keys() {
		if lacked, other := m.unmet(path+"."+key, set.At(key), memberOf(output, key)); lacked != nil {
			unmet[key], instead[key] = lacked, other
		}
	}
	if len(unmet) == 0 {
		return nil, nil
	}
	return settings.Mapping(unmet), settings.Mapping(instead)
}

// memberOf takes a key in any case, as older kOps versions did.
func memberOf(mapping *settings.Tree, key string) *settings.Tree {
	if member := mapping.At(key); member != nil {
		return member
	}
	for other, member := range mapping.Members() {
		if strings.EqualFold(key, other) {
			return member
		}
	}
	return nil
}

// entries lets kOps add to a list, unless it is one of address ranges.
func (m matcher) entries(path string, set, output *settings.Tree) (ofSet, ofOutput *settings.Tree) {
	lackedBy := func(list, entries *settings.Tree) *settings.Tree {
		return settings.List(slices.DeleteFunc(slices.Clone(entries.Items()), func(entry *settings.Tree) bool {
			return slices.ContainsFunc(list.Texts(), func(text string) bool { return m.isSame(path, entry.Text(), text) })
		})...)
	}
	unmet := lackedBy(output, set)
	if _, notRange := netip.ParsePrefix(set.Texts()[0]); notRange != nil {
		return unmet, nil
	}
	if unmet != nil || lackedBy(set, output) != nil {
		return set, output
	}
	return nil, nil
}

// items finds each mapping of a list by its name, and one with no name anywhere.
func (m matcher) items(path string, set, output *settings.Tree) (ofSet, ofOutput *settings.Tree) {
	var unmet, instead []*settings.Tree
	for _, item := range set.Items() {
		meets := func(other *settings.Tree) bool {
			lacked, _ := m.unmet(path, item, other)
			return lacked == nil
		}
		if slices.ContainsFunc(output.Items(), meets) {
			continue
		}
		name := item.At("name")
		namesake := slices.IndexFunc(output.Items(), func(other *settings.Tree) bool { return other.At("name").Equal(name) })
		if name == nil || namesake < 0 {
			unmet = append(unmet, item)
			continue
		}
		lacked, other := m.unmet(path, item, output.Items()[namesake])
		unmet, instead = append(unmet, lacked.With("name", name)), append(instead, other.With("name", name))
	}
	return settings.List(unmet...), settings.List(instead...)
}
