package promote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/promotion"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// cluster is what promote reads of a directory.
type cluster struct {
	spec.Spec
	kops      string
	terraform map[string]string // the files that are written by hand
}

func (c cluster) name() string { return c.Cluster().Name() }

func (c cluster) mark() promotion.Mark {
	terraform := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", c.terraform)))
	return promotion.Mark{Source: c.name(), Spec: c.Digest()[:promotion.MarkLength], Terraform: terraform[:promotion.MarkLength/2]}
}

func readCluster(files port.Files, called string) (cluster, error) {
	names, err := files.List(".")
	if err != nil {
		return cluster{}, err
	}
	contents, err := files.Read(list.Where(names, func(name string) bool {
		return (path.Ext(name) == ".tf" || path.Ext(name) == ".tofu") && name != spec.KopsFile && name != tfconfig.OverrideFile
	}))
	if err != nil {
		return cluster{}, err
	}
	record, _ := spec.ReadRecord(contents[spec.RecordFile]) // promote needs none
	c := cluster{kops: record.Kops, terraform: map[string]string{}}
	for name, content := range contents {
		if name != spec.RecordFile {
			c.terraform[name] = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
	}

	if c.Spec, err = workspace.ReadSpec(files, ".", record.Files); err != nil {
		finding := *diag.AsFinding(err, diag.CodeBadSpec)
		finding.Message, finding.Source = "In "+called+": "+finding.Message, diag.Source{}
		return cluster{}, &finding
	}
	if c.name() == "" {
		return cluster{}, diag.Errorf(diag.CodeBadSpec, "No YAML file in %s has a kOps Cluster.", called).
			Fixf("Keep the spec beside its output: `kops-adopt generate --name NAME` fetches it.")
	}
	return c, nil
}

// findBase returns the source as it was at --since, or else when it was last promoted. That is found by its content, and
// so outlasts a squash and a rebase.
func findBase(ctx context.Context, env Env, options Options, source cluster, last promotion.Mark, isMarked bool) (base cluster, since string, err error) {
	const fix = "Name the revision up to which the target has all of the source's changes, with --since."
	switch {
	case options.Since != "":
		base, err = readAt(env, options.Since, options.Source)
		if err == nil && base.name() != source.name() {
			err = diag.Errorf(diag.CodeUsage, "At %s, %s held another cluster.", options.Since, options.Source).Fixf(fix)
		}
		return base, options.Since, err
	case !isMarked:
		return cluster{}, "", diag.Errorf(diag.CodeUsage, "Nothing has been promoted from %s to %s before.", options.Source, options.Target).Fixf(fix)
	case source.mark().Spec == last.Spec:
		return source, lastPromotion, nil
	}

	tip, err := env.At("HEAD")
	if err != nil {
		return cluster{}, "", err
	}
	var tree port.Tree
	for commit, err := range env.History.Commits(tip, "") {
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return cluster{}, "", err
		}
		if tree != nil && tree.IsSameAt(commit.ID) {
			continue
		}
		if tree, err = env.History.Open(port.Version{Dir: tip.Dir, Commit: commit.ID}); err != nil {
			return cluster{}, "", err
		}
		if then, err := readCluster(tree, options.Source); err == nil && then.mark().Spec == last.Spec {
			return then, lastPromotion, nil
		}
	}
	return cluster{}, "", diag.Errorf(diag.CodeGit, "No commit has the spec of %s as it was last promoted. It was never committed so, or the clone is shallow.", options.Source).
		Fixf(fix)
}

const lastPromotion = "the last promotion"

func readAt(env Env, revision, dir string) (cluster, error) {
	version, err := env.At(revision)
	if err != nil {
		return cluster{}, err
	}
	tree, err := env.History.Open(version)
	if err != nil {
		return cluster{}, err
	}
	return readCluster(tree, dir+" at "+revision)
}
