// Package memo remembers what was read of recent texts. Both sides of a change, and all commits of a log, have mostly
// the same files.
package memo

import lru "github.com/hashicorp/golang-lru/v2"

// The bounds on what one reader keeps.
const (
	mostTexts   = 128
	longestText = 64 << 10
)

// Of returns a reader that gives the same value again for the same text, so nobody may change such a value.
func Of[T any](read func(text string) (T, bool)) func(text string) (T, bool) {
	type reading struct {
		value  T
		isRead bool
	}
	recent, _ := lru.New[string, reading](mostTexts) // which fails only for a size below 1
	return func(text string) (T, bool) {
		known, isKnown := recent.Get(text)
		if !isKnown {
			known.value, known.isRead = read(text)
		}
		if !isKnown && len(text) <= longestText {
			recent.Add(text, known)
		}
		return known.value, known.isRead
	}
}
