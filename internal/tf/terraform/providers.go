package terraform

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

const openTofuRegistry = "registry.opentofu.org"

// lockedProvider is an entry of the dependency lock file.
type lockedProvider struct {
	address tfaddr.Provider
	version string
	hashes  []string
}

// lockedProviders returns the entries that this program will use. A lock file that cannot be read has none.
func (d *Directory) lockedProviders() []lockedProvider {
	var lock struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Hashes  []string `hcl:"hashes,optional"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	content, _ := os.ReadFile(filepath.Join(d.layout.Root, lockFile))
	body, err := hclfile.Parse(lockFile, content)
	if err != nil || gohcl.DecodeBody(body, nil, &lock).HasErrors() {
		return nil
	}
	var providers []lockedProvider
	for _, entry := range lock.Providers {
		address, err := tfaddr.ParseProviderSource(entry.Address)
		if err == nil && !d.isOtherProgramsEntry(address) {
			providers = append(providers, lockedProvider{address, entry.Version, entry.Hashes})
		}
	}
	return providers
}

func (d *Directory) lockedAddresses() []tfaddr.Provider {
	var addresses []tfaddr.Provider
	for _, provider := range d.lockedProviders() {
		addresses = append(addresses, provider.address)
	}
	return addresses
}

// requiring returns an override file that has `init` install providers which the configuration may not name.
func (d *Directory) requiring(providers []tfaddr.Provider) tfconfig.Files {
	file := hclwrite.NewEmptyFile()
	required := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for i, provider := range providers {
		if isNamed := provider.Namespace == "hashicorp" && slices.Contains(d.layout.Providers, provider.Type); !isNamed {
			required.SetAttributeValue(fmt.Sprint("kept", i), cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(provider.String())}))
		}
	}
	return tfconfig.Files{"kops-adopt_providers_override.tf": file.Bytes()}
}

// Each program has a default registry of its own, and takes the other's entries for other providers.
func (d *Directory) isOtherProgramsEntry(address tfaddr.Provider) bool {
	if d.program.tool.OpenTofu {
		return address.Hostname == tfaddr.DefaultProviderRegistryHost && address.Namespace == "hashicorp"
	}
	return address.Hostname == openTofuRegistry
}

func (d *Directory) packageDir(p lockedProvider) string {
	return filepath.Join(d.inDataDir("providers"), p.address.String(), p.version, runtime.GOOS+"_"+runtime.GOARCH)
}

// Providers lists the providers that the lock file names.
func (d *Directory) Providers() []port.Provider {
	var providers []port.Provider
	for _, locked := range d.lockedProviders() {
		provider := port.Provider{Address: locked.address}
		if parsed, err := version.NewVersion(locked.version); err == nil {
			provider.Major = parsed.Segments()[0]
		}
		providers = append(providers, provider)
	}
	return providers
}

// checksumsMatch checks the installed providers against the lock file.
//
// Terraform does that at the start of every command, which for the AWS provider takes over a second. Once the same
// check has passed here, the sandbox gets a lock file without checksums; if it has not, the real one.
func (d *Directory) checksumsMatch() bool {
	for _, provider := range d.lockedProviders() {
		dir, err := filepath.EvalSymlinks(d.packageDir(provider))
		if err != nil || len(provider.hashes) == 0 {
			return false
		}
		sum, err := dirhash.HashDir(dir, "", dirhash.Hash1)
		if err != nil || !slices.Contains(provider.hashes, sum) {
			return false
		}
	}
	return true
}

// dropChecksums takes the checksums of the verified providers out of a mirror's lock file.
func (d *Directory) dropChecksums(w workdir) error {
	content, _ := os.ReadFile(filepath.Join(w.dir, lockFile))
	file, diags := hclwrite.ParseConfig(content, lockFile, hcl.InitialPos)
	if len(content) == 0 || diags.HasErrors() {
		return nil // Terraform will say what is wrong with it
	}
	for _, provider := range d.lockedProviders() {
		if block := file.Body().FirstMatchingBlock("provider", []string{provider.address.String()}); block != nil {
			block.Body().RemoveAttribute("hashes")
		}
	}
	return w.write(tfconfig.Files{lockFile: file.Bytes()})
}
