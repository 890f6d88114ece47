package discover

import (
	"cmp"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// proxyFunc picks the proxy of a request, as http.Transport asks.
type proxyFunc func(*http.Request) (*url.URL, error)

// proxyOf lays a provider block's proxy settings over those of the environment, as the provider does.
func proxyOf(provider cloud.Provider) (proxyFunc, error) {
	settings := httpproxy.FromEnvironment()
	if address := provider.HTTPProxy; address != nil {
		settings.HTTPProxy = *address
		settings.HTTPSProxy = cmp.Or(settings.HTTPSProxy, *address) // it serves HTTPS too, unless another does
	}
	if address := provider.HTTPSProxy; address != nil {
		settings.HTTPSProxy = *address
	}
	settings.NoProxy = cmp.Or(provider.NoProxy, settings.NoProxy)

	// The library would go around a proxy whose address it cannot read. The parser's error would quote a password.
	for _, address := range []*string{provider.HTTPProxy, provider.HTTPSProxy} {
		if _, err := url.Parse(text(address)); err != nil {
			return nil, diag.Errorf(diag.CodeBadConfig, "The http_proxy or https_proxy of provider %s is not a URL.", provider.Name).
				Fixf("Write it as http://HOST:PORT.")
		}
	}
	pick := settings.ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return pick(request.URL) }, nil
}
