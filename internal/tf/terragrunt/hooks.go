package terragrunt

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

type hook struct {
	Name       string   `hcl:"name,label"`
	Commands   []string `hcl:"commands,optional"`
	Execute    []string `hcl:"execute,optional"`
	WorkingDir string   `hcl:"working_dir,optional"`
	Rest       hcl.Body `hcl:",remain"`
}

var (
	// selectsWorkspace matches the ways to select one. A directory that is called workspace is none of them.
	selectsWorkspace = regexp.MustCompile(strings.Join([]string{
		`(^|[\s"'])workspace[\s"',\\]+(-\S+\s+)*(select\b|new\b|\$)`,              // Terraform's command
		`(\.terraform|TF_DATA_DIR\}?"?)/environment\b`,                            // the file that the command writes
		`((select|switch)[-_]workspace|workspace[-_](select|switch))[\w.]*(\s|$)`, // a task that is named for it
	}, "|"))

	commentLine = regexp.MustCompile(`(?m)^\s*#.*`)
	shellWord   = regexp.MustCompile(`[^\s"';&|()]+`)
)

const largestScript = 1 << 20

// unrunHooks finds the hooks that `terragrunt plan` runs and we do not. dirs are where their scripts may be.
func (s settings) unrunHooks(isWorkspaceNamed bool, dirs ...string) diag.Findings {
	var findings diag.Findings
	for _, block := range s.Terraform {
		for _, hook := range block.Hooks {
			switch {
			case !slices.Contains(hook.Commands, "plan"):
			case !isWorkspaceNamed && hook.maySelectWorkspace(dirs):
				findings = append(findings, cannotTellState("before_hook %q may select a workspace", hook.Name).
					Fixf("Name the workspace in TF_WORKSPACE."))
			default:
				findings = append(findings, diag.Warnf(diag.CodeIgnoredArguments, "before_hook %q is not run.", hook.Name).
					Fixf("If it writes files that Terraform reads, or selects a workspace, do that first."))
			}
		}
	}
	return findings
}

// maySelectWorkspace looks at the hook's command line, and into the scripts that it names.
func (h hook) maySelectWorkspace(dirs []string) bool {
	commandLine := strings.Join(h.Execute, " ")
	texts := []string{commandLine}
	for _, word := range slices.Concat(h.Execute, shellWord.FindAllString(commandLine, -1)) {
		if program, err := exec.LookPath(word); err == nil {
			texts = append(texts, scriptAt(program))
		}
		for _, dir := range dirs {
			texts = append(texts, scriptAt(pathFrom(pathFrom(dir, h.WorkingDir), word)))
		}
	}
	return slices.ContainsFunc(texts, selectsWorkspace.MatchString)
}

// scriptAt returns a script less its comments. It is empty if the path leads to anything else.
func scriptAt(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return ""
	}
	content, err := os.ReadFile(path)
	if isBinary := bytes.IndexByte(content, 0) >= 0; err != nil || isBinary {
		return ""
	}
	return commentLine.ReplaceAllString(string(content), "")
}

func pathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
