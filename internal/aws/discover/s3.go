package discover

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// kopsFolder matches a key up to a folder of the state store that holds only kOps's files.
var kopsFolder = regexp.MustCompile(`^(.*/)?(addons|igconfig|instancegroup|manifests)/`)

// headSize is enough of a body for kops-version.txt.
const headSize = 128

var objectListers = map[string]lister{
	"aws_s3_object":      global(lister{batch: math.MaxInt32, list: (*clients).objects}),
	catalog.ObjectBody:   global(each((*clients).objectBody)),
	catalog.ObjectFolder: global(each((*clients).objectFolder)),
	catalog.ObjectACL:    global(each((*clients).objectACL)),
	catalog.BucketACL:    global(each((*clients).bucketOwner)),
}

func (c *clients) objects(ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
	groups := map[string][]cloud.Scope{}
	for _, scope := range scopes {
		group := scope.Parent + "/" + listedWith(scope.Name)
		groups[group] = append(groups[group], scope)
	}
	var objects []cloud.Object
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		bucket := groups[name][0].Parent
		existing, err := c.existingObjects(ctx, bucket, slices.Sorted(slices.Values(mapped(groups[name], nameOf))))
		if unless(err, "NoSuchBucket") != nil {
			return nil, err
		}
		objects = append(objects, existing...)
	}
	return objects, nil
}

// listedWith returns the folder whose keys share a listing, or else the key itself. A wider listing would walk
// etcd's backups, which lie between kOps's files and are many thousands.
func listedWith(key string) string {
	folder := kopsFolder.FindString(key)
	if folder == "" || strings.Contains(key[len(folder):], "backups/") {
		return key
	}
	return folder
}

// existingObjects returns what the bucket holds at some sorted keys.
func (c *clients) existingObjects(ctx context.Context, bucket string, wanted []string) ([]cloud.Object, error) {
	input := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: aws.String(commonPrefix(wanted[0], wanted[len(wanted)-1]))}
	var existing []cloud.Object
	for pages := s3.NewListObjectsV2Paginator(c.s3, input); len(wanted) > 0 && pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			// S3 lists in byte order, so a wanted key that has been passed is not there.
			for key := text(object.Key); len(wanted) > 0 && wanted[0] <= key; wanted = wanted[1:] {
				if wanted[0] == key {
					attributes := texts{"bucket": bucket, "key": key, "etag": strings.Trim(text(object.ETag), `"`)}
					existing = append(existing, described(cloud.Scope{Parent: bucket, Name: key}, attributes))
				}
			}
		}
	}
	return existing, nil
}

func commonPrefix(a, b string) string {
	for i, r := range a {
		if !strings.HasPrefix(b[i:], string(r)) {
			return a[:i]
		}
	}
	return a
}

// objectBody hashes the bytes: under SSE-KMS, the ETag is no digest of them.
func (c *clients) objectBody(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	object, err := c.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &scope.Parent, Key: &scope.Name})
	if err != nil {
		return nil, unless(err, "NoSuchKey")
	}
	digest := sha256.New()
	head, headErr := io.ReadAll(io.TeeReader(io.LimitReader(object.Body, settings.MaxSize), digest))
	_, restErr := io.Copy(digest, object.Body)
	attributes := texts{"sha256": hex.EncodeToString(digest.Sum(nil)), "head": string(head[:min(len(head), headSize)])}
	if kopsfile.ParseKey(scope.Name).Kind.IsStoredSpec() {
		attributes["meaning"] = kopsfile.MeaningOfStored(string(head))
	}
	return []cloud.Object{{Attributes: attrs.OfStrings(attributes)}}, errors.Join(headErr, restErr, object.Body.Close())
}

// objectFolder gives the keys below a folder.
func (c *clients) objectFolder(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	var objects []cloud.Object
	for pages := s3.NewListObjectsV2Paginator(c.s3, &s3.ListObjectsV2Input{Bucket: &scope.Parent, Prefix: &scope.Name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, unless(err, "NoSuchBucket")
		}
		for _, object := range page.Contents {
			objects = append(objects, cloud.Object{ID: text(object.Key)})
		}
	}
	return objects, nil
}

func (c *clients) objectACL(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	acl, err := c.s3.GetObjectAcl(ctx, &s3.GetObjectAclInput{Bucket: &scope.Parent, Key: &scope.Name})
	if err != nil || acl.Owner == nil {
		return nil, unless(err, "NoSuchKey")
	}
	var grants []string
	for _, grant := range acl.Grants {
		grantee := "unknown"
		if grant.Grantee != nil {
			grantee = path.Base(text(grant.Grantee.ID) + text(grant.Grantee.URI))
		}
		grants = append(grants, grantee+" "+string(grant.Permission))
	}
	attributes := attrs.Attributes{"owner": cty.StringVal(text(acl.Owner.ID)), "grants": attrs.ListOf(grants...)}
	return []cloud.Object{{Attributes: attributes}}, nil
}

func (c *clients) bucketOwner(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	acl, err := c.s3.GetBucketAcl(ctx, &s3.GetBucketAclInput{Bucket: &scope.Parent})
	if err != nil || acl.Owner == nil {
		return nil, err
	}
	return []cloud.Object{{Attributes: attrs.OfStrings(texts{"owner": text(acl.Owner.ID)})}}, nil
}
