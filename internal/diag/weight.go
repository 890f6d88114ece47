package diag

import "slices"

// Weight says whether the findings of a code can change a command's result.
type Weight int

// The weights.
const (
	Decisive Weight = iota // they can be errors
	Advisory               // they are warnings or notes, unless the policy makes them errors
	Aside                  // they are said in passing, mostly of the run itself, and no policy sees them
)

var (
	advisory = []Code{
		CodeStateOnly, CodeTraffic, CodeScaleDown, CodeExposure, CodeDrift, CodeRollingUpdate, CodeUnusedAllow, CodeAbsent,
		CodeUnusedForget, CodeUnsupported, CodeLeftOutIncomplete, CodeSharedRule, CodeUnmanaged, CodeKopsVersion, CodeUnguarded,
		CodeUnreviewed, CodePendingRoll, CodeAtRisk, CodeStaleOutput, CodePolicyEdited, CodeNotApplied,
	}
	asides = []Code{CodeIdentityDiffers, CodeNotPinned, CodeNoLock, CodeSlowImport, CodeIgnoredArguments, CodeMigrationDue, CodeNotPromoted}
)

// Weight returns that of c.
func (c Code) Weight() Weight {
	switch {
	case slices.Contains(advisory, c):
		return Advisory
	case slices.Contains(asides, c):
		return Aside
	default:
		return Decisive
	}
}
