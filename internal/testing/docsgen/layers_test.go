package main

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The linter holds the imports to its own list of layers. This holds the page to the folders and their imports.
func TestArchitectureMatchesTheFolders(t *testing.T) {
	page, err := os.ReadFile("../../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Layer | Packages |")
	table, _, _ = strings.Cut(table, "\n\n")
	layerOf := map[string]int{}
	for layer, row := range strings.Split(table, "\n") {
		for _, name := range regexp.MustCompile("`([a-z/]+)`").FindAllStringSubmatch(row, -1) {
			layerOf[name[1]] = layer
		}
	}

	const module = "github.com/kops-adopt/kops-adopt/internal/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	unseen := maps.Clone(layerOf)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], module)
		delete(unseen, name)
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("the page lacks %s", name)
		}
		for _, path := range paths[1:] {
			if imported, isOurs := strings.CutPrefix(path, module); isOurs && layerOf[imported] < layerOf[name] {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
	if len(unseen) > 0 {
		t.Errorf("the page has packages that do not exist: %v", unseen)
	}
}
