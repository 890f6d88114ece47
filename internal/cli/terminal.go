package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/kops-adopt/kops-adopt/internal/report"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isRichTerminal(stream any) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

func wantsColor(stream io.Writer) bool { return isRichTerminal(stream) && os.Getenv("NO_COLOR") == "" }

// widthOf is 0 for anything but a terminal.
func widthOf(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

// progress shows the current step: on a terminal as one line with a running clock, otherwise as plain lines.
type progress struct {
	out    io.Writer
	phases []phase
	end    func() // ends the current phase; nil between phases
}

type phase struct {
	label string
	took  time.Duration
}

func newProgress(out io.Writer) *progress { return &progress{out: out} }

func (p *progress) step(label string) {
	if p.end != nil && p.phases[len(p.phases)-1].label == label {
		return
	}
	p.pause()
	started, erase := time.Now(), func() {}
	if isRichTerminal(p.out) {
		erase = p.animate(label, started)
	} else {
		_, _ = fmt.Fprintln(p.out, label+"...")
	}
	p.phases = append(p.phases, phase{label: label})
	p.end = func() {
		erase()
		p.phases[len(p.phases)-1].took = time.Since(started)
	}
}

// pause ends the current phase, and gives the terminal back.
func (p *progress) pause() {
	if p.end != nil {
		p.end()
		p.end = nil
	}
}

func (p *progress) animate(label string, started time.Time) (stop func()) {
	const eraseLine, spinner = "\r\x1b[K", `|/-\`
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for frame := 0; ; frame++ {
			_, _ = fmt.Fprintf(p.out, "%s%c %s (%ds)", eraseLine, spinner[frame%len(spinner)], label, int(time.Since(started).Seconds()))
			select {
			case <-stopping:
				_, _ = io.WriteString(p.out, eraseLine)
				return
			case <-time.After(150 * time.Millisecond):
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// asker returns a function that puts a question, which only the whole word "yes" agrees to.
func (a *app) asker() func(context.Context, string) (bool, error) {
	answers := bufio.NewReader(a.In)
	return func(ctx context.Context, question string) (bool, error) {
		a.progress.pause()
		_, _ = io.WriteString(a.Err, report.Prose(question, a.style(a.Err))+"Type \"yes\" to go on: ")
		answer := make(chan string, 1)
		go func() {
			line, _ := answers.ReadString('\n') // the end of the input is a no
			answer <- strings.TrimSpace(line)
		}()
		defer func() { _, _ = io.WriteString(a.Err, "\n") }()
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case line := <-answer:
			return line == "yes", nil
		}
	}
}
