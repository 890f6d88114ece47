package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// otherClouds are kOps's other targets, by the name of their provider.
var otherClouds = map[string]string{
	"google": "Google Cloud", "azurerm": "Azure", "hcloud": "Hetzner Cloud",
	"scaleway": "Scaleway", "digitalocean": "DigitalOcean", "openstack": "OpenStack",
}

// RequireCluster explains a configuration that has no kOps cluster on AWS.
func (c *Config) RequireCluster() error {
	if slices.ContainsFunc(c.Resources, func(d tfconfig.Declared) bool { return d.Kops }) {
		return nil
	}
	for _, declared := range c.Resources {
		provider, _, _ := strings.Cut(declared.Address.Type, "_")
		if cloud := otherClouds[provider]; cloud != "" && c.instances[declared.Address].call.locals["cluster_name"] != nil {
			return diag.Errorf(diag.CodeOtherCloud, "This is a kOps configuration for %s, and kops-adopt adopts clusters on AWS only.", cloud).
				Fixf("Import it with Terraform's import blocks. This can still tell that a plan destroys nothing:").
				Run(shell.Ours("check").Flag("--plan-json", "plan.json"))
		}
	}
	var unread strings.Builder
	for _, unexpanded := range c.Unexpanded {
		fmt.Fprintf(&unread, " %s was not read: %s.", unexpanded.Prefix, strings.TrimSuffix(unexpanded.Reason, "."))
	}
	return diag.Errorf(diag.CodeNoCluster, "%s has no kOps resources: nothing in it carries a %s tag.%s", cmp.Or(c.Layout.Copy.Home, c.Layout.Root), attrs.ClusterTag, &unread).
		Fixf("Point --dir at kOps's output (out/terraform unless you chose another), or at the root module that calls it. To generate it:").
		Run(shell.Other("kops", "update cluster --target=terraform --out=."))
}

// RequireProvider explains what kOps wrote that this major version of the AWS provider rejects.
func (c *Config) RequireProvider(major int) error {
	for _, declared := range c.Resources {
		kind := catalog.Lookup(declared.Address.Type)
		if kind == nil {
			continue
		}
		for _, retired := range kind.Retired {
			value, err := c.static.Value(declared.Address, retired.Path)
			if major < retired.Since || err != nil || value.IsNull() {
				continue
			}
			return diag.Errorf(diag.CodeProviderVersion,
				"It has `%s = %s`, which kOps wrote up to %s and which AWS provider %d no longer accepts.",
				retired.Path, addrs.Literal(value), retired.LastKops, major).
				At(declared.Address).In(declared.Source).
				Fixf("Later kOps versions write `%s`. Until then, require provider version \"~> %d.0\" in an override file of your own, and run:",
					retired.Instead, retired.Since-1).
				Run(shell.Terraform("init -upgrade"))
		}
	}
	return nil
}
