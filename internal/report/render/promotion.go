package render

import (
	"cmp"

	"github.com/kops-adopt/kops-adopt/internal/kops/promotion"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

// promotionSections lays a promotion out as reviews are, with a topic for each outcome.
func promotionSections(p *report.Promotion) []review.Section {
	if p == nil {
		return nil
	}
	section := review.Section{Title: []string{p.Source + " -> " + p.Target, "since " + p.Since}}
	for _, topic := range []struct {
		outcome promotion.Outcome
		title   review.Topic
	}{{promotion.Carried, "Carried over"}, {promotion.Left, "Left as it is"}, {promotion.Conflict, "To decide"}} {
		items := list.Where(p.Items, func(item promotion.Item) bool { return item.Outcome == topic.outcome })
		for _, ofGroup := range grouped(items, func(item promotion.Item) string { return item.Group }) {
			section.Rows = append(section.Rows, review.Row{Topic: topic.title, Subject: cmp.Or(ofGroup[0].Group, "the cluster"), Phrases: list.Map(ofGroup, phraseOfItem)})
		}
	}
	return []review.Section{section}
}

func phraseOfItem(item promotion.Item) string {
	if item.Why == "" {
		return item.Text
	}
	return item.Text + " (" + item.Why + ")"
}
