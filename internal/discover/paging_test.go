package discover

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// paged is how one listing answers. In item, # stands for the item's number.
type paged struct {
	scope      model.Scope
	page, item string // page wraps the item and then the token
	token      string
}

func ec2Paged(scope model.Scope, set, item string) paged {
	const tags = "<tagSet><item><key>KubernetesCluster</key><value>p</value></item></tagSet>"
	return paged{scope, "<ACTIONResponse><" + set + ">%s</" + set + ">%s</ACTIONResponse>", "<item>" + item + tags + "</item>", "<nextToken>#</nextToken>"}
}

func queryPaged(scope model.Scope, action, list, member, token string) paged {
	return paged{scope, fmt.Sprintf("<R><%sResult><%s>%%s</%[2]s>%%s</%[1]sResult></R>", action, list), "<member>" + member + "</member>", token}
}

var (
	parent, name = model.Scope{Parent: "p"}, model.Scope{Name: "n"}

	vpcItem   = "<vpcId>p</vpcId><cidrBlockAssociationSet><item><associationId>#</associationId><cidrBlockState><state>associated</state></cidrBlockState></item></cidrBlockAssociationSet>"
	tableItem = "<routeTableId>p</routeTableId><routeSet><item><destinationCidrBlock>#</destinationCidrBlock></item></routeSet><associationSet><item><subnetId>#</subnetId></item></associationSet>"
	groupItem = "<groupId>p</groupId><ipPermissions><item><ipProtocol>-1</ipProtocol><groups><item><groupId>#</groupId></item></groups></item></ipPermissions>"

	nextToken, nextMarker, iamMarker = "<NextToken>#</NextToken>", "<NextMarker>#</NextMarker>", "<IsTruncated>true</IsTruncated><Marker>#</Marker>"
)

var pagedListings = map[string]paged{
	"aws_vpc":                             ec2Paged(parent, "vpcSet", vpcItem),
	"aws_vpc_dhcp_options_association":    ec2Paged(parent, "vpcSet", vpcItem),
	"aws_vpc_ipv4_cidr_block_association": ec2Paged(parent, "vpcSet", vpcItem),
	"aws_vpc_dhcp_options":                ec2Paged(parent, "dhcpOptionsSet", ""),
	"aws_internet_gateway":                ec2Paged(parent, "internetGatewaySet", ""),
	"aws_egress_only_internet_gateway":    ec2Paged(parent, "egressOnlyInternetGatewaySet", ""),
	"aws_subnet":                          ec2Paged(parent, "subnetSet", ""),
	"aws_route_table":                     ec2Paged(parent, "routeTableSet", tableItem),
	"aws_route":                           ec2Paged(parent, "routeTableSet", tableItem),
	"aws_route_table_association":         ec2Paged(parent, "routeTableSet", tableItem),
	"aws_nat_gateway":                     ec2Paged(parent, "natGatewaySet", "<subnetId>p</subnetId><state>available</state>"),
	"aws_security_group":                  ec2Paged(parent, "securityGroupInfo", groupItem),
	"aws_security_group_rule":             ec2Paged(parent, "securityGroupInfo", groupItem),
	model.VolumeType:                      ec2Paged(parent, "volumeSet", ""),
	catalog.VolumeByID:                    ec2Paged(name, "volumeSet", "<volumeId>n</volumeId>"),
	"aws_launch_template":                 ec2Paged(name, "launchTemplates", "<launchTemplateName>n</launchTemplateName>"),
	"aws_autoscaling_group":               queryPaged(name, "DescribeAutoScalingGroups", "AutoScalingGroups", "<AutoScalingGroupName>n</AutoScalingGroupName>", nextToken),
	"aws_launch_configuration":            queryPaged(name, "DescribeLaunchConfigurations", "LaunchConfigurations", "<LaunchConfigurationName>n</LaunchConfigurationName>", nextToken),
	"aws_elb":                             queryPaged(parent, "DescribeLoadBalancers", "LoadBalancerDescriptions", "<LoadBalancerName>#</LoadBalancerName>", nextMarker),
	"aws_lb":                              queryPaged(parent, "DescribeLoadBalancers", "LoadBalancers", "<LoadBalancerArn>#</LoadBalancerArn>", nextMarker),
	"aws_lb_target_group":                 queryPaged(parent, "DescribeTargetGroups", "TargetGroups", "<TargetGroupArn>#</TargetGroupArn>", nextMarker),
	"aws_lb_listener":                     queryPaged(parent, "DescribeListeners", "Listeners", "<Port>#</Port>", nextMarker),
	"aws_iam_role_policy":                 queryPaged(parent, "ListRolePolicies", "PolicyNames", "#", iamMarker),
	"aws_iam_role_policy_attachment":      queryPaged(parent, "ListAttachedRolePolicies", "AttachedPolicies", "<PolicyArn>#</PolicyArn>", iamMarker),
	"aws_cloudwatch_event_target":         {parent, `{"Targets": [%s] %s}`, `{"Id": "#"}`, `, "NextToken": "#"`},
	"aws_route53_record": {
		model.Scope{Parent: "p", Name: "api"}, "<R><ResourceRecordSets>%s</ResourceRecordSets>%s</R>",
		"<ResourceRecordSet><Name>api.example.com.</Name><Type>#</Type></ResourceRecordSet>",
		"<IsTruncated>true</IsTruncated><NextRecordName>api.example.com.</NextRecordName><NextRecordType>#</NextRecordType>",
	},
}

// The APIs of these have no pages. S3's listing has a test of its own.
var unpaged = []string{
	"aws_eip", catalog.AddressByID, catalog.KeyPairType, "aws_autoscaling_lifecycle_hook", "aws_iam_role", "aws_iam_instance_profile",
	"aws_iam_openid_connect_provider", "aws_route53_zone_association", "aws_sqs_queue", "aws_cloudwatch_event_rule",
	catalog.ObjectType, catalog.ObjectBody, catalog.ObjectACL, catalog.BucketACL,
}

// serve answers one item a page, with an empty page in the middle. It denies the page with the given number.
func (p paged) serve(denied int) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) {
		var body struct{ NextToken string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		n, _ := strconv.Atoi(cmp.Or(r.FormValue("NextToken"), r.FormValue("Marker"), r.FormValue("type"), body.NextToken))
		item, token := strings.ReplaceAll(p.item, "#", strconv.Itoa(n)), strings.ReplaceAll(p.token, "#", strconv.Itoa(n+1))
		page := strings.ReplaceAll(p.page, "ACTION", r.FormValue("Action"))
		switch {
		case r.FormValue("Action") == "DescribeTags":
			writeBalancerTags(w, r)
		case strings.HasSuffix(r.URL.Path, "/hostedzone/p"):
			fmt.Fprint(w, "<R><HostedZone><Name>example.com.</Name></HostedZone></R>")
		case n == denied:
			ec2Error(w, http.StatusForbidden, "UnauthorizedOperation")
		case n == 1:
			fmt.Fprintf(w, page, "", token)
		case n == 3:
			fmt.Fprintf(w, page, item, "")
		default:
			fmt.Fprintf(w, page, item, token)
		}
	}
}

func TestEveryListingIsReadToItsEnd(t *testing.T) {
	for source := range listers {
		if slices.Contains(unpaged, source) {
			continue
		}
		t.Run(source, func(t *testing.T) {
			p, covered := pagedListings[source]
			if !covered {
				t.Fatal("add it to pagedListings, or to unpaged")
			}
			if answer := list(t.Context(), connect(t, p.serve(-1)), source, p.scope); len(answer.Objects) != 3 || answer.Err != nil {
				t.Errorf("got %d of 3 objects, %v", len(answer.Objects), answer.Err)
			}
			if answer := list(t.Context(), connect(t, p.serve(3)), source, p.scope); len(answer.Objects) > 0 || answer.Err == nil {
				t.Errorf("without its last page, the listing has %d objects and no error", len(answer.Objects))
			}
		})
	}
}

func TestObjectsAreFoundAmongBackups(t *testing.T) {
	held := []string{"c/addons/a", "c/addons/a.old", "c/igconfig/é", "c/kops-version.txt"}
	for i := range 500 {
		held = append(held, fmt.Sprintf("c/backups/%03d", i))
	}
	slices.Sort(held)
	cloud := connect(t, func(w http.ResponseWriter, r *http.Request) {
		rest := slices.DeleteFunc(slices.Clone(held), func(key string) bool {
			return !strings.HasPrefix(key, r.FormValue("prefix")) || key <= r.FormValue("continuation-token")
		})
		if len(rest) > 0 {
			fmt.Fprintf(w, "<R><Contents><Key>%s</Key></Contents><IsTruncated>%v</IsTruncated><NextContinuationToken>%[1]s</NextContinuationToken></R>", rest[0], len(rest) > 1)
		}
	})

	var listings []model.Listing
	for _, key := range []string{"c/addons/a", "c/addons/missing", "c/igconfig/è", "c/igconfig/é", "c/kops-version", "c/kops-version.txt", "other"} {
		listings = append(listings, model.Listing{Provider: "aws", Source: catalog.ObjectType, Scope: model.Scope{Parent: "bucket", Name: key}})
	}
	for listing, answer := range cloud.List(t.Context(), listings) {
		if (len(answer.Objects) == 1) != slices.Contains(held, listing.Scope.Name) || answer.Err != nil {
			t.Errorf("%s: got %v", listing.Scope.Name, answer)
		}
	}
	if cloud.Calls() > 50 {
		t.Errorf("%d calls: the backups were paged through", cloud.Calls())
	}
}
