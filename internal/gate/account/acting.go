package account

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// A resource of any type that names one of the cluster's acts on it, unless a need has followed that reference, or it
// is in one of these tables.
var (
	// These only watch or copy what they name. Other providers than AWS's have no way to act on it.
	watchers = regexp.MustCompile(`^aws_(cloudwatch_|flow_log|ssm_parameter|secretsmanager_|ebs_snapshot|backup_|dlm_|eks_|sns_|` +
		`autoscaling_notification|s3_object|s3_bucket_(object|metric|notification|logging|inventory)|kms_(alias|grant)|` +
		`route53_(record|zone|health_check)|lambda_permission)`)
	mayCallAWS = regexp.MustCompile(`^(aws|terraform_data$|null_resource$)`) // the last two are there to run a provisioner

	// These only live beside the cluster, or let it in, where they name it by one of the attributes below.
	neighbours = regexp.MustCompile(`^aws_(db_|rds_|docdb_|neptune_|redshift|elasticache_|memorydb_|dax_|dms_|efs_|fsx_|msk_|mq_|` +
		`opensearch|elasticsearch_|lambda_|ecs_|emr|batch_|codebuild_|glue_|sagemaker_|mwaa_|transfer_|apigatewayv2_vpc_link|` +
		`ec2_(instance_connect_endpoint|client_vpn_|transit_gateway_vpc_attachment)|vpc_peering_connection|vpc_security_group_(in|e)gress_rule)|` +
		`^aws_(instance|launch_template|launch_configuration|autoscaling_group|network_interface|ebs_volume|a?lb|elb|a?lb_target_group|` +
		`security_group|security_group_rule|subnet|route|route_table|route_table_association|nat_gateway|network_acl|sqs_queue|ecr_repository)$`)
	placing = regexp.MustCompile(`^((peer_)?vpc_id|subnets|(\w+_)?subnet_ids?|vpc_zone_identifier|(\w+_)?security_group(s|_ids)|` +
		`(source|referenced)_security_group_id|key_name|iam_instance_profile|kms_key(_id|_arn)?|kms_master_key_id|` +
		`(\w+_)?principal|role_arn|(nat_|egress_only_)?gateway_id|route_table_id)$`)

	// These say nothing to AWS, whatever they hold.
	labels = []string{"description", "name", "tags", "tags_all", "tag"}
)

// named is one of the cluster's resources, or something that it uses and kOps does not make.
type named struct {
	address addrs.Address
	what    string
}

// nameable are those by the texts that another resource can name them by.
type nameable struct{ byText map[string]named }

func (l *ledger) nameable() *nameable {
	byText := map[string]named{}
	for _, change := range l.Plan.Changes {
		if !l.isPart(change.Address) || catalog.IsObject(change.Address.Type) {
			continue
		}
		for _, attribute := range []string{"id", "arn", "name", "key_id", "default_route_table_id", "default_security_group_id"} {
			for _, text := range []string{change.Before.Redacted().Text(attribute), change.After.Redacted().Text(attribute)} {
				byText[text] = cmp.Or(byText[text], named{change.Address, change.Address.String()})
			}
		}
	}
	for _, c := range []*cluster.Cluster{l.Before, l.After} {
		for _, e := range c.Etcd {
			for _, member := range e.Members {
				if volume := member.Volume; volume != nil && volume.Key != nil && volume.Key.Address.IsZero() {
					key := named{volume.Address, "the key of etcd's volumes"}
					byText[volume.Key.ARN], byText[path.Base(volume.Key.ARN)] = key, key
				}
			}
		}
		for _, object := range c.Objects {
			if object.Kind == kopsfile.SpecKind {
				byText[object.Bucket] = named{object.Address, "the bucket of the state store"}
			}
		}
	}
	delete(byText, "")
	delete(byText, ".")
	return &nameable{byText}
}

func (l *ledger) forActing(change tfplan.Change, names *nameable) {
	resourceType := change.Address.Type
	isOthers := l.Model.Owner(change.Address) != "" && l.Model.Owner(change.Address) != l.After.Name
	if isOthers || watchers.MatchString(resourceType) || !mayCallAWS.MatchString(resourceType) || isOwnTag(change) {
		return
	}
	isNeighbour := neighbours.MatchString(resourceType)
	onlyUses := func(attribute string) bool {
		return slices.Contains(labels, attribute) || isNeighbour && placing.MatchString(attribute)
	}

	var targets []named
	for _, side := range []attrs.Attributes{change.Before, change.After} {
		for _, text := range textsIn(cty.ObjectVal(side), onlyUses) {
			targets = append(targets, names.byText[text])
		}
	}
	for _, attribute := range list.Keys(change.References) {
		for _, address := range change.References[attribute] {
			// A reference inside a block is known only by that block, and one inside a policy is only its subject.
			isUse := onlyUses(attribute) || isNeighbour && !placing.MatchString(attribute) && change.After.Get(attribute).IsKnown()
			if l.isPart(address) && !isUse && !strings.HasSuffix(attribute, "policy") {
				targets = append(targets, named{address, address.String()})
			}
		}
	}

	var whats []string
	for _, target := range targets {
		if target.what != "" && !l.Model.HasResolved(change.Address, target.address) {
			whats = append(whats, target.what)
			l.Outcome.Doubt(target.address)
		}
	}
	if len(whats) > 0 {
		l.doubt(change.Address, "has it act on "+words.List(words.Union(whats), 3), "acts")
	}
}

// isOwnTag reports whether a resource sets a tag by which nothing finds anything.
func isOwnTag(change tfplan.Change) bool {
	key := change.Either("key")
	return change.Address.Type == "aws_ec2_tag" && key != "" && !findsBy.MatchString(key) && !etcd.FindsDiskBy(key)
}

// textsIn returns all texts of a value, but for those under the attributes that skip accepts.
func textsIn(value cty.Value, skip func(attribute string) bool) []string {
	if text, isText := attrs.AsText(value); isText {
		return []string{text}
	}
	if !attrs.IsList(value) && !attrs.IsMap(value) {
		return nil
	}
	var texts []string
	for key, element := range value.Elements() {
		if name, _ := attrs.AsText(key); attrs.IsList(value) || !skip(name) {
			texts = append(texts, textsIn(element, skip)...)
		}
	}
	return texts
}
