package capture

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// count returns the files of the series that some names begin, as far as the server has them.
func (c *Crawler) count(ctx context.Context, v *crawl.Visit, names []string) (links []crawl.Link) {
	const role = crawl.Guess | crawl.Listed
	var firsts []string
	for _, name := range names {
		if address, ok := weburl.Resolve(cmp.Or(v.Folder, v.URL), name); ok {
			firsts = append(firsts, address)
		}
	}
	exists := func(address string) bool {
		response, err := pageFetcher{c, v.Task}.Fetch(ctx, crawl.Request{URL: address, Role: role, From: v.URL})
		good := response.Good()
		return err == nil && good != nil && !mediatype.IsPage(good.Type)
	}
	for _, series := range listing.SeriesIn(firsts) {
		found, isCut := series.Fill(exists)
		for _, address := range found {
			links = append(links, crawl.Link{URL: address, Role: role})
		}
		if isCut {
			limit := fmt.Sprint(listing.MaxTiles)
			v.AddCaveats(crawl.Caveat{Kind: crawl.TooManyTiles, Subject: series.Template, Detail: limit})
		}
	}
	return links
}
