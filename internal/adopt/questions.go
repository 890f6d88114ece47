package adopt

import (
	"context"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Question is something to ask the user.
type Question struct {
	SoFar   *report.Report // to be shown first, unless it is nil
	Text    string
	Answers []string // the words that go on
}

// Ask puts a question, and returns what was typed. It is nil under --yes, which agrees to the write and to nothing else.
type Ask func(context.Context, Question) (string, error)

// aboutOrphans lets somebody at a terminal say what becomes of the orphans, in place of --forget or --allow.
func (ask Ask) aboutOrphans(ctx context.Context, r *recorder, w workspace.Workspace, choices propose.Choices, progress port.Progress) (propose.Choices, error) {
	if ask == nil {
		return choices, nil
	}
	progress("Looking for orphans")
	mapping := w.Match(ctx, w.Entries, choices.Choices)
	orphans := slices.DeleteFunc(mapping.WithStatus(match.StatusOrphan), func(orphan match.Resource) bool { return orphan.Etcd || orphan.Allowed })
	wouldBeRefusedAnyway := len(mapping.Findings.Errors()) > len(orphans)
	if len(orphans) == 0 || wouldBeRefusedAnyway {
		return choices, nil
	}

	question := orphanQuestion(orphans)
	question.Text = w.Config.Secrets.Hider()(question.Text)
	answer, err := ask(ctx, question)
	choices.Forget, choices.Allow = slices.Clone(choices.Forget), slices.Clone(choices.Allow)
	for _, orphan := range orphans {
		switch {
		case answer == "forget" || answer == "yes": // of the two, the one that destroys nothing
			choices.Forget = append(choices.Forget, orphan.Address.String())
			r.Answers = append(r.Answers, report.Flag{Name: "forget", Value: orphan.Address.String()})
		case answer == "destroy" && slices.Contains(question.Answers, answer):
			rule := allow.Of(diag.CodeDestroy, orphan.Address)
			choices.Allow = append(choices.Allow, rule)
			r.Answers = append(r.Answers, report.Flag{Name: "allow", Value: rule.String()})
		}
	}
	return choices, err
}

func orphanQuestion(orphans []match.Resource) Question {
	question := Question{Text: "These are in the state but not in the configuration:\n", Answers: []string{"forget"}}
	for _, orphan := range orphans {
		question.Text += fmt.Sprintf("  %s  %s\n", orphan.Address, orphan.ID)
	}
	question.Text += `"forget" drops them from the state, and leaves them running with nothing to manage them.`
	if !slices.ContainsFunc(orphans, func(orphan match.Resource) bool { return orphan.Entry.Legacy }) {
		question.Text += ` "destroy" keeps them in the state, for the next apply to destroy.`
		question.Answers = append(question.Answers, "destroy")
	}
	return question
}

// confirm shows the target, what the apply would change and the warnings, and refuses unless the user agrees.
func (ask Ask) confirm(ctx context.Context, soFar *recorder, proposal propose.Proposal) error {
	if ask == nil {
		return nil
	}
	soFar.HideSecrets()
	text := fmt.Sprintf("%s, %s.\n%s\nWrite this?",
		proposal.Mapping.Operations(), words.Count(len(soFar.Pins), "pin"), planLine(proposal.Workspace.Tool, soFar.Plan))
	answer, err := ask(ctx, Question{SoFar: soFar.Report, Text: text, Answers: []string{"yes"}})
	if err == nil && answer != "yes" {
		return diag.Errorf(diag.CodeDeclined, "Not confirmed, so nothing was written.")
	}
	return err
}
