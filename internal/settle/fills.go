package settle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Evidence lists what Fills has to read from AWS.
func (s *Settler) Evidence(mapping model.Mapping) []model.Listing {
	var listings []model.Listing
	for _, resource := range settled(mapping) {
		if catalog.Family(resource.Address.Type) != catalog.ObjectType {
			continue
		}
		if _, set := s.text(resource, "content"); set && lacks(resource, "content") {
			listings = append(listings, listingOf(resource, catalog.ObjectBody))
		}
		if acl, set := s.acl(resource); set && lacks(resource, "acl") {
			listings = append(listings, listingOf(resource, catalog.ObjectACL))
			if strings.HasPrefix(acl, "bucket-owner-") {
				listings = append(listings, listingOf(resource, catalog.BucketACL))
			}
		}
	}
	return listings
}

func lacks(resource model.Resource, attribute string) bool {
	return resource.Imports() || resource.Entry.Attributes[attribute] == ""
}

func listingOf(resource model.Resource, source string) model.Listing {
	listing := model.Listing{Provider: resource.Declared.Provider, Source: source, Scope: resource.Object.Scope}
	if source == catalog.BucketACL {
		listing.Scope.Name = ""
	}
	return listing
}

// Fills returns values for the attributes that the state leaves unset. Each is either verified against AWS,
// or a setting of the provider that AWS never sees. A fill's address is the one that the state has.
func (s *Settler) Fills(mapping model.Mapping, unset map[model.Address][]string, evidence model.Inventory) []model.Fill {
	var fills []model.Fill
	for _, resource := range settled(mapping) {
		address := resource.Address
		if !resource.Imports() {
			address = resource.Entry.Address
		}
		fill := func(attribute string, value cty.Value, how string) {
			if slices.Contains(unset[address], attribute) {
				fills = append(fills, model.Fill{Address: address, Attribute: attribute, Value: value, Evidence: how})
			}
		}

		defaults := catalog.Lookup(resource.Address.Type).Defaults
		for _, attribute := range slices.Sorted(maps.Keys(defaults)) {
			fill(attribute, defaults[attribute], "the provider's default, for a setting that AWS never sees")
		}
		if key, verified := s.verifiedKey(resource); verified {
			fill("public_key", cty.StringVal(key), "equal to the live public key")
		}
		if catalog.Family(resource.Address.Type) != catalog.ObjectType {
			continue
		}
		live := func(source string) model.Attributes {
			if objects := evidence[listingOf(resource, source)].Objects; len(objects) == 1 {
				return objects[0].Attributes
			}
			return nil
		}
		if content, set := s.text(resource, "content"); set && sameBytes(content, live(catalog.ObjectBody)) {
			fill("content", cty.StringVal(content), "the live object has the same bytes")
		}
		if acl, set := s.acl(resource); set && isCanned(acl, live(catalog.ObjectACL), live(catalog.BucketACL)["owner"]) {
			fill("acl", cty.StringVal(acl), "the live object has the same grants")
		}
	}
	return fills
}

func (s *Settler) text(resource model.Resource, attribute model.Path) (string, bool) {
	value, err := s.values.Value(resource.Address, attribute)
	if err != nil || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// acl returns the canned ACL that Terraform will want. The older resource type has a default.
func (s *Settler) acl(resource model.Resource) (string, bool) {
	if value, err := s.values.Value(resource.Address, "acl"); err == nil && value.IsNull() && resource.Address.Type != catalog.ObjectType {
		return "private", true
	}
	return s.text(resource, "acl")
}

func sameBytes(content string, live model.Attributes) bool {
	return live["sha256"] == fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// isCanned reports whether an object's grants, each "GRANTEE PERMISSION", are exactly those of a canned ACL.
func isCanned(acl string, live model.Attributes, bucketOwner string) bool {
	further, known := map[string][]string{
		"private":                   nil,
		"public-read":               {"AllUsers READ"},
		"public-read-write":         {"AllUsers READ", "AllUsers WRITE"},
		"authenticated-read":        {"AuthenticatedUsers READ"},
		"bucket-owner-read":         {bucketOwner + " READ"},
		"bucket-owner-full-control": {bucketOwner + " FULL_CONTROL"},
	}[acl]
	if strings.HasPrefix(acl, "bucket-owner-") && bucketOwner == live["owner"] {
		further = nil
	}
	return known && live != nil && slices.Equal(sortedSet(append(further, live["owner"]+" FULL_CONTROL")), sortedSet(live.List("grants")))
}

// verifiedKey returns a key pair's public key as the provider stores it, if it is the live one. Comments do not count.
func (s *Settler) verifiedKey(resource model.Resource) (string, bool) {
	if resource.Address.Type != catalog.KeyPairType {
		return "", false
	}
	text, _ := s.text(resource, "public_key")
	declared, live := parseKey(text), parseKey(resource.Object.Attributes["public_key"])
	return strings.TrimSpace(text), declared != nil && live != nil && bytes.Equal(declared.Marshal(), live.Marshal())
}

func lacksKey(resource model.Resource) bool {
	return lacks(resource, "public_key") && !resource.Declared.Ignores("public_key")
}

func (s *Settler) checkKey(resource model.Resource) *model.Finding {
	if _, verified := s.verifiedKey(resource); verified || resource.Address.Type != catalog.KeyPairType || !lacksKey(resource) {
		return nil
	}
	text, _ := s.text(resource, "public_key")
	return model.Errorf(model.CodeKeyDiffers, "Terraform would replace it: public_key is %s in AWS and %s in the configuration.",
		fingerprint(resource.Object.Attributes["public_key"]), fingerprint(text)).At(resource.Address).
		Fixf("Generate the configuration with the key that the cluster has (`kops get sshpublickeys`), and leave data/ as kOps wrote it.")
}

func parseKey(text string) ssh.PublicKey {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil
	}
	return key
}

func fingerprint(text string) string {
	if key := parseKey(text); key != nil {
		return ssh.FingerprintSHA256(key)
	}
	return "not a readable OpenSSH key"
}

func tagJSON(key, value string) string {
	text, _ := json.Marshal([]struct{ Key, Value string }{{key, value}})
	return string(text)
}
