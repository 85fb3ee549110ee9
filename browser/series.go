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

// A loadedFiles is what a page has asked for with plain requests.
type loadedFiles struct {
	// data and media are addresses. Data counts among the media too, since a map of vectors fetches its tiles.
	data, media []string
	// lists and scripts are digests.
	lists, scripts []string
}

func (l *load) loadedFiles() (files loadedFiles) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, link := range l.links {
		switch {
		case link.Key == "" || !weburl.ParseRequestKey(link.Key).IsPlain():
		case link.Role.Has(crawl.Data) && link.Digest != "":
			files.data = append(files.data, link.URL)
			files.lists = append(files.lists, link.Digest)
			files.media = append(files.media, link.URL)
		case link.Role == crawl.Resource && weburl.Split(link.URL).Ext() == ".js":
			files.scripts = append(files.scripts, link.Digest)
		case link.Role == crawl.Resource:
			files.media = append(files.media, link.URL)
		}
	}
	return files
}

// completeSeries returns the rest of each series of files that the page loaded some of:
// the tiles of a map, the pieces of a search index, and a game's levels and sounds.
func (x *explorer) completeSeries() (links []crawl.Link) {
	files := x.loadedFiles()
	addresses := slices.Concat(x.listedBeside(files), x.numberedBeside(slices.Clone(files.media)))
	if x.hasCanvas {
		addresses = append(addresses, x.namedByStems(files, addresses)...)
	}
	for _, address := range addresses {
		links = append(links, crawl.Link{URL: address, Role: crawl.Guess | crawl.Listed, Explored: true})
	}
	return links
}

// list returns a stored body, or nil if it is too large to be a list.
func (l *load) list(digest string) []byte {
	body, err := crawl.ReadBodyStart(l.ctx, l.fetcher, digest, maxListSize+1)
	if err != nil || len(body) > maxListSize {
		return nil
	}
	return body
}

func (x *explorer) listedBeside(files loadedFiles) (addresses []string) {
	if !listing.MayBeListed(files.data) && !x.hasCanvas {
		return nil
	}
	for _, digest := range files.lists {
		body := x.list(digest)
		addresses = append(addresses, listing.Siblings(body, files.data)...)
		if x.hasCanvas {
			addresses = append(addresses, listing.Beside(rewrite.Names(body), files.media)...)
		}
	}
	return addresses
}

func (x *explorer) numberedBeside(media []string) (addresses []string) {
	fill := func(template string, from func(func(string) bool) ([]string, bool)) {
		found, isCut := from(x.hasTile)
		addresses = append(addresses, found...)
		if isCut {
			x.note(crawl.TooManyTiles, template, listing.MaxTiles)
		}
	}
	for _, layer := range listing.Layers(media) {
		fill(layer.Template, layer.Fill)
		media = slices.DeleteFunc(media, layer.Has)
	}
	isInMarkup := func(address string) bool {
		return bytes.Contains(x.doc.Content, []byte(weburl.Split(address).Name()))
	}
	for _, series := range listing.SeriesIn(slices.DeleteFunc(media, isInMarkup)) {
		if x.hasCanvas || series.IsCube() { // otherwise exploring has reached what there is
			fill(series.Template, series.Fill)
		}
	}
	return addresses
}

// namedByStems reads the page's data, and the other levels among the found addresses, for names without extensions.
func (x *explorer) namedByStems(files loadedFiles, found []string) []string {
	var stems listing.Stems
	for _, address := range found {
		if weburl.Split(address).Ext() == ".json" {
			files.lists = append(files.lists, x.digestAt(address))
		}
	}
	if files.lists == nil {
		return nil
	}
	for _, digest := range files.lists {
		stems.AddData(x.list(digest))
	}
	for _, digest := range files.scripts {
		stems.AddScript(x.list(digest), x.address)
	}
	return stems.Fill(files.media, x.hasTile)
}

func (l *load) hasTile(address string) bool { return l.digestAt(address) != "" }

// digestAt returns "" if the server has no such file, or answers with a page as some do for any name.
func (l *load) digestAt(address string) string {
	request := crawl.Request{URL: address, Role: crawl.Guess | crawl.Listed, From: l.address}
	response, err := l.fetcher.Fetch(l.ctx, request)
	if good := response.Good(); err == nil && good != nil && !mediatype.IsPage(good.Type) {
		return good.Digest
	}
	return ""
}
