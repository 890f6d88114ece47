package diff

import (
	"bytes"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// policyFile is one that counts. Nil content stands for a file that the change deletes, or that never was.
type policyFile struct {
	name     string
	content  []byte
	isEdited bool // by the change
}

// policyOfChange returns the policy that check would use after the change, and a warning for each file of it that the
// change edits: its author may have approved their own work.
func policyOfChange(
	history port.History, options Options, before, after *workspace.Loaded,
) (gate.Policy, diag.Findings, error) {
	policy := options.Policy
	files, err := policyFiles(history, options.PolicyFiles, before.Tree, after.Tree)
	if err != nil {
		unreadable := *diag.AsFinding(err, diag.CodeBadPolicy)
		if unreadable.Code == diag.CodeBadConfig {
			unreadable.Code = diag.CodeBadPolicy
		}
		return policy, nil, &unreadable
	}

	var warnings diag.Findings
	for _, file := range files {
		if file.isEdited {
			warnings = append(warnings,
				diag.Warnf(diag.CodePolicyEdited, "The change edits the policy, %s, and was judged by the edited one.", file.name).
					Fixf("Review that edit too. To judge by another policy, name it with --policy."))
		}
		if file.content == nil {
			continue
		}
		parsed, err := allow.ParseFile(file.name, file.content, policy.Now)
		if err != nil {
			return policy, nil, err
		}
		policy.Standing.Rules = append(policy.Standing.Rules, parsed.Rules...)
		policy.Standing.FailOn = append(policy.Standing.FailOn, parsed.FailOn...)
		policy.Standing.Expired = append(policy.Standing.Expired, parsed.Expired...)
	}
	return policy, warnings, nil
}

func policyFiles(history port.History, given []string, before, after port.Tree) ([]policyFile, error) {
	if len(given) == 0 {
		was, _ := before.Read([]string{allow.FileName}) // one that could not be read was another
		is, err := after.Read([]string{allow.FileName})
		return []policyFile{{allow.FileName, is[allow.FileName], !isSameText(was[allow.FileName], is[allow.FileName])}}, err
	}
	var files []policyFile
	for _, name := range words.Unique(given) {
		content, err := history.ReadGiven(name)
		if err != nil {
			return nil, err
		}
		was, _ := before.Given(name)
		is, _ := after.Given(name)
		files = append(files, policyFile{name, content, is != nil && isSameText(content, is) && !isSameText(was, is)})
	}
	return files, nil
}

// isSameText sets aside what a checkout does to line endings.
func isSameText(a, b []byte) bool {
	return bytes.Equal(bytes.ReplaceAll(a, []byte("\r"), nil), bytes.ReplaceAll(b, []byte("\r"), nil))
}
