package config

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// providerBlock is a provider's configuration; its body is empty where the root module has none.
type providerBlock struct {
	call *call
	body body
	each repetition // under OpenTofu's for_each
	err  error      // why the instance cannot be told
}

// providerFor follows `providers` arguments and inheritance up to the block that configures a resource, and names it.
func (c *Config) providerFor(resource *instance) string {
	name, alias := providerOf(resource.block)
	in := resource.call
	reference, at := resource.block.body.attribute("provider"), scope{in, resource.each}
	for ; in.parent != nil; in = in.parent {
		if passed := in.passed(name, alias); passed != nil {
			name, alias = providerReference(passed)
			reference, at = passed, scope{in.parent, in.each}
		} else if own := in.blocks[blockKey{"provider", name, alias}]; own != nil && configures(own.body) {
			break
		}
	}

	key := addrs.Join(in.address, strings.TrimSuffix(name+"."+alias, "."))
	found := providerBlock{call: in}
	if own := in.blocks[blockKey{"provider", name, alias}]; own != nil {
		found.body = own.body
	}
	if found.body.attribute("for_each") != nil {
		found.each, found.err = c.providerInstance(found, reference, at)
		key += found.each.index()
	}
	c.providers[key] = found
	return key
}

// providerInstance returns the instance of a block that a reference such as aws.by_region[each.key] picks.
func (c *Config) providerInstance(provider providerBlock, reference hcl.Expression, at scope) (repetition, error) {
	steps := c.static.traversal(reference, at)
	_, instances, _ := c.static.repetitions(provider.call, &block{body: provider.body})
	for _, each := range instances {
		if len(steps) == 3 && nameAt(steps, 2) == each.key.AsString() {
			return each, nil
		}
	}
	return repetition{}, diag.Errorf(diag.CodeBadConfig, "Cannot tell which instance of this provider block a resource uses.").
		In(hclfile.SourceOf(provider.body.attribute("for_each").Range())).
		Fixf("Give its for_each, and the key in each reference to it, as literals, locals or variables.")
}

// configures tells a provider block from an empty one that only stands in for the caller's.
func configures(b body) bool {
	attributes := b.attributes()
	delete(attributes, "alias")
	return len(attributes) > 0 || b.blocks("assume_role") != nil || b.blocks("endpoints") != nil
}

// passed returns the caller's reference to the provider that the module knows by this name, or nil.
func (in *call) passed(name, alias string) hcl.Expression {
	if expr := in.block.body.attribute("providers"); expr != nil {
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			if innerName, innerAlias := providerReference(pair.Key); innerName == name && innerAlias == alias {
				return pair.Value
			}
		}
	}
	return nil
}

// ProviderSite returns the directory of the module that holds a provider block, and the block's name in there.
func (c *Config) ProviderSite(name string) (dir, localName string, vendored bool) {
	in := c.providers[name].call
	return c.rel(in.dir), strings.TrimPrefix(strings.TrimPrefix(name, in.address), "."), in.vendored
}

// Region returns that of a provider block. It is empty if the files do not tell it.
func (c *Config) Region(name string) string {
	reader, b := c.providerReader(name)
	return reader.text(b, "region")
}

// Provider evaluates the settings of a provider block that decide whom it acts as, and where.
func (c *Config) Provider(name string) (cloud.Provider, error) {
	r, b := c.providerReader(name)
	provider := cloud.Provider{
		Name:             name,
		Region:           r.text(b, "region"),
		Profile:          r.text(b, "profile"),
		AccessKey:        r.text(b, "access_key"),
		SecretKey:        r.text(b, "secret_key"),
		Token:            r.text(b, "token"),
		ConfigFiles:      c.paths(r.list(b, "shared_config_files")),
		CredentialsFiles: c.paths(r.list(b, "shared_credentials_files")),
		S3PathStyle:      r.text(b, "s3_use_path_style") == "true",
		FIPS:             r.text(b, "use_fips_endpoint") == "true",
		DualStack:        r.text(b, "use_dualstack_endpoint") == "true",
		STSRegion:        r.text(b, "sts_region"),
		AllowedAccounts:  r.list(b, "allowed_account_ids"),
		DeniedAccounts:   r.list(b, "forbidden_account_ids"),
		CABundle:         c.path(r.text(b, "custom_ca_bundle")),
		Endpoints:        map[string]string{},
	}
	for _, endpoints := range r.blocks(b, "endpoints") {
		for service := range endpoints.attributes() {
			provider.Endpoints[service] = r.text(endpoints, service)
		}
	}
	for _, assume := range r.blocks(b, "assume_role") {
		if role := r.role(assume); role.ARN != "" {
			provider.Roles = append(provider.Roles, role)
		}
	}
	for _, assume := range r.blocks(b, "assume_role_with_web_identity") {
		role := r.role(assume)
		role.Token, role.TokenFile = r.text(assume, "web_identity_token"), c.path(r.text(assume, "web_identity_token_file"))
		provider.WebIdentity = &role
	}
	c.readNetworkSettings(&provider)
	c.Secrets.Add(provider.SecretKey, provider.Token)
	if provider.WebIdentity != nil {
		c.Secrets.Add(provider.WebIdentity.Token)
	}
	return provider, r.err
}

// readNetworkSettings passes over those that only Terraform can evaluate: none of them changes whom the block acts as.
func (c *Config) readNetworkSettings(provider *cloud.Provider) {
	r, b := c.providerReader(provider.Name)
	provider.HTTPProxy = r.optionalText(b, "http_proxy")
	provider.HTTPSProxy = r.optionalText(b, "https_proxy")
	provider.NoProxy = r.text(b, "no_proxy")
	provider.SkipValidation = r.text(b, "skip_credentials_validation") == "true"
	provider.SkipAccount = r.text(b, "skip_requesting_account_id") == "true"
}

// TagRules returns those of a provider block, as far as they can be evaluated, with those of the environment.
func (c *Config) TagRules(name string) tfconfig.TagRules {
	r, b := c.providerReader(name)
	rules := tagRulesOf(c.options.Environ)
	for _, defaults := range b.blocks("default_tags") {
		tags := r.value(defaults, "tags")
		for key, text := range attrs.KnownMembers(tags) {
			value, _ := hcl.Index(tags, cty.StringVal(key), nil)
			rules.Defaults[key], rules.Sensitive[key] = text, value.IsMarked()
		}
	}
	for _, ignored := range b.blocks("ignore_tags") {
		rules.IgnoredKeys = append(rules.IgnoredKeys, r.list(ignored, "keys")...)
		rules.IgnoredPrefixes = append(rules.IgnoredPrefixes, r.list(ignored, "key_prefixes")...)
	}
	return rules
}

func tagRulesOf(environ []string) tfconfig.TagRules {
	list := func(variable string) []string {
		items := strings.Split(getenv(environ, variable), ",")
		for i, item := range items {
			items[i] = strings.TrimSpace(item)
		}
		return slices.DeleteFunc(items, func(item string) bool { return item == "" })
	}
	rules := tfconfig.TagRules{
		Defaults:        attrs.Tags{},
		Sensitive:       map[string]bool{},
		IgnoredKeys:     list("TF_AWS_IGNORE_TAGS_KEYS"),
		IgnoredPrefixes: list("TF_AWS_IGNORE_TAGS_KEY_PREFIXES"),
	}
	for _, pair := range environ {
		if assignment, isTag := strings.CutPrefix(pair, "TF_AWS_DEFAULT_TAGS_"); isTag {
			key, value, _ := strings.Cut(assignment, "=")
			rules.Defaults[key] = value
		}
	}
	return rules
}

// path expands $VAR and ~, as the provider does.
func (c *Config) path(name string) string {
	if name == "" {
		return ""
	}
	name = os.Expand(name, func(variable string) string { return getenv(c.options.Environ, variable) })
	name, _ = c.expandHome(name) // whoever opens the path says what is wrong with it
	return c.abs(name)
}

func (c *Config) paths(names []string) []string {
	for i, name := range names {
		names[i] = c.path(name)
	}
	return names
}

// providerReader keeps the first error: a setting that cannot be evaluated might name another account.
type providerReader struct {
	*evaluator
	name string
	at   scope
	err  error
}

func (c *Config) providerReader(name string) (*providerReader, body) {
	found := c.providers[name]
	return &providerReader{evaluator: c.static, name: name, at: scope{found.call, found.each}, err: found.err}, found.body
}

func (r *providerReader) value(b body, attribute string) cty.Value {
	expr := b.attribute(attribute)
	if expr == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	value, err := r.evaluate(expr, r.at)
	if _, explained := errors.AsType[*diag.Finding](err); err != nil && !explained {
		err = diag.Errorf(diag.CodeBadConfig, "Cannot tell whom provider %s acts as: %s has no value before Terraform runs (%v).", r.name, attribute, err).
			In(hclfile.SourceOf(expr.Range())).Fixf("Give it as a literal, a local or a variable.")
	}
	r.err = cmp.Or(r.err, err)
	return value
}

func (r *providerReader) text(b body, attribute string) string {
	text, _ := attrs.AsText(r.value(b, attribute))
	return text
}

// optionalText tells an empty text from none.
func (r *providerReader) optionalText(b body, attribute string) *string {
	if text, isSet := attrs.AsText(r.value(b, attribute)); isSet {
		return &text
	}
	return nil
}

func (r *providerReader) list(b body, attribute string) []string {
	return attrs.KnownElements(r.value(b, attribute))
}

// blocks returns the nested blocks of a type, with `dynamic` blocks unrolled.
func (r *providerReader) blocks(b body, blockType string) []body {
	unrolled := make(body, len(b))
	for i, layer := range b {
		context := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: r.config.functions}
		for _, dynamic := range blocksOf(layer, "dynamic", "type") {
			if spec := (body{dynamic.Body}); dynamic.Labels[0] == blockType && r.value(spec, "for_each").IsWhollyKnown() && spec.attribute("for_each") != nil {
				context.Variables, _ = r.symbols(spec.attribute("for_each"), r.at)
			}
		}
		if r.config.Err() != nil {
			return nil // unrolling would evaluate it again, with no budget
		}
		unrolled[i] = dynblock.Expand(layer, context)
	}
	return unrolled.blocks(blockType)
}

func (r *providerReader) role(b body) cloud.Role {
	return cloud.Role{
		ARN:            r.text(b, "role_arn"),
		SessionName:    r.text(b, "session_name"),
		ExternalID:     r.text(b, "external_id"),
		SourceIdentity: r.text(b, "source_identity"),
		Policy:         r.text(b, "policy"),
		PolicyARNs:     r.list(b, "policy_arns"),
		Tags:           attrs.KnownMembers(r.value(b, "tags")),
		TransitiveTags: r.list(b, "transitive_tag_keys"),
	}
}
