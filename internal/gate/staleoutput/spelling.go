package staleoutput

import (
	"slices"
	"strings"

	kopsspec "github.com/kops-adopt/kops-adopt/internal/kops/spec"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// isSame reports whether kOps may have spelt a value anew.
func (m matcher) isSame(path, set, output string) bool {
	if settings.Canonical(set) == settings.Canonical(output) {
		return true
	}
	// A password's case counts, where that of a word such as Public does not.
	if _, isPlain := settings.Show(set, strings.Split(path, ".")...); isPlain && strings.EqualFold(set, output) {
		return true
	}
	setImage, isSetImage := settings.ParseImage(set)
	image, isImage := settings.ParseImage(output)
	if !isSetImage || !isImage {
		return strings.HasPrefix(output, set+"@sha256:")
	}
	isSameDigest := setImage.Digest == "" || image.Digest == "" || setImage.Digest == image.Digest
	return setImage.Tag == image.Tag && isSameDigest && (m.movesImages || setImage.Repository == image.Repository)
}

// isDefault reports whether kOps may have left a value out for being the zero of its type.
// In some sections an empty mapping is a choice, as networking.calico is.
func isDefault(path string, value *settings.Tree) bool {
	if value.IsScalar() {
		return slices.Contains([]string{"", "0", "false"}, settings.Canonical(value.Text()))
	}
	return value.IsMapping() && len(value.Keys()) == 0 && !kopsspec.Choice.MatchString(path)
}
