package discover

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	smithyendpoints "github.com/aws/smithy-go/endpoints"
)

// hostNames asks DNS whether hosts exist, and remembers the answers.
type hostNames struct {
	lookUp  func(ctx context.Context, host string) ([]string, error)
	missing sync.Map // a bool by host
}

// isMissing is true only if DNS says so. A look-up that merely fails is no reason to give up FIPS.
func (h *hostNames) isMissing(ctx context.Context, host string) bool {
	if known, wasAsked := h.missing.Load(host); wasAsked {
		return known.(bool)
	}
	_, err := h.lookUp(ctx, host)
	failure, hasFailed := errors.AsType[*net.DNSError](err)
	isMissing := hasFailed && failure.IsNotFound
	if err == nil || isMissing {
		h.missing.Store(host, isMissing)
	}
	return isMissing
}

// resolver is the SDK's EndpointResolverV2, of which each service has its own.
type resolver[Parameters any] interface {
	ResolveEndpoint(context.Context, Parameters) (smithyendpoints.Endpoint, error)
}

// fipsFallback takes a service's usual endpoint where it has no FIPS one, as the provider does.
// The SDK makes up a FIPS host name for every service and region, and most do not exist.
type fipsFallback[Parameters any] struct {
	standard resolver[Parameters]
	hosts    *hostNames
	useFIPS  func(*Parameters) **bool // finds that field
}

func orWithoutFIPS[P any](standard resolver[P], hosts *hostNames, useFIPS func(*P) **bool) resolver[P] {
	return &fipsFallback[P]{standard: standard, hosts: hosts, useFIPS: useFIPS} // a pointer, as the SDK compares resolvers
}

func (f *fipsFallback[Parameters]) ResolveEndpoint(ctx context.Context, wanted Parameters) (smithyendpoints.Endpoint, error) {
	endpoint, err := f.standard.ResolveEndpoint(ctx, wanted)
	useFIPS := f.useFIPS(&wanted)
	if err != nil || !aws.ToBool(*useFIPS) || !f.hosts.isMissing(ctx, endpoint.URI.Hostname()) {
		return endpoint, err
	}
	*useFIPS = aws.Bool(false)
	return f.standard.ResolveEndpoint(ctx, wanted)
}
