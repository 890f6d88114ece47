package report

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestResultOfFindings(t *testing.T) {
	for _, c := range []struct {
		findings diag.Findings
		status   int
	}{
		{diag.Findings{diag.Warnf(diag.CodeUnknown, "")}, 0},
		{diag.Findings{diag.Errorf(diag.CodeOrphan, "")}, 2},
		{diag.Findings{diag.Errorf(diag.CodeOrphan, ""), diag.Errorf(diag.CodeUnknown, ""), diag.Errorf(diag.CodeOrphan, "")}, 1},
		{diag.Findings{diag.Errorf("unlisted", "")}, 1},
	} {
		report := New("plan")
		if report.Add(c.findings...); report.Result.ExitStatus() != c.status {
			t.Errorf("%d findings give %s, want status %d", len(c.findings), report.Result, c.status)
		}
	}
}
