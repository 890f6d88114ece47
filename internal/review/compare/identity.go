package compare

import (
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// side is one of the two clusters.
type side struct {
	*cluster.Cluster
	label string // what a text calls it
	spec  *settings.Tree
	names []string // its name, dotted and dashed
	// issuer is that of its service accounts, if that is a path in a bucket.
	issuer string
}

func newSide(c *cluster.Cluster) *side {
	s := &side{Cluster: c, label: c.Name, spec: c.Spec.Content}
	if c.Name != "" {
		s.names = []string{c.Name, strings.ReplaceAll(c.Name, ".", "-")}
	}
	if s.spec.At("serviceAccountIssuerDiscovery", "discoveryStore") != nil {
		s.issuer = s.spec.At("kubeAPIServer", "serviceAccountIssuer").Text()
	}
	return s
}

// anyCluster takes the place of a cluster's name.
const anyCluster = "<cluster>"

// ownSetting matches the keys that only say which cluster this is. Hashes go by their key, and never by their shape,
// which a password may have too.
var ownSetting = regexp.MustCompile(`^(configBase|configStore|(key|secret|backup)Store|channelsManifest|etcdManifests|` +
	`dnsZone|sshKeyName|ApiserverAdditionalIPs|APIServerIPs|creationTimestamp|generation|kops\.k8s\.io/instancegroup|` +
	`checksum/.*|.*/.*-(checksum|hash))$`)

// ownTexts are the IDs and addresses that AWS or kOps gives each cluster. A machine image's ID is not among them.
var ownTexts = []struct {
	pattern *regexp.Regexp
	becomes string
}{
	{regexp.MustCompile(`(?s)-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)-----.*?-----END [A-Z ]+-----`), "<certificate>"},
	{regexp.MustCompile(`LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t[\w+/=]+`), "<certificate>"}, // the same in base64
	{regexp.MustCompile(`[\w.<>-]+\.elb\.([\w-]+\.)?amazonaws\.com`), "<load balancer>"},
	{regexp.MustCompile(`(s3://|:s3:::)[\w.<>-]+((/[\w.-]+)*/` + anyCluster + `)?`), "${1}<bucket>"},
	{regexp.MustCompile(`[\w.<>-]+\.s3[\w.-]*\.amazonaws\.com`), "<bucket>"},
	{regexp.MustCompile(`(arn:[\w-]+:[\w-]+:[\w-]*:|amazonaws\.com/)\d{12}\b`), "${1}<account>"},
	{regexp.MustCompile(`\b\d{12}(\.dkr\.ecr\.)`), "<account>${1}"},
	{regexp.MustCompile(`(hostedzone/|--zone=|:certificate/|:key/)[\w.*/<>-]+`), "${1}<id>"},
	{regexp.MustCompile(`(:targetgroup/[^/\s]+/)[0-9a-f]+`), "${1}<id>"},
	{regexp.MustCompile(`\b(vpc|subnet|sg|nat|igw|tgw|rtb|eipalloc|pl)-[0-9a-f]{8,17}\b`), "${1}-<id>"},
}

// anonymous returns a text as it would be in any cluster.
func (s *side) anonymous(text string) string {
	if s.issuer != "" {
		text = strings.ReplaceAll(text, strings.TrimPrefix(s.issuer, "https://"), "<issuer>")
	}
	text = s.unnamed(text)
	for _, own := range ownTexts {
		text = own.pattern.ReplaceAllString(text, own.becomes)
	}
	return text
}

// kOps cuts a name that is too long for AWS, and ends it with a hash. The tightest limit is a load balancer's.
var hashedName = regexp.MustCompile(`[\w.-]+-[0-9a-v]{6}\b`)

const (
	hashLength    = len("-000000")
	tightestLimit = 32
)

// unnamed replaces the cluster's name, in each form that kOps gives it.
func (s *side) unnamed(text string) string {
	text = hashedName.ReplaceAllStringFunc(text, func(word string) string {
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

// byName indexes a cluster's parts by their names, less the cluster's.
func byName[T any](s *side, parts []T, name func(T) string) map[string]T {
	named := map[string]T{}
	for _, part := range parts {
		short := strings.TrimSuffix(s.unnamed(name(part)), "."+anyCluster)
		for _, isTaken := named[short]; isTaken; _, isTaken = named[short] {
			short += "'"
		}
		named[short] = part
	}
	return named
}
