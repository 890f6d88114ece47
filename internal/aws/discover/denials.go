package discover

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/aws/smithy-go"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

var (
	denialCodes = regexp.MustCompile(`^(AccessDenied|UnauthorizedOperation$|Forbidden$|AccessControlListNotSupported$|KMS\.(Access|Disabled|NotFound))`)

	// missingAction is often not the one that was called: reading an object may take kms:Decrypt.
	missingAction = regexp.MustCompile(`not authorized to perform: ([\w-]+:\w+)`)
	// denyingPolicy is how AWS says which kind of policy decided.
	denyingPolicy = regexp.MustCompile(`with an explicit deny in an? [\w -]+?(policy|boundary)|because no [\w -]+? allows`)
)

// isDenial also knows SQS's, which has the code of a missing queue.
func isDenial(api smithy.APIError) bool {
	return denialCodes.MatchString(api.ErrorCode()) || strings.Contains(api.ErrorMessage(), "or you do not have access")
}

// explainDenial keeps AWS's own reason, without the resource and the encoded details, which differ from call to call.
func explainDenial(api smithy.APIError, call, provider string) *diag.Finding {
	message, _, _ := strings.Cut(api.ErrorMessage(), " Encoded authorization failure message")
	missing, reason := call, strings.TrimSuffix(message, ".")
	if named := missingAction.FindStringSubmatch(message); named != nil {
		missing = named[1]
		reason = "it is not authorized to perform " + missing
	}
	policy := denyingPolicy.FindString(message)
	if policy != "" {
		reason = "it is not authorized to perform " + missing + " " + policy
	}
	if strings.HasPrefix(policy, "because") {
		reason += " that"
	}

	finding := diag.Errorf(diag.CodeUnknown, "AWS denies %s to provider %s (%s): %s.",
		call, provider, api.ErrorCode(), cmp.Or(reason, "it gives no reason"))
	if policy == "" || policy == "because no identity-based policy allows" {
		return finding.Fixf("Allow %s; docs/iam.md has the whole read-only policy.", missing)
	}
	return finding.Fixf("Have the policy that AWS names let %s through; no further grant to the role will. "+
		"docs/iam.md has all the actions.", missing)
}
