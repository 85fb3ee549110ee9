package capture

import (
	"context"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// request asks the network, and counts the time.
func (c *Crawler) request(
	ctx context.Context,
	req crawl.Request,
	previous *crawl.Response,
	spool crawl.Spool,
) (*crawl.Response, error) {
	began := time.Now()
	response, err := c.parts.Network.Do(ctx, req, previous, spool)
	c.parts.Meter.Fetching.Add(int64(time.Since(began)))
	return response, err
}

// loadInBrowser has the browser load a page, and counts the time.
func (c *Crawler) loadInBrowser(ctx context.Context, doc crawl.Document, fetcher crawl.Fetcher) (*crawl.Page, error) {
	page, err := c.parts.Browser.Load(ctx, doc, fetcher)
	if page != nil {
		c.parts.Meter.Loading.Add(int64(page.Loading))
		c.parts.Meter.Exploring.Add(int64(page.Exploring))
	}
	return page, err
}
