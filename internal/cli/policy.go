package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

// policyFlags say which policy counts.
type policyFlags struct {
	file   string
	failOn []diag.Code
}

func (p *policyFlags) add(command *cobra.Command, byDefault string) {
	command.Flags().Var(parsed{"FILE", func(name string) error {
		if p.file = name; name == "" {
			return errors.New("want a file")
		}
		return nil
	}}, "policy", "read the rules that allow findings from this file"+byDefault)
	command.Flags().Var(parsed{"CODE", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			code, err := allow.ParseFailOn(text)
			if err != nil {
				return err
			}
			p.failOn = append(p.failOn, code)
		}
		return nil
	}}, "fail-on", "make an error of the warnings with this code; repeatable")
}

const defaultPolicy = " (default " + allow.FileName + " in the root module)"

// load reads the file that --policy names. Without the flag it reads that in dir, if there is a dir and a file.
func (p *policyFlags) load(dir string) (allow.Policy, error) {
	path, name := p.file, p.file
	if path == "" {
		path, name = filepath.Join(dir, allow.FileName), allow.FileName
		if _, err := os.Lstat(path); dir == "" || err != nil && !errors.Is(err, fs.ErrPermission) {
			return allow.Policy{FailOn: p.failOn}, nil
		}
	} else if absolute, err := filepath.Abs(path); err == nil && dir != "" {
		// A finding's file is relative to the root module.
		root, _ := filepath.Abs(dir)
		if relative, err := filepath.Rel(root, absolute); err == nil {
			name = filepath.ToSlash(relative)
		}
	}

	content, err := readAtMost(path, allow.MaxSize+1)
	if err != nil {
		return allow.Policy{}, diag.Errorf(diag.CodeBadPolicy, "Cannot read the policy: %v.", err).Fixf("Check the path and its permissions.")
	}
	policy, err := allow.ParseFile(name, content, time.Now())
	policy.FailOn = append(policy.FailOn, p.failOn...)
	return policy, err
}

// readAtMost also reads a pipe, as from <(git show main:FILE).
func readAtMost(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// withPolicy gives a command the policy's flags, and reads the policy before it runs.
func (a *app) withPolicy(command *cobra.Command) {
	a.flags.policyFlags.add(command, defaultPolicy)
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		a.flags.policy.Standing, err = a.flags.policyFlags.load(a.flags.dir)
		return err
	}
}
