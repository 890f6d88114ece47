package prove

import (
	"fmt"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

func TestPaired(t *testing.T) {
	plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2", "resource_changes": [
		{"address": "aws_vpc.right", "change": {"actions": ["no-op"], "before": {"id": "1"}}},
		{"address": "aws_vpc.wrong", "change": {"actions": ["no-op"], "before": {"id": "9"}}},
		{"address": "aws_vpc.gone", "change": {"actions": ["create"]}},
		{"address": "aws_vpc.shared", "change": {"actions": ["no-op"], "before": {"id": "4"}}},
		{"address": "aws_vpc.own", "change": {"actions": ["no-op"], "before": {"id": "4"}}}]}`))
	for i, name := range []string{"right", "wrong", "gone", "shared"} {
		row := match.Resource{Address: addrs.Address{Type: "aws_vpc", Name: name}, Status: match.StatusImport, Object: &cloud.Object{ID: fmt.Sprint(i + 1)}}
		if findings := unpaired(plan, match.Mapping{Resources: []match.Resource{row}}); findings.HasErrors() != (name != "right") {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}
