package terraform

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"golang.org/x/mod/sumdb/dirhash"
)

// lockedProvider is an entry of the dependency lock file.
type lockedProvider struct {
	address, version string
	hashes           []string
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
	file, diags := hclsyntax.ParseConfig(content, lockFile, hcl.InitialPos)
	if diags.HasErrors() || gohcl.DecodeBody(file.Body, nil, &lock).HasErrors() {
		return nil
	}
	// Each program has a default registry of its own, and takes the other's entries for other providers.
	foreign := ".opentofu.org/"
	if d.binary.OpenTofu {
		foreign = ".terraform.io/hashicorp/"
	}
	var providers []lockedProvider
	for _, p := range lock.Providers {
		if !strings.Contains(p.Address, foreign) {
			providers = append(providers, lockedProvider{p.Address, p.Version, p.Hashes})
		}
	}
	return providers
}

func (d *Directory) packageDir(p lockedProvider) string {
	versionDir := filepath.Join(d.layout.DataDir, "providers", p.address, p.version)
	return filepath.Join(versionDir, runtime.GOOS+"_"+runtime.GOARCH)
}

// Providers returns the source addresses of the installed providers, and the AWS provider's major version.
func (d *Directory) Providers() (addresses []string, awsMajor int) {
	for _, p := range d.lockedProviders() {
		addresses = append(addresses, p.address)
		if strings.HasSuffix(p.address, "/hashicorp/aws") {
			major, _, _ := strings.Cut(p.version, ".")
			awsMajor, _ = strconv.Atoi(major)
		}
	}
	return addresses, awsMajor
}

// Warm starts to check the providers against the lock file's checksums.
//
// Terraform does that at the start of every command, which for the AWS provider takes over a second. Once the same
// check has passed here, the working copy gets a lock file without checksums; if it has not, the real one.
func (d *Directory) Warm() {
	if d.verified != nil {
		return
	}
	d.verified = sync.OnceValue(func() bool {
		providers := d.lockedProviders()
		return len(providers) > 0 && !slices.ContainsFunc(providers, func(p lockedProvider) bool { return !d.matchesChecksum(p) })
	})
	go d.verified()
}

func (d *Directory) matchesChecksum(p lockedProvider) bool {
	dir, err := filepath.EvalSymlinks(d.packageDir(p))
	if err != nil {
		return false
	}
	sum, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	return err == nil && slices.Contains(p.hashes, sum)
}

// dropChecksums takes the checksums of the verified providers out of a working copy's lock file.
func (d *Directory) dropChecksums(s site) error {
	if d.Warm(); !d.verified() {
		return nil
	}
	name := filepath.Join(s.dir, lockFile)
	content, err := os.ReadFile(name)
	file, diags := hclwrite.ParseConfig(content, lockFile, hcl.InitialPos)
	if err != nil || diags.HasErrors() {
		return err
	}
	for _, p := range d.lockedProviders() {
		if block := file.Body().FirstMatchingBlock("provider", []string{p.address}); block != nil {
			block.Body().RemoveAttribute("hashes")
		}
	}
	return os.WriteFile(name, file.Bytes(), 0o600)
}
