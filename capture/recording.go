package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Recording is what people have loaded and done in a visible browser. Its answers are in the ledger like any others.
//
// A crawl that has visited all that it can reach by itself goes on with the recording's tasks. Those take the answers
// that are held, however old, so an update neither loses what was recorded nor repeats a person's POST.
type Recording struct {
	Tasks []Task `json:"tasks,omitempty"`
	// Paths are what was done on each page, by its key.
	Paths map[string][]Path `json:"paths,omitempty"`
	// SignedIn says that the person gave a password, came by a link that signed them in, or had credentials.
	SignedIn bool `json:"signedIn,omitempty"`
	// GotIn says that the site answered a password with a cookie or a token.
	GotIn bool `json:"gotIn,omitempty"`
}

// A Path is what a person did on a page between loading and leaving it.
type Path struct {
	// Opener is the address of the page that had opened it as a popup, if one had.
	Opener string    `json:"opener,omitempty"`
	Steps  []Control `json:"steps"`
}

// belongsToRecording reports whether something that a recorded page names goes with it. Its links are the crawl's to follow, or not.
func belongsToRecording(t Task, link Link) bool {
	return link.Key != "" || t.Role.Has(Popup) || !t.Role.isLinkTo(weburl.Split(t.Key)) && !t.Role.Has(Action)
}

func (c *Crawler) wasAnswered(ctx context.Context, key string) bool {
	entry, err := c.Ledger.Entry(ctx, key)
	return err == nil && entry.Response != nil
}

// recordedAnswer returns the answer that is held for a script's request, or for the nearest one, or nil.
func (c *Crawler) recordedAnswer(ctx context.Context, req Request) (*Response, error) {
	matcher, ok := c.Ledger.(interface {
		Nearest(Request) (string, error)
	})
	if !ok || !req.OnlyStored && !req.Role.Has(Data) {
		return nil, nil
	}
	key, err := matcher.Nearest(req)
	if err != nil {
		return nil, err
	}
	entry, err := c.Ledger.Entry(ctx, key)
	response := cmp.Or(entry.Response.Good(), entry.Response)
	if err != nil || response == nil || key == req.Key() {
		return response, err
	}
	own := *response
	own.URL, own.RequestBody = req.URL, req.Body
	return &own, c.Ledger.PutResponse(ctx, req.Key(), &own)
}

// takePaths has the browser repeat the recorded paths that a rendering lacks, and adds what they bring to it.
func (c *Crawler) takePaths(ctx context.Context, v *Visit, doc Document, r *Rendering) error {
	paths := c.Recording.Paths[v.Key]
	if r.Paths >= len(paths) {
		return nil
	}
	var graph Graph
	if encoded, err := ReadBody(ctx, c.Bodies, r.Graph); err == nil {
		_ = json.Unmarshal(encoded, &graph) // one that is lost begins anew
	}
	for _, path := range paths[r.Paths:] {
		doc.Path, doc.Explore, doc.WrittenPopups = &path, ExploreNothing, writtenPopups(r.Links)
		page, err := c.Browser.Load(ctx, doc, pageFetcher{c, v.Task})
		if err != nil {
			v.addCaveats(Caveat{Kind: NotRendered, Detail: err.Error()})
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
		graph.add(page.Graph)
		r.Caveats = sortedCaveats(append(caveatsOf(r.Caveats, r.Notes), page.Caveats...))
	}
	encoded, _ := json.Marshal(graph)
	digest, err := PutBody(ctx, c.Bodies, encoded)
	if err != nil {
		return err
	}
	r.Graph, r.Paths, r.Notes = digest, len(paths), Sentences(r.Caveats)
	return c.Ledger.PutRendering(ctx, v.Key, r)
}

func writtenPopups(links []Link) int {
	addresses := map[string]bool{}
	for _, link := range links {
		if strings.Contains(link.URL, writtenMark) {
			addresses[link.URL] = true
		}
	}
	return len(addresses)
}

// add appends the edges of another graph of the same page.
func (g *Graph) add(other Graph) {
	before := len(g.Edges)
	for _, edge := range other.Edges {
		if edge.After > 0 {
			edge.After += before
		}
		g.Edges = append(g.Edges, edge)
	}
}
