package store

import (
	"context"
	"slices"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func TestOldNotesBecomeCaveats(t *testing.T) {
	const (
		stopped  = "exploring stopped after 500 actions (--max-actions raises that)"
		withheld = "not sent, since it could change something: POST http://a.test/vote"
	)
	vote := crawl.Caveat{Kind: crawl.Withheld, Subject: "http://a.test/vote", Detail: "POST"}
	oldVote := crawl.Caveat{Kind: crawl.Withheld, Subject: "POST http://a.test/vote"}
	noted := func(text string) object { return object{"notes": []string{text}} }
	cases := map[string]struct {
		old  object
		want crawl.Caveat
	}{
		"hung": {
			noted("copied without the browser, so what its scripts load may be missing: it hung"),
			crawl.Caveat{Kind: crawl.NotRendered, Detail: "it hung"},
		},
		"unused": {
			noted(`did not use "Log out": it looks like signing out`),
			crawl.Caveat{Kind: crawl.NotUsed, Subject: "Log out", Detail: "it looks like signing out"},
		},
		"popups": {
			noted("it opens more than 40 popups; the rest were loaded without their opener"),
			crawl.Caveat{Kind: crawl.PopupsOrphaned, Detail: "40"},
		},
		"unknown": {
			noted("a loader's own words"),
			crawl.Caveat{Kind: crawl.Other, Detail: "a loader's own words"},
		},
		"vote as note":   {noted(withheld), vote},
		"vote as caveat": {object{"notes": []string{withheld}, "caveats": []crawl.Caveat{oldVote}}, vote},
		"idle limit":     {noted(stopped), crawl.Caveat{Kind: crawl.Other, Detail: stopped}},
		"true limit": {
			object{"notes": []string{stopped}, "graph": "ab12"},
			crawl.Caveat{Kind: crawl.OutOfActions, Detail: "500"},
		},
	}
	s, err := Create(t.TempDir())
	must(t, err)
	defer s.Close()
	for key, c := range cases {
		if err := s.write("INSERT INTO entries VALUES (?1, NULL, ?2, ?2)", key, Encode(c.old)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.upgradeCaveats("entries"); err != nil {
		t.Fatal(err)
	}
	for key, c := range cases {
		entry, err := s.Entry(context.Background(), key)
		if err != nil {
			t.Fatal(err)
		}
		want := []crawl.Caveat{c.want}
		if !slices.Equal(entry.Visit.Caveats, want) || !slices.Equal(entry.Rendering.Caveats, want) {
			t.Errorf("%s: got %#v and %#v, want %#v", key, entry.Visit.Caveats, entry.Rendering.Caveats, want)
		}
	}
}
