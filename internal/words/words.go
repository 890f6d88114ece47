// Package words spells the small parts of a message.
package words

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Count spells a quantity: "1 volume", "2 volumes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Distinct lists values in order, each once.
func Distinct(values []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", ")
}

// List spells names as prose: "a, b and c". Past the most that it may name, it counts the rest.
func List(names []string, most int) string {
	if len(names) > most+1 {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Compare returns the texts that only one of two lists has, each once and in its order.
func Compare(before, after []string) (added, removed []string) {
	missingFrom := func(others, texts []string) (missing []string) {
		seen := map[string]bool{}
		for _, text := range others {
			seen[text] = true
		}
		for _, text := range texts {
			if !seen[text] {
				seen[text], missing = true, append(missing, text)
			}
		}
		return missing
	}
	return missingFrom(before, after), missingFrom(after, before)
}

var arnOfBalancing = regexp.MustCompile(`^(?:targetgroup|loadbalancer/\w+)/([^/]+)/\w+$`)

// NameInARN returns the part of an ARN that people know its object by. Any other text stays as it is.
func NameInARN(text string) string {
	parts := strings.SplitN(text, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return text
	}
	if named := arnOfBalancing.FindStringSubmatch(parts[5]); named != nil {
		return named[1]
	}
	if parts[5] == "root" {
		return "account " + parts[4]
	}
	return parts[5]
}

// Unique returns the texts, each once and in its order.
func Unique(texts []string) []string {
	unique, _ := Compare(nil, texts)
	return unique
}

// Union returns the texts of some lists, sorted and each once.
func Union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
