# A small cluster in the shape that kOps writes. create.py makes it in the emulator, and fills in ZONE_ID.
# Every end-to-end test plans it, so one security group and one role serve the whole cluster.

locals {
  cluster_name = "demo.example.com"
  region       = "eu-west-1"
  vpc_id       = aws_vpc.demo-example-com.id
}

output "cluster_name" {
  value = "demo.example.com"
}

output "vpc_id" {
  value = aws_vpc.demo-example-com.id
}

provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias  = "files"
  region = "eu-central-1"
}

resource "aws_ebs_volume" "a-etcd-cilium-demo-example-com" {
  availability_zone = "eu-west-1a"
  encrypted         = true
  iops              = 3000
  size              = 20
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "a.etcd-cilium.demo.example.com"
    "k8s.io/etcd/cilium"                     = "a/a"
    "k8s.io/role/control-plane"              = "1"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  throughput = 125
  type       = "gp3"
}

resource "aws_ebs_volume" "a-etcd-events-demo-example-com" {
  availability_zone = "eu-west-1a"
  encrypted         = true
  iops              = 3000
  size              = 20
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "a.etcd-events.demo.example.com"
    "k8s.io/etcd/events"                     = "a/a"
    "k8s.io/role/control-plane"              = "1"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  throughput = 125
  type       = "gp3"
}

resource "aws_ebs_volume" "a-etcd-main-demo-example-com" {
  availability_zone = "eu-west-1a"
  encrypted         = true
  iops              = 3000
  size              = 20
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "a.etcd-main.demo.example.com"
    "k8s.io/etcd/main"                       = "a/a,b"
    "k8s.io/role/control-plane"              = "1"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  throughput = 125
  type       = "gp3"
}

resource "aws_ebs_volume" "b-etcd-main-demo-example-com" {
  availability_zone = "eu-west-1a"
  encrypted         = true
  iops              = 3000
  size              = 20
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "b.etcd-main.demo.example.com"
    "k8s.io/etcd/main"                       = "b/a,b"
    "k8s.io/role/control-plane"              = "1"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  throughput = 125
  type       = "gp3"
}

resource "aws_vpc" "demo-example-com" {
  cidr_block           = "172.20.0.0/16"
  enable_dns_hostnames = true
  enable_dns_support   = true
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_vpc_ipv4_cidr_block_association" "cidr-10-1-0-0--16" {
  cidr_block = "10.1.0.0/16"
  vpc_id     = aws_vpc.demo-example-com.id
}

resource "aws_vpc_dhcp_options" "demo-example-com" {
  domain_name         = "eu-west-1.compute.internal"
  domain_name_servers = ["AmazonProvidedDNS"]
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_vpc_dhcp_options_association" "demo-example-com" {
  dhcp_options_id = aws_vpc_dhcp_options.demo-example-com.id
  vpc_id          = aws_vpc.demo-example-com.id
}

resource "aws_internet_gateway" "demo-example-com" {
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_egress_only_internet_gateway" "demo-example-com" {
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_subnet" "utility-eu-west-1a-demo-example-com" {
  availability_zone = "eu-west-1a"
  cidr_block        = "172.20.0.0/22"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "utility-eu-west-1a.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_route_table" "demo-example-com" {
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
    "kubernetes.io/kops/role"                = "public"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_route_table_association" "utility-eu-west-1a-demo-example-com" {
  route_table_id = aws_route_table.demo-example-com.id
  subnet_id      = aws_subnet.utility-eu-west-1a-demo-example-com.id
}

resource "aws_route" "route-0-0-0-0--0" {
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.demo-example-com.id
  route_table_id         = aws_route_table.demo-example-com.id
}

resource "aws_subnet" "eu-west-1a-demo-example-com" {
  availability_zone = "eu-west-1a"
  cidr_block        = "172.20.32.0/19"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "eu-west-1a.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_route_table" "private-eu-west-1a-demo-example-com" {
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "private-eu-west-1a.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
    "kubernetes.io/kops/role"                = "private-eu-west-1a"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_route_table_association" "eu-west-1a-demo-example-com" {
  route_table_id = aws_route_table.private-eu-west-1a-demo-example-com.id
  subnet_id      = aws_subnet.eu-west-1a-demo-example-com.id
}

resource "aws_route" "route-private-eu-west-1a-0-0-0-0--0" {
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = aws_nat_gateway.eu-west-1a-demo-example-com.id
  route_table_id         = aws_route_table.private-eu-west-1a-demo-example-com.id
}

resource "aws_eip" "eu-west-1a-demo-example-com" {
  domain = "vpc"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "eu-west-1a.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_nat_gateway" "eu-west-1a-demo-example-com" {
  allocation_id = aws_eip.eu-west-1a-demo-example-com.id
  subnet_id     = aws_subnet.utility-eu-west-1a-demo-example-com.id
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "eu-west-1a.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_security_group" "nodes-demo-example-com" {
  description = "Security group for nodes"
  name        = "nodes.demo.example.com"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "nodes.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_security_group_rule" "nodes-egress" {
  cidr_blocks       = ["0.0.0.0/0"]
  from_port         = 0
  protocol          = "-1"
  security_group_id = aws_security_group.nodes-demo-example-com.id
  to_port           = 0
  type              = "egress"
}

resource "aws_security_group_rule" "nodes-https" {
  cidr_blocks       = ["198.51.100.0/24"]
  from_port         = 443
  protocol          = "tcp"
  security_group_id = aws_security_group.nodes-demo-example-com.id
  to_port           = 443
  type              = "ingress"
}

resource "aws_security_group_rule" "nodes-ipip" {
  source_security_group_id = aws_security_group.nodes-demo-example-com.id
  from_port                = 0
  protocol                 = "4"
  security_group_id        = aws_security_group.nodes-demo-example-com.id
  to_port                  = 65535
  type                     = "ingress"
}

resource "aws_security_group_rule" "nodes-self" {
  from_port                = 0
  protocol                 = "-1"
  security_group_id        = aws_security_group.nodes-demo-example-com.id
  source_security_group_id = aws_security_group.nodes-demo-example-com.id
  to_port                  = 0
  type                     = "ingress"
}

resource "aws_key_pair" "kubernetes-demo-example-com" {
  key_name   = "kubernetes.demo.example.com-0a:1b:2c"
  public_key = file("${path.module}/data/public_key")
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

# An instance for each member of etcd main.
resource "aws_autoscaling_group" "control-plane-masters-demo-example-com" {
  max_size            = 2
  min_size            = 2
  name                = "control-plane.masters.demo.example.com"
  target_group_arns   = [aws_lb_target_group.tcp-demo-example-com.id]
  vpc_zone_identifier = [aws_subnet.eu-west-1a-demo-example-com.id]
  launch_template {
    id      = aws_launch_template.control-plane-masters-demo-example-com.id
    version = aws_launch_template.control-plane-masters-demo-example-com.latest_version
  }
  tag {
    key                 = "KubernetesCluster"
    propagate_at_launch = true
    value               = "demo.example.com"
  }
  tag {
    key                 = "Name"
    propagate_at_launch = true
    value               = "control-plane.masters.demo.example.com"
  }
  tag {
    key                 = "k8s.io/role/control-plane"
    propagate_at_launch = true
    value               = "1"
  }
  tag {
    key                 = "kops.k8s.io/instancegroup"
    propagate_at_launch = true
    value               = "control-plane"
  }
  tag {
    key                 = "kubernetes.io/cluster/demo.example.com"
    propagate_at_launch = true
    value               = "owned"
  }
}

resource "aws_launch_template" "control-plane-masters-demo-example-com" {
  image_id      = "ami-785db401"
  instance_type = "t3.medium"
  key_name      = aws_key_pair.kubernetes-demo-example-com.id
  name          = "control-plane.masters.demo.example.com"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "control-plane.masters.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  user_data = filebase64("${path.module}/data/user_data-control-plane")
  iam_instance_profile {
    name = aws_iam_instance_profile.nodes-demo-example-com.id
  }
  lifecycle {
    create_before_destroy = true
  }
  metadata_options {
    http_endpoint               = "enabled"
    http_put_response_hop_limit = 1
    http_tokens                 = "required"
  }
  network_interfaces {
    associate_public_ip_address = false
    delete_on_termination       = true
    security_groups             = [aws_security_group.nodes-demo-example-com.id]
  }
}

resource "aws_autoscaling_group" "nodes-demo-example-com" {
  max_size            = 1
  min_size            = 1
  name                = "nodes.demo.example.com"
  vpc_zone_identifier = [aws_subnet.eu-west-1a-demo-example-com.id]
  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.nodes-demo-example-com.id
        version            = aws_launch_template.nodes-demo-example-com.latest_version
      }
      override {
        instance_type = "t3.medium"
      }
      override {
        instance_type = "t3.large"
      }
    }
  }
  tag {
    key                 = "KubernetesCluster"
    propagate_at_launch = true
    value               = "demo.example.com"
  }
  tag {
    key                 = "Name"
    propagate_at_launch = true
    value               = "nodes.demo.example.com"
  }
  tag {
    key                 = "k8s.io/role/node"
    propagate_at_launch = true
    value               = "1"
  }
  tag {
    key                 = "kops.k8s.io/instancegroup"
    propagate_at_launch = true
    value               = "nodes"
  }
  tag {
    key                 = "kubernetes.io/cluster/demo.example.com"
    propagate_at_launch = true
    value               = "owned"
  }
}

resource "aws_launch_template" "nodes-demo-example-com" {
  image_id      = "ami-785db401"
  instance_type = "t3.medium"
  key_name      = aws_key_pair.kubernetes-demo-example-com.id
  name          = "nodes.demo.example.com"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "nodes.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  user_data = filebase64("${path.module}/data/user_data-nodes")
  iam_instance_profile {
    name = aws_iam_instance_profile.nodes-demo-example-com.id
  }
  lifecycle {
    create_before_destroy = true
  }
  metadata_options {
    http_endpoint               = "enabled"
    http_put_response_hop_limit = 1
    http_tokens                 = "required"
  }
  network_interfaces {
    associate_public_ip_address = false
    delete_on_termination       = true
    security_groups             = [aws_security_group.nodes-demo-example-com.id]
  }
}

resource "aws_autoscaling_lifecycle_hook" "nodes-demo-example-com" {
  autoscaling_group_name = aws_autoscaling_group.nodes-demo-example-com.id
  default_result         = "CONTINUE"
  heartbeat_timeout      = 300
  lifecycle_transition   = "autoscaling:EC2_INSTANCE_TERMINATING"
  name                   = "nodes-NTHLifecycleHook"
}

resource "aws_lb" "api-demo-example-com" {
  internal           = false
  load_balancer_type = "network"
  name               = "api-demo-example-com-1a2b3c"
  security_groups    = [aws_security_group.nodes-demo-example-com.id]
  subnet_mapping {
    subnet_id = aws_subnet.utility-eu-west-1a-demo-example-com.id
  }
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "api.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_lb_target_group" "tcp-demo-example-com" {
  name     = "tcp-demo-example-com-4d5e6f"
  port     = 443
  protocol = "TCP"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "tcp-demo-example-com-4d5e6f"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  vpc_id = aws_vpc.demo-example-com.id
}

resource "aws_lb_listener" "api-demo-example-com-443" {
  default_action {
    target_group_arn = aws_lb_target_group.tcp-demo-example-com.id
    type             = "forward"
  }
  load_balancer_arn = aws_lb.api-demo-example-com.id
  port              = 443
  protocol          = "TCP"
}

resource "aws_elb" "bastion-demo-example-com" {
  cross_zone_load_balancing = false
  listener {
    instance_port     = 22
    instance_protocol = "TCP"
    lb_port           = 22
    lb_protocol       = "TCP"
  }
  name            = "bastion-demo-example-com-7a8b9c"
  security_groups = [aws_security_group.nodes-demo-example-com.id]
  subnets         = [aws_subnet.utility-eu-west-1a-demo-example-com.id]
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "bastion.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_route53_record" "api-demo-example-com" {
  alias {
    evaluate_target_health = false
    name                   = aws_lb.api-demo-example-com.dns_name
    zone_id                = aws_lb.api-demo-example-com.zone_id
  }
  name    = "api.demo.example.com"
  type    = "A"
  zone_id = "/hostedzone/ZONE_ID"
}

resource "aws_iam_role" "nodes-demo-example-com" {
  assume_role_policy = file("${path.module}/data/trust_policy.json")
  name               = "nodes.demo.example.com"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "nodes.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_iam_role_policy" "nodes-demo-example-com" {
  name   = "nodes.demo.example.com"
  policy = file("${path.module}/data/role_policy.json")
  role   = aws_iam_role.nodes-demo-example-com.name
}

resource "aws_iam_role_policy_attachment" "node-policyoverride-1" {
  policy_arn = "arn:aws:iam::123456789012:policy/platform/logging"
  role       = aws_iam_role.nodes-demo-example-com.name
}

resource "aws_iam_instance_profile" "nodes-demo-example-com" {
  name = "nodes.demo.example.com"
  role = aws_iam_role.nodes-demo-example-com.name
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "nodes.demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_iam_openid_connect_provider" "demo-example-com" {
  client_id_list = ["amazonaws.com"]
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
  thumbprint_list = ["aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"]
  url             = "https://demo-oidc.s3.eu-west-1.amazonaws.com/demo.example.com"
}

resource "aws_sqs_queue" "demo-example-com-nth" {
  message_retention_seconds = 300
  name                      = "demo-example-com-nth"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo-example-com-nth"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_cloudwatch_event_rule" "demo-example-com-SpotInterruption" {
  event_pattern = file("${path.module}/data/event_pattern.json")
  name          = "demo.example.com-SpotInterruption"
  tags = {
    "KubernetesCluster"                      = "demo.example.com"
    "Name"                                   = "demo.example.com-SpotInterruption"
    "kubernetes.io/cluster/demo.example.com" = "owned"
  }
}

resource "aws_cloudwatch_event_target" "demo-example-com-SpotInterruption-Target" {
  arn  = aws_sqs_queue.demo-example-com-nth.arn
  rule = aws_cloudwatch_event_rule.demo-example-com-SpotInterruption.id
}

resource "aws_s3_object" "cluster-completed-spec" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/cluster-completed.spec")
  key                    = "demo.example.com/cluster-completed.spec"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "kops-version-txt" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/kops-version.txt")
  key                    = "demo.example.com/kops-version.txt"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "nodeupconfig-control-plane" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/nodeupconfig-control-plane.yaml")
  key                    = "demo.example.com/igconfig/control-plane/control-plane/nodeupconfig.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "nodeupconfig-nodes" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/nodeupconfig-nodes.yaml")
  key                    = "demo.example.com/igconfig/node/nodes/nodeupconfig.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "manifests-etcdmanager-main" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/etcd-main.yaml")
  key                    = "demo.example.com/manifests/etcd/main.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "manifests-etcdmanager-events" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/etcd-events.yaml")
  key                    = "demo.example.com/manifests/etcd/events.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "manifests-etcdmanager-cilium" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/etcd-cilium.yaml")
  key                    = "demo.example.com/manifests/etcd/cilium.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "etcd-cluster-spec-main" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/etcd-cluster-spec-main.json")
  key                    = "demo.example.com/backups/etcd/main/control/etcd-cluster-spec"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "addons-bootstrap" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/bootstrap-channel.yaml")
  key                    = "demo.example.com/addons/bootstrap-channel.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "addons-dns-controller" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/addon-dns-controller.yaml")
  key                    = "demo.example.com/addons/dns-controller.addons.k8s.io/k8s-1.12.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "addons-cilium" {
  bucket                 = "demo-state"
  content                = file("${path.module}/data/addon-cilium.yaml")
  key                    = "demo.example.com/addons/networking.cilium.io/k8s-1.16.yaml"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "discovery-json" {
  acl                    = "public-read"
  bucket                 = "demo-oidc"
  content                = file("${path.module}/data/discovery.json")
  key                    = "demo.example.com/.well-known/openid-configuration"
  provider               = aws.files
  server_side_encryption = "AES256"
}

terraform {
  required_providers {
    aws = {
      "configuration_aliases" = [aws.files]
      "source"                = "hashicorp/aws"
      "version"               = ">= 5.0.0"
    }
  }
}
