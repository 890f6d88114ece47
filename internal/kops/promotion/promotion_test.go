package promotion

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
)

const staging = `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: staging.example.com
spec:
  # The version is raised in staging first.
  kubernetesVersion: 1.34.7
  networkCIDR: 10.1.0.0/16
  kubelet:
    maxPods: 50 # as the range allows
  subnets:
  - {name: us-east-1a, type: Private, zone: us-east-1a}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  labels:
    kops.k8s.io/cluster: staging.example.com
  name: nodes
spec:
  role: Node
  maxSize: 2
  taints:
  - a=b:NoSchedule
  subnets: [us-east-1a]
`

var production = strings.NewReplacer("staging.", "prod.", "10.1.", "10.2.", "us-east-1a", "eu-west-1b", "maxSize: 2", "maxSize: 9").Replace(staging)

func specOf(t *testing.T, text string) spec.Spec {
	t.Helper()
	s, err := spec.Read([]spec.File{{Name: spec.FileName, Content: []byte(text)}}, nil)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return s
}

// promote returns the target's text afterwards, less the mark, and what became of each change.
func promote(t *testing.T, base, source, target string, take ...string) (text string, items []Item) {
	t.Helper()
	before := specOf(t, target)
	result := Merge(Input{Base: specOf(t, base), Source: specOf(t, source), Target: before, Take: take})
	mark := Mark{"staging.example.com", "a", "b"}
	files, err := Write(map[string][]byte{spec.FileName: []byte(target)}, before, result.Target, mark)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(mark.String()+"\r?\n").ReplaceAllString(string(files[spec.FileName]), ""), result.Items
}

func TestWhatIsCarried(t *testing.T) {
	const secret = "  containerd:\n    configAdditions:\n      password: SECRET\n"
	for name, test := range map[string]struct {
		from, to string
		take     []string
		want     Outcome
	}{
		"a version":          {"1.34.7", "1.35.5", nil, Carried},
		"a setting":          {"maxPods: 50", "maxPods: 60", nil, Carried},
		"a taint":            {"  - a=b:NoSchedule\n", "  - a=b:NoSchedule\n  - c=d:NoSchedule\n", nil, Carried},
		"a size":             {"maxSize: 2", "maxSize: 3", nil, Left},
		"a range":            {"10.1.0.0", "10.3.0.0", nil, Left},
		"a secret":           {"---\n", secret + "---\n", nil, Left},
		"a secret, if taken": {"---\n", secret + "---\n", []string{"containerd"}, Carried},
	} {
		got, items := promote(t, staging, strings.Replace(staging, test.from, test.to, 1), production, test.take...)
		want := production
		if test.want == Carried {
			want = strings.Replace(production, test.from, test.to, 1)
		}
		if len(items) != 1 || items[0].Outcome != test.want || got != want || strings.Contains(fmt.Sprint(items), "SECRET") {
			t.Errorf("%s: got %+v and\n%s", name, items, got)
		}
	}
}

func TestThirdValueIsAConflict(t *testing.T) {
	_, items := promote(t, staging, strings.Replace(staging, "50", "60", 1), strings.Replace(production, "50", "70", 1))
	if want := (Item{"kubelet.maxPods", "", "kubelet.maxPods 50 -> 60", Conflict, "the target has 70"}); !slices.Equal(items, []Item{want}) {
		t.Errorf("got %+v", items)
	}
}

func TestNewGroupGetsTheTargetsNameAndSubnets(t *testing.T) {
	_, group, _ := strings.Cut(strings.Replace(staging, "name: nodes", "name: batch", 1), "---\n")
	got, _ := promote(t, staging, staging+"---\n"+group, production)
	if !strings.HasPrefix(got, production) || !strings.Contains(got, "name: batch") || strings.Contains(got, "staging.example") || strings.Contains(got, "us-east") {
		t.Error(got)
	}
	if back, _ := promote(t, staging+"---\n"+group, staging, got); back != production {
		t.Errorf("its removal leaves:\n%s", back)
	}
}

func TestLineEndsAndTheByteOrderMarkStay(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(production, "\n", "\r\n")
	if got, _ := promote(t, staging, strings.Replace(staging, "1.34.7", "1.35.5", 1), saved); got != strings.Replace(saved, "1.34.7", "1.35.5", 1) {
		t.Errorf("got %q", got)
	}
}

// edited sets or removes a few settings at random.
func edited(t *testing.T, random *rand.Rand, text string) string {
	paths := [][]string{{"kubelet", "maxPods"}, {"kubelet", "logLevel"}, {"kubelet"}, {"a", "b", "c"}, {"a", "d"}, {"maxSize"}, {"taints"}, {"networkCIDR"}}
	values, _ := settings.Parse("all: [1, 2, true, text, [x], [x, z], {b: 1}, [{name: n, v: 1}], [{name: n, v: 2}, {name: m}]]")
	var documents []string
	for _, d := range specOf(t, text).Documents {
		tree := d.Tree
		for range random.IntN(4) {
			choices := append(slices.Clone(values[0].At("all").Items()), nil)
			tree = tree.Put(choices[random.IntN(len(choices))], append([]string{"spec"}, paths[random.IntN(len(paths))]...)...)
		}
		documents = append(documents, tree.YAML())
	}
	return strings.Join(documents, "---\n")
}

func TestPromotingTwiceIsPromotingOnceAndChangesNothingElse(t *testing.T) {
	changed := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		base := edited(t, random, staging)
		source, target := edited(t, random, base), edited(t, random, strings.ReplaceAll(base, "staging.", "prod."))
		once, _ := promote(t, base, source, target)
		if twice, _ := promote(t, base, source, once); twice != once {
			t.Fatalf("seed %d: once gives\n%s\nand twice\n%s", seed, once, twice)
		}
		for _, was := range specOf(t, target).Documents {
			in := func(text string) *settings.Tree { return specOf(t, text).OfKind(was.Kind())[0].Tree }
			for _, difference := range settings.Diff(was.Tree, in(once)) {
				changed++
				overlaps := func(other settings.Difference) bool {
					common := min(len(other.Path), len(difference.Path))
					return slices.Equal(other.Path[:common], difference.Path[:common])
				}
				if !slices.ContainsFunc(settings.Diff(in(base), in(source)), overlaps) {
					t.Fatalf("seed %d: %s changes only in the target", seed, difference.Path)
				}
			}
		}
	}
	if changed < 200 {
		t.Errorf("only %d values were carried", changed)
	}
}
