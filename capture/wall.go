package capture

import (
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// passWall asks for a page again with the cookies that it set, and returns the answer that replaces it, or nil.
// A control that sets a language also reloads, so one of our actions counts only if it agrees to
// something, or if the page then leads to more than it did.
func (c *Crawler) passWall(
	ctx context.Context,
	t crawl.Task,
	before crawl.Document,
	page *crawl.Page,
	wall crawl.Wall,
) (*crawl.Response, error) {
	spool := c.parts.Bodies.Spool("")
	defer spool.Close()
	req := crawl.Request{URL: before.URL, Role: t.Role, From: t.Via, Cookies: wall.Cookies}
	behind, err := c.request(ctx, req, nil, spool)
	if err != nil || behind.Failure != nil || behind.Location != "" || behind.Type != before.Type {
		return nil, err
	}
	behind.Digest, behind.Size, err = spool.Commit(ctx)
	if err != nil || behind.Digest == before.Digest {
		return nil, err
	}
	// An answer that is too large to parse is taken to have more to show.
	if wall.ByAction && !wall.Agrees && behind.Size <= c.policy.Limits.WithDefaults().MaxParseSize {
		content, err := crawl.ReadBody(ctx, c.parts.Bodies, behind.Digest)
		if err != nil {
			return nil, err
		}
		doc := crawl.Document{Response: behind, Content: content, Role: t.Role}
		other, err := c.parts.Static.Load(ctx, doc, pageFetcher{c, t})
		if err != nil || len(other.Links) <= len(page.Links) && behind.Size < 2*before.Size {
			return nil, ctx.Err()
		}
	}
	if jar, ok := c.parts.Network.(crawl.CookieJar); ok {
		for _, cookie := range wall.Cookies {
			jar.SetCookie(before.URL, cookie+"; Path=/")
		}
	}
	if !c.policy.SignedIn {
		behind.Cookies = slices.Concat(wall.Cookies, behind.Cookies)
	}
	behind.Epoch, behind.Change = c.policy.Epoch, before.Change
	return behind, c.parts.Ledger.PutResponse(ctx, weburl.Key(before.URL), behind)
}
