package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/thirdparty"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxListed bounds the pages that are taken from a file's own list.
const maxListed = 100_000

func (a *Archive) listPage(address string) {
	if address, ok := weburl.Parse(address); ok && len(a.listed) < maxListed {
		a.listed = append(a.listed, weburl.WithoutFragment(address))
	}
}

// listRecordedPages reads the pages that Webrecorder names in a WARC file's first record.
func (a *Archive) listRecordedPages(info string) {
	_, text, _ := strings.Cut(info, "json-metadata:")
	var metadata struct{ Pages []struct{ URL string } }
	_ = json.NewDecoder(strings.NewReader(text)).Decode(&metadata) // most have none
	for _, page := range metadata.Pages {
		a.listPage(page.URL)
	}
}

// Starts returns where to begin if the user names no address: the first page of each host that the files list as
// theirs, or else the first page that they have. It also reports whether there was a list.
func (a *Archive) Starts() (starts []string, areListed bool, err error) {
	for _, address := range a.listed {
		isOnHost := func(start string) bool { return weburl.Split(start).Host == weburl.Split(address).Host }
		if !slices.ContainsFunc(starts, isOnHost) && slices.ContainsFunc(a.at(placeOf(address)), (*memento).isGood) {
			starts = append(starts, address)
		}
	}
	if starts != nil {
		return starts, true, nil
	}
	isOwnPage := func(m *memento) bool { return m.isPage() && !a.isEmbedded(m) }
	var first error
	for _, fits := range []func(*memento) bool{isOwnPage, (*memento).isPage, (*memento).isGood} {
		for _, m := range a.all {
			if m.method != "" || !m.isGood() || strings.HasSuffix(m.url, "/robots.txt") || !fits(m) {
				continue
			}
			answer, err := m.open(context.Background(), m)
			if err == nil {
				return []string{m.url}, false, answer.Body.Close()
			}
			first = cmp.Or(first, fmt.Errorf("%s: %w", m.url, err))
		}
		if first != nil && isLacking(first) { // an advert's frame is no stand-in for the page
			break
		}
	}
	return nil, false, a.whyNoStart(first)
}

// isEmbedded reports whether a page was a frame of another, as an advert or a widget is.
func (a *Archive) isEmbedded(m *memento) bool {
	own := weburl.Split(m.url)
	source, isHeaded := m.record.(headed)
	if !isHeaded || thirdparty.Tracks(own.Hostname()) {
		return isHeaded
	}
	header := source.requestHeader()
	if use := header.Get("Sec-Fetch-Dest"); use != "" {
		return use != "document"
	}
	from := weburl.Split(header.Get("Referer"))
	return from.Host != own.Host && slices.ContainsFunc(a.all, func(other *memento) bool {
		return other.isPage() && other.isGood() && weburl.Split(other.url).Host == from.Host
	})
}

func (a *Archive) whyNoStart(unreadable error) error {
	switch {
	case unreadable != nil:
		return fmt.Errorf("the archive has no page that can be read: %w", unreadable)
	case len(a.remote) > 0:
		return errors.New("name the site to take from the web archive")
	case len(a.damage) > 0:
		return errors.New(a.damage[0])
	case len(a.all) > 0:
		const format = "the archive has no page: its records are POSTs, redirects or errors, such as %s %s"
		return fmt.Errorf(format, cmp.Or(a.all[0].method, http.MethodGet), a.all[0].url)
	}
	return errors.New("the archive has no record of a web address")
}
