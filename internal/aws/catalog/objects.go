package catalog

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

const objectType = "aws_s3_object"

// The keys of the objects that kOps hands to Terraform, as IAM patterns. No other object needs to be read.
var (
	// StateStoreKeys are below the cluster's folder, which also holds its CA's keys, its secrets and etcd's backups.
	StateStoreKeys = []string{
		"addons/*", "backups/etcd/*/control/etcd-cluster-spec", "cluster-completed.spec", "clusteraddons/*", "config",
		"igconfig/*", "instancegroup/*", "kops-version.txt", "manifests/*",
	}
	// DiscoveryStoreKeys are below the store that publishes the issuer of service accounts.
	DiscoveryStoreKeys = []string{".well-known/openid-configuration", "openid/v1/jwks"}
)

var objects = []*Kind{
	objectKind(objectType, ""),
	objectKind("aws_s3_bucket_object", "private"),
}

func objectKind(resourceType, defaultACL string) *Kind {
	return &Kind{
		Type: resourceType, Family: objectType, Identity: "its bucket and key", ImportID: "BUCKET/KEY",
		Replacing: "bucket key",
		KeptUnset: "acl server_side_encryption",
		Find: func(s Subject) []Search {
			return []Search{{Scope: cloud.Scope{Parent: s.Text("bucket"), Name: objectKey(s.Text("key"))}}}
		},
		ID:            func(a attrs.Attributes) string { return a.Text("bucket") + "/" + objectKey(a.Text("key")) },
		InstanceGroup: groupOfObject,
		ClusterKey:    "key",
		Files:         []addrs.Path{"content"},
		UploadsFiles:  true,
		Pins:          []Pinnable{{Path: "acl", RejectsEmpty: true, Reason: "kOps 1.30.0 writes an empty ACL, which the provider rejects"}},
		Fills: []Fillable{
			{Attribute: "content", MayBeEmpty: true, Evidence: "the live object has the same bytes", Needs: needsBody, Verify: verifyContent},
			{Attribute: "acl", Default: defaultACL, Evidence: "the live object has the same grants", Needs: needsACL, Verify: verifyACL},
		},
		Shown: strings.Fields(`bucket key acl etag version_id source source_hash server_side_encryption kms_key_id
			bucket_key_enabled storage_class force_destroy cache_control content_type content_encoding content_language
			content_disposition checksum_algorithm object_lock_mode object_lock_legal_hold_status
			object_lock_retain_until_date`),
		Lists: of("s3", "ListBucket", "GetObject", "GetObjectAcl", "GetBucketAcl"),
		Reads: []string{"s3:GetObjectTagging", "kms:DescribeKey"},
	}
}

// objectKey drops leading slashes, as the provider does.
func objectKey(key string) string { return strings.TrimLeft(key, "/") }

func needsBody(_ string, object cloud.Scope) []cloud.Listing {
	return []cloud.Listing{{Source: ObjectBody, Scope: object}}
}

func verifyContent(declared string, live Live) (string, bool) {
	return declared, IsBody(declared, live.Needed[ObjectBody]) || isSameSpec(declared, live.Needed[ObjectBody])
}

// IsBody reports whether content is the body that an ObjectBody listing read.
func IsBody(content string, body attrs.Attributes) bool {
	return body.Text("sha256") == fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

func grantsBucketOwner(acl string) bool { return strings.HasPrefix(acl, "bucket-owner-") }

func needsACL(acl string, object cloud.Scope) []cloud.Listing {
	listings := []cloud.Listing{{Source: ObjectACL, Scope: object}}
	if grantsBucketOwner(acl) {
		listings = append(listings, cloud.Listing{Source: BucketACL, Scope: cloud.Scope{Parent: object.Parent}})
	}
	return listings
}

// verifyACL reports whether an object's grants, each "GRANTEE PERMISSION", are exactly those of a canned ACL.
func verifyACL(acl string, live Live) (string, bool) {
	owner, bucketOwner := live.Needed[ObjectACL].Text("owner"), live.Needed[BucketACL].Text("owner")
	wanted, isCanned := map[string][]string{
		"private":                   nil,
		"public-read":               {"AllUsers READ"},
		"public-read-write":         {"AllUsers READ", "AllUsers WRITE"},
		"authenticated-read":        {"AuthenticatedUsers READ"},
		"bucket-owner-read":         {bucketOwner + " READ"},
		"bucket-owner-full-control": {bucketOwner + " FULL_CONTROL"},
	}[acl]
	if grantsBucketOwner(acl) && bucketOwner == owner {
		wanted = nil
	}
	wanted = append(wanted, owner+" FULL_CONTROL")
	granted := live.Needed[ObjectACL].List("grants")
	slices.Sort(wanted)
	slices.Sort(granted)
	return acl, isCanned && slices.Equal(wanted, slices.Compact(granted))
}
