package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
)

const eraseLine = "\r\x1b[K"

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
	// A line that wraps cannot be erased, and a label that long is an explanation, which should stay.
	if fitsOneLine := len(label)+len("| (9999s)") < cmp.Or(widthOf(p.out), 80); isRichTerminal(p.out) && fitsOneLine {
		erase = p.animate(label, started)
	} else {
		_, _ = io.WriteString(p.out, render.Prose(label+"...", render.Style{Width: widthOf(p.out)}))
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
		end := p.end
		p.end = nil
		end()
	}
}

func (p *progress) animate(label string, started time.Time) (stop func()) {
	const spinner = `|/-\`
	ctx, cancel := context.WithCancel(context.Background())
	animation := parallel.Start(func() (int, error) {
		for frame := 0; ctx.Err() == nil; frame++ {
			seconds := int(time.Since(started).Seconds())
			_, _ = fmt.Fprintf(p.out, "%s%c %s (%ds)", eraseLine, spinner[frame%len(spinner)], label, seconds)
			clock{}.Sleep(ctx, 150*time.Millisecond)
		}
		return io.WriteString(p.out, eraseLine)
	})
	return func() {
		cancel()
		_, _ = animation.Wait()
	}
}

// asker returns a function that puts a question. The end of the input is an empty answer.
func (a *app) asker() adopt.Ask {
	answers := bufio.NewReader(a.In)
	return func(ctx context.Context, question adopt.Question) (string, error) {
		a.progress.pause()
		if question.SoFar != nil {
			_, _ = io.WriteString(a.Err, render.Preview(question.SoFar, a.style(a.Err))+"\n")
		}
		prompt := fmt.Sprintf(`Type "%s" to go on: `, strings.Join(question.Answers, `" or "`))
		_, _ = io.WriteString(a.Err, render.Prose(question.Text, a.style(a.Err))+prompt)
		answer, _ := parallel.Start(func() (string, error) { return answers.ReadString('\n') }).WaitOrAbandon(ctx)
		_, _ = io.WriteString(a.Err, "\n")
		return strings.TrimSpace(answer), ctx.Err()
	}
}
