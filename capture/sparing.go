package capture

// This file spares the browser the pages of a template that has stopped bringing anything. Package template keeps the evidence.

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// What a page was spared, as [Visit.Spared] has it.
const (
	SparedExploring = "exploring"
	SparedRendering = "rendering"
)

// sampleRate is one in how many pages gets all that it could have been spared, to check the evidence.
const sampleRate = 16

// show is render for a page that may need less than doc asks for. static is what its markup names.
func (c *Crawler) show(ctx context.Context, result *Result, doc Document, static *Page, mayRender bool) (*Page, error) {
	v := &result.Visit
	hasFrames := slices.ContainsFunc(static.Links, func(link Link) bool { return link.Role.Has(Frame) })
	if !c.Spares || !mayRender || v.Role != Linked && v.Role != Guess || v.Recorded || v.Recalled ||
		hasFrames || doc.Type != mediatype.HTML || doc.Explore < c.Explore {
		return c.render(ctx, v, doc, mayRender)
	}
	// A page that is both linked and named in a script is visited twice, and is one piece of evidence.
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
	isSample := weburl.Hash(p.Path+p.Query)%sampleRate == 0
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

// awaitTab lets only one page more than the browser has tabs decide what it needs.
func (c *Crawler) awaitTab(ctx context.Context) (release func(), err error) {
	c.turnsMade.Do(func() {
		if browser, ok := c.Browser.(interface{ Tabs() int }); ok {
			c.turns = make(chan struct{}, browser.Tabs()+1)
		}
	})
	if c.turns == nil {
		return func() {}, nil
	}
	select {
	case c.turns <- struct{}{}:
		return func() { <-c.turns }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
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
		case named[key] || link.PerPage || c.hasAlready(ctx, key, link.Role):
		case link.Explored:
			explored = append(explored, key)
		default:
			loaded = append(loaded, key)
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
		if !link.Explored && link.Digest != "" {
			c.templates.LearnScript(traits, link.Key, func() []byte { return c.scriptAt(ctx, link) })
		}
		if !link.Explored && link.Key != "" && (!named[link.Key] || link.Role != Resource) {
			model.Links = append(model.Links, link)
		}
	}
	c.models.Store(traits.Kind(), &model)
	return byLoading, byExploring
}

// hasAlready reports whether this pass has saved an address for such a role, through another page. A guess serves for any.
func (c *Crawler) hasAlready(ctx context.Context, key string, role Role) bool {
	entry, _ := c.Ledger.Entry(ctx, key)
	v := entry.Visit
	return v != nil && v.Epoch == c.Epoch && v.Outcome == Saved && (v.Roles&role == role || v.Roles.Has(Guess))
}

// scriptAt returns what a request got if that was a script, and otherwise nil.
func (c *Crawler) scriptAt(ctx context.Context, link Link) (script []byte) {
	entry, _ := c.Ledger.Entry(ctx, link.Key)
	if good := entry.Response.Good(); good != nil && good.Type == mediatype.Script {
		script, _ = ReadBody(ctx, c.Bodies, link.Digest)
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
