package compare

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (c *comparison) addons() []Difference {
	first, second := c.first.manifests(), c.second.manifests()
	var differences []Difference
	for _, name := range list.Keys(first, second) {
		a, b := first[name], second[name]
		if a == nil || b == nil {
			differences = append(differences, under(review.Addons, name, c.onlyIn(a != nil))...)
			continue
		}
		differences = append(differences, under(review.Addons, name, c.manifest(a.Read(), b.Read())...)...)
	}
	return differences
}

func (s *side) manifests() map[string]*cluster.Manifest {
	all := slices.DeleteFunc(slices.Concat(s.Addons, s.StaticPods), func(m *cluster.Manifest) bool { return !m.State.Exists() })
	return byName(s, all, func(m *cluster.Manifest) string { return m.Name })
}

// manifest names the images first, and only counts the other differences if they are many.
func (c *comparison) manifest(first, second kopsfile.File[kopsfile.Manifest]) []Difference {
	if first.State == kopsfile.Opaque || second.State == kopsfile.Opaque {
		return c.unreadable("the manifest", first.State != kopsfile.Opaque, second.State != kopsfile.Opaque)
	}
	// An image's version stands for the labels that repeat it, but only in its own manifest.
	within := &comparison{first: c.first, second: c.second, said: maps.Clone(c.said)}
	images := within.images(first.Content.Images, second.Content.Images)
	others := within.objects(first.Content.Objects, second.Content.Objects)
	if len(others) <= mostNamed {
		return append(images, others...)
	}
	return append(images, Difference{
		Name: "manifest", First: settings.Withheld, Second: settings.Withheld,
		Text:   words.Count(len(others), "difference") + " in its manifest",
		covers: others,
	})
}

// images pairs them by the last part of their repository.
func (c *comparison) images(first, second []settings.Image) []Difference {
	named := func(s *side, all []settings.Image) map[string]settings.Image {
		var unique []settings.Image
		for _, image := range all {
			if !slices.Contains(unique, image) {
				unique = append(unique, image)
			}
		}
		return byName(s, unique, settings.Image.Name)
	}
	ofFirst, ofSecond := named(c.first, first), named(c.second, second)

	var differences []Difference
	for _, name := range list.Keys(ofFirst, ofSecond) {
		a, isInFirst := ofFirst[name]
		b, isInSecond := ofSecond[name]
		d := Difference{Name: name, marks: []mark{markOf(name, "image", strconv.FormatBool(isInFirst))}}
		if isInFirst {
			d.First = a.String()
		}
		if isInSecond {
			d.Second = b.String()
		}
		if isInFirst && isInSecond {
			d.marks = c.imageMarks(name, a, b)
		}
		if d.Text = c.phrase(name, d.First, d.Second); len(d.marks) > 0 {
			differences = append(differences, d)
		}
	}
	for name, image := range ofFirst {
		c.noteSaid(image.Tag, ofSecond[name].Tag)
	}
	return differences
}

func (c *comparison) objects(first, second map[string]*settings.Tree) []Difference {
	asIs := func(title string) string { return title }
	firstTitles, secondTitles := byName(c.first, list.Keys(first), asIs), byName(c.second, list.Keys(second), asIs)

	var differences []Difference
	for _, title := range list.Keys(firstTitles, secondTitles) {
		a, b := first[firstTitles[title]], second[secondTitles[title]]
		if a == nil || b == nil {
			lone := c.onlyIn(a != nil)
			lone.Name, lone.Text, lone.marks = title, title+" is "+lone.Text, []mark{markOf(title, lone.First)}
			differences = append(differences, lone)
			continue
		}
		if kopsfile.IsPrivate(a) || kopsfile.IsPrivate(b) {
			differences = append(differences, private(title, c.settings(a, b))...)
			continue
		}
		differences = append(differences, inObject(title, c.settings(withoutImages(a), withoutImages(b)))...)
	}
	return differences
}

// private keeps nothing but the marks of an object's differences.
func private(title string, inside []Difference) []Difference {
	if len(inside) == 0 {
		return nil
	}
	whole := Difference{Name: title, First: settings.Withheld, Second: settings.Withheld, Text: title + " differs"}
	eachMark(inObject(title, inside), func(_ Difference, m mark) { whole.marks = append(whole.marks, m) })
	return []Difference{whole}
}

func inObject(title string, differences []Difference) []Difference {
	var titled []Difference
	for _, d := range differences {
		marks := make([]mark, len(d.marks))
		for i, m := range d.marks {
			marks[i] = markOf(title, string(m[:]))
		}
		d.Name, d.Text = title+": "+d.Name, title+": "+d.Text
		d.marks, d.covers, d.isInManifest = marks, inObject(title, d.covers), true
		titled = append(titled, d)
	}
	return titled
}

// podPaths are where an object may have a pod's spec.
var podPaths = [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}}

// withoutImages leaves out the containers' images that are compared apart.
func withoutImages(object *settings.Tree) *settings.Tree {
	for _, pod := range podPaths {
		for _, list := range []string{"containers", "initContainers"} {
			path := append(slices.Clone(pod), list)
			containers := slices.Clone(object.At(path...).Items())
			for i, container := range containers {
				if _, isImage := settings.ParseImage(container.At("image").Text()); isImage {
					containers[i] = container.With("image", nil)
				}
			}
			object = replace(object, settings.List(containers...), path...)
		}
	}
	return object
}
