package discover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

// connect returns a Cloud whose every call but the first, for the identity, goes to serve on loopback.
func connect(t *testing.T, serve func(w http.ResponseWriter, r *http.Request)) *Cloud {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") == "GetCallerIdentity" {
			fmt.Fprint(w, "<R><GetCallerIdentityResult><Account>1</Account></GetCallerIdentityResult></R>")
			return
		}
		serve(w, r)
	}))
	t.Cleanup(server.Close)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "none"))

	account := New()
	account.limits.backoff = time.Millisecond
	if _, err := account.Identify(t.Context(), cloud.Provider{Name: "aws", Region: "eu-west-1", AccessKey: "a", SecretKey: "s"}); err != nil {
		t.Fatal(err)
	}
	return account
}

func list(ctx context.Context, account *Cloud, source string, scope cloud.Scope) cloud.Listed {
	listing := cloud.Listing{Provider: "aws", Source: source, Scope: scope}
	return account.List(ctx, []cloud.Listing{listing})[listing]
}

func ec2Error(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Response><Errors><Error><Code>%s</Code></Error></Errors></Response>", code)
}

func TestEveryTypeHasALister(t *testing.T) {
	for _, kind := range catalog.Kinds {
		if _, found := listers[catalog.Family(kind.Type)]; !found && kind.Find != nil {
			t.Errorf("%s has none", kind.Type)
		}
	}
}

func TestClientsRefuseWrites(t *testing.T) {
	c := connect(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was sent", r.Method, r.URL) }).clients["aws"]
	name := aws.String("name")
	_, deleteVolume := c.ec2.DeleteVolume(t.Context(), &ec2.DeleteVolumeInput{VolumeId: name})
	_, putObject := c.s3.PutObject(t.Context(), &s3.PutObjectInput{Bucket: name, Key: name})
	_, deleteRole := c.iam.DeleteRole(t.Context(), &iam.DeleteRoleInput{RoleName: name})
	_, unlistedRead := c.ec2.GetPasswordData(t.Context(), &ec2.GetPasswordDataInput{InstanceId: name})
	for _, err := range []error{deleteVolume, putObject, deleteRole, unlistedRead} {
		if !errors.Is(err, errNotARead) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFilterValuesAreEscapedAndBatched(t *testing.T) {
	var calls, escaped atomic.Int32
	account := connect(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.FormValue("Filter.1.Value.201") != "" {
			ec2Error(w, http.StatusBadRequest, "FilterLimitExceeded")
		}
		for _, values := range r.Form {
			if strings.HasPrefix(values[0], `a\*\?\\`) {
				escaped.Add(1)
			}
		}
		fmt.Fprintf(w, "<%sResponse/>", r.FormValue("Action"))
	})
	var listings []cloud.Listing
	for i := range 401 {
		listings = append(listings, cloud.Listing{Provider: "aws", Source: "aws_launch_template", Scope: cloud.Scope{Name: fmt.Sprint(`a*?\`, i)}})
	}
	for _, answer := range account.List(t.Context(), listings) {
		if answer.Err != nil {
			t.Fatal(answer.Err)
		}
	}
	if calls.Load() != 3 || escaped.Load() != 401 {
		t.Errorf("%d calls, with %d escaped values", calls.Load(), escaped.Load())
	}
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		code            string
		failures, calls int32
		mention         string
	}{
		"throttling is outlasted":        {"RequestLimitExceeded", 15, 16, ""},
		"but not for ever":               {"RequestLimitExceeded", 99, 20, "kept throttling ec2:DescribeVpcs"},
		"a broken service is not waited": {"InternalError", 99, 4, "ec2:DescribeVpcs"},
	} {
		var calls atomic.Int32
		account := connect(t, func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) <= c.failures {
				ec2Error(w, http.StatusServiceUnavailable, c.code)
				return
			}
			fmt.Fprintf(w, "<%sResponse/>", r.FormValue("Action"))
		})
		err := list(t.Context(), account, "aws_vpc", cloud.Scope{Parent: "c"}).Err
		if calls.Load() != c.calls || (err == nil) != (c.mention == "") || err != nil && !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%s: %d calls, %v", name, calls.Load(), err)
		}
	}
}

func TestSilentEndpointIsAnError(t *testing.T) {
	account := connect(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	account.limits.call = 500 * time.Millisecond
	if _, err := account.Identify(t.Context(), cloud.Provider{Name: "aws", Region: "eu-west-1", AccessKey: "a", SecretKey: "s"}); err != nil {
		t.Fatal(err)
	}
	if err := list(t.Context(), account, "aws_vpc", cloud.Scope{Parent: "c"}).Err; err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v", err)
	}
}

func TestBalancerDeletedBetweenCalls(t *testing.T) {
	account := connect(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.FormValue("LoadBalancerNames.member.1"); {
		case name == "":
			fmt.Fprint(w, "<R><DescribeLoadBalancersResult><LoadBalancerDescriptions>")
			for i := range 45 {
				fmt.Fprintf(w, "<member><LoadBalancerName>%d</LoadBalancerName></member>", i)
			}
			fmt.Fprint(w, "</LoadBalancerDescriptions></DescribeLoadBalancersResult></R>")
		case name == "0" || r.FormValue("LoadBalancerNames.member.21") != "":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>", map[bool]string{true: "LoadBalancerNotFound", false: "ValidationError"}[name == "0"])
		default:
			writeBalancerTags(w, r)
		}
	})
	if answer := list(t.Context(), account, "aws_elb", cloud.Scope{Parent: "p"}); len(answer.Objects) != 44 || answer.Err != nil {
		t.Errorf("got %d objects, %v", len(answer.Objects), answer.Err)
	}
}

func writeBalancerTags(w io.Writer, r *http.Request) {
	fmt.Fprint(w, "<R><DescribeTagsResult><TagDescriptions>")
	for field, values := range r.Form {
		if strings.Contains(field, ".member.") {
			fmt.Fprintf(w, "<member><LoadBalancerName>%s</LoadBalancerName><ResourceArn>%[1]s</ResourceArn>"+
				"<Tags><member><Key>KubernetesCluster</Key><Value>p</Value></member></Tags></member>", values[0])
		}
	}
	fmt.Fprint(w, "</TagDescriptions></DescribeTagsResult></R>")
}
