//go:build shared

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var objectBlock = regexp.MustCompile(`(?s)resource "aws_s3_\w*object" .*?\n  bucket += "(.*?)".*?\n  key += "(.*?)"`)

func TestSharedPolicyCoversEveryObjectOfKops(t *testing.T) {
	t.Parallel()
	names := must(filepath.Glob(shared("clusters", "*", "tf*", "kubernetes.tf")))(t)
	equal(t, "there are configurations", len(names) > 0, true)
	for _, name := range names {
		var objects []string
		for _, block := range objectBlock.FindAllStringSubmatch(string(must(os.ReadFile(name))(t)), -1) {
			objects = append(objects, block[1]+"/"+block[2])
		}
		folderOf := func(file string) string {
			if i := slices.IndexFunc(objects, func(object string) bool { return strings.HasSuffix(object, file) }); i >= 0 {
				return strings.TrimSuffix(objects[i], file)
			}
			return "no/folder"
		}
		folder := folderOf("/cluster-completed.spec")

		var patterns []string
		for _, grant := range documentedGrants(t, filepath.Dir(folder), filepath.Base(folder), folderOf("/openid/v1/jwks")) {
			if resource, isRead := strings.CutPrefix(grant, "s3:GetObject arn:aws:s3:::"); isRead {
				patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(resource), `\*`, ".*"))
			}
		}
		allowed := regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
		for _, object := range slices.DeleteFunc(slices.Clone(objects), allowed.MatchString) {
			t.Errorf("%s: the policy does not cover %s", name, object)
		}
	}
}
