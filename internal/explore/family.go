package explore

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// barrenBatches is how many batches of pages in a row may bring nothing before a family is left. The last is the test.
const barrenBatches = 2

// A siteFamily is how the controls of one kind have fared on all pages.
type siteFamily struct {
	id      uint32
	waiting []member
	viewed  map[string]bool // the places of those that have had a query
	// fresh are its pages with a control that no page has tried, and stale those with none.
	fresh, stale batches
}

// A member is a page that has controls of a family.
type member struct {
	*page
	signatures []uint32
}

// batches says how some pages of a family have fared, a batch for each plan.
type batches struct {
	last []*page
	// barren counts the batches since the last that brought something.
	tried, fruitful, barren int
}

func newSiteFamily(id uint32) *siteFamily {
	// That a control was tried elsewhere is evidence already, and one batch tests it.
	return &siteFamily{id: id, viewed: map[string]bool{}, stale: batches{barren: barrenBatches - 1}}
}

// add takes a page. One that comes after the family was left, as one behind a button does, gets a test of its own,
// unless it is one more view of a page that has the family, such as /issues?sort=date.
func (f *siteFamily) add(m member) {
	f.waiting = append(f.waiting, m)
	place, _, isView := strings.Cut(m.task.Key, "?")
	if isView && f.viewed[place] {
		return
	}
	if isView {
		f.viewed[place] = true
	}
	f.fresh.barren = min(f.fresh.barren, barrenBatches-1)
}

// credit notes that the family has brought something on a page.
func (f *siteFamily) credit(p *page) {
	for _, b := range []*batches{&f.fresh, &f.stale} {
		if slices.Contains(b.last, p) {
			b.fruitful++
			b.barren = 0
		}
	}
}

// size returns how many of some pages the next batch may have: 4 of 10, and 10 of 1,000. It doubles once two pages
// have brought something. One alone may have loaded only a library that all of them use.
func (b *batches) size(waiting int) int {
	switch {
	case b.barren >= barrenBatches:
		return 0
	case b.fruitful > 1:
		return max(bits.Len(uint(waiting)), b.tried)
	}
	return bits.Len(uint(waiting))
}

func (b *batches) begin(pages []*page) {
	b.last = pages
	b.tried += len(pages)
	if len(pages) > 0 {
		b.barren++
	}
}

// order gives out a family's next batches. claimed has the signatures of this plan.
func (s *Site) order(f *siteFamily, claimed map[uint32]bool) {
	mostFresh, mostStale := f.fresh.size(len(f.waiting)), f.stale.size(len(f.waiting))
	if !s.hasAsked(f) { // then it is unlikely to ask on another page, and one page tests that
		mostStale = min(mostStale, 1)
	}
	var fresh, stale []*page
	if mostFresh+mostStale > 0 {
		isCheap := func(m member) int {
			if m.rank == 0 || s.orders[m.page] != nil {
				return 0
			}
			return 1
		}
		slices.SortFunc(f.waiting, func(a, b member) int {
			return cmp.Or(isCheap(a)-isCheap(b), comparePages(a.page, b.page))
		})
		f.waiting = slices.DeleteFunc(f.waiting, func(m member) bool {
			isTried := func(signature uint32) bool { return s.facts[tried(signature)] }
			untried := slices.DeleteFunc(slices.Clone(m.signatures), isTried)
			isClaimed := func(signature uint32) bool { return claimed[signature] }
			unclaimed := slices.DeleteFunc(slices.Clone(untried), isClaimed)
			switch {
			case len(unclaimed) > 0 && len(fresh) < mostFresh:
				for _, signature := range unclaimed {
					claimed[signature] = true
				}
				orders := s.ordersOf(m.page)
				orders.Try = append(orders.Try, unclaimed...)
				fresh = append(fresh, m.page)
			case len(untried) == 0 && len(stale) < mostStale:
				orders := s.ordersOf(m.page)
				orders.Test = append(orders.Test, f.id)
				stale = append(stale, m.page)
			default:
				return false
			}
			return true
		})
	}
	f.fresh.begin(fresh)
	f.stale.begin(stale)
}

// hasAsked reports whether a control that a family's waiting pages have has asked for something on another page.
func (s *Site) hasAsked(f *siteFamily) bool {
	return f.stale.fruitful > 0 || slices.ContainsFunc(f.waiting, func(m member) bool {
		return slices.ContainsFunc(m.signatures, func(signature uint32) bool { return s.facts[asks(signature)] })
	})
}
