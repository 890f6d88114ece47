package model

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
)

const (
	classicType     = "aws_elb"
	balancerType    = "aws_lb"
	targetGroupType = "aws_lb_target_group"
	recordType      = "aws_route53_record"
)

func (s *side) readBalancers() {
	s.targetGroups = makeAll(s.of(targetGroupType), targetGroup)
	listeners := s.children("load_balancer_arn", balancerType, "aws_lb_listener")
	hasStrayListener := slices.ContainsFunc(s.of("aws_lb_listener"), func(r *resource) bool {
		return s.target(r, "load_balancer_arn", balancerType).state == cluster.Unknown
	})
	s.balancers = makeAll(s.of(classicType, balancerType), func(r *resource) *cluster.Balancer {
		balancer := s.balancer(r)
		if balancer.IsClassic {
			balancer.Listeners = cluster.Value[[]cluster.Listener]{Value: classicListeners(r), IsKnown: r.Get("listener").IsKnown()}
			return balancer
		}
		balancer.Listeners.IsKnown = !hasStrayListener
		for _, listener := range listeners[r] {
			balancer.Listeners.Value = append(balancer.Listeners.Value, s.listener(listener))
		}
		return balancer
	})
}

func (s *side) balancer(r *resource) *cluster.Balancer {
	subnets := s.targets(r, "subnet_mapping.subnet_id", subnetType)
	// The provider fills either argument in from the other, so after a change only the one that changed is right.
	if len(subnets) == 0 || s.isAfter && r.Alters("subnets") && r.Get("subnets").IsKnown() {
		subnets = s.targets(r, "subnets", subnetType)
	}
	return &cluster.Balancer{
		Part:           r.part(),
		IsClassic:      r.family() == classicType,
		IsInternal:     r.is("internal"),
		HasIPv6:        strings.HasPrefix(r.text("ip_address_type"), "dualstack"),
		Subnets:        refsTo(subnets, s.subnets),
		SecurityGroups: s.securityGroupsAt(r, "security_groups"),
	}
}

func (s *side) listener(r *resource) cluster.Listener {
	paths := []string{"default_action.target_group_arn", "default_action.forward.target_group.arn"}
	return cluster.Listener{
		Address: r.Address, Fresh: r.isFresh, Port: r.number("port").Value, Protocol: protocolAt(r, "protocol"),
		Targets: refTo(s.firstTarget(r, paths, targetGroupType), s.targetGroups),
	}
}

// protocolAt says tls for what a classic balancer calls ssl.
func protocolAt(r *resource, path string) string {
	return strings.Replace(strings.ToLower(r.text(path)), "ssl", "tls", 1)
}

func targetGroup(r *resource) *cluster.TargetGroup {
	group := &cluster.TargetGroup{Part: r.part(), Port: r.number("port"), Protocol: protocolAt(r, "protocol")}
	group.Health = cluster.HealthCheck{Protocol: strings.ToLower(cmp.Or(r.text("health_check.protocol"), "tcp")), Port: group.Port}
	if port := r.text("health_check.port"); port != "" && port != "traffic-port" {
		group.Health.Port = r.number("health_check.port")
	}
	return group
}

var classicCheck = regexp.MustCompile(`^(\w+):(\d{1,5})`)

func classicListeners(r *resource) []cluster.Listener {
	var listeners []cluster.Listener
	for _, block := range blocksOf(r, "listener") {
		targets := &cluster.TargetGroup{Part: r.part(), Port: block.number("instance_port"), Protocol: protocolAt(block, "instance_protocol")}
		targets.Health = cluster.HealthCheck{Protocol: "tcp", Port: targets.Port}
		if check := classicCheck.FindStringSubmatch(r.text("health_check.target")); check != nil {
			port, _ := strconv.Atoi(check[2])
			targets.Health = cluster.HealthCheck{Protocol: strings.ToLower(check[1]), Port: cluster.Known(port)}
		}
		listeners = append(listeners, cluster.Listener{
			Address: r.Address, Fresh: r.isFresh, Port: block.number("lb_port").Value, Protocol: protocolAt(block, "lb_protocol"),
			Targets: cluster.Ref[cluster.TargetGroup]{State: cluster.Found, To: targets, Name: targets.Name, Address: r.Address},
		})
	}
	return listeners
}

func (s *side) record(r *resource, clusterName string) *cluster.Record {
	part := r.part()
	part.Name = strings.TrimSuffix(strings.TrimSuffix(canonical(r.text("name")), clusterName), ".")
	return &cluster.Record{
		Part: part, Type: r.text("type"), Zone: strings.TrimPrefix(r.text("zone_id"), "/hostedzone/"),
		Alias: refTo(s.target(r, "alias.name", classicType, balancerType), s.balancers),
	}
}
