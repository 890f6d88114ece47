//go:build shared

package oracle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/review/compare"
)

func clustersOf(t *testing.T, prod, staging string) []compare.Input {
	t.Helper()
	return []compare.Input{inputIn(t, shared("clusters", "full-1.36", prod)), inputIn(t, shared("clusters", "full-1.36", staging))}
}

func TestSharedGoldenComparison(t *testing.T) {
	var text strings.Builder
	both := clustersOf(t, "tf", "staging")
	for _, d := range compare.Clusters(both[0], both[1]).Differences() {
		fmt.Fprintf(&text, "%-16s %-25s %s\n", d.Topic, d.Subject, d.Text)
	}
	requireGolden(t, "full-1.36/prod-vs-staging", text.String())
}

func TestSharedSameChange(t *testing.T) {
	const (
		version = "Kubernetes: 1.34.7 vs 1.35.5"
		addon   = "Add-ons aws-ebs-csi-driver: CSIDriver ebs.csi.aws.com differs"
		image   = "Instance groups nodes-a: image ami-785db401 vs ami-1e749f67"
		podsOfA = "Instance groups nodes-a: kubelet.maxPods unset vs 60"
		podsOfB = "Instance groups nodes-b: kubelet.maxPods unset vs 60"
	)
	then := clustersOf(t, "tf", "staging")
	for prod, missing := range map[string][]string{
		"tf-promoted":  nil,
		"tf-k8s-minor": {image, podsOfA, podsOfB},
		"tf-image":     {version, podsOfA, podsOfB, addon},
		"tf-kubelet":   {version, image, addon},
	} {
		t.Run(prod, func(t *testing.T) {
			requireDifferences(t, compare.Between(clustersOf(t, prod, "staging-next"), then), missing...)
		})
	}
	t.Run("new key pairs", func(t *testing.T) {
		requireDifferences(t, compare.Between(clustersOf(t, "tf-rotate-ca-promote", "staging"), then))
	})
	t.Run("a password", func(t *testing.T) {
		requireDifferences(t, compare.Between(clustersOf(t, "tf-containerd-secret", "staging"), then),
			"Settings: containerd.configAdditions is set only in prod.example.com")
	})
}
