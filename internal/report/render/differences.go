package render

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// differences lays out how two clusters differ, as a review is. It writes nothing if they do not.
func (p *page) differences(first, second string, differences []compare.Difference) {
	if len(differences) == 0 {
		return
	}
	p.heading(bold, first+" vs "+second)
	p.gap()
	for _, rows := range grouped(differenceRows(differences), func(row review.Row) review.Topic { return row.Topic }) {
		if topic := string(rows[0].Topic); rows[0].Subject == "" {
			p.labelled(2, topic, rows[0].Phrases)
			rows = rows[1:]
		} else {
			p.line(2, topic)
		}
		for _, row := range rows { // none is left out: it may be the one that the reader looks for
			p.labelled(4, row.Subject, row.Phrases)
		}
	}
}

// differenceRows has a row for each set of subjects that differ alike.
func differenceRows(differences []compare.Difference) []review.Row {
	type phrase struct {
		topic, text string
		isOfTopic   bool
	}
	phraseOf := func(d compare.Difference) phrase { return phrase{d.Topic, d.Text, d.Subject == ""} }
	var rows []review.Row
	for _, alike := range grouped(differences, phraseOf) {
		var subjects []string
		for _, difference := range alike {
			subjects = append(subjects, difference.Subject)
		}
		topic, subject := review.Topic(alike[0].Topic), words.List(words.Unique(subjects), mostListed)
		i := slices.IndexFunc(rows, func(row review.Row) bool { return row.Topic == topic && row.Subject == subject })
		if i < 0 {
			i, rows = len(rows), append(rows, review.Row{Topic: topic, Subject: subject})
		}
		rows[i].Phrases = append(rows[i].Phrases, alike[0].Text)
	}
	return rows
}
