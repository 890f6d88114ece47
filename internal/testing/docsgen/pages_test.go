package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestGeneratedPagesAreCurrent(t *testing.T) {
	for name, want := range pages() {
		if got, _ := os.ReadFile(filepath.Join("../../../docs", name)); string(got) != want {
			t.Errorf("docs/%s is out of date; run `make docs`", name)
		}
	}
}

func anchorsIn(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(page), -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	names, _ := filepath.Glob("../../../docs/*.md")
	readme, _ := os.ReadFile("../../../README.md")
	for _, name := range append(names, "../../../README.md") {
		content, _ := os.ReadFile(name)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(string(content), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(name), cmp.Or(link[1], filepath.Base(name))))
			if err != nil || link[2] != "" && !slices.Contains(anchorsIn(string(target)), link[2]) {
				t.Errorf("%s has %s, which leads nowhere", name, link[0])
			}
		}
		if page := "docs/" + filepath.Base(name); strings.HasSuffix(name, page) && !strings.Contains(string(readme), page) {
			t.Errorf("the README does not list %s", page)
		}
	}
}

// The page must not give an exit status to a code that only ever warns, nor deny one to a code that can stop a command.
func TestWeightsAreWhatTheSourceDoes(t *testing.T) {
	var source strings.Builder
	for _, pattern := range []string{"../../*/*.go", "../../*/*/*.go"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			content, _ := os.ReadFile(name)
			source.Write(content)
		}
	}
	constants := regexp.MustCompile(`(Code\w+) +Code = "([\w-]+)"`).FindAllStringSubmatch(source.String(), -1)
	if len(constants) != len(diag.Codes) {
		t.Fatalf("found %d constants for %d codes", len(constants), len(diag.Codes))
	}
	for _, constant := range constants {
		isMadeBy := func(function string) bool {
			return strings.Contains(source.String(), function+"(diag."+constant[1]+",")
		}
		isMildNeed := constant[2] == string(diag.CodeExposure) // whose findings the needs make, by its code
		onlyWarns := (isMadeBy("Warnf") || isMadeBy("Notef") || isMildNeed) && !isMadeBy("Errorf")
		if code := diag.Code(constant[2]); onlyWarns == (code.Weight() == diag.Decisive) {
			t.Errorf("%s has the wrong weight", code)
		}
	}
}
