package diag

import (
	"slices"
	"strings"
)

// The reasons for which a command skips some checks whatever the change is.
const (
	NoAWS  = "AWS was not read"
	NoPlan = "no plan was made"
)

// IsRoutineSkip reports whether a skipped check, as "CHECK: why", has no other reason than those.
func IsRoutineSkip(skipped string) bool {
	_, reasons, _ := strings.Cut(skipped, ": ")
	return !slices.ContainsFunc(strings.Split(reasons, "; "), func(reason string) bool {
		return !strings.HasPrefix(reason, NoAWS) && !strings.HasPrefix(reason, NoPlan)
	})
}
