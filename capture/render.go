package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// render returns a page's DOM and links as a browser shows it, or nil if that cannot be had.
// Of a page that hung, it returns only the links that it had asked for.
func (c *Crawler) render(ctx context.Context, result *Result, doc crawl.Document, mayRender bool) (*crawl.Page, error) {
	v := &result.Visit
	entry, err := c.parts.Ledger.Entry(ctx, v.Key)
	if err != nil {
		return nil, err
	}
	if c.policy.Shares {
		doc.Knows = c.site.Knows
	}
	rendering := entry.Rendering
	var wall *crawl.Wall
	var unfinished *crawl.Page
	if mayRender && !c.stillHolds(ctx, v.Task, rendering, doc) {
		page, err := c.loadInBrowser(ctx, doc, pageFetcher{c, v.Task})
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			v.AddCaveats(crawl.Caveat{Kind: crawl.NotRendered, Detail: err.Error()})
			unfinished = page
		default:
			wall = page.Wall
			if err := c.renameLinks(ctx, v.Task, page.Links); err != nil {
				return nil, err
			}
			if rendering, err = c.store(ctx, v.Key, doc, page); err != nil {
				return nil, err
			}
		}
	}
	if rendering == nil || rendering.Source != doc.Digest || rendering.DOM == "" ||
		!c.parts.Bodies.Intact(ctx, rendering.DOM) {
		return unfinished, nil
	}
	if mayRender && v.Orders != nil && !result.passedWall {
		if wall, err = c.takeOrders(ctx, v, doc, rendering); err != nil {
			return nil, err
		}
	}
	if mayRender && v.Recorded {
		if err := c.takePaths(ctx, v, doc, rendering); err != nil {
			return nil, err
		}
	}
	if mayRender && c.policy.Shares {
		result.rendering = rendering
	}
	v.Title = cmp.Or(rendering.Title, v.Title)
	v.AddCaveats(rendering.Caveats...)
	domType := doc.Type
	if rendering.Transformed {
		domType = mediatype.HTML
	}
	dom, err := crawl.ReadBody(ctx, c.parts.Bodies, rendering.DOM)
	if err != nil {
		return nil, err
	}
	shown := crawl.Document{Response: domResponse(doc.URL, domType), Content: dom, Role: v.Role}
	page, err := c.parts.Static.Load(ctx, shown, pageFetcher{c, v.Task})
	if err != nil {
		return nil, err
	}
	// Which of two fonts is asked for first is chance, and must not make two loads of one page seem to differ.
	byKey := func(a, b crawl.Link) int { return cmp.Compare(a.Key, b.Key) }
	page.Links = append(page.Links, slices.SortedStableFunc(slices.Values(rendering.Links), byKey)...)
	page.DOM, page.Wall = dom, wall
	return page, nil
}

func domResponse(address, mediaType string) *crawl.Response {
	header := http.Header{"Content-Type": {mediaType + "; charset=utf-8"}}
	return &crawl.Response{URL: address, Status: http.StatusOK, Type: mediaType, Header: header}
}

// stillHolds reports whether rendering again would start from the same source and the same answers.
func (c *Crawler) stillHolds(ctx context.Context, t crawl.Task, r *crawl.Rendering, doc crawl.Document) bool {
	if r == nil || r.Graph == "" || r.DOM == "" || r.Source != doc.Digest || r.Recipe != c.policy.Recipe ||
		r.Explore < doc.Explore {
		return false
	}
	if r.Shares && !c.policy.Shares {
		return false
	}
	for _, digest := range []string{r.DOM, r.Look, r.Graph} {
		if !c.parts.Bodies.Intact(ctx, digest) {
			return false
		}
	}
	if r.Pass == c.policy.Epoch.Pass {
		return true
	}
	for _, link := range r.Links {
		if link.Key == "" || link.Recorded || link.Act != "" && !acts.OnlyShows(link.URL) {
			continue
		}
		if !weburl.ParseRequestKey(link.Key).IsPlain() { // only the page can repeat a POST
			if r.Run != c.policy.Epoch.Run {
				return false
			}
			continue
		}
		response, err := pageFetcher{c, t}.Fetch(ctx, crawl.Request{URL: link.URL, Role: link.Role, From: t.URL})
		if err == nil && differs(link, response, r.Run) {
			return false
		}
	}
	return true
}

// differs reports whether a link's response has changed since the page was rendered, in the given run.
func differs(got crawl.Link, now *crawl.Response, run int) bool {
	switch good := now.Good(); {
	case now.Location != "":
		return now.Change == crawl.Changed && now.Run != run
	case good == nil:
		return false
	case got.Digest == "": // it failed then, or was still on its way, as a video may be
		return now.Change != crawl.Unchanged
	default:
		return good.Digest != got.Digest
	}
}

// store records a rendered page, and the frames and popups that it showed.
func (c *Crawler) store(
	ctx context.Context,
	key string,
	doc crawl.Document,
	page *crawl.Page,
) (*crawl.Rendering, error) {
	if err := c.storeOthers(ctx, doc, page); err != nil {
		return nil, err
	}
	look, _ := json.Marshal(page.Look)
	caveats := crawl.SortedCaveats(page.Caveats)
	rendering := &crawl.Rendering{
		Source: doc.Digest, Explore: doc.Explore, Shares: c.policy.Shares, Recipe: c.policy.Recipe,
		Within: page.Role, Title: page.Title,
		Transformed: doc.Type == mediatype.XML, Language: page.Language, Seeds: page.Seeds, Preset: page.Preset,
		SparesFlash: page.SparesFlash,
		Links:       page.Links, Caveats: caveats, Epoch: c.policy.Epoch,
	}
	var err error
	if rendering.DOM, err = crawl.PutBody(ctx, c.parts.Bodies, page.DOM); err != nil {
		return nil, err
	}
	graph, _ := json.Marshal(page.Graph)
	if rendering.Graph, err = crawl.PutBody(ctx, c.parts.Bodies, graph); err != nil {
		return nil, err
	}
	if rendering.Look, err = crawl.PutBody(ctx, c.parts.Bodies, look); err != nil {
		return nil, err
	}
	return rendering, c.parts.Ledger.PutRendering(ctx, key, rendering)
}

// storeOthers records the frames and popups that a page showed, and adds them to its links.
func (c *Crawler) storeOthers(ctx context.Context, doc crawl.Document, page *crawl.Page) (err error) {
	written := doc.WrittenPopups
	for _, other := range page.Others {
		if other.URL == "" {
			written++
			other.URL, err = c.storeWritten(ctx, doc, other, written)
		} else {
			err = c.storeShown(ctx, doc, other)
		}
		if err != nil {
			return err
		}
		page.Links = append(page.Links, crawl.Link{URL: other.URL, Role: other.Role})
	}
	return nil
}

// storeShown records a frame or popup as its parent showed it, which spares rendering it alone, where it may not work.
func (c *Crawler) storeShown(ctx context.Context, parent crawl.Document, page *crawl.Page) error {
	key := weburl.Key(page.URL)
	entry, err := c.parts.Ledger.Entry(ctx, key)
	good := entry.Response.Good()
	if err != nil || good == nil || !mediatype.IsPage(good.Type) || key == weburl.Key(parent.URL) {
		return err
	}
	r := entry.Rendering
	if r != nil && r.Pass == c.policy.Epoch.Pass && r.Source == good.Digest {
		isExploredFrame := parent.Orders != nil && r.Within.Has(crawl.Frame)
		if r.Within.Has(crawl.Popup) || page.Role.Has(crawl.Frame) && !isExploredFrame {
			return nil
		}
	}
	_, err = c.store(ctx, key, crawl.Document{Response: good, Explore: parent.Explore}, page)
	return err
}

// storeWritten gives a popup that has no address one beside its opener's, with its DOM for a source.
func (c *Crawler) storeWritten(
	ctx context.Context,
	opener crawl.Document,
	page *crawl.Page,
	number int,
) (string, error) {
	address := crawl.WrittenAddress(opener.URL, number)
	response := domResponse(address, mediatype.HTML)
	response.Written = true
	response.Time = opener.Time
	response.Size = int64(len(page.DOM))
	response.Epoch = c.policy.Epoch
	var err error
	if response.Digest, err = crawl.PutBody(ctx, c.parts.Bodies, page.DOM); err != nil {
		return "", err
	}
	return address, c.parts.Ledger.PutResponse(ctx, weburl.Key(address), response)
}
