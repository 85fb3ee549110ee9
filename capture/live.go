package capture

import "github.com/sitekeep/sitekeep/internal/weburl"

// FetcherFor returns the Fetcher that a browser would get for a page during the crawl. It gives the
// answers of this run, and asks the network, within the crawl's rules, for what is not among them.
func (c *Crawler) FetcherFor(address string) Fetcher {
	return pageFetcher{c, Task{Key: weburl.Key(address), URL: address, Role: Linked}}
}
