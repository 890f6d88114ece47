package discover

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// deadEnd is a server on loopback that notes which hosts it is asked for, and refuses. It also does as a proxy.
type deadEnd struct {
	url   string
	mutex sync.Mutex
	hosts []string
}

func newDeadEnd(t *testing.T) *deadEnd {
	t.Helper()
	end := &deadEnd{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		end.mutex.Lock()
		defer end.mutex.Unlock()
		end.hosts = append(end.hosts, r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	end.url = server.URL
	return end
}

func (d *deadEnd) asked() string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return strings.Join(d.hosts, " ")
}

// isolated returns a Cloud that tries each call once, and sees none of the machine's AWS or proxy settings.
func isolated(t *testing.T) (*Cloud, cloud.Provider) {
	t.Helper()
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "none"))
	account := New()
	account.limits.attempts, account.limits.backoff = 1, time.Millisecond
	return account, cloud.Provider{Name: "aws", Region: "eu-west-1", AccessKey: "a", SecretKey: "s"}
}

func TestProxyOfTheProviderBlock(t *testing.T) {
	own, other := aws.String("http://own"), aws.String("http://other")
	for name, c := range map[string]struct {
		provider    cloud.Provider
		environment string // HTTPS_PROXY
		want        string
	}{
		"the environment":           {cloud.Provider{}, "http://env", "http://env"},
		"http_proxy serves HTTPS":   {cloud.Provider{HTTPProxy: own}, "", "http://own"},
		"but not over HTTPS_PROXY":  {cloud.Provider{HTTPProxy: own}, "http://env", "http://env"},
		"https_proxy":               {cloud.Provider{HTTPProxy: own, HTTPSProxy: other}, "http://env", "http://other"},
		"an empty https_proxy":      {cloud.Provider{HTTPProxy: own, HTTPSProxy: aws.String("")}, "http://env", "<nil>"},
		"no_proxy":                  {cloud.Provider{HTTPSProxy: own, NoProxy: "a.b,.invalid"}, "", "<nil>"},
		"no_proxy for another host": {cloud.Provider{HTTPSProxy: own, NoProxy: "a.b"}, "", "http://own"},
	} {
		isolated(t)
		t.Setenv("HTTPS_PROXY", c.environment)
		pick, err := proxyOf(c.provider)
		if err != nil {
			t.Fatal(err)
		}
		if proxy, _ := pick(httptest.NewRequest(http.MethodGet, "https://aws.invalid", nil)); fmt.Sprint(proxy) != c.want {
			t.Errorf("%s: got %v, want %s", name, proxy, c.want)
		}
	}

	_, err := proxyOf(cloud.Provider{HTTPProxy: aws.String("http://me:SECRET@host:port")})
	if !diag.HasCode(err, diag.CodeBadConfig) || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got %v", err)
	}
}

func TestCallsGoThroughTheProxy(t *testing.T) {
	account, provider := isolated(t)
	own, ofEnvironment := newDeadEnd(t), newDeadEnd(t)
	t.Setenv("HTTP_PROXY", ofEnvironment.url)
	provider.HTTPProxy, provider.Endpoints = &own.url, map[string]string{"sts": "http://sts.invalid"}
	_, _ = account.Identify(t.Context(), provider)
	if own.asked() != "sts.invalid" || ofEnvironment.asked() != "" {
		t.Errorf("the block's proxy was asked for %q, and the environment's for %q", own.asked(), ofEnvironment.asked())
	}
}

func TestSkippedValidation(t *testing.T) {
	for name, c := range map[string]struct {
		skipsValidation, skipsAccount bool
		allowed                       []string
		isAsked, fails                bool
	}{
		"nothing":                 {false, false, nil, true, true},
		"the account only":        {false, true, nil, true, true},
		"validation only":         {true, false, nil, true, false},
		"both":                    {true, true, nil, false, false},
		"both, with an allowlist": {true, true, []string{"1"}, true, true},
	} {
		account, provider := isolated(t)
		sts := newDeadEnd(t)
		provider.Endpoints = map[string]string{"sts": sts.url}
		provider.SkipValidation, provider.SkipAccount, provider.AllowedAccounts = c.skipsValidation, c.skipsAccount, c.allowed
		identity, err := account.Identify(t.Context(), provider)
		if (err != nil) != c.fails || (sts.asked() != "") != c.isAsked || identity.Region != "eu-west-1" {
			t.Errorf("skipping %s: got %+v and %v, after asking %q", name, identity, err, sts.asked())
		}
	}
}

// The SDK's choice of host is only resolved here; nothing is sent.
func TestFIPSFallsBackOnlyWhereThereIsNoEndpoint(t *testing.T) {
	for name, c := range map[string]struct {
		answer error
		want   string
	}{
		"it exists":   {nil, "sqs-fips.eu-west-1.amazonaws.com"},
		"it does not": {&net.DNSError{IsNotFound: true}, "sqs.eu-west-1.amazonaws.com"},
		"DNS fails":   {&net.DNSError{IsTimeout: true}, "sqs-fips.eu-west-1.amazonaws.com"},
	} {
		account, provider := isolated(t)
		account.hosts.lookUp = func(context.Context, string) ([]string, error) { return nil, c.answer }
		provider.FIPS, provider.SkipValidation, provider.SkipAccount = true, true, true
		if _, err := account.Identify(t.Context(), provider); err != nil {
			t.Fatal(err)
		}
		wanted := sqs.EndpointParameters{Region: &provider.Region, UseFIPS: aws.Bool(true)}
		endpoint, err := account.clients["aws"].sqs.Options().EndpointResolverV2.ResolveEndpoint(t.Context(), wanted)
		if err != nil || endpoint.URI.Host != c.want {
			t.Errorf("%s: got %s, %v", name, endpoint.URI.Host, err)
		}
	}
}
