package report

import (
	"fmt"
	"strings"
	"testing"
)

func TestSeriousKindsComeFirst(t *testing.T) {
	for i, row := range table {
		if i > 0 && row.cause.IsSerious() && !table[i-1].cause.IsSerious() ||
			row.cause.IsSerious() != (row.headline != "") {
			t.Errorf("%s is out of place, or its headline is", row.kind)
		}
	}
}

func TestTheSummaryFitsAScreenAndBeginsWithWhatAReaderMeets(t *testing.T) {
	const home = "https://example.com/"
	findings := Findings{IsStart: func(address string) bool { return address == home }}
	for n := range 700 {
		findings.AddMany(Cut, fmt.Sprintf("/table?facet%d&sort", n), Item{URL: home + "table?sort=1"}, 50)
	}
	findings.Add(Cut, "/archive/*", Item{URL: home + "archive/7"})
	for n := range 280 {
		address := fmt.Sprintf("%smessage/%d/vote", home, n)
		findings.Add(LiveOnly, "POST "+patternOf(address), Item{URL: address})
	}
	findings.AddMany(Robots, "/search", Item{URL: home + "search?q=1", From: home + "a"}, 170)
	findings.Add(Robots, "/issues", Item{URL: home + "issues", Reason: quoted("Issues"), From: home})
	r := &Report{Verification: &Verification{}}
	r.Conclude(findings.Sorted())

	lines := r.Summary(false)
	text := strings.Join(lines, "\n")
	isInOrder := strings.Index(text, "/archive/7") < strings.Index(text, "/table?")
	if len(lines) > screenLines || !strings.Contains(lines[1], "“Issues” (from the start page)") || !isInOrder ||
		strings.Count(text, "/vote") != 2 || r.Verdict != Sampled {
		t.Errorf("the verdict is %s, and the summary:\n%s", r.Verdict, text)
	}
}

func TestAMostlyDeadSiteIsSaidToBe(t *testing.T) {
	var findings Findings
	findings.AddMany(Dead, "", Item{URL: "https://example.com/gone"}, 147)
	r := &Report{Files: 38, Verification: &Verification{}}
	r.Conclude(findings.Sorted())
	got := r.Headline()
	if !strings.HasPrefix(got, "Much of the original is broken: 147 of its 185") || !r.Verdict.Passed() {
		t.Errorf("the verdict is %s: %s", r.Verdict, got)
	}
}
