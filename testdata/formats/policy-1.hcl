format  = 1
fail_on = ["traffic", "scale-down"]

allow "destroy" {
  addresses = ["aws_security_group_rule.*", "module.kops.aws_key_pair.old[\"*\"]"]
  reason    = "Narrowing API access removes rules"
}

allow "destroy" {
  instance_group = "nodes-b"
  reason         = "Zone b is retired"
  until          = "2027-01-31"
}
