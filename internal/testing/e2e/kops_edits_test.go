//go:build kops

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// object is a YAML mapping.
type object = map[string]any

// specEdit is an entry of testdata/edits.
type specEdit struct {
	Cluster, Nodes object
	ControlPlane   object `json:"control-plane"`
	First          *specEdit
	Want           diag.Code
	Says           string
}

func readEdits(t *testing.T, name string, least int) map[string]specEdit {
	t.Helper()
	var edits map[string]specEdit
	noError(t, yaml.UnmarshalStrict(must(os.ReadFile(filepath.Join(lab.Root(), "testdata", "edits", name)))(t), &edits))
	if len(edits) < least {
		t.Errorf("%s has only %d edits", name, len(edits))
	}
	return edits
}

func merged(target, patch any) any {
	members, isMapping := patch.(object)
	if !isMapping {
		return patch
	}
	if items, isList := target.([]any); isList {
		for i, item := range items {
			if own, isPatched := members[item.(object)["name"].(string)]; isPatched {
				items[i] = merged(item, own)
			}
		}
		return items
	}
	result, _ := target.(object)
	if result == nil {
		result = object{}
	}
	for key, member := range members {
		if result[key] = merged(result[key], member); member == nil {
			delete(result, key)
		}
	}
	return result
}

// patchSpec applies an edit to cluster.yaml, and has kOps render that.
func (s *site) patchSpec(edit specEdit) {
	s.t.Helper()
	var documents []string
	for i, text := range strings.Split(s.read("cluster.yaml"), "\n---\n") {
		var document object
		noError(s.t, yaml.Unmarshal([]byte(text), &document))
		merged(document["spec"], []object{edit.Cluster, edit.ControlPlane, edit.Nodes}[i])
		documents = append(documents, string(must(yaml.Marshal(document))(s.t)))
		s.write(".store/a.example.com/"+[]string{"config", "instancegroup/control-plane-us-east-1a", "instancegroup/nodes-us-east-1a"}[i], documents[i])
	}
	s.write("cluster.yaml", strings.Join(documents, "\n---\n"))
	s.sh(0, "rm -r data; timeout 60 kops --state file://$PWD/.store update cluster --target=terraform --out=. --create-kube-config=false")
}

func TestKopsEditsAreJudgedRightly(t *testing.T) {
	t.Parallel()
	base := madeByKops(t, lab.NewKops(), "a.example.com", "--dns", "public", "--topology", "private",
		"--admin-access", "198.51.100.0/24", "--ssh-access", "198.51.100.0/24")
	base.editSpec(`\z`, "").renderedByKops().commit("Adopt")

	judge := func(t *testing.T, edit specEdit) outcome {
		s := *base
		s.t, s.dir = t, t.TempDir()
		s.sh(0, "git clone -q "+base.dir+" .")
		if edit.First != nil {
			s.patchSpec(*edit.First)
			s.commit("First")
		}
		s.patchSpec(edit)
		return s.run(s.finish(s.command(s.binary, "diff")).status, "diff")
	}
	for name, edit := range readEdits(t, "routine.yaml", 40) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := judge(t, edit)
			isAlarm := func(f *diag.Finding) bool { return f.Code != diag.CodeRollingUpdate && f.Code != diag.CodeUnguarded }
			if alarms := o.Findings.Where(isAlarm); len(alarms) > 0 || o.Review == nil {
				t.Errorf("it is not shown, or not quiet:\n%s", o.stdout)
			}
		})
	}
	for name, edit := range readEdits(t, "harmful.yaml", 20) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if o := judge(t, edit); !strings.Contains(o.said(edit.Want), edit.Says) {
				t.Errorf("no %s says %q:\n%s", edit.Want, edit.Says, o.stdout)
			}
		})
	}
}
