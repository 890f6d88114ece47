package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
)

type statement struct {
	Sid      string
	Effect   string
	Action   []string
	Resource []string
}

type policy struct {
	Version   string
	Statement []statement
}

// readOnlyPolicy has placeholders where a * would do: that matches slashes too, and so could lead into pki/.
func readOnlyPolicy() policy {
	var files []string
	for _, key := range catalog.StateStoreKeys {
		files = append(files, "arn:aws:s3:::STATE_STORE/CLUSTER_NAME/"+key)
	}
	for _, key := range catalog.DiscoveryStoreKeys {
		files = append(files, "arn:aws:s3:::DISCOVERY_STORE/"+key)
	}
	everything := []string{"*"}
	return policy{Version: "2012-10-17", Statement: []statement{
		{"KopsAdopt", "Allow", slices.DeleteFunc(catalog.ListActions(), catalog.ReadsObject), everything},
		{"KopsFiles", "Allow", catalog.ObjectActions(), files},
		{"TerraformProvider", "Allow", slices.DeleteFunc(catalog.ReadActions(), catalog.ReadsObject), everything},
	}}
}

// generatePolicy is what kOps asks AWS while it renders a spec.
func generatePolicy() policy {
	asks := strings.Fields(`ec2:DescribeAvailabilityZones ec2:DescribeImages ec2:DescribeInstanceTypes ec2:DescribeInternetGateways
		ec2:DescribeKeyPairs ec2:DescribeNatGateways ec2:DescribeNetworkInterfaces ec2:DescribeRegions ec2:DescribeRouteTables
		ec2:DescribeSecurityGroups ec2:DescribeSubnets ec2:DescribeVpcAttribute ec2:DescribeVpcs
		elasticloadbalancing:DescribeLoadBalancers elasticloadbalancing:DescribeTags elasticloadbalancing:DescribeTargetGroups
		route53:GetHostedZone route53:ListHostedZones route53:ListHostedZonesByName
		s3:GetBucketLocation s3:GetEncryptionConfiguration s3:ListBucket ssm:GetParameter sts:GetCallerIdentity`)
	return policy{Version: "2012-10-17", Statement: []statement{
		{"KopsAsks", "Allow", asks, []string{"*"}},
		{"KopsStore", "Allow", []string{"s3:GetObject"}, []string{"arn:aws:s3:::STATE_STORE/CLUSTER_NAME/*"}},
	}}
}

func generateSection() string {
	document, _ := json.MarshalIndent(generatePolicy(), "", "  ")
	return "\n## The role that generates\n\n" +
		"`generate` runs kOps, which reads the cluster's **private keys and secrets** from the state store. Give this role to the\n" +
		"people who change the cluster, and never to the job that reviews a pull request. It can write nothing.\n\n" +
		"```json\n" + string(document) + "\n```\n\n" +
		"The tests generate a small cluster with the emulator denying all else. For another spec kOps may ask more, and the\n" +
		"error then names the action.\n"
}

func policyPage() string {
	document, _ := json.MarshalIndent(readOnlyPolicy(), "", "  ")
	return "# IAM policies\n\n" +
		"There are two roles, and neither can write. The gate's role is for `plan`, `import` and `check`, and cannot read the\n" +
		"cluster's keys. [The role that generates](#the-role-that-generates) can. `diff`, `log` and `promote` need no role.\n\n" +
		"## The gate's read-only policy\n\n" +
		"The first two statements hold all that kops-adopt's own clients can call, and are enough for `plan`. The third is what\n" +
		"the AWS provider adds for `import`, `check` and `emit blocks`. The tests run with the emulator denying all else; it is\n" +
		"untested on real AWS.\n\n" +
		"Replace three placeholders, and outside the commercial regions also the `aws` of `arn:aws:`.\n\n" +
		"| Placeholder | Is | Example |\n|---|---|---|\n" +
		"| `STATE_STORE` | `KOPS_STATE_STORE` less `s3://`: the bucket, and its prefix if it has one | `acme-kops/prod` |\n" +
		"| `CLUSTER_NAME` | The cluster's name | `prod.example.com` |\n" +
		"| `DISCOVERY_STORE` | The spec's `serviceAccountIssuerDiscovery.discoveryStore` less `s3://`. " +
		"Without one, drop those two lines | `acme-oidc/prod.example.com` |\n\n" +
		"```json\n" + string(document) + "\n```\n\n" +
		"### What it can read in S3\n\n" +
		"`KopsFiles` names the objects that kOps hands to Terraform. The rest of the state store stays closed: the CA's keys in\n" +
		"`pki/`, `secrets/` and etcd's backups. The spec and the node configurations can be read, with any password that you\n" +
		"have put into them.\n\n" +
		"- For several clusters, repeat the lines. A `*` in place of a name also matches slashes, so `*/addons/*` would open\n" +
		"  every folder called `addons`, wherever it is.\n" +
		"- If the spec moves `configBase` or an etcd `backupStore`, take the paths from the `aws_s3_object` blocks of\n" +
		"  `kubernetes.tf`.\n" +
		"- `s3:ListBucket` shows the names of objects, and no contents. You can narrow it and `s3:GetBucketAcl` to the two buckets.\n\n" +
		"### What it reads of the things that a cluster uses\n\n" +
		"kops-adopt can do without these answers: if one is denied, what rests on it is not checked. Only\n" +
		"`ec2:DescribeInstanceTypeOfferings`, `ec2:DescribeInstances`, `autoscaling:DescribeWarmPool` and the two IAM actions can be\n" +
		"dropped, as the AWS provider calls the others.\n\n" +
		"| Question | Actions |\n|---|---|\n" +
		"| Does each machine image exist, and for which architecture? | `ec2:DescribeImages` |\n" +
		"| Which architectures and zones does each instance type have? | " +
		"both `ec2:DescribeInstanceTypes` and `ec2:DescribeInstanceTypeOfferings` |\n" +
		"| Is the key of each etcd volume enabled? | `kms:DescribeKey`, which the key's own policy must let through |\n" +
		"| What do the managed policies and boundaries of the cluster's roles allow? | " +
		"both `iam:GetPolicy` and `iam:GetPolicyVersion` |\n" +
		"| What user data did an outdated control-plane or API-server instance boot with? | " +
		"`ec2:DescribeLaunchTemplateVersions` |\n\n" +
		"### What it leaves out\n\n" +
		"- access to Terraform's state backend, to which `import` writes once;\n" +
		"- `sts:AssumeRole`, where a provider block assumes a role;\n" +
		"- `kms:Decrypt`, where the state store is encrypted with a KMS key;\n" +
		"- what the provider needs to read resources of your own.\n\n" +
		"A denied listing of the cluster's own objects stops the command, with AWS's own reason. A denied read of an\n" +
		"object's body or ACL only skips the [fill](pins.md) or the version check that needed it, and the report says so\n" +
		"under \"Not checked\".\n" + generateSection()
}
