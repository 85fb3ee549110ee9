package ui

import (
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
)

func TestEveryKindOfFindingIsShown(t *testing.T) {
	var findings report.Findings
	for _, kind := range report.Kinds() {
		findings.Add(kind, "<i>"+string(kind), report.Item{URL: "http://site.test/" + string(kind)})
	}
	result := &report.Report{Output: t.TempDir()}
	result.Conclude(findings.Sorted())
	s := startServer(t)
	s.desk.edit(func() { s.desk.options.Output, s.desk.report = result.Output, result })

	var cards []struct {
		Title, Text string
		IsSerious   bool
	}
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Until("$('finish').checkVisibility()")
		const read = `[...$('sections').children].map((card) => ({
			title: card.firstChild.innerText, text: card.textContent, isSerious: card.matches('.serious[open]')}))`
		p.Reads(read, &cards)
	})
	if len(cards) != len(report.Kinds()) {
		t.Fatalf("%d cards for %d kinds", len(cards), len(report.Kinds()))
	}
	sections := result.Sections()
	for i, kind := range report.Kinds() {
		card := cards[i]
		isStop := kind == "interrupted" || kind == "stopped" // which the user asked for
		if !strings.HasPrefix(card.Title, sections[i].Title) ||
			card.IsSerious != (kind.Cause().IsSerious() && !isStop) {
			t.Errorf("%s, whose cause is %s, has the card %+v", kind, kind.Cause(), card)
		}
		if !strings.Contains(card.Text, "<i>"+string(kind)) || !strings.Contains(card.Text, "site.test/"+string(kind)) {
			t.Errorf("the card of %s lacks its subject or its item: %q", kind, card.Text)
		}
	}
}
