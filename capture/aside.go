package capture

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
)

// AskAside asks for an address and records nothing. The content is nil if the answer is no page.
func (c *Crawler) AskAside(ctx context.Context, address string) (*crawl.Response, []byte, error) {
	spool := &crawl.MemorySpool{Limit: int(c.policy.Limits.WithDefaults().MaxParseSize)}
	response, err := c.request(ctx, crawl.Request{URL: address, Role: crawl.Linked}, nil, spool)
	if err != nil || response.Failure != nil || !mediatype.IsPage(response.Type) {
		return response, nil, err
	}
	return response, spool.Content, nil
}

// wordsNow returns the words that the server gives for a page now, or nil if it gives no page.
func (c *Crawler) wordsNow(ctx context.Context, address string) (plaintext.Words, error) {
	response, content, err := c.AskAside(ctx, address)
	if content == nil {
		return nil, err
	}
	return plaintext.WordsOf(content, response.ContentType()), nil
}

// noteGist records what a page says, so that one answer can be seen to stand for many addresses.
func (c *Crawler) noteGist(result *Result) {
	if result.page != nil && result.IsPage() {
		text := c.textOf(result)
		result.Visit.Gist = plaintext.Gist(text.Lines, text.Files, result.Visit.URL)
	}
}
