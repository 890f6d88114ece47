package kopsfile

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// NodeConfig is nodeupconfig.yaml: what the nodes of one group run.
type NodeConfig struct {
	Kubernetes string // may be shown
	// Settings are all the rest, under the names that the cluster's spec has for them.
	Settings *settings.Tree
	Assets   []Asset
	Keysets  map[string]Keyset
}

// Asset is a program that a node downloads. Name and Version may be shown.
type Asset struct {
	Name, Version string
	Source        Digest // of its checksum and its URLs
}

// Keyset is a certificate authority, or the keys of service accounts.
type Keyset struct {
	Primary string   // the ID of the key pair that signs
	Trusted []string // the IDs of those that are accepted; for a bare public key, which has none, its digest
}

// ServiceAccountKeys names the keyset that signs the tokens of pods.
const ServiceAccountKeys = "service-account"

// specNames say where the cluster's spec has a section of a node configuration.
var specNames = map[string]string{
	"KubeletConfig": "kubelet", "KubeProxy": "kubeProxy", "containerdConfig": "containerd", "Docker": "docker",
	"KubeAPIServer": "kubeAPIServer", "KubeControllerManager": "kubeControllerManager", "KubeScheduler": "kubeScheduler",
	"Hooks": "hooks", "FileAssets": "fileAssets", "ClusterDNSDomain": "clusterDNSDomain", "DNSZone": "dnsZone",
	"Authentication": "authentication", "SysctlParameters": "sysctlParameters", "Networking": "networking",
}

// ReadNodeConfig reads it.
func ReadNodeConfig(content string) (NodeConfig, bool) { return nodeConfigIn(document(content)) }

// ConfigHash is the hash by which a boot script names a node configuration. It is of the bytes, unless a checkout has
// converted all line ends, which is a finding of its own.
func ConfigHash(content string) string {
	if IsAllCRLF(content) {
		content = withUnixLines(content)
	}
	hash := sha256.Sum256([]byte(content))
	return base64.StdEncoding.EncodeToString(hash[:])
}

func nodeConfigIn(file *settings.Tree) (NodeConfig, bool) {
	sections := file.Members()
	for _, outer := range []string{"APIServerConfig", "ControlPlaneConfig"} {
		delete(sections, outer)
		maps.Copy(sections, file.At(outer).Members())
	}
	config := NodeConfig{Assets: assetsIn(sections["Assets"]), Keysets: keysetsIn(sections)}
	config.Kubernetes = Version(sections["KubernetesVersion"].Text())
	for _, asset := range config.Assets {
		if asset.Name == "kubelet" { // older files say it only there
			config.Kubernetes = cmp.Or(config.Kubernetes, asset.Version)
		}
	}
	if Version(sections["KubernetesVersion"].Text()) != "" {
		delete(sections, "KubernetesVersion")
	}
	for _, taken := range []string{"Assets", "CAs", "KeypairIDs", "ServiceAccountPublicKeys"} {
		delete(sections, taken)
	}

	networking := sections["Networking"].Members()
	for _, key := range []string{"nonMasqueradeCIDR", "serviceClusterIPRange"} {
		sections[key] = networking[key]
		delete(networking, key)
	}
	if sections["Networking"] != nil {
		sections["Networking"] = settings.Mapping(networking)
	}
	renamed := map[string]*settings.Tree{}
	for key, section := range sections {
		renamed[cmp.Or(specNames[key], key)] = section
	}
	config.Settings = settings.Mapping(renamed)
	return config, file.At("KubeletConfig") != nil || len(config.Assets) > 0
}

var (
	knownAssets = regexp.MustCompile(`kubelet|kubectl|containerd|runc|cni-plugins|crictl|nerdctl|docker|` +
		`ecr-credential-provider|auth-provider-gcp|mounter|protokube|channels`)
	assetVersion = regexp.MustCompile(`\d{1,4}\.\d{1,4}\.\d{1,4}(-(alpha|beta|rc)\.\d{1,3})?`)
)

// assetsIn reads entries of the form CHECKSUM@URL,MIRROR. A URL may hold a password, so only its path is looked at.
func assetsIn(byArchitecture *settings.Tree) []Asset {
	entries := map[Asset]string{}
	var assets []Asset
	for _, architecture := range byArchitecture.Keys() {
		for _, entry := range byArchitecture.At(architecture).Texts() {
			_, locations, _ := strings.Cut(entry, "@")
			first, _, _ := strings.Cut(locations, ",")
			asset := Asset{Name: "another program"}
			if location, err := url.Parse(first); err == nil && knownAssets.MatchString(path.Base(location.Path)) {
				asset = Asset{Name: knownAssets.FindString(path.Base(location.Path)), Version: assetVersion.FindString(location.Path)}
			}
			if entries[asset] == "" {
				assets = append(assets, asset)
			}
			digest := digestOf(entries[asset] + entry)
			entries[asset] = string(digest[:])
		}
	}
	for i, asset := range assets {
		assets[i].Source = Digest([]byte(entries[asset]))
	}
	return assets
}

func keysetsIn(sections map[string]*settings.Tree) map[string]Keyset {
	keysets := map[string]Keyset{}
	primaries, authorities := sections["KeypairIDs"], sections["CAs"]
	for _, name := range words.Union(primaries.Keys(), authorities.Keys()) {
		bundle := authorities.At(name)
		if name == ServiceAccountKeys {
			bundle = sections["ServiceAccountPublicKeys"]
		}
		keysets[name] = Keyset{Primary: primaries.At(name).Text(), Trusted: idsIn(bundle.Text())}
	}
	return keysets
}

// idsIn returns the IDs of the key pairs in a PEM bundle. kOps uses a certificate's serial number.
func idsIn(bundle string) []string {
	var ids []string
	for block, rest := pem.Decode([]byte(bundle)); block != nil; block, rest = pem.Decode(rest) {
		id := fmt.Sprintf("%x", sha256.Sum256(block.Bytes))
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			id = certificate.SerialNumber.String()
		}
		ids = append(ids, id)
	}
	return ids
}

// Equal reports whether two keysets sign with the same key pair, and trust the same.
func (k Keyset) Equal(other Keyset) bool {
	return k.Primary == other.Primary && slices.Equal(k.Trusted, other.Trusted)
}

// WasUnknownTo reports whether the key pair that signs is surely one that an earlier keyset did not trust.
func (k Keyset) WasUnknownTo(earlier Keyset) bool {
	if k.Primary == earlier.Primary || len(earlier.Trusted) == 0 {
		return false
	}
	if slices.Contains(k.Trusted, k.Primary) {
		return !slices.Contains(earlier.Trusted, k.Primary)
	}
	// Bare public keys have no IDs. But if only one was trusted, that was the old primary's.
	return len(earlier.Trusted) == 1
}

// Distrusts reports whether the key pair that signs in an earlier keyset is surely not among those that are trusted.
func (k Keyset) Distrusts(earlier Keyset) bool {
	if slices.Contains(earlier.Trusted, earlier.Primary) {
		return !slices.Contains(k.Trusted, earlier.Primary)
	}
	_, lost := words.Compare(earlier.Trusted, k.Trusted)
	return len(lost) > 0 && len(lost) == len(earlier.Trusted)
}
