package discover

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go/middleware"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
)

var errNotARead = errors.New("kops-adopt only reads AWS, and this operation is not one of its reads")

var permitted = catalog.ListActions()

// iamPrefixes are by the SDK's service ID.
var iamPrefixes = map[string]string{
	"Auto Scaling": "autoscaling", "EC2": "ec2", "EventBridge": "events", "IAM": "iam", "KMS": "kms",
	"Route 53": "route53", "S3": "s3", "SQS": "sqs", "STS": "sts",
	"Elastic Load Balancing": "elasticloadbalancing", "Elastic Load Balancing v2": "elasticloadbalancing",
}

func iamAction(service, operation string) string {
	if operation == "ListObjectsV2" {
		operation = "ListBucket"
	}
	return iamPrefixes[service] + ":" + operation
}

// guard lets only the catalog's actions through, which also keeps the generated IAM policy complete.
func (c *Cloud) guard(stack *middleware.Stack) error {
	check := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		if action := actionOf(ctx); !slices.Contains(permitted, action) {
			return middleware.InitializeOutput{}, middleware.Metadata{}, fmt.Errorf("%s: %w", action, errNotARead)
		}
		c.calls.Add(1)
		return next.HandleInitialize(ctx, in)
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("ReadOnly", check), middleware.After)
}

// limits bound every call: attempts × (call + backoff) at the very most.
type limits struct {
	login            time.Duration // longer than the minute that the SDK gives a credential_process
	call             time.Duration // one attempt, reading the body included
	backoff          time.Duration
	attempts         int
	throttleAttempts int
}

var defaultLimits = limits{login: 90 * time.Second, call: 30 * time.Second, backoff: 5 * time.Second, attempts: 4, throttleAttempts: 20}

func (l limits) httpClient(proxy proxyFunc) *awshttp.BuildableClient {
	useProxy := func(transport *http.Transport) { transport.Proxy = proxy }
	return awshttp.NewBuildableClient().WithTimeout(l.call).WithTransportOptions(useProxy)
}

// retryer outlasts throttling, but soon gives up on an endpoint that does not answer.
func (l limits) retryer() aws.Retryer {
	jitter := retry.NewExponentialJitterBackoff(10 * l.backoff)
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = l.throttleAttempts
		o.RateLimiter = ratelimit.None // the default budget runs out after some hundred retries
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
			if attempt >= l.attempts && !isThrottle(err) {
				return 0, err
			}
			delay, err := jitter.BackoffDelay(attempt, err)
			return delay / 10, err // from 0.2 s up, where the SDK starts at 2 s
		})
	})
}
