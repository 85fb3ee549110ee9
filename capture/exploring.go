package capture

// This file explores pages that have been loaded, by the orders that package explore gives.

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// takeOrders explores a page, unless its rendering has the outing for those orders, and adds what that brings to it.
func (c *Crawler) takeOrders(
	ctx context.Context,
	v *crawl.Visit,
	doc crawl.Document,
	r *crawl.Rendering,
) (*crawl.Wall, error) {
	if err := c.readJSON(ctx, r.Graph, &doc.Graph); err != nil {
		return nil, err
	}
	id := hashOf(v.Orders)
	if outingOf(doc.Graph, id) != nil {
		return nil, nil
	}
	doc.Orders = v.Orders
	doc.WrittenPopups = writtenPopups(r.Links)
	doc.Preset = &r.Preset
	page, err := c.loadInBrowser(ctx, doc, pageFetcher{c, v.Task})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		v.AddCaveats(crawl.Caveat{Kind: crawl.BrokeOff, Detail: err.Error()})
	}
	if page == nil {
		return nil, nil
	}
	for i := range page.Graph.Outings {
		page.Graph.Outings[i].Orders = id
	}
	if page.DOM != nil { // it has links in the place of the controls that were seen to navigate
		if r.DOM, err = crawl.PutBody(ctx, c.parts.Bodies, page.DOM); err != nil {
			return nil, err
		}
	}
	if page.Varied {
		r.Seeds = page.Seeds
	}
	if err := c.renameLinks(ctx, v.Task, page.Links); err != nil {
		return nil, err
	}
	markExplored := func(link *crawl.Link) { link.Explored = true }
	return page.Wall, c.extend(ctx, v.Key, doc, r, page, markExplored)
}

// extend adds to a rendering what a further load of its page has brought. doc has the graph so far.
func (c *Crawler) extend(
	ctx context.Context, key string, doc crawl.Document, r *crawl.Rendering, page *crawl.Page, mark func(*crawl.Link),
) (err error) {
	if err := c.storeOthers(ctx, doc, page); err != nil {
		return err
	}
	plain := func(link crawl.Link) crawl.Link {
		link.Explored, link.Recorded = false, false
		return link
	}
	has := map[crawl.Link]bool{}
	for _, link := range r.Links {
		has[plain(link)] = true
	}
	for _, link := range page.Links {
		if !has[plain(link)] {
			mark(&link)
			r.Links = append(r.Links, link)
		}
	}
	doc.Graph.Add(page.Graph)
	encoded, _ := json.Marshal(doc.Graph)
	if r.Graph, err = crawl.PutBody(ctx, c.parts.Bodies, encoded); err != nil {
		return err
	}
	r.Caveats = crawl.SortedCaveats(append(r.Caveats, page.Caveats...))
	return c.parts.Ledger.PutRendering(ctx, key, r)
}

func hashOf(orders *crawl.Orders) uint32 {
	encoded, _ := json.Marshal(orders)
	return weburl.Hash(string(encoded))
}

func outingOf(g crawl.Graph, orders uint32) *crawl.Outing {
	i := slices.IndexFunc(g.Outings, func(o crawl.Outing) bool { return o.Orders == orders })
	if i < 0 {
		return nil
	}
	return &g.Outings[i]
}

// lessonOf returns what a rendered page tells the site's exploring. found are the tasks that it leads to.
func (c *Crawler) lessonOf(
	ctx context.Context,
	v crawl.Visit,
	r *crawl.Rendering,
	found []crawl.Task,
) (*explore.Lesson, error) {
	var graph crawl.Graph
	if err := c.readJSON(ctx, r.Graph, &graph); err != nil {
		return nil, err
	}
	lesson := &explore.Lesson{Task: v.Task, Source: r.Source, Offers: graph.Offers}
	lesson.Task.Choice, lesson.Task.Orders = crawl.Choice{}, nil
	if v.Orders != nil {
		lesson.Outing = outingOf(graph, hashOf(v.Orders))
	}
	// A rendering that an update reuses has been explored already. Its lessons must be those of the first time.
	isLater := map[string]bool{}
	for _, link := range r.Links {
		if link.Explored && v.Orders == nil && len(graph.Outings) > 0 {
			isLater[link.URL] = true
			continue
		}
		lesson.Facts = append(lesson.Facts, explore.FactsOf(link)...)
		if link.Role == crawl.Popup && link.Key == "" {
			lesson.Facts = append(lesson.Facts, explore.Opened(weburl.Key(link.URL)))
		}
	}
	for _, t := range found {
		if t.Role == crawl.Linked && !isLater[t.URL] {
			lesson.Facts = append(lesson.Facts, explore.FactsOf(crawl.Link{URL: t.URL})...)
			lesson.Links = append(lesson.Links, t.Key)
		}
	}
	return lesson, nil
}

// nextOutings returns the next round of exploring, or none.
func (c *Crawler) nextOutings() []crawl.Task {
	tasks := c.site.Next()
	for i := range tasks {
		tasks[i].Round = c.round
	}
	return tasks
}
