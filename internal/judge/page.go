// Package judge tells a site from a wall in front of it: a refusal, a challenge, a sign-in form or a maintenance page.
package judge

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const maxRedirects = 30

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
