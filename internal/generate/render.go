package generate

import (
	"cmp"
	"context"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// render returns all files of the output. kOps reads the spec twice, side by side: to render it, and to say what it kept.
func render(ctx context.Context, kops port.Kops, source spec.Spec, present map[string][]byte, options Options) (map[string][]byte, error) {
	given, err := withConfigBase(source, present, options.StateStore)
	if err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rendering := parallel.Start(func() (map[string][]byte, error) { return kops.Render(ctx, storeOf(given)) })
	kept, keptErr := keptOf(ctx, kops, given)
	if keptErr != nil {
		stop()
	}
	output, renderErr := rendering.Wait()

	// Another kOps is the likelier cause of any error.
	version, err := spec.KopsVersion(output), cmp.Or(keptErr, renderErr)
	if err != nil {
		version = kops.Version(context.WithoutCancel(ctx))
	}
	if err := cmp.Or(requireSameKops(spec.KopsVersion(present), version, options.UpgradeKops), err); err != nil {
		return nil, err
	}
	if err := requireSSHKey(source, output); err != nil {
		return nil, err
	}
	if !spec.Complete(output, kept.Store(), source) {
		return nil, diag.Errorf(diag.CodeKops, "This kOps leaves none of its state store to Terraform, so no apply could store the spec.").
			Fixf("Use kOps 1.22 or later, for a cluster on AWS.")
	}
	return output, nil
}

func storeOf(s spec.Spec) port.Store {
	return port.Store{Cluster: s.Cluster().Name(), Objects: s.Store()}
}

// withConfigBase names the real store in a spec that leaves that to kOps, which would look for the keys in our copy.
func withConfigBase(source spec.Spec, present map[string][]byte, stateStore string) (spec.Spec, error) {
	cluster := source.Cluster()
	completed, _ := kopsfile.ReadSpec(spec.DataFile(present, completedSpec))
	base := cmp.Or(cluster.At("spec", "configBase").Text(), completed.At("configBase").Text(), strings.TrimRight(stateStore, "/")+"/"+cluster.Name())
	if !strings.HasPrefix(base, "s3://") {
		return spec.Spec{}, diag.Errorf(diag.CodeBadSpec, "The spec's configBase does not name a state store in S3.").
			In(diag.Source{File: cluster.File}).Fixf("Set it to s3://BUCKET/%s.", cluster.Name())
	}
	return source.With(func(d spec.Document) *settings.Tree {
		if d == cluster {
			return d.Put(settings.Scalar(base), "spec", "configBase")
		}
		return d.Tree
	}), nil
}

// keptOf returns the spec as kOps would store it. It refuses one of which kOps drops a field.
func keptOf(ctx context.Context, kops port.Kops, given spec.Spec) (spec.Spec, error) {
	kept, err := reread(ctx, kops, given)
	if err != nil {
		return spec.Spec{}, err
	}
	dropped := given.DroppedBy(kept)

	// kOps leaves out some false that it knows, as it does any field that it does not.
	if zeros := list.Where(dropped, spec.Dropped.IsZero); len(zeros) > 0 {
		probe := given.WithoutZeros(zeros)
		keptOfProbe, err := reread(ctx, kops, probe)
		if err != nil {
			return spec.Spec{}, err
		}
		dropped = probe.DroppedBy(keptOfProbe)
	}

	var findings diag.Findings
	for _, d := range dropped {
		path := d.UpTo(d.Common + 1).Change().Path
		finding := diag.Errorf(diag.CodeBadSpec, "kOps does not know %s in %s, and would drop it without a word.", path, d.In.Title()).
			In(diag.Source{File: d.In.File}).Fixf("Correct its spelling or its indent, or take it out.")
		if len(findings) == 0 || findings[len(findings)-1].Message != finding.Message {
			findings = append(findings, finding)
		}
	}
	return kept, findings.Err()
}

func reread(ctx context.Context, kops port.Kops, given spec.Spec) (spec.Spec, error) {
	content, err := kops.Reread(ctx, storeOf(given))
	if err != nil {
		return spec.Spec{}, err
	}
	const name = "what kOps printed"
	return spec.Read([]spec.File{{Name: name, Content: content}}, []string{name})
}

func requireSameKops(wrote, runs string, isMeant bool) error {
	if isMeant || wrote == "" || runs == "" || wrote == runs {
		return nil
	}
	return diag.Errorf(diag.CodeOtherKops, "kOps %s wrote the files, and this is kOps %s. The change would move the cluster to that too.", wrote, runs).
		Fixf("Name kOps %s with --kops. Or, in a change of its own, move to %s:", wrote, runs).Run(shell.Ours("generate").Flag("--upgrade-kops", ""))
}

// requireSSHKey refuses an SSHCredential that would have no effect: kOps takes that key from the real store.
func requireSSHKey(source spec.Spec, output map[string][]byte) error {
	for _, d := range source.OfKind(spec.SSHKeyKind) {
		if strings.TrimSpace(d.At("spec", "publicKey").Text()) != strings.TrimSpace(spec.DataFile(output, "_public_key")) {
			return diag.Errorf(diag.CodeMissingKey, "The spec's SSHCredential is not the key in the state store. generate never writes there.").
				In(diag.Source{File: d.File}).Fixf("Put the key there, and generate again:").
				Run(shell.Other("kops", "create sshpublickey").DataFlag("--name", source.Cluster().Name()).Flag("--ssh-public-key", "FILE"))
		}
	}
	return nil
}
