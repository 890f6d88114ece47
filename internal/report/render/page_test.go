package render

import (
	"strings"
	"testing"
)

func TestSkippedChecksHaveAHangingIndent(t *testing.T) {
	p := &page{}
	line := strings.Repeat("x", p.width()-4)
	p.skipped([]string{line + " more", "next"})
	if got, want := p.String(), "Not checked\n  "+line+"\n    more\n  next\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
