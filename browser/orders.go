package browser

// This file decides how much of a window is explored: nothing but a look at its offers, its orders, or all of it.

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An exploration is what came of a window's controls.
type exploration struct {
	graph crawl.Graph
	// isToVary says that the page is to be loaded with other random numbers, for which chance stands.
	isToVary bool
	chance   crawl.Offer
}

// explore takes the places in the page's code that used chance.
func (w *searchedWindow) explore(chanceSites []string) (found exploration, err error) {
	if w.doc.Explore == crawl.ExploreNothing {
		return found, nil
	}
	isMain := w.window == w.tab.main
	hasChance := isMain && len(chanceSites) > 0 && !w.tab.options.Still
	id := weburl.Hash(crawl.GestureChance + strings.Join(chanceSites, " "))
	found.chance = crawl.Offer{Family: id, Signatures: []uint32{id}}
	switch {
	case !isMain || w.doc.Knows == nil:
		s, err := w.search(nil)
		found.graph, found.isToVary = s.Graph, hasChance
		return found, err
	case w.doc.Orders == nil:
		found.graph.Offers, err = w.offers()
		if hasChance {
			found.graph.Offers = append(found.graph.Offers, found.chance)
		}
		return found, err
	}
	brief := explore.NewBrief(*w.doc.Orders, w.doc.Graph.Offers, w.doc.Knows)
	hadWall := w.hasWall()
	w.routes = w.doc.Orders.Routes
	s, err := w.search(&brief)
	if hadWall { // it passes that by itself at each load, and its first load has dealt with it
		w.forgetWall()
	}
	found.graph, found.isToVary = s.Graph, hasChance && brief.Has(found.chance)
	found.graph.Outings = []crawl.Outing{s.Outing}
	return found, err
}

// addEarlierDestinations adds where controls led in other outings, and reports whether this one has found any more.
func (w *searchedWindow) addEarlierDestinations() bool {
	hasMore := len(w.resolved) > 0
	for _, edge := range w.doc.Graph.Edges {
		_, isKnown := w.resolved[edge.Control.Locator]
		if !isKnown && edge.To != "" && edge.After == 0 && edge.Control.Gesture == crawl.GestureClick &&
			!edge.Withheld {
			isPopup := slices.Contains(edge.Requests, edge.To) || strings.Contains(edge.To, crawl.WrittenMark)
			w.resolved[edge.Control.Locator] = destination{URL: edge.To, Popup: isPopup, Route: edge.Route}
		}
	}
	return hasMore
}

// vary loads the page with other random numbers, and tells its outing how that went.
func (x *explorer) vary(page *crawl.Page, chance crawl.Offer) (err error) {
	news := x.news()
	page.Seeds, err = x.loadVariants()
	page.Varied = true
	for i := range page.Graph.Outings {
		outing := &page.Graph.Outings[i]
		outing.Met = append(outing.Met, chance.Signatures...)
		if page.Seeds > 0 && x.news() > news {
			outing.Fruitful = append(outing.Fruitful, chance.Family)
		}
	}
	return err
}
