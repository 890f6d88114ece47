package spec

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	cluster = `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: a.example.com
spec:
  kubelet:
    anonymousAuth: false
    maxPods: 50
  masterKubelet:
    anonymousAuth: false
    maxPods: 50
`
	group = `apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
spec:
  role: Node
`
	whole = cluster + "---\n" + group
)

func read(texts ...string) (Spec, error) {
	var files []File
	for i, text := range texts {
		files = append(files, File{fmt.Sprint(i, ".yaml"), []byte(text)})
	}
	return Read(files, nil)
}

func digestOf(t *testing.T, texts ...string) string {
	t.Helper()
	s, err := read(texts...)
	if err != nil {
		t.Fatal(err)
	}
	return s.Digest()
}

func TestSpecIsTheSameHoweverItIsKept(t *testing.T) {
	anchored := strings.Replace(cluster, "kubelet:", "kubelet: &k", 1)
	anchored = anchored[:strings.Index(anchored, "  masterKubelet")] + "  masterKubelet: *k\n"
	for name, texts := range map[string][]string{
		"two files":       {group, cluster},
		"comments":        {"# Ours\n---\n" + strings.ReplaceAll(whole, "50", "50 # why") + "---\n"},
		"CRLF and a BOM":  {"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")},
		"anchors":         {anchored, group},
		"other YAML":      {whole, "kind: Kustomization\n", "{{ no YAML"},
		"and a template":  {whole, strings.Replace(cluster, "a.example.com", "{{ .name }}", 1)},
		"no last newline": {strings.TrimSpace(whole)},
	} {
		if digestOf(t, texts...) != digestOf(t, whole) {
			t.Errorf("%s: it is another spec", name)
		}
	}
}

func TestEveryEditChangesTheDigest(t *testing.T) {
	for _, edit := range [][2]string{{"50", "51"}, {"    anonymousAuth: false\n", ""}, {"role: Node", "role: Node\n  x: false"}, {"---\n" + group, ""}} {
		if digestOf(t, strings.Replace(whole, edit[0], edit[1], 1)) == digestOf(t, whole) {
			t.Errorf("%q is no edit", edit)
		}
	}
}

func TestBadSpecsNameTheirCause(t *testing.T) {
	for cause, text := range map[string]string{
		"cannot be read":      strings.Replace(whole, "  role", "\trole", 1),
		"repeats a key":       whole + "  role: Master\n",
		"conflict":            whole + "<<<<<<< HEAD\n  a: 1\n=======\n  a: 2\n>>>>>>> other\n",
		"another cluster":     strings.Replace(whole, "name: nodes", "name: nodes\n  labels: {kops.k8s.io/cluster: b.example.com}", 1),
		"group nodes twice":   whole + "---\n" + group,
		"two Clusters":        whole + "---\n" + cluster,
		"no file has its":     group,
		"missing, or is no n": strings.Replace(whole, "name: nodes", "name: ../config", 1),
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestRecordOfEachFormatOpens(t *testing.T) {
	content, err := os.ReadFile("../../../testdata/formats/record-1.tf")
	if err != nil {
		t.Fatal(err)
	}
	record, err := ReadRecord(content)
	if err != nil || record.Kops != "1.37.0" || !slices.Equal(record.Files, []string{"cluster.yaml"}) || record.Spec != digestOf(t, whole) {
		t.Errorf("got %+v, %v; the digest of its spec is %s", record, err, digestOf(t, whole))
	}
	if _, err := ReadRecord(bytes.Replace(content, []byte("format = 1"), []byte("format = 2"), 1)); !errors.Is(err, ErrLaterFormat) {
		t.Errorf("a later format gives %v", err)
	}
}
