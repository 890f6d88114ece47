package discover

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
)

// paged is how one listing answers. In item, # stands for the item's number.
type paged struct {
	scope      cloud.Scope
	page, item string // page wraps the item and then the token
	token      string
}

func ec2Paged(scope cloud.Scope, set, item string) paged {
	const tags = "<tagSet><item><key>KubernetesCluster</key><value>p</value></item></tagSet>"
	return paged{scope, "<ACTIONResponse><" + set + ">%s</" + set + ">%s</ACTIONResponse>", "<item>" + item + tags + "</item>", "<nextToken>#</nextToken>"}
}

func queryPaged(scope cloud.Scope, action, list, member, token string) paged {
	return paged{scope, fmt.Sprintf("<R><%sResult><%s>%%s</%[2]s>%%s</%[1]sResult></R>", action, list), "<member>" + member + "</member>", token}
}

var (
	parent, name = cloud.Scope{Parent: "p"}, cloud.Scope{Name: "n"}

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
	etcd.VolumeType:                       ec2Paged(parent, "volumeSet", ""),
	catalog.VolumeByID:                    ec2Paged(name, "volumeSet", "<volumeId>n</volumeId>"),
	"aws_launch_template":                 ec2Paged(name, "launchTemplates", "<launchTemplateName>n</launchTemplateName>"),
	catalog.MachineImages:                 ec2Paged(name, "imagesSet", "<imageId>n</imageId>"),
	catalog.InstanceTypes:                 ec2Paged(name, "instanceTypeSet", "<instanceType>n</instanceType>"),
	catalog.TemplateUserData:              ec2Paged(name, "launchTemplateVersionSet", "<launchTemplateData></launchTemplateData>"),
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
		cloud.Scope{Parent: "p", Name: "api"}, "<R><ResourceRecordSets>%s</ResourceRecordSets>%s</R>",
		"<ResourceRecordSet><Name>api.example.com.</Name><Type>#</Type></ResourceRecordSet>",
		"<IsTruncated>true</IsTruncated><NextRecordName>api.example.com.</NextRecordName><NextRecordType>#</NextRecordType>",
	},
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

func TestListingsAreReadToTheirEnd(t *testing.T) {
	for source, p := range pagedListings {
		t.Run(source, func(t *testing.T) {
			if answer := list(t.Context(), connect(t, p.serve(-1)), source, p.scope); len(answer.Objects) != 3 || answer.Err != nil {
				t.Errorf("got %d of 3 objects, %v", len(answer.Objects), answer.Err)
			}
			if answer := list(t.Context(), connect(t, p.serve(3)), source, p.scope); len(answer.Objects) > 0 || answer.Err == nil {
				t.Errorf("without its last page, the listing has %d objects and no error", len(answer.Objects))
			}
		})
	}
}

// This holds a new lister to paging without an entry in pagedListings: an operation that has pages is called through
// the SDK's paginator, or in a file that passes the token on.
func TestNoPagedOperationIsCalledOnce(t *testing.T) {
	directCall := regexp.MustCompile(`\bc\.(\w+)\.([A-Z]\w+)\(ctx`)
	names, _ := filepath.Glob("*.go")
	calls := 0
	for _, name := range names {
		source, _ := os.ReadFile(name)
		for _, call := range directCall.FindAllStringSubmatch(string(source), -1) {
			calls++
			client, _ := reflect.TypeFor[clients]().FieldByName(call[1])
			operation, _ := client.Type.MethodByName(call[2])
			for _, token := range []string{"NextToken", "Marker", "ContinuationToken"} {
				_, isPaged := operation.Type.In(2).Elem().FieldByName(token)
				if isPaged && !bytes.Contains(source, []byte("input."+token+" = ")) {
					t.Errorf("%s reads only the first page of %s", name, call[2])
				}
			}
		}
	}
	if calls == 0 {
		t.Error("no call was found")
	}
}

func TestObjectsAreFoundAmongBackups(t *testing.T) {
	held := []string{"c/addons/a", "c/addons/a.old", "c/backups/main/control/etcd-cluster-spec", "c/igconfig/é", "c/kops-version.txt"}
	for i := range 500 {
		held = append(held, fmt.Sprintf("c/backups/%03d", i))
	}
	slices.Sort(held)
	account := connect(t, func(w http.ResponseWriter, r *http.Request) {
		rest := slices.DeleteFunc(slices.Clone(held), func(key string) bool {
			return !strings.HasPrefix(key, r.FormValue("prefix")) || key <= r.FormValue("continuation-token")
		})
		if len(rest) > 0 && regexp.MustCompile(`backups/\d`).MatchString(rest[0]) {
			t.Errorf("the backups are walked, under the prefix %s", r.FormValue("prefix"))
		} else if len(rest) > 0 {
			fmt.Fprintf(w, "<R><Contents><Key>%s</Key></Contents><IsTruncated>%v</IsTruncated><NextContinuationToken>%[1]s</NextContinuationToken></R>", rest[0], len(rest) > 1)
		}
	})

	var listings []cloud.Listing
	for _, key := range []string{"c/addons/a", "c/addons/missing", "c/backups/main/control/etcd-cluster-spec", "c/igconfig/è", "c/igconfig/é", "c/kops-version", "c/kops-version.txt", "other"} {
		listings = append(listings, cloud.Listing{Provider: "aws", Source: "aws_s3_object", Scope: cloud.Scope{Parent: "bucket", Name: key}})
	}
	for listing, answer := range account.List(t.Context(), listings) {
		if (len(answer.Objects) == 1) != slices.Contains(held, listing.Scope.Name) || answer.Err != nil {
			t.Errorf("%s: got %v", listing.Scope.Name, answer)
		}
	}
}
