package browser

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxListSize bounds the answers that are read for the names of other files.
const maxListSize = 2 << 20

// completeSeries returns the rest of each series of files that the page loaded some of:
// the tiles of a map, and the pieces of a search index.
func (l *load) completeSeries() (links []crawl.Link) {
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
	if listing.MayBeListed(data) {
		for _, digest := range lists {
			body, err := crawl.ReadBodyStart(l.ctx, l.fetcher, digest, maxListSize+1)
			if err == nil && len(body) <= maxListSize {
				for _, address := range listing.Siblings(body, data) {
					links = append(links, crawl.Link{URL: address, Role: crawl.Guess | crawl.Listed, Explored: true})
				}
			}
		}
	}
	for _, layer := range listing.Layers(pictures) {
		tiles, isCut := layer.Fill(l.hasTile)
		for _, address := range tiles {
			links = append(links, crawl.Link{URL: address, Role: crawl.Guess | crawl.Listed, Explored: true})
		}
		if isCut {
			l.note(crawl.TooManyTiles, layer.Template, listing.MaxTiles)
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
