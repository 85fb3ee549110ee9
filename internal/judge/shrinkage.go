package judge

import (
	"cmp"
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Shrinkage is how many of a copy's pages its site no longer has.
type Shrinkage struct {
	// Pages is how many it had. Gone are dead, redirect, or are no longer linked. New have come.
	Pages, Gone, New int
	// Example is the address of one that has gone.
	Example string
}

// leastGone keeps a site of three pages from being called closed when it drops two.
const leastGone = 3

// IsCollapse reports whether half of the site has gone with nothing in its place, as when it has closed or moved.
func (s Shrinkage) IsCollapse() bool {
	lost := s.Gone - s.New
	return lost >= leastGone && 2*lost >= s.Pages
}

// Shrink compares the pages that an update has met with those of a version.
// Unless the update would have met every page that is still linked, one that it did not meet has not gone.
func Shrink(ctx context.Context, s *store.Store, version int, update crawl.Epoch, meetsAll bool) (Shrinkage, error) {
	var shrinkage Shrinkage
	for pair, err := range s.Pairs(version, store.Live) {
		if err != nil {
			return shrinkage, err
		}
		if pair.Change() == crawl.New && isKeptPage(pair.Now) {
			shrinkage.New++
		}
		if !isKeptPage(pair.Before) || hadGoneBefore(pair.Before.Visit, update) {
			continue
		}
		shrinkage.Pages++
		now := pair.Now.Visit
		isMet := now != nil && now.Pass == update.Pass
		if isMet && (now.Outcome == crawl.Dead || now.Outcome == crawl.Redirected) || !isMet && meetsAll {
			shrinkage.Gone++
			shrinkage.Example = cmp.Or(shrinkage.Example, pair.Before.Visit.URL)
		}
	}
	return shrinkage, ctx.Err()
}

// hadGoneBefore reports whether the run before an update had lost a page already. It stays in the copy until it is
// pruned, and must not count against every later update.
func hadGoneBefore(v *crawl.Visit, update crawl.Epoch) bool {
	return v.Run < update.Run-1 || v.Run < update.Run && v.Outcome != crawl.Saved && v.Outcome != crawl.Failed
}
