package discover

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go/logging"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// clients are the read-only clients of one provider block.
type clients struct {
	identity    cloud.Identity
	autoscaling *autoscaling.Client
	ec2         *ec2.Client
	elb         *elb.Client
	elbv2       *elbv2.Client
	events      *eventbridge.Client
	iam         *iam.Client
	kms         *kms.Client
	route53     *route53.Client
	s3          *s3.Client
	sqs         *sqs.Client
	sts         *sts.Client
}

// Identify takes on the identity that Terraform will have for a provider block, and returns it.
func (c *Cloud) Identify(ctx context.Context, provider cloud.Provider) (cloud.Identity, error) {
	settings, err := c.settings(ctx, provider)
	if err != nil {
		return cloud.Identity{}, err
	}
	identity := cloud.Identity{Region: settings.Region}
	loginContext, cancel := context.WithTimeout(ctx, c.limits.login)
	defer cancel()
	if _, err := settings.Credentials.Retrieve(loginContext); err != nil {
		return identity, noCredentials(provider.Name, err)
	}

	settings.APIOptions = append(settings.APIOptions, c.guard, c.throttling.pace)
	connected := newClients(settings, provider, c.hosts)
	if identity.Account, identity.Principal, err = connected.caller(ctx, provider); err != nil {
		return identity, err
	}
	connected.identity = identity

	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clients[provider.Name] = connected
	return identity, nil
}

func (c *Cloud) settings(ctx context.Context, provider cloud.Provider) (aws.Config, error) {
	proxy, err := proxyOf(provider)
	if err != nil {
		return aws.Config{}, err
	}
	options := []func(*config.LoadOptions) error{
		config.WithRegion(provider.Region),
		config.WithSharedConfigProfile(provider.Profile),
		config.WithSharedConfigFiles(provider.ConfigFiles),
		config.WithSharedCredentialsFiles(provider.CredentialsFiles),
		config.WithRetryer(c.limits.retryer),
		config.WithHTTPClient(c.limits.httpClient(proxy)),
		config.WithLogger(logging.Nop{}),
	}
	if provider.AccessKey != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(provider.AccessKey, provider.SecretKey, provider.Token)))
	}
	if provider.FIPS {
		options = append(options, config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
	}
	if provider.DualStack {
		options = append(options, config.WithUseDualStackEndpoint(aws.DualStackEndpointStateEnabled))
	}
	if provider.CABundle != "" {
		bundle, err := os.ReadFile(provider.CABundle)
		if err != nil {
			return aws.Config{}, diag.Errorf(diag.CodeBadConfig, "Cannot read the custom_ca_bundle of provider %s: %v.", provider.Name, err).Fixf("Correct the path.")
		}
		options = append(options, config.WithCustomCABundle(bytes.NewReader(bundle)))
	}

	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return settings, noCredentials(provider.Name, err)
	}
	if settings.Region == "" {
		return settings, diag.Errorf(diag.CodeBadConfig, "Provider %s has no region.", provider.Name).
			Fixf("Set region in the provider block or in the profile, or set AWS_REGION.")
	}
	// AWS_MAX_ATTEMPTS would otherwise cut the retries short.
	settings.RetryMaxAttempts = 0
	if role := provider.WebIdentity; role != nil {
		settings.Credentials = aws.NewCredentialsCache(webIdentity(newSTS(settings, provider, c.hosts), *role))
	}
	for _, role := range provider.Roles {
		settings.Credentials = aws.NewCredentialsCache(assume(newSTS(settings, provider, c.hosts), role))
	}
	return settings, nil
}

func assume(client *sts.Client, role cloud.Role) aws.CredentialsProvider {
	return stscreds.NewAssumeRoleProvider(client, role.ARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(role.SessionName, "kops-adopt")
		o.ExternalID, o.SourceIdentity, o.Policy = optional(role.ExternalID), optional(role.SourceIdentity), optional(role.Policy)
		o.PolicyARNs, o.TransitiveTagKeys = policies(role), role.TransitiveTags
		for _, key := range slices.Sorted(maps.Keys(role.Tags)) {
			o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: aws.String(role.Tags[key])})
		}
	})
}

type literalToken string

func (t literalToken) GetIdentityToken() ([]byte, error) { return []byte(t), nil }

func webIdentity(client *sts.Client, role cloud.Role) aws.CredentialsProvider {
	var token stscreds.IdentityTokenRetriever = stscreds.IdentityTokenFile(cmp.Or(role.TokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")))
	if role.Token != "" {
		token = literalToken(role.Token)
	}
	return stscreds.NewWebIdentityRoleProvider(client, cmp.Or(role.ARN, os.Getenv("AWS_ROLE_ARN")), token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Policy, o.PolicyARNs = cmp.Or(role.SessionName, "kops-adopt"), optional(role.Policy), policies(role)
	})
}

func policies(role cloud.Role) (descriptors []ststypes.PolicyDescriptorType) {
	for _, arn := range role.PolicyARNs {
		descriptors = append(descriptors, ststypes.PolicyDescriptorType{Arn: &arn})
	}
	return descriptors
}

func optional(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}

// endpoints are those of a provider block, which knows some services by several names.
type endpoints map[string]string

// apply also turns FIPS off for a custom endpoint, as the provider does: the SDK refuses the two together.
func (e endpoints) apply(base **string, fips *aws.FIPSEndpointState, names ...string) {
	for _, name := range names {
		if e[name] != "" {
			*base = aws.String(e[name])
		}
	}
	if *base != nil {
		*fips = aws.FIPSEndpointStateDisabled
	}
}

func newSTS(settings aws.Config, provider cloud.Provider, hosts *hostNames) *sts.Client {
	return sts.NewFromConfig(settings, func(o *sts.Options) {
		o.Region = cmp.Or(provider.STSRegion, o.Region)
		endpoints(provider.Endpoints).apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "sts")
		o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
			func(p *sts.EndpointParameters) **bool { return &p.UseFIPS })
	})
}

func newClients(settings aws.Config, provider cloud.Provider, hosts *hostNames) *clients {
	custom := endpoints(provider.Endpoints)
	return &clients{
		autoscaling: autoscaling.NewFromConfig(settings, func(o *autoscaling.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "autoscaling")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *autoscaling.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		ec2: ec2.NewFromConfig(settings, func(o *ec2.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "ec2")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *ec2.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		elb: elb.NewFromConfig(settings, func(o *elb.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "elasticloadbalancing", "elb")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *elb.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		elbv2: elbv2.NewFromConfig(settings, func(o *elbv2.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "elasticloadbalancingv2", "elbv2")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *elbv2.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		iam: iam.NewFromConfig(settings, func(o *iam.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "iam")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *iam.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		kms: kms.NewFromConfig(settings, func(o *kms.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "kms")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *kms.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		route53: route53.NewFromConfig(settings, func(o *route53.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "route53")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *route53.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		sqs: sqs.NewFromConfig(settings, func(o *sqs.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "sqs")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *sqs.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		sts: newSTS(settings, provider, hosts),
		events: eventbridge.NewFromConfig(settings, func(o *eventbridge.Options) {
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "cloudwatchevents", "eventbridge", "events")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *eventbridge.EndpointParameters) **bool { return &p.UseFIPS })
		}),
		s3: s3.NewFromConfig(settings, func(o *s3.Options) {
			o.UsePathStyle = provider.S3PathStyle
			custom.apply(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, "s3api", "s3")
			o.EndpointResolverV2 = orWithoutFIPS(o.EndpointResolverV2, hosts,
				func(p *s3.EndpointParameters) **bool { return &p.UseFIPS })
		}),
	}
}
