package store

import (
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Page is a document that a reader opens.
type Page struct {
	Key, URL, Title string
	// Opener is the page that opens it, if it is a popup with an address of its own.
	Opener string
	Roles  crawl.Role
	Time   time.Time
	// Written says that a script wrote it.
	Written bool
}

// PageOf returns the page that an entry keeps, if any. The answer to a POST is none.
func PageOf(entry crawl.Entry) (Page, bool) {
	if !weburl.ParseRequestKey(entry.Key).IsPlain() {
		return Page{}, false
	}
	return PageOrResultOf(entry)
}

// PageOrResultOf also takes the page that a person got by sending a form.
func PageOrResultOf(entry crawl.Entry) (Page, bool) {
	v, good := entry.Visit, entry.Response.Good()
	if v == nil || !v.Kept || good == nil {
		return Page{}, false
	}
	if !mediatype.IsPage(good.Type) || good.IsAttachment() {
		return Page{}, false
	}
	p := Page{Key: entry.Key, URL: good.URL, Title: v.Title, Roles: v.Roles, Time: good.Time, Written: good.Written}
	if v.Role == crawl.Popup && !good.Written {
		p.Opener = v.Via
	}
	return p, true
}

// StandsAlone reports whether the page is more than a frame, which is part of another.
func (p Page) StandsAlone() bool { return p.Roles.Has(crawl.Start | crawl.Linked | crawl.Popup) }
