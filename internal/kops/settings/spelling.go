package settings

import (
	"math/big"
	"regexp"
	"strings"
	"time"
)

// booleans are those of YAML 1.1, which kOps reads.
var booleans = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}

var quantity = regexp.MustCompile(`^(-?\d{0,20}\.?\d{1,20}(?:[eE]\+?\d{1,2})?)([mkMGT]|[KMGT]i)?$`)

var units = map[string]*big.Rat{
	"": big.NewRat(1, 1), "m": big.NewRat(1, 1e3),
	"k": big.NewRat(1e3, 1), "M": big.NewRat(1e6, 1), "G": big.NewRat(1e9, 1), "T": big.NewRat(1e12, 1),
	"Ki": big.NewRat(1<<10, 1), "Mi": big.NewRat(1<<20, 1), "Gi": big.NewRat(1<<30, 1), "Ti": big.NewRat(1<<40, 1),
}

// Canonical is one spelling for all that mean the same to kOps.
func Canonical(text string) string {
	text = strings.TrimSuffix(strings.TrimSpace(text), "/")
	if boolean, isBoolean := booleans[strings.ToLower(text)]; isBoolean {
		return boolean
	}
	// 5m is five minutes and five thousandths, so a duration is taken as a quantity with one thousandth to the minute.
	if duration, err := time.ParseDuration(text); err == nil && !quantity.MatchString(text) {
		return new(big.Rat).Mul(big.NewRat(int64(duration), int64(time.Minute)), units["m"]).RatString()
	}
	if amount, isQuantity := Quantity(text); isQuantity {
		return amount.RatString()
	}
	if IsVersion(text) {
		return strings.TrimPrefix(text, "v")
	}
	return text
}

// Quantity reads a number, or one of Kubernetes's quantities such as 200m or 1Gi.
func Quantity(text string) (*big.Rat, bool) {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	amount, _ := new(big.Rat).SetString(parts[1])
	return amount.Mul(amount, units[parts[2]]), true
}
