package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
)

// deliver writes the report to its file and to stdout, and says on stderr why a command could not run.
// It returns an error only for a panic.
func (a *app) deliver() (bug error) {
	defer diag.Recover(&bug)
	a.writeReportFiles()
	a.progress.pause()
	if hasPhases := len(a.progress.phases) > 0; a.flags.verbose && hasPhases {
		a.printTimings()
	}

	r, format := a.result, cmp.Or(a.flags.format, render.Text)
	hasOnlyErrors := len(r.Resources)+len(r.Clusters) == 0 && r.Plan == nil && len(r.Findings.Errors()) == len(r.Findings)
	leftToStderr := format == render.Text && r.Result == diag.ResultError && hasOnlyErrors
	if r.Command != "webhook" && !leftToStderr {
		// A reader that has left has seen all that it wanted.
		if err := a.writeResult(format); err != nil && !errors.Is(err, syscall.EPIPE) {
			r.Add(files.Unwritable("to standard output", err, "Send it elsewhere."))
			a.writeReportFiles() // again, so that they agree with the exit status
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

func (a *app) writeResult(format render.Format) error {
	if a.log != nil {
		return a.log.End(a.result)
	}
	return render.Write(a.Out, a.result, format, a.style(a.Out))
}

// writeReportFiles writes the JSON last, so that it tells of a failure to write the other.
func (a *app) writeReportFiles() {
	if err := writeReport(a.flags.markdownFile, a.result, render.Markdown); err != nil {
		a.result.Add(files.Unwritable("the Markdown report", err, "Name a writable place with --markdown."))
		a.flags.markdownFile = ""
	}
	if err := writeReport(a.flags.reportFile, a.result, render.JSON); err != nil {
		a.result.Add(files.Unwritable("the report", err, "Name a writable place with --report."))
		a.flags.reportFile = ""
	}
}

// discardReports is for the start of a run, since one that is killed writes none.
func (a *app) discardReports() {
	discardOutput(a.flags.reportFile)
	discardOutput(a.flags.markdownFile)
}

// writeReport never leaves an older report in place, which a pipeline would take for this run's.
func writeReport(name string, r *report.Report, format render.Format) error {
	if name == "" {
		return nil
	}
	var document bytes.Buffer
	err := render.Write(&document, r, format, render.Style{})
	if err = cmp.Or(err, files.Replace(name, document.Bytes(), 0o644)); err != nil {
		discardOutput(name)
	}
	return err
}

// discardOutput removes an older report or plan, or where its directory is closed or it is behind a link, empties it.
func discardOutput(name string) {
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && os.Remove(name) == nil {
		return
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && !isStandardStream(info) {
		_ = os.Truncate(name, 0)
	}
}

// isStandardStream recognises /dev/stdout where that leads to a log file.
func isStandardStream(file fs.FileInfo) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(file, info)
	})
}

func (a *app) style(stream io.Writer) render.Style {
	return render.Style{
		Color: wantsColor(stream), Width: widthOf(stream), Verbose: a.flags.verbose,
		Now: time.Now(), Dir: dirInRepository(a.flags.dir), Locate: dirInRepository, Version: a.version,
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
