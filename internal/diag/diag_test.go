package diag

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// Atlantis takes that word in a passing report for a refusal.
func TestNoCodeSaysFail(t *testing.T) {
	for _, info := range Codes {
		if strings.Contains(strings.ToLower(string(info.Code)+info.Meaning), "fail") {
			t.Errorf("%s does", info.Code)
		}
	}
}

func TestOfKeepsEveryJoinedError(t *testing.T) {
	warnings, refusal := Findings{Errorf(CodeOrphan, "a"), Warnf(CodeAbsent, "b"), Errorf(CodeConflict, "c")}.Split()
	var codes []Code
	for _, finding := range Of(errors.Join(refusal, nil, io.EOF, fmt.Errorf("wrapped: %w", Errorf(CodeLimit, "d")))) {
		codes = append(codes, finding.Code)
	}
	if !slices.Equal(codes, []Code{CodeOrphan, CodeConflict, CodeSystem, CodeLimit}) || len(warnings) != 1 {
		t.Errorf("got %v, and the warnings %v", codes, warnings)
	}
	if _, err := warnings.Split(); err != nil {
		t.Errorf("a warning is an error: %v", err)
	}
}
