package discover

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

var badCredentials = []string{
	"AuthFailure", "ExpiredToken", "ExpiredTokenException", "InvalidAccessKeyId", "InvalidClientTokenId",
	"InvalidToken", "RequestExpired", "SignatureDoesNotMatch", "UnrecognizedClientException",
}

// unless takes the error codes by which an API says that there is no such thing as an empty answer.
func unless(err error, notFound ...string) error {
	if api, ok := errors.AsType[smithy.APIError](err); ok && slices.Contains(notFound, api.ErrorCode()) && !isDenial(api) {
		return nil
	}
	return err
}

// explain names the call and the cause, and leaves out what differs between calls, so that equal failures read alike.
func explain(err error, provider string) error {
	call := "A call"
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		call, err = iamAction(operation.Service(), operation.Operation()), operation.Err
	}
	api, isAnswer := errors.AsType[smithy.APIError](err)
	if !isAnswer {
		if transport, ok := errors.AsType[*url.Error](err); ok {
			err = transport.Err
		}
		return diag.Errorf(diag.CodeUnknown, "%s, as provider %s, got no answer: %v.", call, provider, err).
			Fixf("Check the network, and any endpoint in the provider block or AWS_ENDPOINT_URL.")
	}

	switch code := api.ErrorCode(); {
	case slices.Contains(badCredentials, code):
		return diag.Errorf(diag.CodeCredentials, "AWS rejects the credentials of provider %s as expired or invalid (%s).", provider, code).
			Fixf("Renew them, with `aws sso login` for one, and run the command again.")
	case isDenial(api):
		return cloud.Deny(explainDenial(api, call, provider))
	case isThrottle(err):
		return diag.Errorf(diag.CodeUnknown, "AWS kept throttling %s (%s).", call, code).
			Fixf("Run the command again when the account is less busy.")
	case code == "PermanentRedirect":
		return diag.Errorf(diag.CodeUnknown, "%s was redirected: the bucket is not in the region of provider %s.", call, provider).
			Fixf("Give that provider block the bucket's region.")
	default:
		return diag.Errorf(diag.CodeUnknown, "%s, as provider %s, gave %s: %s", call, provider, code, api.ErrorMessage()).
			Fixf("Run the command again.")
	}
}

func isThrottle(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary
}

func noCredentials(provider string, err error) *diag.Finding {
	cause := err.Error()
	// The SDK's last resort is the instance metadata service, whose error says nothing of the real cause.
	if strings.Contains(cause, "no EC2 IMDS role found") {
		cause = "there are none in the environment, the shared files or an instance role"
	}
	return diag.Errorf(diag.CodeCredentials, "Provider %s has no usable AWS credentials: %s.", provider, cause).
		Fixf("Log in as you do for Terraform: set AWS_PROFILE, run `aws sso login`, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
}
