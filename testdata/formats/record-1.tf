# Do not edit it: `kops-adopt generate` writes it again, and resolves a conflict in it.
# With these objects, an apply puts the cluster's spec into kOps's state store.

locals {
  kops_adopt_spec = {
    files  = ["cluster.yaml"]
    format = 1
    kops   = "1.37.0"
    output = "ae7b2d089f3beaed4b277648ae193b492fb42837f582de422fc2334343907f08"
    spec   = "b499e758908f494157d6bb372e14b2a7cfa08a6e69669c02b128ea51cd1d9eec"
  }
}

resource "aws_s3_object" "kops-adopt-config" {
  bucket                 = "kops-state"
  content                = file("${path.module}/data/kops-adopt_config")
  key                    = "prod.example.com/config"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "kops-adopt-instancegroup-control-plane-us-east-1a" {
  bucket                 = "kops-state"
  content                = file("${path.module}/data/kops-adopt_instancegroup_control-plane-us-east-1a")
  key                    = "prod.example.com/instancegroup/control-plane-us-east-1a"
  provider               = aws.files
  server_side_encryption = "AES256"
}

resource "aws_s3_object" "kops-adopt-instancegroup-nodes-us-east-1a" {
  bucket                 = "kops-state"
  content                = file("${path.module}/data/kops-adopt_instancegroup_nodes-us-east-1a")
  key                    = "prod.example.com/instancegroup/nodes-us-east-1a"
  provider               = aws.files
  server_side_encryption = "AES256"
}
