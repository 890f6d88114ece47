// Package clustertest has a small cluster as a value, for the tests of the packages that read one.
package clustertest

import (
	"net/netip"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// smallSpec is that of Small.
const smallSpec = `
kind: Cluster
spec:
  configBase: s3://state/c
  kubernetesVersion: 1.34.7
  serviceClusterIPRange: 100.64.0.0/13
  topology: {dns: {type: Public}}
  networking: {cilium: {tunnel: vxlan}}
  kubeAPIServer: {securePort: 443, authorizationMode: RBAC, anonymousAuth: false}
  kubeProxy: {enabled: true}
  kubelet: {maxPods: 110}
`

// At is the address of a part.
func At(name string) addrs.Address { return addrs.Address{Type: "part", Name: name} }

func part(name string) cluster.Part { return cluster.Part{Address: At(name), Name: name} }

func to[T any](name string, target *T) cluster.Ref[T] {
	return cluster.Ref[T]{State: cluster.Found, To: target, Name: name, Address: At(name)}
}

// SetSpec gives a cluster the spec of Small, with pairs of an old text and a new one.
func SetSpec(c *cluster.Cluster, pairs ...string) {
	c.Spec = kopsfile.Of(strings.NewReplacer(pairs...).Replace(smallSpec), kopsfile.ReadSpec)
	c.Spec.Address = At("spec")
}

// Small returns a cluster with one member of etcd, and the groups cp and nodes. They share a subnet, a security group
// and a role.
func Small() *cluster.Cluster {
	everywhere := netip.MustParsePrefix("0.0.0.0/0")
	gateway := &cluster.Gateway{Part: part("gateway"), IsInternet: true, IsConnected: true}
	table := &cluster.RouteTable{Part: part("table"), Routes: cluster.Known([]cluster.Route{
		{Address: At("route"), Destination: everywhere.String(), Gateway: to("gateway", gateway)},
	})}
	subnet := &cluster.Subnet{
		Part: part("subnet"), Zone: "a", Range: netip.MustParsePrefix("10.0.0.0/24"), PublicAddress: true,
		Table: to("table", table), VPC: to("vpc", &cluster.VPC{Part: part("vpc"), ResolvesNames: cluster.Known(true)}),
	}
	firewall := &cluster.SecurityGroup{Part: part("firewall")}
	firewall.Rules = cluster.Known([]cluster.Rule{
		{Address: At("self"), Traffic: cluster.Traffic{Protocol: "all"}, Group: firewall},
		{Address: At("out"), Traffic: cluster.Traffic{Protocol: "all", Egress: true}, Range: everywhere},
		{Address: At("clients"), Traffic: cluster.Traffic{Protocol: "tcp", From: 443, To: 443}, Range: netip.MustParsePrefix("198.51.100.0/24")},
	})
	role := &cluster.Role{
		Part:     part("role"),
		Trust:    cluster.Known(`{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}}`),
		Policies: []cluster.Policy{{Part: part("policy"), Document: cluster.Known(`{"Statement": {"Effect": "Allow", "Action": "ec2:*", "Resource": "*"}}`)}},
	}
	group := func(name string, groupRole cluster.GroupRole) *cluster.Group {
		return &cluster.Group{
			Name: name, Role: groupRole, Addresses: []addrs.Address{At(name), At(name + "-template")},
			Scaling: &cluster.Scaling{
				Part: part(name), Sizes: cluster.Sizes{Min: cluster.Known(1), Max: cluster.Known(1)}, Launches: true, Registers: true,
				Subnets: cluster.Refs[cluster.Subnet]{to("subnet", subnet)},
				Tags:    cluster.Known(map[string]string{attrs.ClusterTag: "c", attrs.OwnerTag("c"): "owned"}),
			},
			Template: to(name+"-template", &cluster.Template{
				Part: part(name + "-template"), HasMetadata: true,
				Image:          cluster.Image{ID: "ami-1", Exists: cluster.Known(true)},
				Type:           cluster.InstanceType{Name: "t3.medium", Zones: cluster.Known([]string{"a"})},
				Disks:          []cluster.Disk{{Device: "/dev/sda1", GiB: cluster.Known(64)}},
				Profile:        to("profile", &cluster.Profile{Part: part("profile"), Role: to("role", role)}),
				SecurityGroups: cluster.Refs[cluster.SecurityGroup]{to("firewall", firewall)},
			}),
			Config: kopsfile.File[kopsfile.NodeConfig]{
				State: kopsfile.Read, Address: At(name + "-config"), Content: kopsfile.NodeConfig{Kubernetes: "1.34.7"},
			},
		}
	}
	volume := &cluster.Volume{Part: part("volume"), Zone: "a", Seat: "main/a", Tags: cluster.Known(map[string]string{
		"k8s.io/etcd/main": "a/a", "k8s.io/role/control-plane": "1", attrs.ClusterTag: "c", attrs.OwnerTag("c"): "owned",
	})}

	c := &cluster.Cluster{
		Name: "c", Groups: []*cluster.Group{group("cp", cluster.ControlPlane), group("nodes", cluster.Worker)},
		Stored:         kopsfile.File[*settings.Tree]{State: kopsfile.Read, Address: At("stored")},
		SecurityGroups: []*cluster.SecurityGroup{firewall}, Roles: []*cluster.Role{role},
		Etcd: []*cluster.Etcd{{
			Name: "main", Version: "3.6.12", Members: []*cluster.Member{{Name: "a", Volume: volume}},
			Spec: kopsfile.File[kopsfile.EtcdSpec]{State: kopsfile.Read, Address: At("etcd-spec"), Content: kopsfile.EtcdSpec{Members: 1}},
			Manifests: map[string]kopsfile.File[kopsfile.EtcdManifest]{
				"cp": {State: kopsfile.Read, Address: At("etcd-manifest"), Content: kopsfile.EtcdManifest{BackupStore: "s3://state/c/backups"}},
			},
		}},
	}
	SetSpec(c)
	return c
}
