package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// otherClouds are kOps's other targets, by the name of their provider.
var otherClouds = map[string]string{
	"google": "Google Cloud", "azurerm": "Azure", "hcloud": "Hetzner Cloud",
	"scaleway": "Scaleway", "digitalocean": "DigitalOcean", "openstack": "OpenStack",
}

// fileAttributes are those for which kOps writes a file under data/.
var fileAttributes = []model.Path{"assume_role_policy", "content", "event_pattern", "policy", "public_key", "user_data"}

// RequireCluster explains a configuration that has no kOps cluster on AWS.
func (c *Config) RequireCluster() error {
	if slices.ContainsFunc(c.Resources, func(d model.Declared) bool { return d.Kops }) {
		return nil
	}
	for _, declared := range c.Resources {
		provider, _, _ := strings.Cut(declared.Address.Type, "_")
		if cloud := otherClouds[provider]; cloud != "" && c.instances[declared.Address].call.locals["cluster_name"] != nil {
			return model.Errorf(model.CodeOtherCloud, "This is a kOps configuration for %s, and kops-adopt adopts clusters on AWS only.", cloud).
				Fixf("Import it with Terraform's import blocks; `kops-adopt check --plan-json` can still tell that a plan destroys nothing.")
		}
	}
	var unread strings.Builder
	for _, opaque := range c.Opaque {
		fmt.Fprintf(&unread, " %s was not read: %s.", opaque.Prefix, strings.TrimSuffix(opaque.Reason, "."))
	}
	return model.Errorf(model.CodeNoCluster, "%s has no kOps resources: nothing in it carries a %s tag.%s", c.Layout.Root, model.ClusterTag, &unread).
		Fixf("Point --dir at kOps's output (out/terraform unless you chose another), or at the root module that calls it. To generate it:\n  kops update cluster --target=terraform --out=.")
}

// RequireFiles names a missing data/ file, before Terraform spends its time on finding it.
func (c *Config) RequireFiles() error {
	var missing []*model.Finding
	for _, declared := range c.Resources {
		if catalog.Lookup(declared.Address.Type) == nil {
			continue
		}
		for _, attribute := range fileAttributes {
			_, err := c.static.Value(declared.Address, attribute)
			if finding, ok := errors.AsType[*model.Finding](err); ok && finding.Code == model.CodeMissingFile {
				missing = append(missing, finding.At(declared.Address))
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if len(missing) > 1 {
		missing[0].Message += fmt.Sprintf(" In all, %d files are missing.", len(missing))
	}
	return missing[0]
}

// RequireProvider explains what kOps wrote that this major version of the AWS provider rejects.
func (c *Config) RequireProvider(major int) error {
	for _, declared := range c.Resources {
		if declared.Address.Type != "aws_eip" || major < 6 {
			continue
		}
		if value, _ := c.static.Value(declared.Address, "vpc"); value.RawEquals(cty.True) {
			return model.Errorf(model.CodeProviderVersion, "It has `vpc = true`, which kOps wrote up to 1.28 and which AWS provider %d no longer accepts.", major).
				At(declared.Address).In(declared.Source).
				Fixf("Use provider 5: require version \"~> 5.0\" in an override file of your own and run `terraform init -upgrade`. kOps 1.29 and later write `domain = \"vpc\"`.")
		}
	}
	return nil
}
