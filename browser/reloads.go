package browser

import "sync"

const (
	// pagesOfIdleLoads is on how many pages loading again for a family may bring the site nothing, before no page does so any more.
	pagesOfIdleLoads = 2
	// sharedRun is how many items of a family in a row must, when used again, have asked only for what the site had.
	// That shows that the family does not depend on its page.
	sharedRun = 8
)

// reloads decides whether a control that has left a page, as a menu's items do, is worth loading that page again for.
// The zero value is ready for use, and is safe for concurrent use.
type reloads struct {
	mu       sync.Mutex
	families map[string]reloadedFamily
	items    map[item]itemRecord
}

// An item is a control known by its label alone, since its place in a menu changes as the menu is opened and closed.
type item struct{ family, label, value string }

func itemOf(c control) item { return item{c.Family, c.Label, c.Value} }

type itemRecord struct {
	isUsed, isClaimed bool
	// bringsAgain says that a later use brought something new too, as "Details" does in each row of a table.
	bringsAgain bool
}

type reloadedFamily struct {
	pages      int // that were loaded again for it
	loadsBring bool
	shared     int // see sharedRun
}

func (r *reloads) lock() (unlock func()) {
	if r.mu.Lock(); r.items == nil {
		r.families, r.items = map[string]reloadedFamily{}, map[item]itemRecord{}
	}
	return r.mu.Unlock
}

// claim reports whether a page is to be loaded again for a control. In a family whose items do the same on every page,
// such as a menu of forty languages, one page's use of each is enough. A claim holds until release.
func (r *reloads) claim(c control) bool {
	defer r.lock()()
	i, f := r.items[itemOf(c)], r.families[c.Family]
	isIdle := f.pages >= pagesOfIdleLoads && !f.loadsBring
	isShared := (i.isUsed || i.isClaimed) && !i.bringsAgain && f.shared >= sharedRun
	if isIdle || isShared {
		return false
	}
	i.isClaimed = true
	put(r.items, itemOf(c), i)
	return true
}

// release ends a claim, so that a control which was not found can be looked for again.
func (r *reloads) release(c control) {
	defer r.lock()()
	i := r.items[itemOf(c)]
	i.isClaimed = false
	put(r.items, itemOf(c), i)
}

// noteUse takes a control that asked for something, and whether any of that was new to the site.
func (r *reloads) noteUse(c control, isNew bool) {
	defer r.lock()()
	i, f := r.items[itemOf(c)], r.families[c.Family]
	switch {
	case i.isUsed && isNew:
		i.bringsAgain, f.shared = true, 0
	case i.isUsed:
		f.shared++
	}
	i.isUsed = true
	put(r.items, itemOf(c), i)
	put(r.families, c.Family, f)
}

// notePage takes, for each family that a page was loaded again for, whether that brought anything that no page had.
func (r *reloads) notePage(families map[string]bool) {
	defer r.lock()()
	for family, brought := range families {
		f := r.families[family]
		f.pages, f.loadsBring = f.pages+1, f.loadsBring || brought
		put(r.families, family, f)
	}
}
