// Package staleoutput finds a cluster's spec that was edited after kOps last wrote the output beside it.
// It is for an output with no record, so where that cannot tell, it says nothing. It does no I/O.
package staleoutput

import (
	"slices"
	"strings"

	kopsspec "github.com/kops-adopt/kops-adopt/internal/kops/spec"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// SpecFile is a file that may hold a cluster's spec, or its instance groups.
type SpecFile = kopsspec.File

// mostNamed is how many settings a finding names, before it counts the rest.
const mostNamed = 8

// Findings has a warning for each file that sets something which the cluster's output does not have.
func Findings(files []SpecFile, c *cluster.Cluster) diag.Findings {
	if c.Name == "" {
		return nil
	}
	var specs []spec
	for _, file := range files {
		specs = append(specs, read(file, c.Name))
	}
	hasCluster := slices.ContainsFunc(specs, func(s spec) bool { return len(s.clusters) > 0 })

	var findings diag.Findings
	for _, s := range specs {
		if s.whyUnread != "" {
			findings = append(findings, notCompared(s, c))
		}
		if !hasCluster {
			continue
		}
		lacking := slices.Concat(lackingOfCluster(s, c), lackingOfGroups(s, c))
		dropped := droppedGroups(s, specs, c)
		if len(lacking)+len(dropped) > 0 {
			findings = append(findings, stale(s.file, c, lacking, dropped))
		}
	}
	return findings
}

func lackingOfCluster(s spec, c *cluster.Cluster) []string {
	if c.Spec.State != kopsfile.Read {
		return nil
	}
	var phrases []string
	for _, document := range s.clusters {
		phrases = append(phrases, matcherOf(document, c).lacking(document.At("spec"), c.Spec.Content)...)
	}
	return phrases
}

func stale(file string, c *cluster.Cluster, lacking, dropped []string) *diag.Finding {
	phrases := words.Unique(lacking)
	for _, name := range dropped {
		phrases = append(phrases, "the instance group "+name+" is only in the output")
	}
	if rest := len(phrases) - mostNamed; rest > 1 {
		phrases = append(phrases[:mostNamed], "and "+words.Count(rest, "other setting"))
	}

	fix := diag.Advise("If the file is right, give it to kOps and generate the output again. "+
		"If not, or if kOps does not know a setting, correct the file.",
		shell.Other("kops", "replace --force").Flag("--filename", file),
		shell.Other("kops", "update cluster --target=terraform --out=.").DataFlag("--name", c.Name),
	)
	if len(dropped) > 0 {
		fix = fix.Then("That removes no instance group: one that is to go must leave kOps's state store first.")
	}
	return diag.Warnf(diag.CodeStaleOutput, "The output of %s does not match %s: %s.", c.Name, file, strings.Join(phrases, "; ")).
		At(c.Spec.Address).In(diag.Source{File: file}).Advising(fix)
}

func notCompared(s spec, c *cluster.Cluster) *diag.Finding {
	fix := diag.Advise("Keep the spec as kOps prints it.", shell.Other("kops", "get --output=yaml").DataFlag("--name", c.Name))
	const message = "%s names %s, but is not compared with its output: %s."
	return diag.Warnf(diag.CodeStaleOutput, message, s.file, c.Name, s.whyUnread).
		At(c.Spec.Address).In(diag.Source{File: s.file}).Advising(fix)
}
