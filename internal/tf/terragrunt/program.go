package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/terraform"
)

// TellCommand is the hidden command of kops-adopt that calls Tell.
const TellCommand = "tell"

// marker sets our line apart from what hooks print.
const marker = "kops-adopt surroundings: "

// insideVariable is set for all that Terragrunt starts for us, so that a hook which runs kops-adopt cannot loop.
const insideVariable = "KOPS_ADOPT_STARTED_TERRAGRUNT"

// surroundings are what Terragrunt gives a command. They may hold credentials, and so only ever go through a pipe.
type surroundings struct {
	Dir     string
	Environ []string
}

// Tell writes this process's surroundings, for the kops-adopt that has had Terragrunt start it.
func Tell(out io.Writer) error {
	dir, err := os.Getwd()
	if err != nil || os.Getenv(insideVariable) == "" {
		return cmp.Or(err, fmt.Errorf("%s is only for kops-adopt's own use", TellCommand))
	}
	encoded, _ := json.Marshal(surroundings{dir, os.Environ()})
	_, err = fmt.Fprintf(out, "\n%s%s\n", marker, encoded)
	return err
}

// program runs Terragrunt for one unit.
type program struct {
	path, unit string
	environ    []string // as the user gave it: a role must not be assumed from itself
	withMocks  bool     // a dependency that has no outputs gives its mock ones
}

func (p program) run(ctx context.Context, doing string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Dir, command.Stderr = p.unit, &stderr
	command.Env = append(slices.Clone(p.environ), insideVariable+"=1", "TG_WORKING_DIR="+p.unit, "TF_INPUT=0", "TG_NO_COLOR=true",
		"TG_LOG_LEVEL=error", "TG_LOG_FORMAT=bare", "TG_LOG_CUSTOM_FORMAT=", "TG_NO_TIPS=true",
		"TG_BACKEND_BOOTSTRAP=false") // which would create buckets
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = time.Minute
	output, err := command.Output()
	if finding := terraform.UnexplainedEnd(diag.CodeTerragrunt, "Terragrunt", doing, err, stderr.String()); finding != nil {
		return nil, finding
	}
	if err != nil {
		return nil, diag.Errorf(diag.CodeTerragrunt, "Terragrunt stopped on an error while %s:\n%s",
			doing, terraform.Excerpt(cmp.Or(stderr.String(), err.Error()))).
			Fixf("Mend what it reports, and run the command again. kops-adopt needs Terragrunt 1.0 or later.")
	}
	return output, nil
}

// prepare has Terragrunt copy the sources and generate its files, and if asked to, run `init` where that is due.
func (p program) prepare(ctx context.Context, initialise bool) (surroundings, error) {
	self, err := os.Executable()
	if err != nil {
		return surroundings{}, err
	}
	if !initialise {
		p.environ = append(slices.Clone(p.environ), "TG_NO_AUTO_INIT=true")
	}
	arguments := []string{"exec", "--in-download-dir", "--", self, TellCommand}
	if p.withMocks {
		arguments = append(arguments, mocksArgument)
	}
	output, err := p.run(ctx, "preparing the unit", arguments...)
	if err != nil {
		return surroundings{}, err
	}
	var told surroundings
	_, line, _ := strings.Cut(string(output), marker)
	if json.NewDecoder(strings.NewReader(line)).Decode(&told) != nil {
		return surroundings{}, diag.Errorf(diag.CodeTerragrunt, "Terragrunt did not run the command that tells where it runs Terraform.").
			Fixf("Check that `terragrunt exec --in-download-dir -- pwd` works in the unit.")
	}
	told.Dir = resolved(told.Dir)
	return told, nil
}
