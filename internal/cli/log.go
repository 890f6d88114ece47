package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diff"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (a *app) logCommand() *cobra.Command {
	var grep string
	var oneLine bool
	command := &cobra.Command{
		Use:   "log [REVISIONS]",
		Short: "List the commits that changed the cluster, each with its review",
		Long: `Lists each commit that changed the cluster in --dir, newest first, with its
review in brief. REVISIONS is a revision or a range, and HEAD by default. It
follows first parents, and a directory that was moved, and marks a commit that
the gate would have refused. Above several clusters, it lists all of them. Like
diff, it needs only Git.`,
		Example: `  kops-adopt log
  kops-adopt log v41.. --dir clusters/prod
  kops-adopt log --oneline
  kops-adopt log --grep kube-proxy
  kops-adopt log --format json`,
		Args: atMostOperands(1),
		RunE: func(command *cobra.Command, operands []string) error {
			return a.runLog(command, append(operands, "HEAD")[0], grep, oneLine)
		},
	}
	a.flags.addSources(command)
	command.Flags().StringVar(&grep, "grep", "", "keep the commits whose review says `TEXT`, in either case")
	command.Flags().BoolVar(&oneLine, "oneline", false, "one line for each commit")
	oneOf(command, &a.flags.format, "format", "the log's format", render.Text, render.JSON)
	command.Flags().BoolVarP(&a.flags.verbose, "verbose", "v", false, "list the smaller changes too")
	return command
}

func (a *app) runLog(command *cobra.Command, revisions, grep string, oneLine bool) error {
	a.log = &render.Log{Out: a.Out, Format: a.flags.format, Style: a.style(a.Out), OneLine: oneLine}
	collectSeldom()
	reader := history.NewReader(command.Context())
	defer reader.Close()
	tip, since, err := reader.Span(a.flags.dir, revisions)
	if err != nil {
		return err
	}

	dirs, err := diff.ClustersBelow(command.Context(), reader, a.flags.arguments, tip)
	if err != nil {
		return err
	}
	count := &counter{out: io.Discard}
	// A pager shares the terminal, and would have its screen written over.
	if isRichTerminal(a.Err) && !isPipe(a.Out) {
		count.out = a.Err
	}
	defer count.erase()
	write := func(entry report.Commit) error {
		count.erase()
		err := a.log.Commit(entry)
		if errors.Is(err, syscall.EPIPE) {
			return diff.ErrEnough
		} else if err != nil {
			return files.Unwritable("to standard output", err, "Send it elsewhere.")
		}
		return nil
	}
	a.result = diff.Log(command.Context(), reader, diff.LogOptions{
		Tip: tip, Dirs: dirs, Since: since, Arguments: a.flags.arguments, Grep: grep, Write: write, Progress: count.show,
	})
	return nil
}

func isPipe(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// counter shows on one line of a terminal how far a log has come.
type counter struct {
	out   io.Writer
	shown time.Time // zero while the line is empty
}

func (c *counter) show(commits int) {
	if time.Since(c.shown) > 100*time.Millisecond {
		_, _ = fmt.Fprintf(c.out, "%sRead %s", eraseLine, words.Count(commits, "commit"))
		c.shown = time.Now()
	}
}

func (c *counter) erase() {
	if !c.shown.IsZero() {
		_, _ = io.WriteString(c.out, eraseLine)
		c.shown = time.Time{}
	}
}
