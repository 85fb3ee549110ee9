// Package judge tells a site from a wall in front of it: a refusal, a challenge, a sign-in form or a maintenance page.
package judge

import (
	"context"
	"strings"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	maxRedirects = 30
	maxPageSize  = 4 << 20
)

// A page is what a document shows.
type page struct {
	words        wordSet
	asksPassword bool
}

type wordSet map[string]bool

// readPage reads an entry as the browser showed it, or else its source. One that cannot be read shows nothing.
func readPage(s *store.Store, entry crawl.Entry) page {
	good := entry.Response.Good()
	digest, contentType := good.Digest, good.ContentType()
	if r := entry.Rendering; r != nil && r.Source == good.Digest && r.DOM != "" {
		digest, contentType = r.DOM, mediatype.HTML+"; charset=utf-8"
	}
	body, _ := crawl.ReadBodyStart(context.Background(), s, digest, maxPageSize)
	p := page{words: wordSet{}, asksPassword: passwordField.Match(body)}
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(plaintext.Of(body, contentType)), isGap) {
		p.words[word] = true
	}
	return p
}

// without returns the words that another set lacks.
func (w wordSet) without(other wordSet) wordSet {
	rest := wordSet{}
	for word := range w {
		if !other[word] {
			rest[word] = true
		}
	}
	return rest
}

// shareIn returns the part of the words, from 0 to 1, that another set has too. Of no words, it has all.
func (w wordSet) shareIn(other wordSet) float64 {
	if len(w) == 0 {
		return 1
	}
	return 1 - float64(len(w.without(other)))/float64(len(w))
}

// commonWords returns the words that more than half of some pages have, and two at least: those of their menus and footers.
func commonWords(pages []page) wordSet {
	counts, common := map[string]int{}, wordSet{}
	for _, p := range pages {
		for word := range p.words {
			if counts[word]++; counts[word] > max(1, len(pages)/2) {
				common[word] = true
			}
		}
	}
	return common
}

func isSavedPage(entry crawl.Entry) bool {
	v, good := entry.Visit, entry.Response.Good()
	return v != nil && v.Outcome == crawl.Saved && good != nil && mediatype.IsPage(good.Type) && v.Roles.IsPage()
}

// follow returns the entry at the end of another's redirects.
func follow(ctx context.Context, s *store.Store, entry crawl.Entry) (crawl.Entry, error) {
	var err error
	redirects := func(v *crawl.Visit) bool { // a recorded page counts as saved, whatever the site now says
		hasTarget := entry.Response != nil && entry.Response.Location != "" // a twin has none
		return v != nil && hasTarget && (v.Outcome == crawl.Redirected || v.Recorded)
	}
	for hops := 0; hops < maxRedirects && err == nil && redirects(entry.Visit); hops++ {
		entry, err = s.Entry(ctx, weburl.Key(entry.Response.Location))
	}
	return entry, err
}

func isKeptPage(entry crawl.Entry) bool {
	good := entry.Kept()
	return good != nil && entry.Visit.Roles.ShowsAsPage(good.Type)
}
