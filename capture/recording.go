package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// belongsToRecording reports whether something that a recorded page names goes with it. Its links are the crawl's to
// follow, or not.
func belongsToRecording(t crawl.Task, link crawl.Link) bool {
	return link.Key != "" || t.Role.Has(crawl.Popup) ||
		!t.Role.IsLinkTo(weburl.Split(t.Key)) && !t.Role.Has(crawl.Action)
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
	for _, path := range paths[r.Paths:] {
		doc.Graph = crawl.Graph{}
		if err := c.readJSON(ctx, r.Graph, &doc.Graph); err != nil {
			return err
		}
		doc.Path = &path
		doc.Explore = crawl.ExploreNothing
		doc.WrittenPopups = writtenPopups(r.Links)
		doc.Preset = &r.Preset
		page, err := c.loadInBrowser(ctx, doc, pageFetcher{c, v.Task})
		if err != nil {
			v.AddCaveats(crawl.Caveat{Kind: crawl.NotRendered, Detail: err.Error()})
			return context.Cause(ctx)
		}
		r.Paths++
		if err := c.extend(ctx, v.Key, doc, r, page, func(link *crawl.Link) { link.Recorded = true }); err != nil {
			return err
		}
	}
	return nil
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
