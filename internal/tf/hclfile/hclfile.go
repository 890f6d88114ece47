// Package hclfile parses files of HCL, in either syntax, and evaluates their expressions, both within limits.
package hclfile

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// IsJSON reports whether a file is in HCL's JSON syntax.
func IsJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// Parse reads a file as Terraform would. With a syntax error, it returns what it could read as well.
func Parse(name string, content []byte) (hcl.Body, error) {
	if err := requireEncoding(name, content); err != nil {
		return nil, err
	}
	if err := CheckLimits(name, content); err != nil {
		return nil, err
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	if IsJSON(name) {
		file, diags = hcljson.Parse(content, name)
	} else {
		file, diags = hclsyntax.ParseConfig(content, name, hcl.InitialPos)
	}
	if diags.HasErrors() {
		return file.Body, Invalid(diags)
	}
	return file.Body, nil
}

// requireEncoding refuses what would read well here and then stop Terraform, which decodes nothing.
func requireEncoding(name string, content []byte) error {
	switch {
	case bytes.Equal(content, textfile.Decode(content)):
		return nil
	case !utf8.Valid(content):
		return diag.Errorf(diag.CodeBadConfig, "%s is saved as UTF-16, which Terraform does not read.", name).
			Fixf("Save it as UTF-8.")
	case IsJSON(name):
		return diag.Errorf(diag.CodeBadConfig, "%s starts with a byte order mark, which Terraform does not accept in JSON.", name).
			Fixf("Save it as UTF-8 without one.")
	default:
		return nil
	}
}

// Invalid turns HCL's first error into a finding.
func Invalid(diags hcl.Diagnostics) *diag.Finding {
	first := diags[slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
	finding := diag.Errorf(diag.CodeBadConfig, "%s: %s", first.Summary, WithoutValues(first.Detail)).
		Fixf("Correct it. This shows all such errors:").Run(shell.Terraform("validate"))
	if first.Subject != nil {
		finding.Source = SourceOf(*first.Subject)
	}
	return finding
}

// SourceOf is where a range starts.
func SourceOf(r hcl.Range) diag.Source { return diag.Source{File: r.Filename, Line: r.Start.Line} }
