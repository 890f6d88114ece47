package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/render"
)

// deliver writes the report to its file and to stdout, and says on stderr why a command could not run.
// It returns an error only for a panic.
func (a *app) deliver() (bug error) {
	defer diag.Recover(&bug)
	a.writeReportFile()
	a.progress.pause()
	if a.flags.verbose {
		a.printTimings()
	}

	r, format := a.result, cmp.Or(a.flags.format, render.Text)
	hasOnlyErrors := len(r.Resources) == 0 && r.Plan == nil && len(r.Findings.Errors()) == len(r.Findings)
	leftToStderr := format == render.Text && r.Result == diag.ResultError && hasOnlyErrors
	if r.Command != "webhook" && !leftToStderr {
		if err := render.Write(a.Out, r, format, a.style(a.Out)); err != nil {
			r.Add(diag.Errorf(diag.CodeSystem, "Cannot write to standard output: %v.", err))
		}
	}

	wasJustShown := format == render.Text && !leftToStderr && isTerminal(a.Out)
	if r.Result == diag.ResultError && !wasJustShown {
		_, _ = io.WriteString(a.Err, render.Errors(r, a.style(a.Err)))
	}
	for _, finding := range r.Findings {
		_, _ = io.WriteString(a.Err, finding.Trace)
	}
	return nil
}

func (a *app) writeReportFile() {
	if a.flags.reportFile == "" {
		return
	}
	var document bytes.Buffer
	err := render.Write(&document, a.result, render.JSON, render.Style{})
	if err = cmp.Or(err, files.Replace(a.flags.reportFile, document.Bytes(), 0o644)); err != nil {
		a.result.Add(diag.Errorf(diag.CodeSystem, "Cannot write the report: %v.", err).Fixf("Name a writable place with --report."))
	}
}

func (a *app) style(stream io.Writer) render.Style {
	return render.Style{
		Color: wantsColor(stream), Width: widthOf(stream), Verbose: a.flags.verbose,
		Now: time.Now(), Dir: dirInRepository(a.flags.dir), Version: a.version,
	}
}

// dirInRepository is the root module as annotations must name it: from GitHub's checkout, else from the working directory.
func dirInRepository(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return filepath.ToSlash(dir)
	}
	for _, top := range []string{os.Getenv("GITHUB_WORKSPACE"), "."} {
		base, _ := filepath.Abs(top)
		if relative, err := filepath.Rel(base, absolute); top != "" && err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(dir)
}

func (a *app) printTimings() {
	processes := 0
	if a.terraform != nil {
		processes = a.terraform.Processes()
	}
	var out strings.Builder
	var total time.Duration
	for _, phase := range a.progress.phases {
		total += phase.took
		fmt.Fprintf(&out, "%7.2fs  %s\n", phase.took.Seconds(), phase.label)
	}
	fmt.Fprintf(&out, "%7.2fs  in all; AWS calls of our own: %d; Terraform processes: %d\n", total.Seconds(), a.cloud.Calls(), processes)
	_, _ = io.WriteString(a.Err, out.String())
}
