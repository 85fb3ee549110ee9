package capture

// This file spares the browser the pages of a template that has stopped bringing anything. Package template keeps the evidence.

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// recheckRate is one in how many pages gets all that it could have been spared, to check the evidence.
const recheckRate = 16

// show is render for a page that may need less than doc asks for. static is what its markup names.
func (c *Crawler) show(ctx context.Context, result *Result, doc crawl.Document, static *crawl.Page, mayRender bool) (*crawl.Page, error) {
	v := &result.Visit
	hasFrames := slices.ContainsFunc(static.Links, func(link crawl.Link) bool { return link.Role.Has(crawl.Frame) })
	if !c.policy.Spares || !mayRender || v.Role != crawl.Linked && v.Role != crawl.Guess || v.Recorded || v.Recalled ||
		hasFrames || doc.Type != mediatype.HTML || doc.Explore < c.policy.Explore {
		return c.render(ctx, v, doc, mayRender)
	}
	// A page that a link and a script both name is visited twice. The second visit is treated as the first was, and is no new evidence.
	entry, err := c.parts.Ledger.Entry(ctx, v.Key)
	if err != nil {
		return nil, err
	}
	first := entry.Visit
	wasVisited := first != nil && first.Epoch == c.policy.Epoch && first.Roles.Has(crawl.Linked|crawl.Guess)
	if wasVisited && entry.Rendering != nil && !first.IsUnrendered() {
		if v.Spared = entry.Visit.Spared; v.Spared == crawl.SparedRendering {
			return &crawl.Page{Links: entry.Rendering.Links}, nil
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
	if err := c.lateReads.Err(); err != nil { // no page is spared on the evidence of a script that was not read
		return nil, err
	}
	isSample := weburl.Hash(p.Path+p.Query)%recheckRate == 0
	if need < template.Exploring && !isSample && c.templates.Spare(traits, v.Task) {
		v.Spared, doc.Explore = crawl.SparedExploring, crawl.ExploreNothing
		if model, ok := c.models.Load(traits.Kind()); ok && need == template.Nothing && c.policy.Scope.Keyword == "" {
			return c.borrow(ctx, v, doc, model.(*crawl.Rendering))
		}
	}
	shown, err := c.render(ctx, v, doc, true)
	if shown == nil || err != nil || v.IsUnrendered() {
		return shown, err
	}
	if c.policy.Explore == crawl.ExploreNothing {
		v.Spared = ""
	}
	named := keysNamedBy(v.Key, static)
	byLoading, byExploring := c.learn(ctx, v, traits, named, shown)
	if err := c.keepAsModel(ctx, v.Key, traits, named); err != nil {
		return nil, err
	}
	if isSample && (need < template.Exploring && byExploring || need == template.Nothing && byLoading) {
		result.recalled = c.templates.Refute(traits)
	}
	return shown, nil
}

// awaitTab holds a page back until a tab is nearly free. Otherwise all the pages in the queue would ask
// what they need before the first ones had brought any evidence.
func (c *Crawler) awaitTab(ctx context.Context) (release func(), err error) {
	if c.parts.Tabs == 0 {
		return func() {}, nil
	}
	if c.tabs.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { c.tabs.Release(1) }, nil
}

// keysNamedBy returns a page's own key, and those that its markup names.
func keysNamedBy(key string, static *crawl.Page) map[string]bool {
	named := map[string]bool{key: true}
	for _, link := range static.Links {
		named[weburl.Key(link.URL)] = named[weburl.Key(link.URL)] || !link.PerPage
	}
	return named
}

// learn notes what a page brought beyond its markup, and reports whether that was new.
func (c *Crawler) learn(
	ctx context.Context, v *crawl.Visit, traits template.Traits, named map[string]bool, shown *crawl.Page,
) (byLoading, byExploring bool) {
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
			c.templates.LearnScript(traits, link.Key, func() []byte {
				script, err := c.readScriptOrData(context.WithoutCancel(ctx), link)
				c.lateReads.Add(err)
				return script
			})
		}
	}
	if v.Spared == "" {
		isCutShort := slices.ContainsFunc(v.Caveats, func(c crawl.Caveat) bool { return c.Kind == crawl.OutOfActions || c.Kind == crawl.OutOfTime })
		if isCutShort {
			explored = append(explored, v.Key)
		}
		byExploring = c.templates.Learn(traits, template.Exploring, explored)
	}
	byLoading = c.templates.Learn(traits, template.Loading, loaded)
	return byLoading, byExploring
}

// keepAsModel keeps the latest rendering of a kind of page, for those of that kind that are not rendered.
func (c *Crawler) keepAsModel(ctx context.Context, key string, traits template.Traits, named map[string]bool) error {
	entry, err := c.parts.Ledger.Entry(ctx, key)
	if err != nil || entry.Rendering == nil {
		return err
	}
	model := *entry.Rendering
	model.Like, model.Links = key, nil
	for _, link := range entry.Rendering.Links {
		if !link.Explored && link.Key != "" && (!named[link.Key] || link.Role != crawl.Resource) {
			model.Links = append(model.Links, link)
		}
	}
	c.models.Store(traits.Kind(), &model)
	return nil
}

// readScriptOrData is [crawl.ReadScript] that also returns what a script fetched as its page loaded,
// such as a list of the pages with a map.
func (c *Crawler) readScriptOrData(ctx context.Context, link crawl.Link) ([]byte, error) {
	if !link.Role.Has(crawl.Data) || link.Explored {
		return crawl.ReadScript(ctx, c.parts.Ledger, c.parts.Bodies, link)
	}
	entry, err := c.parts.Ledger.Entry(ctx, link.Key)
	if err != nil {
		return nil, err
	}
	good := entry.Response.Good()
	neverCame := good != nil && good.Size > crawl.MaxBrowserBody
	if neverCame || !c.parts.Bodies.Intact(ctx, link.Digest) {
		return nil, nil
	}
	return crawl.ReadBodyStart(ctx, c.parts.Bodies, link.Digest, crawl.MaxBrowserBody)
}

// borrow gives a page a rendering without a DOM, which has what its model's scripts asked for. One of its own that still holds is kept.
func (c *Crawler) borrow(ctx context.Context, v *crawl.Visit, doc crawl.Document, model *crawl.Rendering) (*crawl.Page, error) {
	entry, err := c.parts.Ledger.Entry(ctx, v.Key)
	if err != nil {
		return nil, err
	} else if c.stillHolds(ctx, v.Task, entry.Rendering, doc) {
		return c.render(ctx, v, doc, false)
	}
	var look crawl.Look
	if err := c.readJSON(ctx, model.Look, &look); err != nil {
		return nil, err
	}
	encoded, _ := json.Marshal(crawl.Look{Errors: look.Errors, Failed: look.Failed, BrokenPictures: look.BrokenPictures})
	r := crawl.Rendering{Source: doc.Digest, Recipe: c.policy.Recipe, Language: model.Language,
		Seeds: model.Seeds, Like: model.Like, Links: model.Links, Epoch: c.policy.Epoch}
	if r.Look, err = crawl.PutBody(ctx, c.parts.Bodies, encoded); err != nil {
		return nil, err
	}
	if r.Graph, err = crawl.PutBody(ctx, c.parts.Bodies, []byte("{}")); err != nil {
		return nil, err
	}
	v.Spared = crawl.SparedRendering
	return &crawl.Page{Links: r.Links}, c.parts.Ledger.PutRendering(ctx, v.Key, &r)
}
