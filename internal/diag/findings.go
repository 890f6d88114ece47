package diag

import (
	"errors"
	"slices"
	"syscall"
)

// Findings is a list of findings.
type Findings []*Finding

// Errors returns the findings that are errors.
func (list Findings) Errors() Findings {
	return list.Where(func(f *Finding) bool { return f.Severity == SeverityError })
}

// Warnings returns the findings that are warnings.
func (list Findings) Warnings() Findings {
	return list.Where(func(f *Finding) bool { return f.Severity == SeverityWarning })
}

// HasErrors reports whether any finding is an error.
func (list Findings) HasErrors() bool { return len(list.Errors()) > 0 }

// Where returns the findings that keep accepts.
func (list Findings) Where(keep func(*Finding) bool) Findings {
	return slices.DeleteFunc(slices.Clone(list), func(f *Finding) bool { return !keep(f) })
}

// Failures returns the findings whose code says that something could not be done, rather than that it was refused.
func (list Findings) Failures() Findings {
	return list.Where(func(f *Finding) bool { return f.Code.Result() == ResultError })
}

// Err returns the errors as one error, which is nil if there are none.
func (list Findings) Err() error {
	var errs []error
	for _, finding := range list.Errors() {
		errs = append(errs, finding)
	}
	return errors.Join(errs...)
}

// Split returns the warnings and notes, and Err.
func (list Findings) Split() (warnings Findings, err error) {
	return list.Where(func(f *Finding) bool { return f.Severity != SeverityError }), list.Err()
}

// Of returns a finding for each error that is joined in err.
func Of(err error) Findings {
	joined, isJoined := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !isJoined:
		return Findings{AsFinding(err, CodeSystem)}
	}
	var findings Findings
	for _, part := range joined.Unwrap() {
		findings = append(findings, Of(part)...)
	}
	return findings
}

// AsFinding returns a copy of the first finding inside err, or a new one with the fallback code.
func AsFinding(err error, fallback Code) *Finding {
	if finding, ok := errors.AsType[*Finding](err); ok {
		copied := *finding
		return &copied
	}
	finding := Errorf(fallback, "%v", err)
	if IsDiskFull(err) {
		finding.Fix = Advise(MakeRoom)
	}
	return finding
}

// MakeRoom is the fix for a full disk.
const MakeRoom = "The disk is full. Make room on it, or if it holds the temporary directory, set TMPDIR to another. " +
	"Then run the command again."

// IsDiskFull reports whether a write found no room.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// HasCode reports whether the first finding inside err has a code.
func HasCode(err error, code Code) bool {
	finding, ok := errors.AsType[*Finding](err)
	return ok && finding.Code == code
}
