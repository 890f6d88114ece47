package model

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// planned takes the members of a JSON object for each side. With none for the second, the resource is deleted.
func planned(t *testing.T, address, before, after string) tfplan.Change {
	t.Helper()
	change := tfplan.Change{Address: Address(address), Action: tfplan.Update}
	var beforeErr, afterErr error
	change.Before, beforeErr = attrs.Parse([]byte("{" + before + "}"))
	change.After, afterErr = attrs.Parse([]byte("{" + after + "}"))
	if beforeErr != nil || afterErr != nil {
		t.Fatal(beforeErr, afterErr)
	}
	if change.Diffs = tfplan.Between(change.Before, change.After); after == "" {
		change.Action = tfplan.Delete
	} else if before == after {
		change.Action = tfplan.NoOp
	}
	return change
}

const (
	groupOfC    = `"name": "nodes.c", "launch_template": [{"id": "lt-1"}], "tag": [{"key": "KubernetesCluster", "value": "c"}]`
	theTemplate = `"id": "lt-1", "image_id": "ami-1", "monitoring": [{"enabled": true}], "vpc_security_group_ids": ["sg-1", "sg-2"]`
)

func TestReferencesAreResolved(t *testing.T) {
	m := Of(&tfplan.Plan{Changes: []tfplan.Change{
		planned(t, "aws_autoscaling_group.a", groupOfC, groupOfC),
		planned(t, "aws_launch_template.a", theTemplate, theTemplate),
		planned(t, "aws_security_group.a", `"id": "sg-1"`, ""),
	}}, cloud.Facts{Images: map[string]cloud.Image{"ami-1": {Exists: true}}})

	before, after := m.Clusters[0].Before.Group("nodes"), m.Clusters[0].After.Group("nodes")
	if !after.Template.To.Image.Exists.Value || before.SecurityGroups().Any(cluster.Gone) || !after.SecurityGroups().Any(cluster.Gone) {
		t.Errorf("got %+v, and then %+v", before.Template.To, after.Template.To)
	}
	if foreign := after.SecurityGroups()[1].To; foreign.Name != "sg-2" || foreign.Rules.IsKnown {
		t.Errorf("the foreign group is %+v", foreign)
	}
}

func TestReadsAreThoseThatWereMade(t *testing.T) {
	m := Of(&tfplan.Plan{Changes: []tfplan.Change{
		planned(t, "aws_autoscaling_group.a", groupOfC, groupOfC), planned(t, "aws_launch_template.a", theTemplate, theTemplate),
	}}, cloud.Facts{})
	for path, want := range map[string]bool{"image_id": true, "metadata_options": true, "monitoring.enabled": false, "placement": false} {
		if m.HasRead(Address("aws_launch_template.a"), path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
	if !m.HasResolved(Address("aws_autoscaling_group.a"), Address("aws_launch_template.a")) {
		t.Error("the group's template was not followed")
	}
}

// A table that does not change still lists, in a plan, the route that another resource deletes.
func TestDeletedEntryLeavesItsContainer(t *testing.T) {
	const (
		group  = groupOfC + `, "vpc_zone_identifier": ["subnet-1"]`
		table  = `"id": "rtb-1", "route": [{"cidr_block": "0.0.0.0/0"}, {"cidr_block": "10.9.0.0/16"}]`
		joined = `"subnet_id": "subnet-1", "route_table_id": "rtb-1"`
	)
	m := Of(&tfplan.Plan{Changes: []tfplan.Change{
		planned(t, "aws_autoscaling_group.a", group, group),
		planned(t, "aws_subnet.a", `"id": "subnet-1"`, `"id": "subnet-1"`),
		planned(t, "aws_route_table.a", table, table),
		planned(t, "aws_route_table_association.a", joined, joined),
		planned(t, "aws_route.a", `"route_table_id": "rtb-1", "destination_cidr_block": "0.0.0.0/0"`, ""),
	}}, cloud.Facts{})
	routes := func(c *cluster.Cluster) []cluster.Route {
		return c.Group("nodes").Scaling.Subnets[0].To.Table.To.Routes.Value
	}
	if before, after := routes(m.Clusters[0].Before), routes(m.Clusters[0].After); len(before) != 2 || len(after) != 1 || after[0].Destination != "10.9.0.0/16" {
		t.Errorf("got %v, and then %v", before, after)
	}
}
