package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Ask puts a question to the user. It is nil under --yes, which agrees to the write and to nothing else.
type Ask func(ctx context.Context, question string) (bool, error)

// offerToForget lets somebody at a terminal name the orphans by answering a question.
func (ask Ask) offerToForget(ctx context.Context, w open.Workspace, choices propose.Choices, progress port.Progress) (propose.Choices, error) {
	if ask == nil {
		return choices, nil
	}
	progress("Looking for orphans")
	mapping := w.Match(ctx, w.Entries, choices.Choices)
	var orphans []string
	var question strings.Builder
	question.WriteString("These are in the state but not in the configuration, so Terraform would destroy them:\n")
	for _, orphan := range mapping.WithStatus(match.StatusOrphan) {
		if !orphan.Etcd {
			orphans = append(orphans, orphan.Address.String())
			fmt.Fprintf(&question, "  %s  %s\n", orphan.Address, orphan.ID)
		}
	}
	wouldBeRefusedAnyway := len(mapping.Findings.Errors()) > len(orphans)
	if len(orphans) == 0 || wouldBeRefusedAnyway {
		return choices, nil
	}

	fmt.Fprintf(&question, "Drop %s from the state, and leave them running?", words.Count(len(orphans), "orphan"))
	agreed, err := ask(ctx, w.Config.Secrets.Hider()(question.String()))
	if agreed {
		choices.Forget = slices.Concat(choices.Forget, orphans)
	}
	return choices, err
}

// confirm shows the target, the counts and the warnings so far, and refuses unless the user agrees.
func (ask Ask) confirm(ctx context.Context, soFar *recorder, proposal propose.Proposal) error {
	if ask == nil {
		return nil
	}
	var question strings.Builder
	for _, row := range soFar.Target.Rows() {
		fmt.Fprintf(&question, "  %-10s %s\n", row[0], row[1])
	}
	fmt.Fprintf(&question, "\n%s, %s.\n", proposal.Mapping.Operations(), words.Count(len(soFar.Pins), "pin"))
	fmt.Fprintln(&question, planLine(proposal.Workspace.Tool, soFar.Plan))
	for _, warning := range soFar.Findings {
		line := fmt.Sprintf("Warning (%s): %s %s", warning.Code, warning.Address, warning.Message)
		fmt.Fprintln(&question, strings.Join(strings.Fields(line), " "))
	}
	question.WriteString("Write this?")

	agreed, err := ask(ctx, soFar.secrets().Hider()(question.String()))
	if err == nil && !agreed {
		return diag.Errorf(diag.CodeDeclined, "Not confirmed, so nothing was written.")
	}
	return err
}
