package verify

// This file tells the failed requests that are faults of the copy from those that are not.

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/thirdparty"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// excusingRules are those that the user, our manners or the site stand behind. Any other is an estimate or a limit
// of ours, so a rule that is forgotten here can hide no fault.
var excusingRules = []string{
	crawl.RuleScope, crawl.RuleDepth, crawl.RuleExclude, crawl.RuleInclude, crawl.RuleType, crawl.RuleKeyword,
	crawl.RuleMark, crawl.RuleUnasked, crawl.RuleOrphan, crawl.RuleImageMap,
	crawl.RuleRobots, crawl.RuleForm, crawl.RuleUnsafe, crawl.RulePrivate, crawl.RuleSitemap,
	crawl.RuleStream, crawl.RuleArchive,
}

// isExcused reports whether a failed request is no fault of the copy: the site failed it, the user left it out,
// it would have been bad manners to send it, or it is a call to another site that was different at capture.
func (c *Checker) isExcused(ctx context.Context, page Page, address string, expected crawl.Look) bool {
	switch {
	case strings.Contains(address, replay.Missing), strings.HasPrefix(address, "blob:"):
		return true // the runtime reports these by their live addresses
	case strings.HasPrefix(address, "file:"), strings.HasPrefix(address, origin):
		// A site may name a file on its author's disk, which no reader ever had.
		return strings.HasSuffix(address, "/favicon.ico") || slices.Contains(expected.Failed, address)
	case acts.IsKnownCounter(address), thirdparty.Tracks(weburl.Split(address).Hostname()):
		return true
	}
	key := weburl.Key(address)
	place := placeOf(key)
	var caveats []crawl.Caveat
	if own := c.entry(ctx, page.Key).Visit; own != nil {
		caveats = own.Caveats
	}
	hasCaveat := func(kind crawl.CaveatKind, subject string) bool {
		return slices.ContainsFunc(caveats, func(c crawl.Caveat) bool { return c.Kind == kind && c.Subject == subject })
	}
	if hasCaveat(crawl.SlowAnswer, place) || hasCaveat(crawl.Withheld, place) || hasCaveat(crawl.LeftAlone, place) {
		return true
	}
	entry := c.entryFor(ctx, key)
	failedAtCapture := slices.ContainsFunc(expected.Failed, func(other string) bool { return placeOf(other) == place })
	switch {
	case entry.Visit != nil && entry.Visit.Kept:
		return failedAtCapture
	case entry.Visit != nil:
		return !c.wasDropped(ctx, entry) // what we dropped failed at capture too, so that shows nothing
	case failedAtCapture && !hasCaveat(crawl.TooManyLinks, ""):
		return true
	}
	return weburl.Split(key).Domain() != weburl.Split(page.Key).Domain()
}

// dropped returns those of a page's requests at capture that we dropped. The copy knows that it lacks them, and so
// fails them in silence: only the ledger can tell of them.
func (c *Checker) dropped(ctx context.Context, requests []string) (dropped []string) {
	for _, address := range requests {
		entry := c.entry(ctx, weburl.Key(address))
		isNeeded := entry.Visit != nil && entry.Visit.Roles.Has(crawl.Resource|crawl.Data|crawl.Frame)
		if isNeeded && c.wasDropped(ctx, entry) {
			dropped = append(dropped, address)
		}
	}
	return dropped
}

// entryFor returns the entry of a request, or else of the nearest one that was answered.
func (c *Checker) entryFor(ctx context.Context, key string) crawl.Entry {
	if entry := c.entry(ctx, key); entry.Visit != nil {
		return entry
	}
	nearest, err := c.Store.Nearest(crawl.Request{URL: key})
	c.reads.Add(err)
	return c.entry(ctx, nearest)
}

// wasDropped reports whether the copy lacks an address because we cut it, met a limit or never tried it.
func (c *Checker) wasDropped(ctx context.Context, entry crawl.Entry) bool {
	met := map[string]bool{}
	for entry.Visit != nil && entry.Response != nil && entry.Response.Location != "" && !met[entry.Key] {
		met[entry.Key] = true
		entry = c.entry(ctx, weburl.Key(entry.Response.Location))
	}
	switch v := entry.Visit; {
	case v == nil, v.Kept, slices.Contains(excusingRules, v.Rule):
		return false
	case v.Rule == "":
		return v.Outcome == crawl.Missed && entry.Response == nil
	case v.Rule == crawl.RuleTrap:
		return !c.isEndless(ctx, entry)
	}
	return true
}

// isEndless reports whether an address that was taken for a trap is part of something that the site never ends:
// a live stream, a loop of redirects, frames within frames, or style sheets that import each other.
func (c *Checker) isEndless(ctx context.Context, entry crawl.Entry) bool {
	if entry.Response != nil || entry.Visit.Role.IsPage() {
		return true
	}
	asker := c.entry(ctx, weburl.Key(entry.Visit.Via))
	good := asker.Response.Good()
	return good == nil || !mediatype.IsPage(good.Type) || asker.Visit != nil && asker.Visit.Role.Has(crawl.Frame)
}
