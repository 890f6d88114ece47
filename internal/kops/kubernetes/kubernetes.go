// Package kubernetes says which feature gates and admission plugins each release of Kubernetes has.
// A component does not start with one that it lacks.
package kubernetes

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/kops-adopt/kops-adopt/internal/list"
)

//go:embed facts.txt
var facts string

// Kind is a kind of thing that comes and goes with releases.
type Kind string

// The kinds.
const (
	FeatureGate     Kind = "gate"
	AdmissionPlugin Kind = "plugin"
)

// Support is what a release does with one.
type Support byte

// The answers. Untold is that about a release which the table lacks.
const (
	Untold      Support = 0
	Lacks       Support = '.'
	Has         Support = '+'
	OnlyAsTrue  Support = 'T'
	OnlyAsFalse Support = 'F'
)

type table struct {
	minors  []string
	letters map[string]string // by kind and name
}

var read = sync.OnceValue(func() table {
	lines := slices.DeleteFunc(strings.Split(facts, "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	t := table{minors: list.Map(strings.Fields(lines[0]), minorOf), letters: map[string]string{}}
	for _, line := range lines[1:] {
		letters, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		t.letters[name] = letters
	}
	return t
})

func minorOf(version string) string {
	parts := strings.Split(version, ".")
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// Supports looks a name up for a version, such as 1.35.5.
func Supports(version string, kind Kind, name string) Support {
	t := read()
	release, letters := slices.Index(t.minors, minorOf(version)), t.letters[string(kind)+" "+name]
	switch {
	case release < 0:
		return Untold
	case letters == "":
		return Lacks
	default:
		return Support(letters[release])
	}
}
