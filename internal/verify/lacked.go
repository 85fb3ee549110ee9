package verify

import (
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// noteLacked keeps what a page of the copy asked for in vain, unless the crawl had a reason to leave it.
func (c *Checker) noteLacked(ctx context.Context, page Page, got crawl.Look) {
	for _, link := range got.Lacked {
		link.URL = weburl.WithoutFragment(link.URL)
		if c.entry(ctx, weburl.Key(link.URL)).Visit != nil || c.isExcused(ctx, page, link.URL, crawl.Look{}) {
			continue
		}
		c.mu.Lock()
		if !slices.Contains(c.lacked[page.Key], link) {
			c.lacked[page.Key] = append(c.lacked[page.Key], link)
		}
		c.mu.Unlock()
	}
}
