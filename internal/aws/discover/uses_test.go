package discover

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

// only returns the one object of a listing.
func only(t *testing.T, account *Cloud, source string, scope cloud.Scope) cloud.Object {
	t.Helper()
	answer := list(t.Context(), account, source, scope)
	if len(answer.Objects) != 1 || answer.Err != nil {
		t.Fatalf("%s: got %d objects, %v", source, len(answer.Objects), answer.Err)
	}
	return answer.Objects[0]
}

func TestOnlyImagesThatLaunchAreListed(t *testing.T) {
	for state, want := range map[string]int{"available": 1, "deregistered": 0, "disabled": 0} {
		account := connect(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("IncludeDeprecated") != "true" || r.FormValue("ImageId.1") != "" {
				t.Errorf("this leaves deprecated images out, or fails on a missing one: %v", r.Form)
			}
			fmt.Fprintf(w, "<DescribeImagesResponse><imagesSet><item><imageId>n</imageId><imageState>%s</imageState>"+
				"</item></imagesSet></DescribeImagesResponse>", state)
		})
		answer := list(t.Context(), account, catalog.MachineImages, name)
		if len(answer.Objects) != want || answer.Err != nil {
			t.Errorf("%s: got %v", state, answer)
		}
	}
}

func TestInstanceTypeHasAllItsZonesOrIsUnread(t *testing.T) {
	offerings := ec2Paged(name, "instanceTypeOfferingSet", "<instanceType>n</instanceType><location>zone-#</location>")
	denyingPage := func(denied int) *Cloud {
		return connect(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("LocationType") == "availability-zone" {
				offerings.serve(denied)(w, r)
				return
			}
			fmt.Fprint(w, "<DescribeInstanceTypesResponse><instanceTypeSet><item><instanceType>n</instanceType>"+
				"<processorInfo><supportedArchitectures><item>arm64</item></supportedArchitectures></processorInfo>"+
				"</item></instanceTypeSet></DescribeInstanceTypesResponse>")
		})
	}
	found := only(t, denyingPage(-1), catalog.InstanceTypes, name).Attributes
	if got := fmt.Sprint(found.List("architectures"), found.List("zones")); got != "[arm64] [zone-0 zone-2 zone-3]" {
		t.Errorf("got %s", got)
	}
	if answer := list(t.Context(), denyingPage(3), catalog.InstanceTypes, name); !answer.IsDenied() {
		t.Errorf("without the last page of zones: got %v", answer)
	}
}

func TestKeyStates(t *testing.T) {
	for state, want := range map[string]string{
		"Enabled": "true", "Updating": "true", "Disabled": "false", "PendingDeletion": "false", "Unavailable": "false",
	} {
		account := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"KeyMetadata": {"KeyState": %q}}`, state)
		})
		if got := only(t, account, catalog.EncryptionKeys, name).Attributes.Text("is_enabled"); got != want {
			t.Errorf("%s: got %s", state, got)
		}
	}
}

func TestPolicyIsItsDefaultVersionDecoded(t *testing.T) {
	account := connect(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") == "GetPolicy" {
			fmt.Fprint(w, "<R><GetPolicyResult><Policy><DefaultVersionId>v7</DefaultVersionId></Policy></GetPolicyResult></R>")
			return
		}
		fmt.Fprintf(w, "<R><GetPolicyVersionResult><PolicyVersion><Document>%s</Document></PolicyVersion>"+
			"</GetPolicyVersionResult></R>", "%7B%20a+b%7D"+r.FormValue("VersionId"))
	})
	if got := only(t, account, catalog.ManagedPolicies, name).Attributes.Text("policy"); got != "{ a+b}v7" {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsGoneIsToldFromWhatIsDenied(t *testing.T) {
	const (
		ofEC2 = "<Response><Errors><Error><Code>%s</Code></Error></Errors></Response>"
		ofIAM = "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>"
		ofKMS = `{"__type": "%s"}`
	)
	for _, c := range []struct{ source, format, code, deniedAction string }{
		{catalog.MachineImages, ofEC2, "UnauthorizedOperation", "ec2:DescribeImages"},
		{catalog.TemplateUserData, ofEC2, "UnauthorizedOperation", "ec2:DescribeLaunchTemplateVersions"},
		{catalog.TemplateUserData, ofEC2, "InvalidLaunchTemplateId.VersionNotFound", ""},
		{catalog.ManagedPolicies, ofIAM, "AccessDenied", "iam:GetPolicy"},
		{catalog.ManagedPolicies, ofIAM, "NoSuchEntity", ""},
		{catalog.EncryptionKeys, ofKMS, "AccessDeniedException", "kms:DescribeKey"},
		{catalog.EncryptionKeys, ofKMS, "NotFoundException", ""},
	} {
		account := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, c.format, c.code)
		})
		answer := list(t.Context(), account, c.source, name)
		isGone := answer.Err == nil && len(answer.Objects) == 0
		isDenied := answer.IsDenied() && strings.Contains(answer.Err.Error(), c.deniedAction)
		if isGone != (c.deniedAction == "") || isDenied == isGone {
			t.Errorf("%s, %s: got %v", c.source, c.code, answer)
		}
	}
}

func TestGroupHasWhatIsNotTerminating(t *testing.T) {
	const template = "<LaunchTemplate><LaunchTemplateId>lt-1</LaunchTemplateId><Version>%s</Version></LaunchTemplate>"
	account := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<R><DescribeAutoScalingGroupsResult><AutoScalingGroups><member>")
		fmt.Fprintf(w, "<AutoScalingGroupName>n</AutoScalingGroupName>"+template+"<Instances>", "$Latest")
		for _, state := range []string{"InService", "Pending:Wait", "Terminating:Wait", "Standby", "Warmed:Terminated"} {
			fmt.Fprintf(w, "<member><InstanceId>%s</InstanceId><LifecycleState>%s</LifecycleState>"+template+"</member>",
				state, state, "2")
		}
		fmt.Fprint(w, "</Instances></member></AutoScalingGroups></DescribeAutoScalingGroupsResult></R>")
	})
	second := cloud.Origin{TemplateID: "lt-1", Version: "2"}
	want := cloud.Launches{
		Present: cloud.Origin{TemplateID: "lt-1", Version: "$Latest"},
		Running: map[string]cloud.Origin{"InService": second, "Pending:Wait": second, "Standby": second},
	}
	if diff := cmp.Diff(want, only(t, account, catalog.GroupType, name).Launches); diff != "" {
		t.Error(diff)
	}
}
