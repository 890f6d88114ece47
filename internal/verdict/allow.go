package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
)

// Allowance accepts one finding about one resource.
type Allowance struct {
	Code    diag.Code
	Address addrs.Address
}

var allowable = slices.Concat(
	[]diag.Code{diag.CodeDestroy, diag.CodeReplace},
	etcd.AllowableCodes(),
	[]diag.Code{diag.CodeAction, diag.CodeChange, diag.CodeTraffic},
)

// ParseAllowance reads CODE:ADDRESS.
func ParseAllowance(text string) (Allowance, error) {
	code, rest, found := strings.Cut(text, ":")
	if _, known := diag.Code(code).Info(); !found || !known {
		return Allowance{}, fmt.Errorf("want CODE:ADDRESS, with CODE one of %s", allowable)
	}
	address, err := addrs.Parse(rest)
	return Allowance{diag.Code(code), address}, err
}

func (a Allowance) String() string { return string(a.Code) + ":" + a.Address.String() }

func allow(findings diag.Findings, allowances []Allowance) diag.Findings {
	judged := findings
	for _, allowance := range allowances {
		if !slices.Contains(allowable, allowance.Code) {
			findings = append(findings, diag.Warnf(diag.CodeUnusedAllow, "--allow %s has no effect: %s cannot be allowed.", allowance, allowance.Code).
				Fixf("Remove the flag."))
			continue
		}
		used := false
		for _, finding := range judged {
			if finding.Code == allowance.Code && finding.Address == allowance.Address {
				finding.Severity = diag.SeverityNote
				finding.Fix = "Allowed by --allow."
				used = true
			}
		}
		if !used {
			findings = append(findings, diag.Warnf(diag.CodeUnusedAllow, "--allow %s matches nothing in this plan.", allowance).
				Fixf("Remove the flag, so that it cannot let a later plan through."))
		}
	}
	return findings
}
