//go:build kops

package oracle

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/account"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// fieldsOf returns the paths to the leaves of an OpenAPI schema.
func fieldsOf(schema *settings.Tree, path []string) [][]string {
	if items := schema.At("items"); items != nil {
		return fieldsOf(items, path)
	}
	properties := schema.At("properties")
	if len(properties.Keys()) == 0 {
		return [][]string{path}
	}
	var fields [][]string
	for _, key := range properties.Keys() {
		fields = append(fields, fieldsOf(properties.At(key), append(slices.Clip(path), key))...)
	}
	return fields
}

func TestKopsSchemaIsClassified(t *testing.T) {
	var fields [][]string
	for _, kind := range []string{"clusters", "instancegroups"} {
		content, err := os.ReadFile(release(t, lab.NewKops()).Source("k8s", "crds", "kops.k8s.io_"+kind+".yaml"))
		documents, isRead := settings.Parse(string(content))
		if !isRead {
			t.Fatalf("the schema of %s cannot be read: %v", kind, err)
		}
		own := fieldsOf(documents[0].At("spec", "versions").Items()[0].Get("schema.openAPIV3Schema.properties.spec"), nil)
		t.Logf("%d fields of %s", len(own), kind)
		fields = append(fields, own...)
	}
	for _, field := range fields {
		if account.Reason(field) == "" {
			t.Errorf("%s is not classified", strings.Join(field, "."))
		}
	}

	// A path that is misspelt would leave its field to the section's default.
	for _, path := range account.ClassifiedPaths() {
		keys := strings.Split(path, ".")
		fits := func(field []string) bool {
			common := min(len(field), len(keys))
			return slices.EqualFunc(keys[:common], field[:common], func(key, name string) bool { return key == name || key == "*" })
		}
		if !slices.ContainsFunc(fields, fits) {
			t.Errorf("the schema has no %s", path)
		}
	}
}
