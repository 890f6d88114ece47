package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Allowance accepts one finding about one resource.
type Allowance struct {
	Code    model.Code
	Address model.Address
}

var allowable = []model.Code{model.CodeDestroy, model.CodeReplace, model.CodeEtcdUpdate, model.CodeEtcdCreate, model.CodeChange, model.CodeTraffic}

// ParseAllowance reads CODE:ADDRESS.
func ParseAllowance(text string) (Allowance, error) {
	code, rest, found := strings.Cut(text, ":")
	if _, known := model.Code(code).Info(); !found || !known {
		return Allowance{}, fmt.Errorf("want CODE:ADDRESS, with CODE one of %s", allowable)
	}
	address, err := model.ParseAddress(rest)
	return Allowance{model.Code(code), address}, err
}

func (a Allowance) String() string { return string(a.Code) + ":" + a.Address.String() }

func allow(findings model.Findings, allowances []Allowance) model.Findings {
	judged := findings
	for _, allowance := range allowances {
		if !slices.Contains(allowable, allowance.Code) {
			findings = append(findings, model.Warnf(model.CodeUnusedAllow, "--allow %s has no effect: %s cannot be allowed.", allowance, allowance.Code).
				Fixf("Remove the flag."))
			continue
		}
		used := false
		for _, finding := range judged {
			if finding.Code == allowance.Code && finding.Address == allowance.Address {
				finding.Severity, finding.Fix, used = model.SeverityNote, "Allowed by --allow.", true
			}
		}
		if !used {
			findings = append(findings, model.Warnf(model.CodeUnusedAllow, "--allow %s matches nothing in this plan.", allowance).
				Fixf("Remove the flag, so that it cannot let a later plan through."))
		}
	}
	return findings
}
