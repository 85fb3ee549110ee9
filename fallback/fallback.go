// Package fallback is the [crawl.Loader] that needs no browser. It reads every
// document, since a browser asks only for what it shows at one size with scripts on.
// It is all that there is for pages that run nothing, for pages that defeat the
// browser, and on machines without one.
package fallback

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Loader finds references by static parsing. The zero Loader is ready for use.
type Loader struct {
	// Rules name script functions whose arguments are addresses, besides the default ones.
	Rules []rewrite.Rule
}

// roles says what each kind of reference is wanted for. The other kinds are not fetched.
var roles = map[rewrite.Kind]crawl.Role{
	rewrite.Link:         crawl.Linked,
	rewrite.Resource:     crawl.Resource,
	rewrite.Frame:        crawl.Frame,
	rewrite.Action:       crawl.Action,
	rewrite.Guess:        crawl.Guess,
	rewrite.ModuleScript: crawl.Resource | crawl.Module,
	rewrite.Import:       crawl.Resource | crawl.Module,
	rewrite.Sprite:       crawl.Resource | crawl.Sprite,
	rewrite.Mask:         crawl.Resource,
	rewrite.ServerMap:    crawl.ImageMap,
}

// Load implements [crawl.Loader]. It makes no requests.
func (l Loader) Load(_ context.Context, doc crawl.Document, _ crawl.Fetcher) (*crawl.Page, error) {
	if doc.Role.Has(crawl.Sitemap) {
		return readSitemap(doc)
	}
	if listing.IsPlaylist(doc.Type, weburl.Split(doc.URL).Ext()) {
		return readPlaylist(doc), nil
	}
	if doc.Role.ReadsAsData(doc.Type, weburl.Split(doc.URL).Ext()) {
		return readData(doc)
	}
	source := doc.Source(l.Rules)
	source.WantsLines = true
	parsed := rewrite.Parse(doc.Content, source)
	page := &crawl.Page{
		URL: doc.URL, Title: parsed.Title, Scripted: parsed.Scripted, Fetches: parsed.Scripted && fetches(doc.Content),
		Transformed: parsed.Transformed, Links: make([]crawl.Link, 0, len(parsed.Refs)),
		Lines: parsed.Lines,
	}
	var perPage []crawl.Link
	confirmed := confirmedAddresses(parsed.Refs)
	for _, ref := range parsed.Refs {
		role, wanted := roles[ref.Kind]
		if !wanted {
			continue
		}
		page.Links = append(page.Links, crawl.Link{
			URL: ref.URL, Role: role, Label: ref.Label, Picture: ref.Picture, NoFollow: ref.NoFollow,
		})
		if ref.IsConfirmed && confirmed[ref.URL] {
			page.Links[len(page.Links)-1].Act = acts.Confirmed
		}
		// A script's names may be relative to the page that runs it. A module's go by its own address.
		if ref.Kind == rewrite.Guess && doc.Type == mediatype.Script && !doc.Role.Has(crawl.Module) {
			act := page.Links[len(page.Links)-1].Act
			perPage = append(perPage, crawl.Link{URL: ref.Text, Role: role, PerPage: true, Act: act})
		}
	}
	for _, form := range parsed.Forms {
		page.Links = append(page.Links, choicesOf(form)...)
	}
	page.Links = append(page.Links, perPage...)
	page.HasMovie = slices.Contains(parsed.Plugins, rewrite.Flash)
	for _, plugin := range parsed.Plugins {
		isDetector := page.HasMovie && strings.Contains(plugin, "VBScript") // it only looked for Flash
		if plugin != rewrite.Flash && plugin != rewrite.Media && !isDetector {
			page.Caveats = append(page.Caveats, crawl.Caveat{Kind: crawl.Dropped, Subject: plugin})
		}
	}
	return page, nil
}

// confirmedAddresses returns those that a reader gets to only by a confirmation. A form's "Back" link may ask
// whether to discard the changes, while the menu leads to the same page with no question.
func confirmedAddresses(refs []rewrite.Ref) map[string]bool {
	confirmed := map[string]bool{}
	for _, ref := range refs {
		if ref.IsConfirmed {
			confirmed[ref.URL] = true
		}
	}
	for _, ref := range refs {
		if ref.Kind == rewrite.Link && !ref.IsConfirmed {
			delete(confirmed, ref.URL)
		}
	}
	return confirmed
}

// readPlaylist takes every rendition, since the player chooses by the reader's screen and speed.
func readPlaylist(doc crawl.Document) *crawl.Page {
	page := &crawl.Page{URL: doc.URL}
	playlist := listing.ReadPlaylist(doc.URL, doc.Content)
	for _, address := range playlist.Addresses {
		page.Links = append(page.Links, crawl.Link{URL: address, Role: crawl.Data})
	}
	if playlist.IsLive {
		page.Caveats = []crawl.Caveat{{Kind: crawl.LiveStream, Subject: doc.URL}}
	}
	return page
}

func fetches(script []byte) bool {
	return bytes.Contains(script, []byte("fetch(")) || bytes.Contains(script, []byte("XMLHttpRequest"))
}
