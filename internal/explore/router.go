package explore

import (
	"cmp"
	"math/bits"
	"slices"
)

// mostLinkers is how many of the pages that link to another are remembered. Its route is followed from one of them,
// so that the routes of one long menu are shared among several tabs.
const mostLinkers = 4

// A router is what is known of a site's routing. Going to a page by a router may ask for other files than loading it.
type router struct {
	// exists says that a link has led to a loaded page with no load, and brings that this has asked for something new.
	exists, brings bool
	batches        int
	linkers        map[string][]*page // by the keys that they link to
}

func (r *router) addLinks(p *page, keys []string) {
	if r.linkers == nil {
		r.linkers = map[string][]*page{}
	}
	for _, key := range keys {
		if len(r.linkers[key]) < mostLinkers && key != p.task.Key {
			r.linkers[key] = append(r.linkers[key], p)
		}
	}
}

// orderRoutes has each loaded page reached once by the router, if a sample shows that this brings anything.
func (s *Site) orderRoutes() {
	r := &s.router
	if !r.exists || !r.brings && r.batches >= barrenBatches {
		return
	}
	var keys []string
	for key := range r.linkers {
		if s.pages[key] != nil && !s.facts[routed(key)] {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(rankOf(a), rankOf(b)), cmp.Compare(a, b)) })
	if !r.brings {
		keys = keys[:bits.Len(uint(len(keys)))]
		r.batches += min(len(keys), 1)
	}
	for n, key := range keys {
		linkers := r.linkers[key]
		from := linkers[n%len(linkers)]
		if i := slices.IndexFunc(linkers, func(p *page) bool { return s.round[p] != nil }); i >= 0 && !r.brings {
			from = linkers[i]
		}
		orders := s.ordersOf(from)
		orders.Routes = append(orders.Routes, key)
		delete(r.linkers, key)
	}
}
