package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

// stub answers by the directory's name, and says how many of it are running.
func stub(t *testing.T) string {
	t.Helper()
	script := filepath.Join(t.TempDir(), "kops-adopt")
	err := os.WriteFile(script, []byte(`#!/bin/sh
mkdir -p "$0.running/$$" && sleep 0.05 && echo "running: $(ls "$0.running" | wc -l)" >&2 && rmdir "$0.running/$$"
case $2 in
*crashes) exit 2 ;;
*lies) echo '{"result": "ok"}'; exit 2 ;;
*refuses) echo '{"result": "refused"}'; exit 2 ;;
*) echo '{"result": "ok"}' ;;
esac`), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestOneFailureStopsNoOtherAndJobsAreBounded(t *testing.T) {
	var progress strings.Builder
	fleet := Command{Program: stub(t), Name: "check", Jobs: 2, Progress: &progress}.Run(t.Context(), strings.Fields("crashes a lies refuses b"))
	var results []diag.Result
	for _, cluster := range fleet.Clusters {
		results = append(results, cluster.Result)
	}
	if got := fmt.Sprint(results, " ", fleet.Result); got != "[error ok error refused ok] error" {
		t.Errorf("got %s", got)
	}
	if text := progress.String(); !strings.Contains(text, "[b] running: ") || strings.ContainsAny(text, "345") {
		t.Error(text)
	}
}

func TestInterruptStartsNothingMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var progress strings.Builder
	fleet := Command{Program: stub(t), Name: "import", Jobs: 1, Progress: &progress}.Run(ctx, []string{"a", "b"})
	if progress.Len() > 0 || !diag.HasCode(fleet.Clusters[1].Findings.Err(), diag.CodeInterrupted) {
		t.Errorf("got %+v after %s", fleet, &progress)
	}
}

func TestBelow(t *testing.T) {
	top := configtest.Files{
		"a/kubernetes.tf": "", "a/old/kubernetes.tf": "", "eu/b/terragrunt.hcl": "", ".terraform/modules/c/kubernetes.tf": "", "d/main.tf": "",
	}.Write(t)
	if got := Below(top); !slices.Equal(got, []string{filepath.Join(top, "a"), filepath.Join(top, "eu", "b")}) {
		t.Errorf("got %q", got)
	}
}
