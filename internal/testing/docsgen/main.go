// Command docsgen writes the pages that are generated from the code, or with -extras, the release's man pages and completions.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/kops-adopt/kops-adopt/internal/cli"
)

func main() {
	extras := flag.String("extras", "", "write man pages and completions to this `directory` instead")
	flag.Parse()
	if *extras != "" {
		if err := writeExtras(*extras); err != nil {
			log.Fatal(err)
		}
		return
	}
	for name, content := range pages() {
		if err := os.WriteFile(filepath.Join("docs", name), []byte(content), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func writeExtras(dir string) error {
	root, man, completions := cli.Command(), filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "kops-adopt"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "kops-adopt.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_kops-adopt")),
		root.GenFishCompletionFile(filepath.Join(completions, "kops-adopt.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "kops-adopt.ps1")),
	)
}
