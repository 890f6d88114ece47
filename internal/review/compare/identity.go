package compare

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// side is one of the two clusters.
type side struct {
	*cluster.Cluster
	other *side
	label string   // what a text calls it
	names []string // its name, dotted and dashed
	// follows puts a word in place of its region and its versions, where the other has others. That is said once.
	follows *strings.Replacer

	buckets []string // those of its state store and its service accounts

	all  map[string]*part
	keys map[string]bool
}

func newSides(first, second *cluster.Cluster) (a, b *side) {
	a, b = &side{Cluster: first, label: first.Name}, &side{Cluster: second, label: second.Name}
	a.other, b.other = b, a
	if first.Name == second.Name {
		a.label, b.label = "the first", "the second"
	}
	for _, s := range []*side{a, b} {
		s.names = list.Where([]string{s.Name, strings.ReplaceAll(s.Name, ".", "-")}, func(name string) bool { return name != "" })
		var pairs []string
		for _, cause := range []struct {
			word string
			of   func(*side) string
		}{
			{"<issuer>", (*side).issuer}, {"<region>", (*side).region}, {"<Kubernetes>", func(s *side) string { return s.Kubernetes() }},
			{"<kOps>", func(s *side) string { return s.Kops.Content }}, {"<etcd>", (*side).etcdVersion},
		} {
			if own, others := cause.of(s), cause.of(s.other); own != others && own != "" && others != "" {
				pairs = append(pairs, own, cause.word)
			}
		}
		s.follows = strings.NewReplacer(pairs...)
	}
	return a, b
}

// issuer is that of its service accounts, if that is a path in a bucket.
func (s *side) issuer() string {
	if s.Spec.Content.Get("serviceAccountIssuerDiscovery.discoveryStore") == nil {
		return ""
	}
	return strings.TrimPrefix(s.Spec.Content.Get("kubeAPIServer.serviceAccountIssuer").Text(), "https://")
}

func (s *side) zones() []string { return zonesOf(s.Groups) }

func (s *side) region() string { return etcd.RegionOf(cmp.Or(s.zones()...)) }

func (s *side) etcdVersion() string { return cmp.Or(s.EtcdCluster("main"), &cluster.Etcd{}).Version }

// anyCluster takes the place of a cluster's name.
const anyCluster = "<cluster>"

// ownSetting matches the keys that only say which cluster this is. Hashes go by their key, and never by their shape,
// which a password may have too.
var ownSetting = regexp.MustCompile(`^(configBase|configStore|(key|secret|backup)Store|channelsManifest|etcdManifests|` +
	`dnsZone|sshKeyName|ApiserverAdditionalIPs|APIServerIPs|manifestHash|creationTimestamp|generation|` +
	`checksum/.*|.*/.*-(checksum|hash))$`)

// ownTexts are the IDs and addresses that AWS or kOps gives each cluster. A machine image's ID is not among them.
var ownTexts = []struct {
	pattern *regexp.Regexp
	becomes string
}{
	{regexp.MustCompile(`(?s)-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)-----.*?-----END [A-Z ]+-----`), "<certificate>"},
	{regexp.MustCompile(`LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t[\w+/=]+`), "<certificate>"}, // the same in base64
	{regexp.MustCompile(`<certificate>(\s*<certificate>)+`), "<certificate>"},             // as during a rotation
	{regexp.MustCompile(`[\w.<>-]+\.elb\.([\w-]+\.)?amazonaws\.com`), "<load balancer>"},
	{regexp.MustCompile(`(s3://|:s3:::)[\w.<>-]+((/[\w.-]+)*/` + anyCluster + `)?`), "${1}<bucket>"},
	{regexp.MustCompile(`[\w.<>-]+\.s3[\w.-]*\.amazonaws\.com`), "<bucket>"},
	{regexp.MustCompile(`(arn:[\w-]+:[\w-]+:[\w-]*:|amazonaws\.com/)\d{12}\b`), "${1}<account>"},
	{regexp.MustCompile(`\b\d{12}(\.dkr\.ecr\.)`), "<account>${1}"},
	{regexp.MustCompile(`(hostedzone/|--zone=|:certificate/|:key/)[\w.*/<>-]+`), "${1}<id>"},
	{regexp.MustCompile(`(:targetgroup/[^/\s]+/)[0-9a-f]+`), "${1}<id>"},
	{regexp.MustCompile(`(-[0-9a-f]{32}|-([0-9a-f]{2}:){15}[0-9a-f]{2})$`), "-<fingerprint>"},
	{regexp.MustCompile(`\b(vpc|subnet|sg|nat|igw|tgw|rtb|eipalloc|pl)-[0-9a-f]{8,17}\b`), "${1}-<id>"},
}

var followingDigest = regexp.MustCompile(`>@sha256:[0-9a-f]{64}`)

// anonymous returns a text as it would be in any cluster.
func (s *side) anonymous(text string) string {
	text = followingDigest.ReplaceAllString(s.unnamed(s.follows.Replace(text)), ">")
	for _, own := range ownTexts {
		text = own.pattern.ReplaceAllString(text, own.becomes)
	}
	return text
}

// kOps cuts a name that is too long for AWS, and ends it with a hash. The tightest limit is a load balancer's.
var (
	wholeName  = regexp.MustCompile(`[\w.-]+`)
	hashedName = regexp.MustCompile(`.-[0-9a-v]{6}$`)
)

const (
	hashLength    = len("-000000")
	tightestLimit = 32
)

// unnamed replaces the cluster's name, in each form that kOps gives it.
func (s *side) unnamed(text string) string {
	text = wholeName.ReplaceAllStringFunc(text, func(word string) string {
		if !hashedName.MatchString(word) {
			return word
		}
		stem := word[:len(word)-hashLength]
		for start := range len(stem) {
			if start > 0 && stem[start-1] != '.' && stem[start-1] != '-' {
				continue
			}
			for _, name := range s.names {
				isCut := len(word) >= tightestLimit && strings.HasPrefix(name, stem[start:])
				if isCut && !strings.HasSuffix(word, name) || stem[start:] == name {
					return stem[:start] + anyCluster
				}
			}
		}
		return word
	})
	for _, name := range s.names {
		text = strings.ReplaceAll(text, name, anyCluster)
	}
	return text
}

// short is the name of something of the cluster's, without the cluster's.
func (s *side) short(name string) string {
	name = s.anonymous(name)
	return cmp.Or(strings.NewReplacer("."+anyCluster, "", "-"+anyCluster, "", anyCluster+"-", "").Replace(name), anyCluster)
}

// neutral returns a tree as it would be in any cluster: without what only says which one it is.
func (s *side) neutral(tree *settings.Tree) *settings.Tree {
	return withoutOwn(tree).Rewritten(s.anonymous)
}

func withoutOwn(tree *settings.Tree) *settings.Tree {
	if !tree.IsMapping() {
		return cmp.Or(settings.List(list.Map(tree.Items(), withoutOwn)...), tree)
	}
	members := map[string]*settings.Tree{}
	for key, member := range tree.Members() {
		if !ownSetting.MatchString(key) {
			members[key] = withoutOwn(member)
		}
	}
	return settings.Mapping(members)
}
