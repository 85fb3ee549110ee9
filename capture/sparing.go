package capture

// This file spares the browser the pages of a template that has stopped bringing anything. Package template keeps the evidence.

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// What a page was spared, as [Visit.Spared] has it.
const (
	SparedExploring = "exploring"
	SparedRendering = "rendering"
)

// recheckRate is one in how many pages gets all that it could have been spared, to check the evidence.
const recheckRate = 16

// show is render for a page that may need less than doc asks for. static is what its markup names.
func (c *Crawler) show(ctx context.Context, result *Result, doc Document, static *Page, mayRender bool) (*Page, error) {
	v := &result.Visit
	hasFrames := slices.ContainsFunc(static.Links, func(link Link) bool { return link.Role.Has(Frame) })
	if !c.Spares || !mayRender || v.Role != Linked && v.Role != Guess || v.Recorded || v.Recalled ||
		hasFrames || doc.Type != mediatype.HTML || doc.Explore < c.Explore {
		return c.render(ctx, v, doc, mayRender)
	}
	// A page that a link and a script both name is visited twice. The second visit is treated as the first was, and is no new evidence.
	if entry, _ := c.Ledger.Entry(ctx, v.Key); entry.Visit != nil && entry.Visit.Epoch == c.Epoch && entry.Visit.Roles.Has(Linked|Guess) &&
		entry.Rendering != nil && !entry.Visit.IsUnrendered() {
		if v.Spared = entry.Visit.Spared; v.Spared == SparedRendering {
			return &Page{Links: entry.Rendering.Links}, nil
		}
		return c.render(ctx, v, doc, v.Spared == "")
	}
	p := weburl.Split(v.Key)
	traits := template.TraitsOf(doc.Content, strings.TrimSuffix(p.Name(), p.Ext()), func(reference string) string {
		address, _ := weburl.Resolve(doc.URL, reference)
		return address
	})
	need := c.templates.NeedOf(traits)
	if need > template.Nothing {
		release, err := c.awaitTab(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		need = c.templates.NeedOf(traits) // the pages that were ahead of it may have settled that
	}
	isSample := weburl.Hash(p.Path+p.Query)%recheckRate == 0
	if need < template.Exploring && !isSample && c.templates.Spare(traits, v.Task) {
		v.Spared, doc.Explore = SparedExploring, ExploreNothing
		if model, ok := c.models.Load(traits.Kind()); ok && need == template.Nothing && c.Scope.Keyword == "" {
			return c.borrow(ctx, v, doc, model.(*Rendering))
		}
	}
	shown, err := c.render(ctx, v, doc, true)
	if shown == nil || err != nil || v.IsUnrendered() {
		return shown, err
	}
	if c.Explore == ExploreNothing {
		v.Spared = ""
	}
	byLoading, byExploring := c.learn(ctx, v, traits, static, shown)
	if isSample && (need < template.Exploring && byExploring || need == template.Nothing && byLoading) {
		result.recalled = c.templates.Refute(traits)
	}
	return shown, nil
}

// awaitTab holds a page back until a tab is nearly free. Otherwise all the pages in the queue would ask
// what they need before the first ones had brought any evidence.
func (c *Crawler) awaitTab(ctx context.Context) (release func(), err error) {
	if c.Tabs == 0 {
		return func() {}, nil
	}
	c.tabsMade.Do(func() { c.tabs = semaphore.NewWeighted(int64(c.Tabs + 1)) })
	if c.tabs.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { c.tabs.Release(1) }, nil
}

// learn notes what a page brought beyond its markup, and reports whether that was new.
// It keeps the latest rendering of each kind as its model.
func (c *Crawler) learn(ctx context.Context, v *Visit, traits template.Traits, static, shown *Page) (byLoading, byExploring bool) {
	named := map[string]bool{v.Key: true}
	for _, link := range static.Links {
		named[weburl.Key(link.URL)] = named[weburl.Key(link.URL)] || !link.PerPage
	}
	var loaded, explored []string
	for _, link := range shown.Links {
		switch key := cmp.Or(link.Key, weburl.Key(link.URL)); {
		case named[key] || link.PerPage:
		case link.Explored:
			explored = append(explored, key)
		default:
			loaded = append(loaded, key)
		}
	}
	for _, link := range shown.Links {
		if link.Digest != "" {
			c.templates.LearnScript(traits, link.Key, func() []byte { return c.readScriptOrData(context.WithoutCancel(ctx), link) })
		}
	}
	if v.Spared == "" {
		isCutShort := slices.ContainsFunc(v.Caveats, func(c Caveat) bool { return c.Kind == OutOfActions || c.Kind == OutOfTime })
		if isCutShort {
			explored = append(explored, v.Key)
		}
		byExploring = c.templates.Learn(traits, template.Exploring, explored)
	}
	byLoading = c.templates.Learn(traits, template.Loading, loaded)
	entry, _ := c.Ledger.Entry(ctx, v.Key)
	if entry.Rendering == nil {
		return byLoading, byExploring
	}
	model := *entry.Rendering
	model.Like, model.Links = v.Key, nil
	for _, link := range entry.Rendering.Links {
		if !link.Explored && link.Key != "" && (!named[link.Key] || link.Role != Resource) {
			model.Links = append(model.Links, link)
		}
	}
	c.models.Store(traits.Kind(), &model)
	return byLoading, byExploring
}

// readScriptOrData is [ReadScript] that also returns what a script fetched as its page loaded, such as a list of the pages with a map.
func (c *Crawler) readScriptOrData(ctx context.Context, link Link) []byte {
	if !link.Role.Has(Data) || link.Explored {
		return ReadScript(ctx, c.Ledger, c.Bodies, link)
	}
	entry, err := c.Ledger.Entry(ctx, link.Key)
	if good := entry.Response.Good(); err != nil || good != nil && good.Size > MaxBrowserBody { // the page never got it
		return nil
	}
	data, err := ReadBodyStart(ctx, c.Bodies, link.Digest, MaxBrowserBody)
	if err != nil {
		return nil
	}
	return data
}

// ReadScript returns what a page's request got if that was a script that the browser could run, and otherwise nil.
func ReadScript(ctx context.Context, ledger Ledger, bodies Bodies, link Link) (script []byte) {
	entry, _ := ledger.Entry(ctx, link.Key)
	if good := entry.Response.Good(); good != nil && good.Type == mediatype.Script && good.Size <= MaxBrowserBody {
		script, _ = ReadBodyStart(ctx, bodies, link.Digest, MaxBrowserBody)
	}
	return script
}

// borrow gives a page a rendering without a DOM, which has what its model's scripts asked for. One of its own that still holds is kept.
func (c *Crawler) borrow(ctx context.Context, v *Visit, doc Document, model *Rendering) (*Page, error) {
	entry, err := c.Ledger.Entry(ctx, v.Key)
	if err != nil {
		return nil, err
	} else if c.stillHolds(ctx, v.Task, entry.Rendering, doc) {
		return c.render(ctx, v, doc, false)
	}
	var look Look
	if encoded, err := ReadBody(ctx, c.Bodies, model.Look); err == nil {
		_ = json.Unmarshal(encoded, &look) // without it, verification expects no fault at all
	}
	encoded, _ := json.Marshal(Look{Errors: look.Errors, Failed: look.Failed, BrokenPictures: look.BrokenPictures})
	r := Rendering{Source: doc.Digest, Recipe: c.Recipe, Language: model.Language,
		Seeds: model.Seeds, Like: model.Like, Links: model.Links, Epoch: c.Epoch}
	if r.Look, err = PutBody(ctx, c.Bodies, encoded); err != nil {
		return nil, err
	}
	if r.Graph, err = PutBody(ctx, c.Bodies, []byte("{}")); err != nil {
		return nil, err
	}
	v.Spared = SparedRendering
	return &Page{Links: r.Links}, c.Ledger.PutRendering(ctx, v.Key, &r)
}
