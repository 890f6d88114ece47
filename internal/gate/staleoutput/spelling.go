package staleoutput

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// isSame reports whether kOps may have spelt a value anew.
func (m matcher) isSame(path, set, output string) bool {
	if canonical(set) == canonical(output) {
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

// booleans are those of YAML 1.1, which kOps reads.
var booleans = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}

var quantity = regexp.MustCompile(`^(-?\d{0,20}\.?\d{1,20}(?:[eE]\+?\d{1,2})?)([mkMGT]|[KMGT]i)?$`)

var units = map[string]*big.Rat{
	"": big.NewRat(1, 1), "m": big.NewRat(1, 1e3),
	"k": big.NewRat(1e3, 1), "M": big.NewRat(1e6, 1), "G": big.NewRat(1e9, 1), "T": big.NewRat(1e12, 1),
	"Ki": big.NewRat(1<<10, 1), "Mi": big.NewRat(1<<20, 1), "Gi": big.NewRat(1<<30, 1), "Ti": big.NewRat(1<<40, 1),
}

// canonical is one spelling for all that mean the same.
func canonical(text string) string {
	text = strings.TrimSuffix(strings.TrimSpace(text), "/")
	if boolean, isBoolean := booleans[strings.ToLower(text)]; isBoolean {
		return boolean
	}
	// 5m is five minutes and five thousandths, so a duration is taken as a quantity with one thousandth to the minute.
	if duration, err := time.ParseDuration(text); err == nil && !quantity.MatchString(text) {
		return new(big.Rat).Mul(big.NewRat(int64(duration), int64(time.Minute)), units["m"]).RatString()
	}
	if parts := quantity.FindStringSubmatch(text); parts != nil {
		number, _ := new(big.Rat).SetString(parts[1])
		return number.Mul(number, units[parts[2]]).RatString()
	}
	if settings.IsVersion(text) {
		return strings.TrimPrefix(text, "v")
	}
	return text
}

// isDefault reports whether kOps may have left a value out for being the zero of its type.
// In some sections an empty mapping is a choice, as networking.calico is.
func isDefault(path string, value *settings.Tree) bool {
	if value.IsScalar() {
		return slices.Contains([]string{"", "0", "false"}, canonical(value.Text()))
	}
	return value.IsMapping() && len(value.Keys()) == 0 && !choice.MatchString(path)
}

var choice = regexp.MustCompile(`^\.(networking|authorization|authentication|api)\.\w+$`)
