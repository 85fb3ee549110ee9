package capture

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// checkSwitch notes whether a link that led back to a page has changed that page. The network gives a guest a fresh
// session after such a link. This is for a session that cannot be had again, such as one that is signed in.
func (c *Crawler) checkSwitch(ctx context.Context, v *crawl.Visit, end crawl.Task, known *crawl.Response) error {
	if known.Digest == "" || !mediatype.IsPage(known.Type) || known.Size > c.policy.Limits.WithDefaults().MaxParseSize {
		return nil
	}
	entry, err := c.parts.Ledger.Entry(ctx, v.Key)
	if err != nil || entry.Response == nil || !entry.Response.MaySwitch {
		return err
	}
	content, err := crawl.ReadBody(ctx, c.parts.Bodies, known.Digest)
	if err != nil {
		return err
	}
	before := plaintext.WordsOf(content, known.ContentType())
	one, err := c.wordsNow(ctx, end.URL)
	if err != nil {
		return err
	}
	two := one
	if before.Differ(one, one) { // a second answer tells what changes by itself
		if two, err = c.wordsNow(ctx, end.URL); err != nil {
			return err
		}
	}
	if one != nil && two != nil && before.Differ(one, two) {
		v.AddCaveats(crawl.Caveat{Kind: crawl.Switched, Subject: weburl.WithoutFragment(end.URL)})
	} else {
		const remark = "it leads back to a page that looks as before, but it may have changed a setting for other pages"
		v.AddCaveats(crawl.Caveat{Kind: crawl.Other, Detail: remark})
	}
	return nil
}
