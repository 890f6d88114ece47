package cli

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// readStreams reads the pipes among the files that have several readers: each directory, request or run of Terraform.
func (a *app) readStreams(ctx context.Context) (err error) {
	names := slices.Concat(a.flags.policyFlags.files, a.flags.backendConfig)
	for _, argument := range a.flags.arguments {
		names = append(names, argument.File)
	}
	if a.inputs, err = files.ReadStreams(ctx, names, a.flags.fleetInputs); err != nil {
		return diag.Errorf(diag.CodeInterrupted, "Interrupted while waiting for a pipe.").Fixf("Run the command again.")
	}
	return nil
}

// replacePipes names a copy in place of each pipe that Terraform would have to read.
func (a *app) replacePipes(options *workspace.Options) (err error) {
	arguments, settings := slices.Clone(options.Config.Arguments), slices.Clone(options.BackendConfig)
	for i := range arguments {
		if arguments[i].File, err = a.inputs.Path(arguments[i].File); err != nil {
			return cannotCopyPipe(err)
		}
	}
	for i := range settings {
		if settings[i], err = a.inputs.Path(settings[i]); err != nil {
			return cannotCopyPipe(err)
		}
	}
	options.Config.Arguments, options.BackendConfig = arguments, settings
	return nil
}

func cannotCopyPipe(err error) error {
	return files.Unwritable("a copy of a pipe", err, "Name a plain file, or set TMPDIR to a writable directory.")
}
