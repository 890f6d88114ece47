package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestGeneratedPagesAreCurrent(t *testing.T) {
	for name, want := range pages() {
		if got, _ := os.ReadFile(filepath.Join("../../docs", name)); string(got) != want {
			t.Errorf("docs/%s is out of date; run `make docs`", name)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	names, _ := filepath.Glob("../../docs/*.md")
	readme, _ := os.ReadFile("../../README.md")
	for _, name := range append(names, "../../README.md") {
		content, _ := os.ReadFile(name)
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`).FindAllStringSubmatch(string(content), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), link[1])); err != nil {
				t.Errorf("%s links to %s", name, link[1])
			}
		}
		if page := "docs/" + filepath.Base(name); strings.HasSuffix(name, page) && !strings.Contains(string(readme), page) {
			t.Errorf("the README does not list %s", page)
		}
	}
}
