package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var (
	subnetCIDR = regexp.MustCompile(`^subnets\[.*\]\.cidr$`)
)

func (c *comparison) areSpecsRead() bool {
	return c.first.Spec.State == kopsfile.Read && c.second.Spec.State == kopsfile.Read
}

func (c *comparison) spec() []Difference {
	if !c.areSpecsRead() {
		return under(review.Settings, "", c.unreadable("the spec", c.first.spec != nil, c.second.spec != nil)...)
	}
	differences := c.settings(c.saidHere(c.first.spec), c.saidHere(c.second.spec))
	api, differences := split(differences, func(d Difference) bool { return review.IsOfAPI(d.Name) })
	cni, differences := c.cni(differences)
	return slices.Concat(
		under(review.API, "", api...),
		under(review.Network, "", cni...),
		under(review.Settings, "", withSubnetsInNetwork(differences)...),
	)
}

// saidHere leaves out the settings that the differences of etcd, the balancer and the control plane's size say.
func (c *comparison) saidHere(all *settings.Tree) *settings.Tree {
	all = omit(all, "etcdClusters")
	all = omit(all, "kubeAPIServer", "apiServerCount")
	if len(c.first.APIBalancers()) > 0 && len(c.second.APIBalancers()) > 0 {
		all = omit(all, "api", "loadBalancer", "class")
		all = omit(all, "api", "loadBalancer", "type")
	}
	return all
}

func omit(tree *settings.Tree, path ...string) *settings.Tree { return replace(tree, nil, path...) }

// replace returns a tree with another value at a path, if it has one there.
func replace(tree, value *settings.Tree, path ...string) *settings.Tree {
	switch {
	case tree.At(path...) == nil:
		return tree
	case len(path) == 1:
		return tree.With(path[0], value)
	default:
		return tree.With(path[0], replace(tree.At(path[0]), value, path[1:]...))
	}
}

// cni lets two different network plugins stand for their settings.
func (c *comparison) cni(differences []Difference) (cni, rest []Difference) {
	first, second := kopsfile.CNI(c.first.spec), kopsfile.CNI(c.second.spec)
	if cni = c.value("networking", first, second); cni == nil {
		return nil, differences
	}
	cni[0].covers, rest = split(differences, func(d Difference) bool { return strings.HasPrefix(d.Name, "networking.") })
	return cni, rest
}

// withSubnetsInNetwork lets another range of the VPC stand for those of its subnets, where they are as large.
func withSubnetsInNetwork(differences []Difference) []Difference {
	subnets, rest := split(differences, func(d Difference) bool {
		_, firstSize, _ := strings.Cut(d.First, "/")
		_, secondSize, _ := strings.Cut(d.Second, "/")
		return subnetCIDR.MatchString(d.Name) && firstSize != "" && firstSize == secondSize
	})
	network := slices.IndexFunc(rest, func(d Difference) bool { return d.Name == "networkCIDR" })
	if network < 0 || len(subnets) == 0 {
		return differences
	}
	rest[network].covers = subnets
	rest[network].Text += ", with the ranges of " + words.Count(len(subnets), "subnet")
	return rest
}
