package needs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// etcd keeps its data. etcd-manager tells a cluster that exists from a new one by a marker in its backup store, and
// sizes the cluster by memberCount. The keys that the data is of no use without are in the state store.
var data = &Need{
	ID:   "etcd-data",
	Name: "etcd keeps its data",
	Links: func(was, c *cluster.Cluster) []Link {
		links := []Link{keepsItsStateStore(was, c).named("state store")}
		for _, after := range c.Etcd {
			if before := was.EtcdCluster(after.Name); before != nil {
				links = append(links,
					keepsItsBackups(was, c, before, after).about(after.Name).named("backup store"),
					countsItsMembers(before, after).about(after.Name).named("members"))
			}
		}
		return links
	},
	explain: func(clusters []string, link Link, m mood) string {
		if link.Subject == "" {
			return fmt.Sprintf("The cluster %s %s.", m.have(1), link.Why)
		}
		return fmt.Sprintf("etcd %s %s %s.", words.List(clusters, 4), m.have(len(clusters)), link.Why)
	},
}

func keepsItsStateStore(was, c *cluster.Cluster) Link {
	link := onSettings(sourcesOf(was, c), "configBase", func(s setting) (Link, bool) {
		if !s.isChanged() || isSamePlace(s.from.Text(), s.to.Text()) {
			return holds(), s.to != nil
		}
		return moved(s.from.Text(), s.to.Text(), "another state store, where new nodes find neither its keys nor etcd's backups"), true
	})
	return link.explaining("keyStore secretStore configStore ConfigStore channels channelsManifest etcdManifests")
}

// keepsItsBackups goes by the manifests, which are what etcd-manager is told, and by the spec.
func keepsItsBackups(was, c *cluster.Cluster, before, after *cluster.Etcd) Link {
	const harm = "another backup store. Without its marker there, etcd-manager starts an empty cluster in place of this one"
	inSpec := func(c *cluster.Cluster) string {
		clusters, _ := c.Spec.Content.At("etcdClusters").ByName()
		return clusters.At(after.Name, "backups", "backupStore").Text()
	}
	stays := func(from, to string, in addrs.Address) Link {
		if from == "" || to == "" || isSamePlace(from, to) {
			return holds()
		}
		return moved(from, to, harm).on(in)
	}

	links := []Link{stays(inSpec(was), inSpec(c), c.Spec.Address)}
	for _, group := range list.Keys(after.Manifests) {
		manifest := after.Manifest(group)
		links = append(links, stays(before.Manifest(group).Content.BackupStore, manifest.Content.BackupStore, manifest.Address))
	}
	return worst(links...).explaining("etcdClusters.backups.backupStore")
}

func isSamePlace(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

var placeInS3 = regexp.MustCompile(`^s3://[\w./-]+$`)

// moved is a link that only a copy mends, which nothing here can see.
func moved(from, to, why string) Link {
	link := broken(why)
	link.values = settings.Fingerprint(settings.Scalar(from), settings.Scalar(to))
	link.fix = diag.Advise("Do not apply yet. First copy all that is in the old place, etcd's control files too.")
	if placeInS3.MatchString(from) && placeInS3.MatchString(to) {
		link.fix[0].Commands = []shell.Command{shell.Other("aws", "s3 sync").Operand(from).Operand(to)}
	}
	return link
}

func countsItsMembers(before, after *cluster.Etcd) Link {
	if after.Spec.State != kopsfile.Read || len(after.Members) == 0 {
		return holds()
	}
	from, to := before.Spec.Content.Members, after.Spec.Content.Members
	why := fmt.Sprintf("a memberCount of %d and %s, so etcd-manager ", to, words.Count(len(after.Members), "member"))
	link := holds(after.Spec.Address)
	switch {
	case to == from:
	case to < len(after.Members):
		link = broken(why+"removes members, with their copies of the data", after.Spec.Address)
	case to > len(after.Members):
		link = broken(why+"waits for some that never come", after.Spec.Address)
	}
	return link.between(strconv.Itoa(from), strconv.Itoa(to))
}
