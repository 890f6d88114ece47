package model

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var (
	// Naming something of the cluster by one of these only places a resource beside it, or lets it in.
	usesOnly = regexp.MustCompile(`^(vpc_id|subnets|subnet_ids?|vpc_zone_identifier|(\w+_)?security_group(s|_ids)|` +
		`(source|referenced)_security_group_id|key_name|iam_instance_profile|kms_key_(id|arn)|kms_master_key_id|` +
		`(\w+_)?principal|role_arn|description|name|tags|tags_all|tag)$`)
	// These only watch or copy what they name.
	watchesOnly = regexp.MustCompile(`^aws_(cloudwatch_|flow_log|ssm_parameter|ebs_snapshot|backup_|dlm_|eks_|` +
		`autoscaling_notification|s3_object|s3_bucket_(object|metric|notification|logging|inventory)|kms_(alias|grant)|route53_)`)
	// These give a VPC or a subnet something, whichever attribute names it.
	givesToNetwork = regexp.MustCompile(`^aws_(main_route_table|route53_resolver_\w+)_association$|^aws_vpc_block_public_access`)
)

// nameable are the clusters' resources, by the texts that another resource can name them by.
type nameable struct {
	owners map[addrs.Address]string
	byText map[string]named
}

type named struct {
	cluster string
	address addrs.Address
	what    string
}

func (m *Model) nameable() nameable {
	n := nameable{owners: maps.Clone(m.owners.byAddress), byText: map[string]named{}}
	for _, s := range []*side{m.after, m.before} {
		// A volume's key and the state store are the cluster's too, though kOps makes neither.
		for _, r := range s.of(etcd.VolumeType) {
			if key := s.target(r, "kms_key_id", keyType); key.resource != nil {
				n.owners[key.resource.Address] = n.owners[r.Address]
			} else if key.text != "" {
				name := named{n.owners[r.Address], r.Address, "the key of etcd's volumes"}
				n.byText[key.text], n.byText[path.Base(key.text)] = name, name
			}
		}
		for _, r := range s.of(objectType) {
			if kopsfile.ParseKey(r.text("key")).Kind == kopsfile.SpecKind {
				n.byText[r.text("bucket")] = named{n.owners[r.Address], r.Address, "the bucket of the state store"}
			}
		}
		for _, resourceType := range slices.Sorted(maps.Keys(s.byType)) {
			for _, r := range s.byType[resourceType] {
				for _, attribute := range []string{"id", "arn", "name", "default_route_table_id"} {
					if text := r.text(attribute); n.owners[r.Address] != "" && understood[resourceType] != "" && n.byText[text].cluster == "" {
						n.byText[text] = named{n.owners[r.Address], r.Address, r.Address.String()}
					}
				}
			}
		}
	}
	delete(n.byText, "")
	return n
}

// actedOnBy returns the cluster on which a resource acts that is not its own, and that no need reads.
func (n nameable) actedOnBy(change tfplan.Change) (cluster string, unexplained needs.Unexplained) {
	resourceType := catalog.Family(change.Address.Type)
	isOfNetwork := givesToNetwork.MatchString(resourceType)
	isRead := understood[resourceType] == "*" && resourceType != etcd.VolumeType
	if !strings.HasPrefix(resourceType, "aws_") || isRead || watchesOnly.MatchString(resourceType) && !isOfNetwork {
		return "", unexplained
	}

	var whats []string
	add := func(target named) {
		if target.cluster != "" {
			cluster, whats = target.cluster, append(whats, target.what)
			unexplained.ActsOn = append(unexplained.ActsOn, target.address)
		}
	}
	var visit func(value cty.Value)
	visit = func(value cty.Value) {
		text, _ := attrs.AsText(value)
		add(n.byText[text])
		if !attrs.IsList(value) && !attrs.IsMap(value) {
			return
		}
		for key, element := range value.Elements() {
			if name, _ := attrs.AsText(key); attrs.IsList(value) || isOfNetwork || !usesOnly.MatchString(name) {
				visit(element)
			}
		}
	}
	visit(cty.ObjectVal(change.Before.Redacted()))
	visit(cty.ObjectVal(change.After.Redacted()))
	for _, attribute := range slices.Sorted(maps.Keys(change.References)) {
		for _, address := range change.References[attribute] {
			if isOfNetwork || !usesOnly.MatchString(attribute) {
				add(named{n.owners[address], address, address.String()})
			}
		}
	}
	unexplained.Address, unexplained.What = change.Address, "has it act on "+words.List(words.Union(whats), 3)
	return cluster, unexplained
}
