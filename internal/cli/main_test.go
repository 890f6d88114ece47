package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/report"
)

// TestMain lets the test binary stand in for kops-adopt, since a fleet starts its own executable.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(Run(context.Background(), "", os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr}))
	}
	os.Exit(m.Run())
}

// reportOf runs a command line for its JSON report.
func reportOf(t *testing.T, args ...string) (r report.Report) {
	t.Helper()
	_, stdout, stderr := run(t, append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatalf("%v:\n%s\n%s", err, stdout, stderr)
	}
	return r
}

// outcomeOf spells a report's result, and the severity and code of each finding.
func outcomeOf(r report.Report) string {
	text := string(r.Result)
	for _, finding := range r.Findings {
		text += fmt.Sprint(", ", finding.Severity, " ", finding.Code)
	}
	return text
}

// pipeWith is the shell's <(echo TEXT).
func pipeWith(t *testing.T, text string) string {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	defer writer.Close()
	if _, err := writer.WriteString(text); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("/dev/fd/", reader.Fd())
}
