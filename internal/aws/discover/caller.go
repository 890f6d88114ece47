package discover

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

// caller asks STS whom the clients act as. Both results are empty where the provider block does without an answer.
func (c *clients) caller(ctx context.Context, provider cloud.Provider) (account, principal string, err error) {
	limitsAccounts := len(provider.AllowedAccounts)+len(provider.DeniedAccounts) > 0
	isOptional := provider.SkipValidation && !limitsAccounts
	if isOptional && provider.SkipAccount {
		return "", "", nil
	}

	answer, err := c.sts.GetCallerIdentity(ctx, nil, func(o *sts.Options) {
		if isOptional {
			o.Retryer = aws.NopRetryer{} // the setting is for networks in which STS cannot be reached
		}
	})
	switch {
	case err != nil && isOptional:
		return "", "", ctx.Err()
	case err != nil:
		return "", "", explain(err, provider.Name)
	}
	principal = text(answer.Arn)
	if strings.Contains(principal, ":assumed-role/") {
		principal = principal[:strings.LastIndex(principal, "/")]
	}
	return text(answer.Account), principal, nil
}
