# Written by kops-adopt (format 1). Commit it beside the files that kOps generates.
# It keeps live values that those files would change, and guards the etcd volumes.
# `kops-adopt check` reads the comments to tell when a pin hides a new value, and
# `kops-adopt import` rewrites the file. You may delete a pin; add nothing.

resource "aws_autoscaling_group" "nodes-demo-example-com" {
  lifecycle {
    # pin:       launch_template[0].version
    # generated: aws_launch_template.nodes-demo-example-com.latest_version
    # why:       kOps's direct mode says $Latest, and its Terraform output the version's number
    ignore_changes = [launch_template[0].version]
  }
}

resource "aws_ebs_volume" "a-etcd-main-demo-example-com" {
  # pin:       encrypted
  # generated: false
  # why:       the live etcd volume differs; set encryptedVolume of its etcd member in the cluster spec to end the need
  encrypted = true
  lifecycle {
    prevent_destroy = true
    # pin:       tags["Backup"]
    # generated: null
    # why:       the live etcd volume has this tag; add it to cloudLabels in the cluster spec to end the need
    ignore_changes = [tags["Backup"]]
  }
}
