package browser

import (
	"bytes"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxListSize bounds the answers that are read for the names of other files.
const maxListSize = 2 << 20

// completeSeries returns the rest of each series of files that the page loaded some of:
// the tiles of a map, the pieces of a search index, and a game's levels and sounds.
func (x *explorer) completeSeries() (links []crawl.Link) {
	l := x.load
	l.mu.Lock()
	loaded := slices.Clone(l.links)
	l.mu.Unlock()
	var pictures, data []string
	var lists []string
	for _, link := range loaded {
		switch {
		case link.Key == "" || !weburl.ParseRequestKey(link.Key).IsPlain():
		case link.Role.Has(crawl.Data) && link.Digest != "":
			data, lists = append(data, link.URL), append(lists, link.Digest)
			pictures = append(pictures, link.URL) // a map of vectors fetches its tiles
		case link.Role == crawl.Resource:
			pictures = append(pictures, link.URL)
		}
	}
	add := func(addresses []string) {
		for _, address := range addresses {
			links = append(links, crawl.Link{URL: address, Role: crawl.Guess | crawl.Listed, Explored: true})
		}
	}
	for _, digest := range lists {
		if !listing.MayBeListed(data) && !x.hasCanvas {
			break
		}
		body, err := crawl.ReadBodyStart(l.ctx, l.fetcher, digest, maxListSize+1)
		if err != nil || len(body) > maxListSize {
			continue
		}
		add(listing.Siblings(body, data))
		if x.hasCanvas {
			add(listing.Beside(rewrite.Names(body), pictures))
		}
	}
	for _, layer := range listing.Layers(pictures) {
		tiles, isCut := layer.Fill(l.hasTile)
		add(tiles)
		if isCut {
			l.note(crawl.TooManyTiles, layer.Template, listing.MaxTiles)
		}
		pictures = slices.DeleteFunc(pictures, layer.Has)
	}
	isInMarkup := func(address string) bool { return bytes.Contains(x.doc.Content, []byte(weburl.Split(address).Name())) }
	for _, series := range listing.SeriesIn(slices.DeleteFunc(pictures, isInMarkup)) {
		if !x.hasCanvas && !series.IsCube() { // exploring has reached what there is
			continue
		}
		files, isCut := series.Fill(l.hasTile)
		add(files)
		if isCut {
			l.note(crawl.TooManyTiles, series.Template, listing.MaxTiles)
		}
	}
	return links
}

func (l *load) hasTile(address string) bool {
	response, err := l.fetcher.Fetch(
		l.ctx,
		crawl.Request{URL: address, Role: crawl.Guess | crawl.Listed, From: l.address},
	)
	return err == nil && response.Good() != nil && !mediatype.IsPage(response.Good().Type)
}
