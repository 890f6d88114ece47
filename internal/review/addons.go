package review

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// mostSettings is how many of a manifest's settings a line names, before it only counts them.
const mostSettings = 3

const terminationHandler = "node-termination-handler"

func (r *reader) readAddons() {
	var folders, opaque []string
	var ofOpaque []addrs.Address
	for _, addon := range slices.Concat(r.before.Addons, r.after.Addons) {
		folders = append(folders, addon.Folder)
	}
	channel := r.take(r.before.Channel.Address, r.after.Channel.Address)
	first := len(r.lines)
	for _, folder := range words.Unique(folders) {
		before, after := manifestIn(r.before.Addons, folder), manifestIn(r.after.Addons, folder)
		name, addresses := cmp.Or(after.Name, before.Name), slices.Concat(before.Addresses, after.Addresses)
		if !r.isChanged(addresses...) || r.areCosmetic(addresses) {
			continue
		}
		details, isRead := r.addonDetails(before, after)
		if !isRead {
			opaque, ofOpaque = append(opaque, name), append(ofOpaque, addresses...)
			continue
		}
		changes := r.take(addresses...)
		if name == terminationHandler && before.State.Exists() != after.State.Exists() {
			support := r.takeWhere(supportsTerminationHandler)
			changes = append(changes, support...)
			details = append(details, note("with "+words.Count(len(support), "resource")+" for its queue, events and hooks"))
		}
		r.sayOf(Addons, name, details, changes)
	}
	slices.SortStableFunc(r.lines[first:], func(a, b Line) int { return strings.Compare(a.Subject, b.Subject) })

	// The channel lists the manifests' hashes, so its change follows from theirs.
	switch slices.Sort(opaque); {
	case len(opaque) > 0:
		verb := map[bool]string{true: " changes", false: " change"}[len(opaque) == 1]
		r.sayOf(Addons, "", []Detail{note(words.List(opaque, 6) + verb)}, append(r.take(ofOpaque...), channel...))
	case len(r.lines) > first:
		for _, change := range channel {
			r.lines[first].Addresses = append(r.lines[first].Addresses, change.Address)
		}
	case len(channel) > 0:
		r.sayOf(Addons, "", []Detail{note("their list " + verbOf(channel[0]))}, channel)
	}
}

// manifestIn returns one that is Missing if there is none.
func manifestIn(manifests []*cluster.Manifest, folder string) *cluster.Manifest {
	if i := slices.IndexFunc(manifests, func(manifest *cluster.Manifest) bool { return manifest.Folder == folder }); i >= 0 {
		return manifests[i]
	}
	return &cluster.Manifest{Read: func() (none kopsfile.File[kopsfile.Manifest]) { return none }}
}

func (r *reader) addonDetails(before, after *cluster.Manifest) (details []Detail, isRead bool) {
	switch {
	case !after.State.Exists():
		// kOps's channels program only ever applies what the channel lists, and prunes within that.
		return []Detail{note("its manifest is removed, but kOps uninstalls nothing: its pods stay until you delete them")}, true
	case !before.State.Exists() && !r.before.Channel.State.Exists() && len(r.before.Groups) > 0 && len(r.before.Addons) == 0:
		return append([]Detail{note("now under Terraform")}, imagesOf(after)...), true
	case !before.State.Exists():
		return append([]Detail{note("new")}, imagesOf(after)...), true
	}
	details, isRead = compareManifests(before.Read(), after.Read())
	details = r.inBrief(after.Name, details)
	if roles, nodes := r.pair().RolledBy(after.Folder); len(roles) > 0 {
		text := "kOps then wants " + nodes + " replaced"
		details = append(details, Detail{Kind: RollKind, Text: text})
	}
	if after.Name == cluster.Controller && r.pair().ControllerNeedsARestart() {
		details = append(details, note("its pods will need restarting"))
	}
	return details, isRead
}

// imagesOf is for a new add-on. All but its main image follow from that.
func imagesOf(addon *cluster.Manifest) []Detail {
	var details []Detail
	for _, image := range addon.Read().Content.Images {
		details = append(details, Detail{Kind: ImageKind, Name: image.Name(), To: image.String(), Text: image.Name() + " " + image.Version()})
	}
	details = uniqueDetails(details)
	for i := range details {
		details[i].Follows = i != mainImage(addon.Name, details)
	}
	return details
}

// mainImage returns the index of the image that is named after a manifest, or else of the first. It is -1 for none.
func mainImage(name string, details []Detail) int {
	isImage := func(detail Detail) bool {
		return detail.Kind == ImageKind && detail.To != "" && !detail.Follows && !detail.Minor
	}
	if i := slices.IndexFunc(details, func(detail Detail) bool {
		return isImage(detail) && (detail.Name == name || detail.Name == name+"-controller" || detail.Name == name+"-slim")
	}); i >= 0 {
		return i
	}
	return slices.IndexFunc(details, isImage)
}

// inBrief is for a manifest that a new kOps has written: its main image is named, and the rest is counted.
func (r *reader) inBrief(name string, details []Detail) []Detail {
	if !r.changesKops() {
		return details
	}
	details = list.Where(details, func(detail Detail) bool { return detail.Kind != SummaryKind })
	for i, detail := range details {
		isOfKops := detail.Kind == ImageKind && strings.HasSuffix(detail.Text, r.before.Kops.Content+" -> "+r.after.Kops.Content)
		details[i].Follows = isOfKops || detail.Text == sameObjects
	}
	main := mainImage(name, details)
	for i, detail := range details {
		details[i].Minor = i != main && !detail.Follows && detail.Text != isEmptied
	}
	return details
}

const (
	sameObjects = "its manifest is rewritten, with the same objects"
	isEmptied   = "its manifest is emptied"
)

// foldSettingsOfImages is for a new kOps, whose settings name the versions that the add-ons' lines have too.
func (r *reader) foldSettingsOfImages() {
	var images []string
	for _, line := range r.lines {
		for _, detail := range line.Details {
			if detail.Kind == ImageKind {
				images = append(images, detail.To)
			}
		}
	}
	for _, line := range r.lines {
		for i, detail := range line.Details {
			isItsVersion := func(image string) bool { return image == detail.To || strings.HasSuffix(image, ":"+detail.To) }
			if line.Topic == Settings && r.changesKops() && slices.ContainsFunc(images, isItsVersion) {
				line.Details[i].Follows = true
			}
		}
	}
}

func uniqueDetails(details []Detail) []Detail {
	isSaid := map[string]bool{}
	return slices.DeleteFunc(details, func(detail Detail) bool {
		wasSaid := isSaid[detail.Text]
		isSaid[detail.Text] = true
		return wasSaid
	})
}

// compareManifests names the images first. It reports false if either cannot be read.
func compareManifests(before, after kopsfile.File[kopsfile.Manifest]) (details []Detail, isRead bool) {
	switch {
	case before.State == kopsfile.Opaque || after.State == kopsfile.Opaque:
		return nil, false
	case after.State == kopsfile.Empty && before.State != kopsfile.Empty:
		return []Detail{note(isEmptied)}, true
	}
	images, moves := compareImages(before.Content.Images, after.Content.Images)
	others, titles := compareObjects(before.Content.Objects, after.Content.Objects, moves)
	if len(others) > mostSettings {
		for i := range others {
			others[i].Minor = true
		}
		others = append(others, Detail{Kind: SummaryKind, Text: fmt.Sprintf("%d changes in %s", len(others), words.List(titles, 2))})
	}
	if details = append(images, others...); len(details) == 0 {
		details = []Detail{note(sameObjects)}
	}
	return details, true
}

// move is a version that changes.
type move struct{ from, to string }

func compareImages(before, after []settings.Image) (details []Detail, moves map[move]bool) {
	byName := func(images []settings.Image) map[string][]settings.Image {
		named := map[string][]settings.Image{}
		for _, image := range images {
			if !slices.Contains(named[image.Name()], image) {
				named[image.Name()] = append(named[image.Name()], image)
			}
		}
		return named
	}
	spell := func(images []settings.Image, part func(settings.Image) string) string {
		var texts []string
		for _, image := range images {
			texts = append(texts, part(image))
		}
		return words.Distinct(texts)
	}
	repository := func(image settings.Image) string { return image.Repository }

	moves = map[move]bool{}
	was, is := byName(before), byName(after)
	for _, name := range list.Keys(was, is) {
		from, to := spell(was[name], settings.Image.Version), spell(is[name], settings.Image.Version)
		detail := versionChange(name, from, to)
		detail.Kind, detail.From, detail.To = ImageKind, spell(was[name], settings.Image.String), spell(is[name], settings.Image.String)
		isMoved := from != "" && to != "" && spell(was[name], repository) != spell(is[name], repository)
		switch {
		case slices.Equal(was[name], is[name]):
			continue
		case isMoved && from == to:
			detail.Text = name + " " + to + " now comes from " + path.Dir(spell(is[name], repository))
		case isMoved:
			detail.Text += ", now from " + path.Dir(spell(is[name], repository))
		case from == to:
			detail.Text = name + " " + to + " has another digest"
		}
		moves[move{kopsfile.Version(from), kopsfile.Version(to)}] = true
		details = append(details, detail)
	}
	return details, moves
}

var containerImage = regexp.MustCompile(`[cC]ontainers\[[^\]]*\]\.image$`)

// compareObjects leaves out what only repeats a move of an image, such as a label with its version.
func compareObjects(before, after map[string]*settings.Tree, moves map[move]bool) (details []Detail, titles []string) {
	for _, title := range list.Keys(before, after) {
		was, is, found := before[title], after[title], len(details)
		switch {
		case len(details) > settings.MostChanges:
			return append(details, note("more than is listed changes")), titles
		case was.Equal(is):
		case was == nil:
			details = append(details, note(title+" is new"))
		case is == nil:
			details = append(details, note(title+" is removed"))
		case kopsfile.IsPrivate(was) || kopsfile.IsPrivate(is):
			details = append(details, note(title+" changes"))
		default:
			for _, change := range settings.Compare(was, is) {
				from, to := kopsfile.Version(change.From), kopsfile.Version(change.To)
				isShownImage := containerImage.MatchString(change.Path) && change.From != settings.Withheld && change.To != settings.Withheld
				if followsImage := from != "" && moves[move{from, to}]; !isShownImage && !followsImage {
					change.Path = title + ": " + change.Path
					details = append(details, settingChange(change))
				}
			}
		}
		if len(details) > found {
			titles = append(titles, title)
		}
	}
	return details, titles
}

func supportsTerminationHandler(change tfplan.Change) bool {
	if change.Address.Type == catalog.HookType {
		return strings.HasSuffix(change.Either("name"), catalog.TerminationHookSuffix)
	}
	isOfCluster := change.Before.Tags()[attrs.ClusterTag] != "" || change.After.Tags()[attrs.ClusterTag] != ""
	return change.Address.Type == "aws_cloudwatch_event_target" && strings.HasSuffix(change.Address.Name, "-Target") ||
		isOfCluster && (change.Address.Type == "aws_sqs_queue" || change.Address.Type == "aws_cloudwatch_event_rule")
}
