package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// markOf looks among the marks that the crawl began with and those that Ask has added.
// A page that the user gave, or that an accepted link redirects to, is covered by no branch.
func (c *Crawler) markOf(t crawl.Task) (wanted, marked bool) {
	c.marking.RLock()
	defer c.marking.RUnlock()
	if t.Accepted && !c.marks.Has(crawl.Mark{URL: t.Key}) {
		return true, true
	}
	wanted, marked = c.marks.For(t.Key, t.Role)
	if !wanted && (marked || c.policy.OnlyAccepted) && c.isRoot(t.Key) {
		return true, true
	}
	return wanted, marked
}

func (c *Crawler) isRoot(key string) bool {
	return slices.ContainsFunc(c.policy.Roots, func(root string) bool { return weburl.Key(root) == key })
}

// inScope returns why the scope, as the marks amend it, leaves a task out, or nil.
func (c *Crawler) inScope(t crawl.Task) *crawl.Failure {
	refusal := c.boundary.admit(t)
	switch wanted, marked := c.markOf(t); {
	case !marked || t.Role.Has(crawl.Start|crawl.Action|crawl.ImageMap):
		return refusal
	case !wanted:
		return crawl.KeptRemote()
	case t.Role.Has(crawl.Guess | crawl.Sitemap):
		return refusal
	}
	return nil
}

// Reaches reports whether a link to an address would be followed.
func (c *Crawler) Reaches(address string) bool {
	return c.inScope(crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Linked}) == nil
}

// hold keeps a new link waiting until Ask has decided about it, and returns a refusal if nobody is there to ask.
// One link is asked about at a time, so that an answer for a branch covers the next.
func (c *Crawler) hold(ctx context.Context, t crawl.Task) (*crawl.Failure, error) {
	if c.parts.Ask == nil && !c.policy.OnlyAccepted || !t.Role.LeadsToPage(weburl.Split(t.Key)) ||
		t.Role.Has(crawl.Start) || t.Recorded ||
		strings.Contains(t.Key, crawl.WrittenMark) ||
		c.refuseAct(t) != nil ||
		c.isRoot(t.Key) {
		return nil, nil
	}
	if _, marked := c.markOf(t); marked {
		return nil, nil
	}
	if t.Role.Has(crawl.Guess) { // nobody is asked about a wrong one
		if _, response, err := c.follow(ctx, t, nil); err != nil || response.Failure != nil ||
			!mediatype.IsPage(response.Type) {
			return nil, err
		}
	}
	unlock, err := c.visiting.lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer unlock()
	wasKept, err := c.wasKept(ctx, t.Key)
	if err != nil {
		return nil, err
	}
	inScope := c.boundary.admit(t) == nil
	switch _, marked := c.markOf(t); {
	case marked, !c.policy.OnlyAccepted && wasKept, c.parts.Ask == nil && !inScope:
		return nil, nil
	case !c.policy.NoRobots && inScope && c.parts.Network.Allows(ctx, crawl.Request{URL: t.URL, From: t.Via}) != nil:
		return nil, nil // no answer could change that
	case c.parts.Ask == nil:
		return crawl.LeaveOut(crawl.RuleUnasked, "this copy is made link by link, and nobody has accepted it"), nil
	}
	mark, err := c.parts.Ask(ctx, t)
	if err == nil {
		c.marking.Lock()
		defer c.marking.Unlock()
		c.marks.Put(mark)
	}
	return nil, err
}
