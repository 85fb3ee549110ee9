package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A Wall is what stood between a crawl and its site.
type Wall string

// The walls. The empty one is none.
const (
	// Refusals are answers of 403 to most of the site.
	Refusals Wall = "refused"
	// SignIn is a form for a password where the site should be.
	SignIn Wall = "sign-in"
	// Challenge is one and the same page, with status 200, at the end of most links.
	Challenge Wall = "challenge"
)

const (
	// maxLinks bounds the start page's links that are looked at, and leastLinks is how many it takes to tell.
	maxLinks   = 40
	leastLinks = 5
	// wordsOfAForm is the most that a page has which is a sign-in form and nothing else.
	wordsOfAForm = 60
)

// Evidence gathers, from the entries of one pass, what shows a wall. The zero Evidence is ready for use.
type Evidence struct {
	pages, files struct{ saved, refused int }
	starts       []crawl.Entry
}

// Add takes an entry that the pass visited on one of the site's own hosts.
func (e *Evidence) Add(entry crawl.Entry) {
	v, counts := entry.Visit, &e.files
	if v.Roles.IsPage() {
		counts = &e.pages
	}
	switch {
	case v.Outcome == crawl.Saved:
		counts.saved++
	case v.Outcome == crawl.Dead && entry.Response.IsRefusal() && !v.Role.Has(crawl.Data): // a script may well be told "signed out"
		counts.refused++
	}
	if v.Roles.Has(crawl.Start) && isSavedPage(entry) {
		e.starts = append(e.starts, entry)
	}
}

// Wall returns the wall that the evidence shows, if any. One private page is none.
func (e *Evidence) Wall(s *store.Store, pass int) (Wall, error) {
	for _, counts := range []struct{ saved, refused int }{e.pages, e.files} {
		if counts.refused >= leastGone && counts.refused >= counts.saved {
			return Refusals, nil
		}
	}
	if len(e.starts) == 0 {
		return "", nil
	}
	start := readPage(s, e.starts[0])
	if start.asksPassword && len(start.words) <= wordsOfAForm && e.pages.saved <= leastLinks {
		return SignIn, nil
	}
	linked, err := linkedPages(s, e.starts[0], pass)
	if len(linked) < leastLinks {
		return "", err
	}
	shared := commonWords(linked)
	isToken := func(word string) bool { return len(word) >= 6 && strings.ContainsAny(word, "0123456789") }
	alike := slices.DeleteFunc(slices.Clone(linked), func(p page) bool {
		for word := range p.words.without(shared) {
			if !isToken(word) {
				return true
			}
		}
		saysTooLittle := len(p.words) < 3 && !p.asksPassword
		return saysTooLittle || len(p.words) > wordsOfAForm || shared.shareIn(p.words) < 1 || p.words.shareIn(start.words) > 0.9
	})
	switch {
	case 5*len(alike) < 4*len(linked):
		return "", err
	case alike[0].asksPassword:
		return SignIn, err
	}
	return Challenge, err
}

// linkedPages returns what the start page's links to different paths lead to.
func linkedPages(s *store.Store, start crawl.Entry, pass int) (pages []page, err error) {
	good := start.Response.Good()
	body, _ := crawl.ReadBodyStart(context.Background(), s, good.Digest, maxPageSize)
	seen := map[string]bool{weburl.ParseRequestKey(start.Key).Place(): true}
	for _, ref := range rewrite.Parse(body, good.Source(nil)).Refs {
		key := weburl.NewRequestKey("", ref.URL, nil)
		if ref.Kind != rewrite.Link || seen[key.Place()] || len(pages) == maxLinks {
			continue
		}
		seen[key.Place()] = true
		entry, err := s.Entry(context.Background(), key.String())
		if err == nil {
			entry, err = follow(context.Background(), s, entry)
		}
		if err != nil {
			return nil, err
		} else if isSavedPage(entry) && entry.Visit.Pass == pass {
			pages = append(pages, readPage(s, entry))
		}
	}
	return pages, nil
}
