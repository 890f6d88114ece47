package diag

import "runtime/debug"

// Recover turns a panic into an error, when it is deferred.
// Left alone, a panic exits with status 2, which a pipeline would take for a verdict.
func Recover(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	bug, fromAnotherGoroutine := cause.(*Finding)
	if !fromAnotherGoroutine {
		bug = Errorf(CodeSystem, "kops-adopt has a bug: %v", cause).Fixf("Please report it, with the trace on stderr.")
		bug.Trace = string(debug.Stack())
	}
	*err = bug
}
