#!/usr/bin/env python3
"""Creates the cluster of kubernetes.tf in the emulator as kOps's direct mode would, and writes its configuration.

Like direct mode, it differs from the configuration in small ways: groups follow $Latest, templates leave the
metadata endpoint unset, and the NAT gateway's subnet gets a tag. It also adds what a running cluster makes by itself.
"""

import argparse
import base64
import os
import shutil
from pathlib import Path

import boto3

HERE = Path(__file__).parent
CLUSTER = "demo.example.com"
DASHED = CLUSTER.replace(".", "-")
REGION, ZONE, FILES_REGION = "eu-west-1", "eu-west-1a", "eu-central-1"

# Each key in the state store, with its file under data/.
STATE_STORE = {
    "cluster-completed.spec": "cluster-completed.spec",
    "kops-version.txt": "kops-version.txt",
    "igconfig/control-plane/control-plane/nodeupconfig.yaml": "nodeupconfig-control-plane.yaml",
    "igconfig/node/nodes/nodeupconfig.yaml": "nodeupconfig-nodes.yaml",
    "manifests/etcd/main.yaml": "etcd-main.yaml",
    "manifests/etcd/events.yaml": "etcd-events.yaml",
    "manifests/etcd/cilium.yaml": "etcd-cilium.yaml",
    "backups/etcd/main/control/etcd-cluster-spec": "etcd-cluster-spec-main.json",
    "addons/bootstrap-channel.yaml": "bootstrap-channel.yaml",
    "addons/dns-controller.addons.k8s.io/k8s-1.12.yaml": "addon-dns-controller.yaml",
    "addons/networking.cilium.io/k8s-1.16.yaml": "addon-cilium.yaml",
}

if not os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://127.0.0.1:"):
    raise SystemExit("create.py only runs against the emulator; use testdata/lab/with-cluster")

ec2, autoscaling, elb, elbv2, iam, route53, sqs, events = (
    boto3.client(name, region_name=REGION) for name in ("ec2", "autoscaling", "elb", "elbv2", "iam", "route53", "sqs", "events")
)
s3 = boto3.client("s3", region_name=FILES_REGION)


def data(name: str) -> str:
    return (HERE / "data" / name).read_text()


def tags(name: str | None, extra: dict[str, str] | None = None) -> list[dict[str, str]]:
    pairs = {"KubernetesCluster": CLUSTER, f"kubernetes.io/cluster/{CLUSTER}": "owned"} | ({"Name": name} if name else {}) | (extra or {})
    return [{"Key": key, "Value": value} for key, value in pairs.items()]


def tagged(kind: str, name: str | None, extra: dict[str, str] | None = None) -> dict[str, object]:
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": tags(name, extra)}]}


def create_etcd_volumes() -> None:
    for member, etcd, members in (("a", "cilium", "a"), ("a", "events", "a"), ("a", "main", "a,b"), ("b", "main", "a,b")):
        extra = {f"k8s.io/etcd/{etcd}": f"{member}/{members}", "k8s.io/role/control-plane": "1"}
        ec2.create_volume(AvailabilityZone=ZONE, Size=20, VolumeType="gp3", Iops=3000, Throughput=125, Encrypted=True,
                          **tagged("volume", f"{member}.etcd-{etcd}.{CLUSTER}", extra))


def create_vpc() -> str:
    vpc = ec2.create_vpc(CidrBlock="172.20.0.0/16", **tagged("vpc", CLUSTER))["Vpc"]["VpcId"]
    ec2.modify_vpc_attribute(VpcId=vpc, EnableDnsHostnames={"Value": True})
    ec2.associate_vpc_cidr_block(VpcId=vpc, CidrBlock="10.1.0.0/16")
    settings = [{"Key": "domain-name", "Values": [f"{REGION}.compute.internal"]}, {"Key": "domain-name-servers", "Values": ["AmazonProvidedDNS"]}]
    options = ec2.create_dhcp_options(DhcpConfigurations=settings)["DhcpOptions"]["DhcpOptionsId"]
    ec2.create_tags(Resources=[options], Tags=tags(CLUSTER))
    ec2.associate_dhcp_options(VpcId=vpc, DhcpOptionsId=options)
    ec2.create_egress_only_internet_gateway(VpcId=vpc, **tagged("egress-only-internet-gateway", CLUSTER))
    return vpc


def create_subnet(vpc: str, name: str, cidr: str, table_name: str, role: str, **target: str) -> str:
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock=cidr, AvailabilityZone=ZONE, **tagged("subnet", name))["Subnet"]["SubnetId"]
    table = ec2.create_route_table(VpcId=vpc, **tagged("route-table", table_name, {"kubernetes.io/kops/role": role}))["RouteTable"]["RouteTableId"]
    ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", **target)
    return subnet


def create_subnets(vpc: str) -> tuple[str, str]:
    gateway = ec2.create_internet_gateway(**tagged("internet-gateway", CLUSTER))["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    public = create_subnet(vpc, f"utility-{ZONE}.{CLUSTER}", "172.20.0.0/22", CLUSTER, "public", GatewayId=gateway)
    address = ec2.allocate_address(Domain="vpc", **tagged("elastic-ip", f"{ZONE}.{CLUSTER}"))["AllocationId"]
    nat = ec2.create_nat_gateway(SubnetId=public, AllocationId=address, **tagged("natgateway", f"{ZONE}.{CLUSTER}"))["NatGateway"]["NatGatewayId"]
    ec2.create_tags(Resources=[public], Tags=[{"Key": "AssociatedNatgateway", "Value": nat}])
    return public, create_subnet(vpc, f"{ZONE}.{CLUSTER}", "172.20.32.0/19", f"private-{ZONE}.{CLUSTER}", f"private-{ZONE}", NatGatewayId=nat)


def create_security_group(vpc: str) -> str:
    name = f"nodes.{CLUSTER}"
    group = ec2.create_security_group(VpcId=vpc, GroupName=name, Description="Security group for nodes", **tagged("security-group", name))["GroupId"]
    ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[
        {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "IpRanges": [{"CidrIp": "198.51.100.0/24"}]},
        {"IpProtocol": "4", "UserIdGroupPairs": [{"GroupId": group}]},
        {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": group}]},
    ])
    return group


def create_classic_balancer(name: str, port: int, subnet: str, group: str, with_tags: list[dict[str, str]]) -> None:
    listener = {"Protocol": "TCP", "LoadBalancerPort": port, "InstanceProtocol": "TCP", "InstancePort": port}
    elb.create_load_balancer(LoadBalancerName=name, Listeners=[listener], Subnets=[subnet], SecurityGroups=[group], Tags=with_tags)
    elb.modify_load_balancer_attributes(LoadBalancerName=name, LoadBalancerAttributes={
        "ConnectionDraining": {"Enabled": False, "Timeout": 300},
        "AdditionalAttributes": [{"Key": "elb.http.desyncmitigationmode", "Value": "defensive"}],
    })


def create_api(vpc: str, subnet: str, group: str) -> tuple[str, str]:
    """Return the target group and the hosted zone."""
    balancer = elbv2.create_load_balancer(Name=f"api-{DASHED}-1a2b3c", Type="network", Scheme="internet-facing", SecurityGroups=[group],
                                          SubnetMappings=[{"SubnetId": subnet}], Tags=tags(f"api.{CLUSTER}"))["LoadBalancers"][0]
    name = f"tcp-{DASHED}-4d5e6f"
    targets = elbv2.create_target_group(Name=name, Port=443, Protocol="TCP", VpcId=vpc, Tags=tags(name))["TargetGroups"][0]["TargetGroupArn"]
    elbv2.create_listener(LoadBalancerArn=balancer["LoadBalancerArn"], Port=443, Protocol="TCP", DefaultActions=[{"Type": "forward", "TargetGroupArn": targets}])
    zone = route53.create_hosted_zone(Name="example.com", CallerReference="fixture")["HostedZone"]["Id"]
    alias = {"DNSName": balancer["DNSName"], "HostedZoneId": balancer["CanonicalHostedZoneId"], "EvaluateTargetHealth": False}
    record = {"Name": f"api.{CLUSTER}", "Type": "A", "AliasTarget": alias}
    route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={"Changes": [{"Action": "UPSERT", "ResourceRecordSet": record}]})
    return targets, zone.removeprefix("/hostedzone/")


def create_group(short_name: str, subnet: str, security_group: str, role: str = "node", size: int = 1, mixed: bool = False, **extra: object) -> None:
    is_worker = role == "node"
    name = f"{short_name}.{CLUSTER}" if is_worker else f"{short_name}.masters.{CLUSTER}"
    script = data("user_data-nodes" if is_worker else "user_data-control-plane")
    contents = {"ImageId": "ami-785db401", "InstanceType": "t3.medium", "KeyName": f"kubernetes.{CLUSTER}-0a:1b:2c",
                "UserData": base64.b64encode(script.encode()).decode(), "MetadataOptions": {"HttpPutResponseHopLimit": 1, "HttpTokens": "required"},
                "IamInstanceProfile": {"Name": f"nodes.{CLUSTER}"},
                "NetworkInterfaces": [{"DeviceIndex": 0, "AssociatePublicIpAddress": False, "DeleteOnTermination": True, "Groups": [security_group]}]}
    created = ec2.create_launch_template(LaunchTemplateName=name, LaunchTemplateData=contents, **tagged("launch-template", name))
    template = {"LaunchTemplateId": created["LaunchTemplate"]["LaunchTemplateId"], "Version": "$Latest"}
    if mixed:
        overrides = [{"InstanceType": "t3.medium"}, {"InstanceType": "t3.large"}]
        extra["MixedInstancesPolicy"] = {"LaunchTemplate": {"LaunchTemplateSpecification": template, "Overrides": overrides}}
    else:
        extra["LaunchTemplate"] = template
    group_tags = tags(name, {f"k8s.io/role/{role}": "1", "kops.k8s.io/instancegroup": short_name})
    autoscaling.create_auto_scaling_group(AutoScalingGroupName=name, MinSize=size, MaxSize=size, VPCZoneIdentifier=subnet,
                                          Tags=[tag | {"PropagateAtLaunch": True} for tag in group_tags], **extra)
    if is_worker:
        autoscaling.put_lifecycle_hook(AutoScalingGroupName=name, LifecycleHookName=f"{short_name}-NTHLifecycleHook", DefaultResult="CONTINUE",
                                       HeartbeatTimeout=300, LifecycleTransition="autoscaling:EC2_INSTANCE_TERMINATING")


def create_iam() -> None:
    name = f"nodes.{CLUSTER}"
    iam.create_role(RoleName=name, AssumeRolePolicyDocument=data("trust_policy.json"), Tags=tags(name))
    iam.put_role_policy(RoleName=name, PolicyName=name, PolicyDocument=data("role_policy.json"))
    external = iam.create_policy(PolicyName="logging", Path="/platform/", PolicyDocument=data("role_policy.json"))["Policy"]["Arn"]
    iam.attach_role_policy(RoleName=name, PolicyArn=external)
    iam.create_instance_profile(InstanceProfileName=name, Tags=tags(name))
    iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=name)
    iam.create_open_id_connect_provider(Url=f"https://demo-oidc.s3.{REGION}.amazonaws.com/{CLUSTER}", ClientIDList=["amazonaws.com"],
                                        ThumbprintList=["a" * 40], Tags=tags(CLUSTER))


def create_queue() -> None:
    name, rule = f"{DASHED}-nth", f"{CLUSTER}-SpotInterruption"
    url = sqs.create_queue(QueueName=name, Attributes={"MessageRetentionPeriod": "300"}, tags={t["Key"]: t["Value"] for t in tags(name)})["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    events.put_rule(Name=rule, EventPattern=data("event_pattern.json"), Tags=tags(rule))
    events.put_targets(Rule=rule, Targets=[{"Id": "1", "Arn": arn}])


def put(bucket: str, key: str, name: str, **extra: str) -> None:
    s3.put_object(Bucket=bucket, Key=f"{CLUSTER}/{key}", Body=data(name), ServerSideEncryption="AES256", **extra)


def create_files() -> None:
    for bucket in ("demo-state", "demo-oidc"):
        s3.create_bucket(Bucket=bucket, CreateBucketConfiguration={"LocationConstraint": FILES_REGION})
    for key, name in STATE_STORE.items():
        put("demo-state", key, name)
    put("demo-oidc", ".well-known/openid-configuration", "discovery.json", ACL="public-read")


def create_what_kubernetes_adds(vpc: str, subnet: str) -> None:
    name = "a0123456789abcdef0123456789abcde"
    group = ec2.create_security_group(VpcId=vpc, GroupName=f"k8s-elb-{name}", Description="for a Service", **tagged("security-group", None))["GroupId"]
    create_classic_balancer(name, 80, subnet, group, tags(None, {"kubernetes.io/service-name": "ingress/nginx"}))
    ec2.create_volume(AvailabilityZone=ZONE, Size=5, **tagged("volume", f"{CLUSTER}-dynamic-pvc-1", {"ebs.csi.aws.com/cluster": "true"}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the directory to write the configuration to")
    parser.add_argument("--groups", type=int, default=0, help="further instance groups, of four resources each")
    args = parser.parse_args()

    create_etcd_volumes()
    vpc = create_vpc()
    public, private = create_subnets(vpc)
    group = create_security_group(vpc)
    targets, zone = create_api(vpc, public, group)
    create_classic_balancer(f"bastion-{DASHED}-7a8b9c", 22, public, group, tags(f"bastion.{CLUSTER}"))
    ec2.import_key_pair(KeyName=f"kubernetes.{CLUSTER}-0a:1b:2c", PublicKeyMaterial=data("public_key"), **tagged("key-pair", CLUSTER))
    create_iam()
    create_group("control-plane", private, group, role="control-plane", size=2, TargetGroupARNs=[targets])
    create_group("nodes", private, group, mixed=True)
    create_queue()
    create_files()
    create_what_kubernetes_adds(vpc, public)

    configuration = (HERE / "kubernetes.tf").read_text().replace("ZONE_ID", zone)
    for name in (f"pool-{n}" for n in range(args.groups)):
        create_group(name, private, group)
        put("demo-state", f"igconfig/node/{name}/nodeupconfig.yaml", "nodeupconfig-nodes.yaml")
        configuration += (HERE / "instance-group.tf.in").read_text().replace("GROUP", name)
    shutil.copytree(HERE / "data", args.out / "data", copy_function=shutil.copyfile, dirs_exist_ok=True)
    (args.out / "kubernetes.tf").write_text(configuration)


if __name__ == "__main__":
    main()
