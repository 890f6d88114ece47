package account

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// The bounds within which a value is routine. To unset one brings its default back, which is within all of them.

// amountOf reads a duration, in seconds, or a quantity. Anything else is zero.
func amountOf(text string) float64 {
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.Seconds()
	}
	quantity, isQuantity := settings.Quantity(text)
	if !isQuantity {
		return 0
	}
	amount, _ := quantity.Float64()
	return amount
}

func isPositive(c change) bool {
	return c.After == nil || amountOf(c.After.Text()) > 0
}

func isAtLeast(least float64) func(change) bool {
	return func(c change) bool { return c.After == nil || amountOf(c.After.Text()) >= least }
}

func isAmong(values string) func(change) bool {
	return func(c change) bool { return c.After == nil || slices.Contains(strings.Fields(values), c.After.Text()) }
}

// hasKey takes a member of a mapping whose key matches.
func hasKey(pattern string) func(change) bool {
	matches := regexp.MustCompile(pattern).MatchString
	return func(c change) bool { return matches(c.Path[len(c.Path)-1].Name) }
}

// isLoosened takes no first limit: only what runs can tell whether that is enough.
func isLoosened(c change) bool {
	from, wasSet := settings.Quantity(c.Before.Text())
	to, isSet := settings.Quantity(c.After.Text())
	return c.After == nil || wasSet && isSet && to.Cmp(from) >= 0
}

const mostPercent = 25

// isAtMost takes a quantity, or a list of thresholds such as memory.available<100Mi,nodefs.available<10%.
func isAtMost(cores, bytes string) func(change) bool {
	return func(c change) bool {
		most, _ := settings.Quantity(bytes)
		if strings.Contains(strings.ToLower(c.Path[len(c.Path)-1].Name), "cpu") {
			most, _ = settings.Quantity(cores)
		}
		isBeyond := func(entry string) bool {
			value := strings.TrimSpace(entry[strings.LastIndexAny(entry, "<=")+1:])
			number, isShare := strings.CutSuffix(value, "%")
			amount, isQuantity := settings.Quantity(number)
			if isShare && isQuantity {
				return amount.Cmp(big.NewRat(mostPercent, 1)) > 0
			}
			return !isQuantity || amount.Cmp(most) > 0
		}
		isLower := c.Before != nil && isLoosened(change{Difference: settings.Difference{Before: c.After, After: c.Before}})
		return c.After == nil || isLower || !slices.ContainsFunc(strings.Split(c.After.Text(), ","), isBeyond)
	}
}

// hasEntries takes a list whose entries that come or go all match, each by its text or its name.
func hasEntries(pattern string) func(change) bool {
	matches := regexp.MustCompile(pattern).MatchString
	return func(c change) bool {
		added, removed := c.Entries()
		isOther := func(entry *settings.Tree) bool { return !matches(cmp.Or(entry.Text(), entry.At("name").Text())) }
		return len(added)+len(removed) > 0 && !slices.ContainsFunc(slices.Concat(added, removed), isOther)
	}
}

func onlyAddsEntries(c change) bool {
	_, removed := c.Entries()
	return len(removed) == 0
}

// isOfItsVersion takes an image that stays in its repository, at the version that its file is for.
func isOfItsVersion(c change) bool {
	from, _ := settings.ParseImage(c.Before.Text())
	to, _ := settings.ParseImage(c.After.Text())
	return from.Repository == to.Repository && to.Tag == "v"+c.kubernetes
}

func isASmallStep(c change) bool {
	from, fromErr := version.NewVersion(c.Before.Text())
	to, toErr := version.NewVersion(c.After.Text())
	if fromErr != nil || toErr != nil {
		return false
	}
	minors := to.Segments()[1] - from.Segments()[1]
	return to.Segments()[0] == from.Segments()[0] && (minors == 0 || minors == 1)
}
