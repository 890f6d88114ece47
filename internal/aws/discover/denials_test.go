package discover

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestDenialKeepsItsReason(t *testing.T) {
	const caller = "User: arn:aws:sts::1:assumed-role/r/s is not authorized to perform: "
	for message, want := range map[string]string{
		caller + "s3:GetObject on resource: x with an explicit deny in a service control policy: arn:p": "explicit deny in a service control policy. Have the policy",
		caller + "s3:GetObject because no permissions boundary allows the s3:GetObject action":          "no permissions boundary allows that. Have the policy",
		caller + "kms:Decrypt on resource: k because no identity-based policy allows the action":        "allows that. Allow kms:Decrypt;",
		"No. Encoded authorization failure message: 0123":                                               "(AccessDenied): No. Allow s3:GetObject;",
	} {
		account := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<Error><Code>AccessDenied</Code><Message>%s</Message></Error>", message)
		})
		answer := list(t.Context(), account, catalog.ObjectBody, cloud.Scope{Parent: "bucket", Name: "key"})
		finding := diag.AsFinding(answer.Err, "")
		if got := finding.Message + " " + finding.Fix.String(); !answer.IsDenied() || !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

func TestDeniedQueueIsNotAMissingOne(t *testing.T) {
	for ending, isDenied := range map[string]bool{".": false, " or you do not have access to it.": true} {
		account := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("x-amzn-query-error", "AWS.SimpleQueueService.NonExistentQueue;Sender")
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"__type": "com.amazonaws.sqs#QueueDoesNotExist", "message": "The specified queue does not exist%s"}`, ending)
		})
		if answer := list(t.Context(), account, "aws_sqs_queue", cloud.Scope{Name: "q"}); answer.IsDenied() != isDenied || (answer.Err != nil) != isDenied {
			t.Errorf("%q gives %v", ending, answer.Err)
		}
	}
}

func TestThrottledCallsTakeTurns(t *testing.T) {
	var calls, inFlight, overlaps atomic.Int32
	account := connect(t, func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 1 {
			overlaps.Add(1)
		}
		if calls.Add(1) == 1 {
			ec2Error(w, http.StatusServiceUnavailable, "RequestLimitExceeded")
			return
		}
		time.Sleep(time.Millisecond) // so that calls would overlap
		fmt.Fprintf(w, "<%sResponse/>", r.FormValue("Action"))
	})
	list(t.Context(), account, "aws_vpc", cloud.Scope{Parent: "first"})
	var listings []cloud.Listing
	for i := range 40 {
		listings = append(listings, cloud.Listing{Provider: "aws", Source: "aws_vpc", Scope: cloud.Scope{Parent: fmt.Sprint(i)}})
	}
	account.List(t.Context(), listings)
	if !account.WasThrottled() || overlaps.Load() > 0 || calls.Load() != 42 {
		t.Errorf("%d of %d calls overlapped", overlaps.Load(), calls.Load())
	}
}

func TestCustomEndpointTurnsFIPSOff(t *testing.T) {
	account := connect(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<%sResponse/>", r.FormValue("Action")) })
	_, err := account.Identify(t.Context(), cloud.Provider{Name: "aws", Region: "us-east-1", AccessKey: "a", SecretKey: "s", FIPS: true})
	if err = cmp.Or(err, list(t.Context(), account, "aws_vpc", cloud.Scope{Parent: "c"}).Err); err != nil {
		t.Error(err)
	}
}
