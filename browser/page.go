package browser

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Load implements [crawl.Loader].
func (b *Browser) Load(ctx context.Context, doc crawl.Document, fetcher crawl.Fetcher) (*crawl.Page, error) {
	var page *crawl.Page
	err := b.withTab(ctx, View{Screen: Screen{Unseen: true}}, func(t *tab) error {
		began := time.Now()
		if doc.Path != nil {
			return t.repeat(ctx, doc, fetcher, &page)
		}
		l := &load{address: doc.URL, fetcher: fetcher, allowed: doc.AllowActs, jar: t.options.Jar, known: doc.Knows}
		l.isAgain = doc.Orders != nil
		x := &explorer{load: l, doc: doc}
		x.choosePreset(t)
		err := t.open(ctx, l, func(l *load) (err error) {
			x.began = time.Now()
			if page, err = x.captureWindow(t.main); err != nil {
				return err
			}
			var listed []crawl.Link
			if doc.Explore > crawl.ExploreNothing {
				listed = x.completeSeries()
			}
			x.complete(page, doc.URL)
			page.Links = append(page.Links, listed...)
			return nil
		})
		if err != nil {
			page = &crawl.Page{}
			x.others = nil
			x.complete(page, doc.URL)
		}
		if doc.Orders != nil || doc.Knows == nil && doc.Explore > crawl.ExploreNothing && !x.began.IsZero() {
			page.Exploring = time.Since(cmp.Or(x.began, began))
		}
		page.Loading = time.Since(began) - page.Exploring
		return err
	})
	return page, err
}

// choosePreset begins with what is known of the page and its site.
func (x *explorer) choosePreset(t *tab) {
	if x.doc.Preset != nil {
		x.preset = *x.doc.Preset
		return
	}
	preset, hasAnswered := t.memory.consentAt(x.address)
	x.preset = preset
	x.source = x.doc.Content
	x.adapts = true
	x.answersBanner = !hasAnswered && x.doc.Explore == crawl.ExploreFully && !t.options.Still
}

// complete gives a page what was gathered while it was open.
func (x *explorer) complete(page *crawl.Page, address string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	page.URL = address
	page.Others = x.others
	page.Links = x.finalLinks()
	page.Wall = x.wall
	page.Caveats = x.caveats
	page.Preset = x.preset
	page.SparesFlash = x.sparesFlash
	for _, other := range page.Others {
		other.Links = linksWithin(page.Links, other.URL)
		other.Preset.HasFlash = other.Look.Movies > 0
	}
}

// finalLinks returns the links with the roles that only the agents knew. It needs the lock.
func (l *load) finalLinks() []crawl.Link {
	links := slices.Clone(l.links)
	for i, link := range links {
		if link.Key != "" && l.blocking[link.URL] {
			links[i].Role |= crawl.Blocking
		}
		links[i].IsTaken = link.Key != "" && l.taken[link.URL]
		if link.Key != "" && l.workers[link.URL] {
			links[i].Role |= crawl.Worker
		}
	}
	return links
}

// linksWithin returns the links that a frame or popup is stored with. Which document made a request is not
// known, so it gets every request but those for documents, which would have a frame contain its neighbours.
func linksWithin(links []crawl.Link, own string) []crawl.Link {
	isDocument := func(link crawl.Link) bool { return link.Role.IsPage() || link.URL == own }
	return slices.DeleteFunc(slices.Clone(links), isDocument)
}

// sight is what the agent sees in one frame.
type sight struct {
	Address, Title, Text, Language string
	BrokenPictures                 int
	WorkersHeard, WorkersSilent    int
	Pictures, Refusals, Unplayed   []string
	Misses                         []struct{ URL, Role string }
	Movies                         int
	HasCanvas, ShowsPassword       bool
	// ScreenReads has, for each trait of the screen that was asked about, the place in the page's code that asked.
	ScreenReads map[string]string
	// Chance are the places in the page's code that drew a random number or read the hour.
	Chance []string
}

var rolesOfMisses = map[string]crawl.Role{"resource": crawl.Resource, "data": crawl.Data}

// look returns how a window appears, and each of its frames.
func (l *load) look(frames []*frame) (crawl.Look, []sight, error) {
	var look crawl.Look
	sights := make([]sight, len(frames))
	for i, f := range frames {
		if err := l.tab.ask(l.ctx, f, &sights[i], "look"); err != nil && (i == 0 || !isLocal(err)) {
			return look, nil, err
		}
		look.Text += sights[i].Text + "\n"
		look.BrokenPictures += sights[i].BrokenPictures
		look.WorkersHeard += sights[i].WorkersHeard
		look.WorkersSilent += sights[i].WorkersSilent
		look.Movies += sights[i].Movies
		look.Unplayed = append(look.Unplayed, sights[i].Unplayed...)
		look.Errors = append(look.Errors, sights[i].Refusals...)
		for _, miss := range sights[i].Misses {
			look.Failed = append(look.Failed, miss.URL)
			if role := rolesOfMisses[miss.Role]; role != 0 {
				look.Lacked = append(look.Lacked, crawl.Link{URL: miss.URL, Role: role})
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	look.ShowsNoPassword = !slices.ContainsFunc(sights, func(s sight) bool { return s.ShowsPassword })
	look.ScreenReads = traitsRead(sights[0])
	look.Errors = append(look.Errors, l.errors...)
	look.Failed = append(look.Failed, l.failed...)
	return look, sights, nil
}

// captureWindow takes a settled window's look and DOM, explores it, and returns its top page. Its frames join x.others.
func (x *explorer) captureWindow(w *window) (*crawl.Page, error) {
	frames := x.tab.framesOf(w)
	look, sights, err := x.look(frames)
	if err != nil {
		return nil, err
	}
	isMain := w == x.tab.main
	hasOrders := isMain && x.doc.Orders != nil
	if hasOrders { // the page's first load has captured these
		x.tab.closePopups()
	}
	if _, err := x.capturePopups(); err != nil {
		return nil, err
	}
	graph, err := x.scrollFirst(w)
	if err != nil {
		return nil, err
	}
	declaresShadows := bytes.Contains(x.doc.Content, []byte("shadowrootmode"))
	for _, f := range frames {
		if err := x.tab.ask(x.ctx, f, nil, "freeze", declaresShadows); err != nil && !isLocal(err) {
			return nil, err
		}
	}
	// The DOM is taken as late as can be, since it links the controls that were seen to navigate.
	searched, top := x.searched(w), &crawl.Page{}
	takeDOM := sync.OnceValue(func() (err error) {
		if hasOrders && !searched.addEarlierDestinations() {
			return nil
		}
		top, err = x.takePages(frames, sights, searched.resolved)
		return err
	})
	if isMain {
		x.beforeLoadingAgain = takeDOM
	}
	x.hasCanvas = x.hasCanvas || look.Movies > 0 || slices.ContainsFunc(sights, func(s sight) bool {
		return s.HasCanvas
	})
	found, err := searched.explore(sights[0])
	if err := cmp.Or(err, takeDOM()); err != nil {
		return nil, err
	}
	if !hasOrders {
		if err := x.findConfirmedLinks(w); err != nil {
			return nil, err
		}
	}
	graph.Add(found.graph)
	graph.Offers = found.graph.Offers
	top.Look = look
	top.Language = sights[0].Language
	top.Graph = graph
	top.Seeds = min(1, len(sights[0].Chance))
	for _, v := range found.variations {
		if err := x.vary(top, v); err != nil {
			return nil, err
		}
	}
	return top, x.leave(w, false, 0)
}

// scrollFirst scrolls through a window that has just loaded, and returns a graph with what that brought.
func (x *explorer) scrollFirst(w *window) (graph crawl.Graph, err error) {
	if x.doc.Explore == crawl.ExploreNothing {
		return graph, nil
	}
	err = x.scrollAll(w)
	if scrolled := x.end(); len(scrolled.requests) > 0 {
		graph.Edges = []crawl.Edge{{Control: crawl.Control{Gesture: crawl.GestureScroll}, Requests: scrolled.requests}}
	}
	return graph, err
}

// takePages returns the first frame's page, and adds the others to x.others.
func (x *explorer) takePages(
	frames []*frame,
	sights []sight,
	resolved map[string]destination,
) (top *crawl.Page, err error) {
	for i, f := range frames {
		var dom string
		if err := x.tab.ask(x.ctx, f, &dom, "frozenText", resolved); err != nil && !isLocal(err) {
			return nil, err
		}
		address, _ := weburl.Parse(sights[i].Address)
		// The page could lie about its address, but not about its origin.
		if weburl.Split(address).Origin() != f.origin {
			address = ""
		}
		page := &crawl.Page{
			URL: weburl.WithoutFragment(address), Title: sights[i].Title, Scripted: true,
			DOM: []byte(dom), Look: crawl.Look{Text: sights[i].Text, Movies: sights[i].Movies},
		}
		switch {
		case dom == "" && i == 0:
			return nil, errFrameGone
		case i == 0:
			top = page
		case dom != "" && page.URL != "":
			page.Role = crawl.Frame
			x.others = append(x.others, page)
		}
	}
	return top, nil
}

// DOMOf renders a stored page without exploring it. It is for a page that was stored with no DOM.
func (b *Browser) DOMOf(ctx context.Context, page *crawl.Response, store crawl.Fetcher) ([]byte, error) {
	source, err := crawl.ReadBody(ctx, store, page.Digest)
	if err != nil {
		return nil, err
	}
	shown, err := b.Load(ctx, crawl.Document{Response: page, Content: source, Role: crawl.Linked}, store)
	if err != nil {
		return nil, fmt.Errorf("rendering %s: %w", page.URL, err)
	}
	return shown.DOM, nil
}
