package terraform

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Plan plans the root module as it is against the real state.
func (b *Backend) Plan(ctx context.Context, options port.PlanOptions) (port.Planned, error) {
	_, hasState, err := b.peek(ctx)
	if err != nil {
		return port.Planned{}, err
	}
	// Planning in place would create a missing workspace, or queue a run in HCP Terraform, which refuses most flags.
	if isMissing := !hasState && b.layout.Workspace != defaultWorkspace; isMissing || b.layout.Backend.IsHosted() {
		return b.planCopy(ctx, options)
	}

	planned, err := b.planInPlace(ctx, options)
	if port.CauseOf(cmp.Or(err, planned.Stopped)) == port.MissingProvider {
		pulled, pullErr := b.Pull(ctx)
		if pullErr != nil {
			return planned, err // the plan's own error says more
		}
		if didInstall, installErr := b.installFor(ctx, pulled.State); installErr != nil {
			return port.Planned{}, installErr
		} else if didInstall {
			planned, err = b.planInPlace(ctx, options)
		}
	}
	if err == nil && options.Keep {
		planned.File, err = os.ReadFile(b.planFile())
	}
	return planned, err
}

func (b *Backend) planCopy(ctx context.Context, options port.PlanOptions) (port.Planned, error) {
	pulled, err := b.Pull(ctx)
	if err != nil {
		return port.Planned{}, err
	}
	return b.newSandbox().planWith(ctx, pulled.State, b.overrideFiles(), options)
}

func (b *Backend) planInPlace(ctx context.Context, options port.PlanOptions) (port.Planned, error) {
	dataDir, err := os.MkdirTemp(b.temp, "data-")
	if err != nil {
		return port.Planned{}, err
	}
	inPlace := workdir{program: b.program, dir: b.layout.Root, dataDir: dataDir}
	err = cmp.Or(
		b.linkData(inPlace, "providers"),
		b.linkData(inPlace, "modules"),
		inPlace.selectWorkspace(b.layout.Workspace),
	)
	if err == nil && b.record.raw != nil {
		err = os.WriteFile(filepath.Join(dataDir, stateFile), b.record.raw, 0o600)
	}
	if err != nil {
		return port.Planned{}, err
	}
	return b.planAndRead(ctx, inPlace, options, func() workdir { return b.afterVerifying(inPlace) })
}

// overrideFiles returns ours as Terraform would find them in place.
func (d *Directory) overrideFiles() tfconfig.Files {
	files := tfconfig.Files{}
	for _, dir := range d.moduleDirs() {
		path := filepath.Join(dir, tfconfig.OverrideFile)
		if content, err := os.ReadFile(path); err == nil {
			name, _ := filepath.Rel(d.layout.Root, path)
			files[name] = content
		}
	}
	return files
}

func (d *Directory) planFile() string { return filepath.Join(d.temp, "plan") }

// plan runs a plan, with refresh, and saves it. It reports whether that would change anything, an output included.
func (d *Directory) plan(ctx context.Context, w workdir, doing string, options port.PlanOptions) (hasChanges bool, err error) {
	if err := os.Remove(d.planFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	flags := []tfexec.PlanOption{tfexec.Out(d.planFile()), tfexec.Lock(false), tfexec.Parallelism(d.program.parallelism())}
	for _, file := range d.varFiles() {
		flags = append(flags, file)
	}
	for _, address := range options.Replace {
		flags = append(flags, tfexec.Replace(address.String()))
	}
	for _, address := range options.Targets {
		flags = append(flags, tfexec.Target(address.String()))
	}
	err = w.run(doing, func(tf *tfexec.Terraform) (err error) {
		// With -json, Terraform does not lay the plan out for a reader, which takes half a second.
		var events bytes.Buffer
		hasChanges, err = tf.PlanJSON(ctx, &events, flags...)
		return withErrorsIn(events.Bytes(), err)
	})
	return hasChanges, err
}

// planAndRead plans in a directory, and reads the plan. toShowIn gives the directory for `show`, if it takes that.
func (d *Directory) planAndRead(ctx context.Context, w workdir, options port.PlanOptions, toShowIn func() workdir) (port.Planned, error) {
	hasChanges, stopped := d.plan(ctx, w, "planning", options)
	if _, err := os.Stat(d.planFile()); err != nil || ctx.Err() != nil {
		return port.Planned{}, cmp.Or(stopped, ctx.Err(), err)
	}
	if stopped != nil && badVariable.MatchString(stopped.Error()) {
		return port.Planned{}, stopped // what it has planned of the rest is nothing to give a verdict on
	}
	if err := d.requireWholePlan(); err != nil {
		return port.Planned{}, cmp.Or(stopped, err)
	}
	refreshed, _ := d.stateOfPlan() // nil where it is encrypted
	// `show` takes half as long as a plan, and of one with no changes it would only repeat the state.
	if !hasChanges && stopped == nil && refreshed != nil {
		return port.Planned{Plan: tfplan.Unchanged(refreshed.Entries()), Refreshed: refreshed}, nil
	}

	// terraform-exec would drop the members that terraform-json lacks, and decode every value three times over.
	output, err := toShowIn().command(ctx, d.showArguments()...).Output()
	if err != nil {
		return port.Planned{}, cmp.Or(stopped, error(d.program.failureOf("showing the plan", err, outputOf(err))))
	}
	plan, err := tfplan.Parse(output)
	if err != nil {
		return port.Planned{}, cmp.Or(stopped, err)
	}
	plan.Errored = plan.Errored || stopped != nil
	return port.Planned{Plan: plan, Stopped: stopped, Refreshed: refreshed}, nil
}

// afterVerifying returns a directory like one in which Terraform has just verified the providers, where it does not again.
func (d *Directory) afterVerifying(w workdir) workdir {
	mirrored, err := d.mirror(func(_, _ string) bool { return false })
	lock, readErr := os.ReadFile(filepath.Join(w.dir, lockFile))
	if err != nil || readErr != nil || cmp.Or(mirrored.write(tfconfig.Files{lockFile: lock}), d.dropChecksums(mirrored)) != nil {
		return w // which only takes longer
	}
	mirrored.dataDir = w.dataDir
	return mirrored
}

func (d *Directory) showArguments() []string {
	arguments := []string{"show", "-json", "-no-color"}
	if d.program.tool.OpenTofu && d.layout.EarlyVariables != nil {
		for _, name := range d.varFileNames() {
			arguments = append(arguments, "-var-file="+name)
		}
	}
	return append(arguments, d.planFile())
}

// stateOfPlan returns the state that the saved plan starts from: refreshed, with its imports, and nothing applied.
func (d *Directory) stateOfPlan() (*tfstate.State, error) {
	archive, err := zip.OpenReader(d.planFile())
	if err != nil {
		return nil, cmp.Or(d.requireWholePlan(), planStateUnreadable(err))
	}
	defer archive.Close()
	content, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return nil, planStateUnreadable(err)
	}
	state, err := tfstate.Parse(content)
	if err != nil {
		return nil, planStateUnreadable(err)
	}
	return state, nil
}

// requireWholePlan is needed because Terraform does not notice when the disk fills as it saves a plan.
func (d *Directory) requireWholePlan() error {
	content, err := os.ReadFile(d.planFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil // which is not the same as cut off
	} else if err != nil {
		return err
	}
	// A plan that OpenTofu has encrypted is no archive.
	startsAsArchive := bytes.HasPrefix([]byte("PK"), content[:min(len(content), 2)])
	if !startsAsArchive {
		return nil
	}
	if _, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err != nil {
		return diag.Errorf(diag.CodeSystem, "The plan that %s saved in %s is cut off, as happens when that disk is full.",
			d.program.tool.Name(), filepath.Dir(d.program.scratch)).
			Fixf("Make room on it, or set TMPDIR to another disk. Then run the command again.")
	}
	return nil
}

func planStateUnreadable(err error) error {
	finding := diag.Errorf(diag.CodeTerraform, "the state inside the saved plan cannot be read: %v", err)
	return &port.Failure{Cause: port.PlanStateUnreadable, Finding: finding}
}
