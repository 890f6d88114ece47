package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

// hidingPlace is where a file can hold a password. In its text, $V stands for a value and $K for a key.
type hidingPlace struct{ files, after, text string }

const (
	atTheSpec   = `(?m)^spec:\n`
	atTheStart  = `^`
	inContainer = `(?m)^        name: cilium\n`
)

var hidingPlaces = []hidingPlace{
	{"*.spec", atTheSpec, "  fileAssets:\n  - {name: $V, $K: $V}\n"},
	{"*.spec", atTheSpec, "  hooks:\n  - execContainer: {image: $V, environment: {$K: $V}}\n"},
	{"*.spec", atTheSpec, "  egressProxy: {httpProxy: {host: $V, port: $V}}\n"},
	{"*.spec", atTheSpec, "  authentication: {oidc: {clientSecret: $V}}\n"},
	{"*.spec", atTheSpec, "  later: {password: $V, apiToken: [$V], accessKey: {inner: $V}, text: '$K'}\n"},
	{"*.spec", `(?m)^  containerd:\n`, "    configAdditions: {$K: $V}\n    configOverride: $V\n"},
	{"*.spec", `(?m)^  kubeAPIServer:\n`, "    env: [{name: $K, value: $V}]\n"},
	{"*.spec", `(?m)^  kubernetesVersion: `, "$K # "},
	{"*.spec", atTheSpec, "  broken: [$K: {$V\n"},
	{"nodeupconfig*", atTheStart, "FileAssets:\n- {content: $V, $K: $V}\nHooks:\n- - {manifest: $V, name: $K}\n"},
	{"nodeupconfig*", `(?m)^containerdConfig:\n`, "  configAdditions: {$K: $V}\n"},
	{"nodeupconfig*", `(?m)^  amd64:\n`, "  - $K@https://user:$K@mirror.example.com/$K/tool\n"},
	{"nodeupconfig*", `(?m)^KubeletConfig:\n`, "  bootstrapToken: $V\n"},
	{"user_data*", `(?m)^#!/bin/bash\n`, "export $K=$V\nexport http_proxy=http://user:$V@proxy\n"},
	{"user_data*", `(?m)^CloudProvider: aws\n`, "$K: $V\n"},
	{"user_data*", `(?m)^NODEUP_URL_AMD64=https://`, "user:$V@"},
	{"addon-cilium*", inContainer, "        env: [{name: $K, value: $V}]\n        args: [$V]\n        command: [$V]\n"},
	{"addon-cilium*", `(?m)^metadata:\n`, "  annotations: {$K: $V}\n"},
	{"addon-cilium*", atTheStart, "kind: Secret\nmetadata: {name: own}\nstringData: {$K: $V}\nspec: {containers: [{image: $V}]}\n---\n"},
	{"addon-cilium*", atTheStart, "kind: List\nitems: [{kind: Secret, data: {$K: $V}}]\n---\n"},
	{"etcd-main*", `(?m)^  - args:\n`, "    - --$K=$V\n"},
	{"etcd-main*", `(?m)^    name: etcd-manager\n`, "    env: [{name: $K, value: $V}]\n"},
	{"etcd-cluster-spec*", `\{`, `"$K": "$V",`},
	{"bootstrap-channel*", `(?m)^    name: networking.cilium.io\n`, "    $K: $V\n"},
	{"kops-version*", atTheStart, "$K"},
	{"discovery*", `\{`, `"$K": "$V",`},
}

// shapes are those of the values that are shown in other places. Each has a marker in it.
var shapes = []string{"word%d", "%d", "1.%d.0", "%dMi", "%ds", "registry.example.com/app:%d"}

// The marker is planted on both sides, and on each alone.
func TestNoPasswordReachesAnyOutput(t *testing.T) {
	for i, place := range hidingPlaces {
		t.Run(fmt.Sprint(i, " ", place.files), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, uint64(i)))
			plain := fixture().draft(t)
			for n, shape := range shapes {
				var markers []string
				planted := func() draft {
					marker := 100_000_000 + random.IntN(900_000_000)
					markers = append(markers, fmt.Sprint(marker))
					text := strings.NewReplacer("$V", fmt.Sprintf(shape, marker), "$K", fmt.Sprint("name", marker)).Replace(place.text)
					d := fixture().draft(t)
					d.regenerate(place.files, place.after, "${0}"+text)
					return d
				}
				sides := [][2]draft{{planted(), planted()}, {plain, planted()}, {planted(), plain}}[n%3]

				output := everyOutput(t, sides[0], sides[1])
				for _, marker := range markers {
					if at := strings.Index(output, marker); at >= 0 {
						t.Fatalf("a marker is shown: …%s", output[max(0, at-200):at+len(marker)])
					}
				}
			}
		})
	}
}

func everyOutput(t *testing.T, before, after draft) string {
	assessment := after.assess(before)
	if !slices.ContainsFunc(review.Of(assessment).Lines, func(line review.Line) bool { return len(line.Addresses) > 0 }) {
		t.Errorf("the change is not reviewed:\n%s", reviewText(assessment))
	}
	r := report.New("check")
	r.Plan, r.Review, r.SuggestedPolicy, r.Skipped = assessment.Plan, review.Of(assessment), assessment.SuggestedPolicy, assessment.NotChecked
	r.Add(assessment.Findings...)
	var output strings.Builder
	for _, format := range []render.Format{render.Text, render.JSON, render.Markdown, render.JUnit, render.SARIF, render.GitHub} {
		output.WriteString(rendered(r, format, true))
	}
	return output.String()
}
