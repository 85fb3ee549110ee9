package explore

import (
	"cmp"
	"maps"
	"math/bits"
	"regexp"
	"slices"

	"github.com/sitekeep/sitekeep/internal/weburl"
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
	// takes says, of each folder that a link has been followed into, whether the router ever took such a link.
	takes map[string]bool
}

func (r *router) addLinks(p *page, keys []string) {
	if r.linkers == nil {
		r.linkers, r.takes = map[string][]*page{}, map[string]bool{}
	}
	for _, key := range keys {
		if len(r.linkers[key]) < mostLinkers && key != p.task.Key {
			r.linkers[key] = append(r.linkers[key], p)
		}
	}
}

var numbered = regexp.MustCompile(`/[^/]*\d[^/]*`)

// folderOf returns a key's folder, with one name for all that are numbered, such as /issues/*/. The views of a page,
// such as /issues?sort=date, count as a folder of their own.
func folderOf(key string) string {
	p := weburl.Split(key)
	if p.Query != "" {
		return numbered.ReplaceAllString(p.Path, "/*") + "?"
	}
	return numbered.ReplaceAllString(p.Folder(), "/*")
}

// withinReach returns the keys in folders that the router serves, and a sample of those in folders yet to be tried.
// Many a site has a router for one part only, such as its file browser.
func (r *router) withinReach(keys []string) (chosen []string) {
	untried := map[string][]string{}
	for _, key := range keys {
		if takes, isTried := r.takes[folderOf(key)]; takes {
			chosen = append(chosen, key)
		} else if !isTried {
			untried[folderOf(key)] = append(untried[folderOf(key)], key)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(untried)) {
		r.takes[folder] = false
		chosen = append(chosen, untried[folder][:bits.Len(uint(len(untried[folder])))]...)
	}
	return chosen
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
	if r.brings {
		keys = r.withinReach(keys)
	} else {
		keys = keys[:bits.Len(uint(len(keys)))]
		r.batches += min(len(keys), 1)
	}
	for n, key := range keys {
		linkers := r.linkers[key]
		from := linkers[n%len(linkers)]
		if i := slices.IndexFunc(linkers, func(p *page) bool { return s.orders[p] != nil }); i >= 0 && !r.brings {
			from = linkers[i]
		}
		orders := s.ordersOf(from)
		orders.Routes = append(orders.Routes, key)
		delete(r.linkers, key)
	}
}
