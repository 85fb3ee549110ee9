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

// wordsNow returns the words that the server gives for a page now, or nil if it gives no page.
func (c *Crawler) wordsNow(ctx context.Context, address string) (plaintext.Words, error) {
	response, content, err := c.askAside(ctx, address)
	if content == nil {
		return nil, err
	}
	return plaintext.WordsOf(content, response.ContentType()), nil
}

// askAside asks for a page and records nothing. The content is nil if the answer is no page.
func (c *Crawler) askAside(ctx context.Context, address string) (*crawl.Response, []byte, error) {
	spool := &asideSpool{limit: c.policy.Limits.WithDefaults().MaxParseSize}
	response, err := c.request(ctx, crawl.Request{URL: address, Role: crawl.Linked}, nil, spool)
	if err != nil || response.Failure != nil || !mediatype.IsPage(response.Type) {
		return nil, nil, err
	}
	return response, spool.content, nil
}

// An asideSpool holds the beginning of a body in memory.
type asideSpool struct {
	crawl.Spool
	limit   int64
	content []byte
}

func (s *asideSpool) Write(chunk []byte) (int, error) {
	if int64(len(s.content)) < s.limit {
		s.content = append(s.content, chunk...)
	}
	return len(chunk), nil
}

func (s *asideSpool) Partial() (int64, string) { return 0, "" }

func (s *asideSpool) Restart(string) error {
	s.content = nil
	return nil
}
