package catalog

import "github.com/kops-adopt/kops-adopt/internal/model"

var remade = []Pinnable{
	{Path: "name", Replaces: true, Reason: "kOps keeps the name that it gave the live object, and renaming replaces it"},
	{Path: model.TagPath(model.RevisionTag), Reason: "kOps tells the current object from its predecessors by this tag"},
}

func elb(actions ...string) []string { return of("elasticloadbalancing", actions...) }

var balancing = []*Kind{
	{
		Type: "aws_elb", Identity: tagIdentity, ImportID: "NAME",
		Find:     findByTags(),
		Surveyed: true,
		Pins:     remade[:1],
		Traffic:  []model.Path{"listener", "subnets", "instances", "security_groups"},
		Lists:    elb("DescribeLoadBalancers", "DescribeTags"),
		Reads:    elb("DescribeLoadBalancerAttributes"),
	},
	{
		Type: "aws_lb", Identity: tagIdentity + "; the highest revision", ImportID: "ARN",
		Find:     findByTags(),
		Revised:  true,
		Surveyed: true,
		Pins: append([]Pinnable{{
			Path: "security_groups", Replaces: true, Ignore: true,
			Reason: "a network load balancer made without security groups cannot be given any",
		}}, remade...),
		Traffic: []model.Path{"subnets", "subnet_mapping", "security_groups", "ip_address_type"},
		Lists:   elb("DescribeLoadBalancers", "DescribeTags"),
		Reads:   elb("DescribeLoadBalancerAttributes", "DescribeCapacityReservation"),
	},
	{
		Type: "aws_lb_listener", Identity: "its load balancer and port", ImportID: "ARN",
		Find:    findInParent("load_balancer_arn", "port"),
		Traffic: []model.Path{"default_action", "port", "protocol"},
		Lists:   elb("DescribeListeners"),
		Reads:   elb("DescribeListenerAttributes"),
	},
	{
		Type: "aws_lb_target_group", Identity: tagIdentity + ", else name; the highest revision", ImportID: "ARN",
		Find: func(s Subject) []Search {
			tagged := byTags(s, "vpc_id")
			name, known := s.Known("name")
			if !known {
				return []Search{tagged}
			}
			return []Search{tagged, {Scope: tagged.Scope, Wants: append([]Want{is("name", name)}, tagged.Wants[1:]...)}}
		},
		Revised:  true,
		Surveyed: true,
		Pins:     remade,
		Lists:    elb("DescribeTargetGroups", "DescribeTags"),
		Reads:    elb("DescribeTargetGroupAttributes"),
	},
}
