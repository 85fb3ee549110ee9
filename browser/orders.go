package browser

// This file decides how much of a window is explored: nothing but a look at its offers, its orders, or all of it.

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
)

// An exploration is what came of a window's controls.
type exploration struct {
	graph crawl.Graph
	// variations are those that the page is to be loaded in now.
	variations []variation
}

func (w *searchedWindow) explore(seen sight) (found exploration, err error) {
	if w.doc.Explore == crawl.ExploreNothing {
		return found, nil
	}
	var variations []variation
	isMain := w.window == w.tab.main
	if isMain && !w.tab.options.Still {
		variations = w.variationsOf(seen)
	}
	switch {
	case !isMain || w.doc.Knows == nil:
		s, err := w.search(nil)
		return exploration{s.Graph, variations}, err
	case w.doc.Orders == nil:
		found.graph.Offers, err = w.offers()
		for _, v := range variations {
			found.graph.Offers = append(found.graph.Offers, v.offer)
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
	found.graph = s.Graph
	found.graph.Outings = []crawl.Outing{s.Outing}
	found.variations = slices.DeleteFunc(variations, func(v variation) bool { return !brief.Has(v.offer) })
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
