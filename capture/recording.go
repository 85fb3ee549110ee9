package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// belongsToRecording reports whether something that a recorded page names goes with it. Its links are the crawl's to follow, or not.
func belongsToRecording(t crawl.Task, link crawl.Link) bool {
	return link.Key != "" || t.Role.Has(crawl.Popup) || !t.Role.IsLinkTo(weburl.Split(t.Key)) && !t.Role.Has(crawl.Action)
}

// recordedAnswer returns the answer that is held for a script's request, or for the nearest one, or nil.
func (c *Crawler) recordedAnswer(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	matcher, ok := c.parts.Ledger.(interface {
		Nearest(crawl.Request) (string, error)
	})
	if !ok || !req.OnlyStored && !req.Role.Has(crawl.Data) {
		return nil, nil
	}
	key, err := matcher.Nearest(req)
	if err != nil {
		return nil, err
	}
	entry, err := c.parts.Ledger.Entry(ctx, key)
	response := cmp.Or(entry.Response.Good(), entry.Response)
	if err != nil || response == nil || key == req.Key() {
		return response, err
	}
	own := *response
	own.URL, own.RequestBody = req.URL, req.Body
	return &own, c.parts.Ledger.PutResponse(ctx, req.Key(), &own)
}

// takePaths has the browser repeat the recorded paths that a rendering lacks, and adds what they bring to it.
func (c *Crawler) takePaths(ctx context.Context, v *crawl.Visit, doc crawl.Document, r *crawl.Rendering) error {
	paths := c.parts.Recording.Paths[v.Key]
	if r.Paths >= len(paths) {
		return nil
	}
	var graph crawl.Graph
	if err := c.readJSON(ctx, r.Graph, &graph); err != nil {
		return err
	}
	for _, path := range paths[r.Paths:] {
		doc.Path, doc.Explore, doc.WrittenPopups = &path, crawl.ExploreNothing, writtenPopups(r.Links)
		page, err := c.loadInBrowser(ctx, doc, pageFetcher{c, v.Task})
		if err != nil {
			v.AddCaveats(crawl.Caveat{Kind: crawl.NotRendered, Detail: err.Error()})
			return context.Cause(ctx)
		}
		if err := c.storeOthers(ctx, doc, page); err != nil {
			return err
		}
		for _, link := range page.Links {
			if !slices.Contains(r.Links, link) {
				link.Recorded = true
				r.Links = append(r.Links, link)
			}
		}
		addEdges(&graph, page.Graph)
		r.Caveats = crawl.SortedCaveats(append(r.Caveats, page.Caveats...))
	}
	encoded, _ := json.Marshal(graph)
	digest, err := crawl.PutBody(ctx, c.parts.Bodies, encoded)
	if err != nil {
		return err
	}
	r.Graph, r.Paths = digest, len(paths)
	return c.parts.Ledger.PutRendering(ctx, v.Key, r)
}

// readJSON decodes a body of ours. One that is lost leaves the value empty, and the work begins anew.
func (c *Crawler) readJSON(ctx context.Context, digest string, value any) error {
	if !c.parts.Bodies.Intact(ctx, digest) {
		return context.Cause(ctx)
	}
	encoded, err := crawl.ReadBody(ctx, c.parts.Bodies, digest)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, value)
}

func writtenPopups(links []crawl.Link) int {
	addresses := map[string]bool{}
	for _, link := range links {
		if strings.Contains(link.URL, crawl.WrittenMark) {
			addresses[link.URL] = true
		}
	}
	return len(addresses)
}

// addEdges appends the edges of another graph of the same page.
func addEdges(g *crawl.Graph, other crawl.Graph) {
	before := len(g.Edges)
	for _, edge := range other.Edges {
		if edge.After > 0 {
			edge.After += before
		}
		g.Edges = append(g.Edges, edge)
	}
}
