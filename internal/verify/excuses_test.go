package verify

import (
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

func TestOnlyWhatWeDroppedIsAFault(t *testing.T) {
	const home = "http://a.test/"
	s, err := store.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	answered := &crawl.Response{Status: 404}
	cases := map[string]struct {
		outcome   crawl.Outcome
		rule      string
		role      crawl.Role
		response  *crawl.Response
		isExcused bool
	}{
		"":           {crawl.Saved, "", crawl.Start, &crawl.Response{Digest: "ab", Type: "text/html"}, true},
		"dead":       {crawl.Dead, "", crawl.Data, answered, true},
		"wrong":      {crawl.Missed, "", crawl.Guess, answered, true},
		"excluded":   {crawl.LeftOut, crawl.RuleExclude, crawl.Data, nil, true},
		"unsafe":     {crawl.LeftOut, crawl.RuleUnsafe, crawl.Data, nil, true},
		"stream":     {crawl.LeftOut, crawl.RuleTrap, crawl.Data, answered, true},
		"deep-frame": {crawl.LeftOut, crawl.RuleTrap, crawl.Frame, nil, true},
		"to-dead":    {crawl.Redirected, "", crawl.Data, &crawl.Response{Location: home + "dead"}, true},
		"to-cut":     {crawl.Redirected, "", crawl.Data, &crawl.Response{Location: home + "cut"}, false},
		"cut":        {crawl.LeftOut, crawl.RuleDry, crawl.Resource, nil, false},
		"too-long":   {crawl.LeftOut, crawl.RuleTrap, crawl.Data, nil, false},
		"too-large":  {crawl.Failed, crawl.RuleLimit, crawl.Data, answered, false},
		"unguessed":  {crawl.Missed, crawl.RuleUnguessed, crawl.Guess, nil, false},
		"untried":    {crawl.Missed, "", crawl.Guess, nil, false},
	}
	for name, c := range cases {
		task := crawl.Task{Key: home + name, Role: c.role, Via: home}
		visit := &crawl.Visit{Task: task, Outcome: c.outcome, Rule: c.rule}
		if err := s.PutEntry(crawl.Entry{Key: task.Key, Visit: visit, Response: c.response}); err != nil {
			t.Fatal(err)
		}
	}
	checker := &Checker{Store: s}
	for name, c := range cases {
		for _, failedAtCapture := range [][]string{nil, {home + name}} {
			got := checker.isExcused(t.Context(), Page{Key: home}, home+name, crawl.Look{Failed: failedAtCapture})
			if got != c.isExcused {
				t.Errorf("/%s is excused: %v, with %q failed at capture", name, got, failedAtCapture)
			}
		}
	}
}
