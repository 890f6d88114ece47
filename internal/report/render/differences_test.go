package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/review/compare"
)

func TestDifferences(t *testing.T) {
	differences := []compare.Difference{
		{Topic: "Kubernetes", Text: "1.34.7 vs 1.35.5"},
		{Topic: "Instance groups", Subject: "a", Text: "size 3 to 6 vs 1 to 2"},
		{Topic: "Instance groups", Subject: "a", Text: "image ami-1 vs ami-2"},
		{Topic: "Instance groups", Subject: "b", Text: "size 3 to 6 vs 1 to 2"},
		{Topic: "Firewall", Subject: "nodes", Text: "accepts: 198.51.100.0/24 on tcp 22 only in <prod>, " +
			"and 203.0.113.0/24 on tcp 22 only in staging"},
	}
	const want = `prod vs staging

  Kubernetes        1.34.7 vs 1.35.5
  Instance groups
    a and b         size 3 to 6 vs 1 to 2
    a               image ami-1 vs ami-2
  Firewall
    nodes           accepts: 198.51.100.0/24 on tcp 22 only in <prod>, and
                    203.0.113.0/24 on tcp 22 only in staging
`
	var p page
	p.differences("prod", "staging", differences)
	if diff := cmp.Diff(want, p.String()); diff != "" {
		t.Error(diff)
	}

}
