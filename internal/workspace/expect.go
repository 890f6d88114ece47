package workspace

import (
	"errors"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// Expectation is one --expect.
type Expectation struct{ Field, Value string }

// ParseExpectation reads FIELD=VALUE.
func ParseExpectation(text string) (Expectation, error) {
	field, value, _ := strings.Cut(text, "=")
	if _, known := fieldsOf(report.Target{})[field]; !known || value == "" {
		return Expectation{}, errors.New("want cluster, account, region, backend or workspace, then = and a value")
	}
	return Expectation{field, value}, nil
}

func fieldsOf(target report.Target) map[string]string {
	return map[string]string{
		"cluster":   target.Cluster,
		"account":   target.Account,
		"region":    target.Region,
		"backend":   target.Backend,
		"workspace": target.Workspace,
	}
}

// CanBeVerified reports whether the field of the target that e is about is known.
func (e Expectation) CanBeVerified(target report.Target) bool { return fieldsOf(target)[e.Field] != "" }

// Verify refuses a target that is not the expected one, as far as it is known.
func Verify(expectations []Expectation, target report.Target) error {
	var errs []error
	for _, expected := range expectations {
		actual := fieldsOf(target)[expected.Field]
		isOneOfItsClusters := expected.Field == "cluster" && slices.Contains(strings.Split(actual, ", "), expected.Value)
		if expected.CanBeVerified(target) && actual != expected.Value && !isOneOfItsClusters {
			errs = append(errs,
				diag.Errorf(diag.CodeUnexpectedTarget, "The %s is %s, and --expect says %s.", expected.Field, actual, expected.Value).
					Fixf("Check the credentials, the directory and the workspace that you are in."))
		}
	}
	return errors.Join(errs...)
}
