package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/tf/terragrunt"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// policyFlags say which policy counts.
type policyFlags struct {
	files  []string
	failOn []diag.Code
}

func (p *policyFlags) add(command *cobra.Command, byDefault string) {
	command.Flags().Var(parsed{"FILE", func(name string) error {
		if name == "" {
			return errors.New("want a file")
		}
		p.files = append(p.files, name)
		return nil
	}}, "policy", "read the rules that allow findings from this file; repeatable"+byDefault)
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

// withPolicy gives a command the policy's flags. That makes run read the policy for it.
func (a *app) withPolicy(command *cobra.Command) {
	a.flags.policyFlags.add(command, " (default "+allow.FileName+" in the root module)")
}

func takesPolicy(command *cobra.Command) bool { return command.Flags().Lookup("policy") != nil }

// policyFor returns the policy that counts in a root module: the files that --policy names, or else its own.
func (a *app) policyFor(dir string) (allow.Policy, diag.Findings, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return allow.Policy{}, nil, err
	}
	paths := a.flags.policyFlags.files
	var warnings diag.Findings
	if len(paths) == 0 {
		if terragrunt.IsCopy(root) {
			root, _ = filepath.EvalSymlinks(root) // as its unit's path is, so that the one leads to the other
		}
		paths, warnings = ownPolicy(root)
	}
	policy, err := a.readPolicy(paths, root)
	return policy, warnings, err
}

// ownPolicy finds the file of a root module, if it has one. Terragrunt copies no hidden file, so a copy has its unit's.
func ownPolicy(root string) (paths []string, warnings diag.Findings) {
	isCopy, unit := terragrunt.IsCopy(root), terragrunt.UnitOfCopy(root)
	places := []string{root}
	if unit != "" {
		places = []string{unit, root}
	}
	for _, place := range places {
		path := filepath.Join(place, allow.FileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return []string{path}, nil // if it cannot be read, that is an error
		}
	}
	if isCopy && unit == "" {
		warning := diag.Warnf(diag.CodeTerragrunt,
			"This is a download of Terragrunt's whose unit cannot be told, so the unit's %s was not read.", allow.FileName).
			Fixf("Name that file with --policy, or an empty one if there is none. Or run in the unit's directory.")
		return nil, diag.Findings{warning}
	}
	return nil, nil
}

// readPolicy adds up some files and --fail-on. Findings name each file from the root module, if there is one.
func (a *app) readPolicy(paths []string, root string) (allow.Policy, error) {
	var sum allow.Policy
	for _, path := range words.Unique(paths) {
		content, err := a.inputs.Read(path, allow.MaxSize+1)
		if err != nil {
			return allow.Policy{}, diag.Errorf(diag.CodeBadPolicy, "Cannot read the policy: %v.", err).
				Fixf("Check the path and its permissions.")
		}
		policy, err := allow.ParseFile(nameFrom(root, path), content, time.Now())
		if err != nil {
			return allow.Policy{}, err
		}
		sum.Rules = append(sum.Rules, policy.Rules...)
		sum.FailOn = append(sum.FailOn, policy.FailOn...)
		sum.Expired = append(sum.Expired, policy.Expired...)
	}
	sum.FailOn = append(sum.FailOn, a.flags.policyFlags.failOn...)
	return sum, nil
}

func nameFrom(root, path string) string {
	absolute, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(root, absolute); root != "" && err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}
