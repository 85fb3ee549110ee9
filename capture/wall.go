package capture

import (
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Wall says that a page set cookies and then asked to be loaded again, as a challenge or a request for consent does.
type Wall struct {
	// Cookies are those that our action set, each like "consent=yes". Those that a page sets by itself are in the jar already.
	Cookies []string
	// ByAction says that it did so only when a control was used.
	ByAction bool
}

// A CookieJar is a [Network] that can be given a cookie, for the requests that follow.
type CookieJar interface {
	// SetCookie takes a Set-Cookie value from an address.
	SetCookie(address, line string)
}

// passWall asks for a page again with the cookies that it set, and returns the answer that replaces it, or nil.
// A control that sets a language also reloads, so one of our actions counts only if the page then leads to more than it did.
func (c *Crawler) passWall(ctx context.Context, t Task, before Document, page *Page, wall Wall) (*Response, error) {
	spool := c.Bodies.Spool("")
	defer spool.Close()
	behind, err := c.Network.Do(ctx, Request{URL: before.URL, Role: t.Role, From: t.Via, Cookies: wall.Cookies}, nil, spool)
	if err != nil || behind.Failure != nil || behind.Location != "" || behind.Type != before.Type {
		return nil, err
	}
	if behind.Digest, behind.Size, err = spool.Commit(ctx); err != nil || behind.Digest == before.Digest {
		return nil, err
	}
	if wall.ByAction && behind.Size <= c.Limits.WithDefaults().MaxParseSize { // a larger one has more to show
		content, err := ReadBody(ctx, c.Bodies, behind.Digest)
		if err != nil {
			return nil, err
		}
		other, err := c.Static.Load(ctx, Document{Response: behind, Content: content, Role: t.Role}, pageFetcher{c, t})
		if err != nil || len(other.Links) <= len(page.Links) && behind.Size < 2*before.Size {
			return nil, ctx.Err()
		}
	}
	if jar, ok := c.Network.(CookieJar); ok {
		for _, cookie := range wall.Cookies {
			jar.SetCookie(before.URL, cookie+"; Path=/")
		}
	}
	if !c.SignedIn {
		behind.Cookies = slices.Concat(wall.Cookies, behind.Cookies)
	}
	behind.Epoch, behind.Change = c.Epoch, before.Change
	return behind, c.Ledger.PutResponse(ctx, weburl.Key(before.URL), behind)
}
