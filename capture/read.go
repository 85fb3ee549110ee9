package capture

import (
	"context"
	"fmt"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// read decides whether a good answer is kept, and finds what it refers to.
// Unless mayRender, only a rendering that is already there is used.
func (c *Crawler) read(ctx context.Context, result *Result, response *Response, mayRender bool) error {
	v := &result.Visit
	v.Outcome, v.Kept = Saved, true
	drop := func(refusal *Failure) { c.fail(v, refusal); v.Kept = false }
	address := weburl.Split(v.Key)
	isPage := mediatype.IsPage(response.Type)
	wanted, _ := c.markOf(v.Task)
	switch refusal := c.bounds().keeps(address, response.Type); {
	case v.Role.Has(Sitemap):
		v.Outcome, v.Kept, v.Rule, v.Reason = LeftOut, false, RuleSitemap, "a sitemap is read for its links and not kept"
	case v.Role.Has(Guess) && !v.Role.Has(Chosen) && isPage && (!mayBePage(address) || v.Role.Has(Listed) && v.Via != ""):
		drop(leftOut("", "the server answered with a page, as some do for any name"))
		return nil
	case refusal != nil && !wanted && !v.Recorded:
		if drop(refusal); !isPage {
			return nil
		}
	}
	// A fragment's references are relative to the page that inserts it, whose DOM will show them.
	isFragment := v.Role.Has(Data) || isPage && v.Role.Has(Resource)
	isDownload := v.Role.IsPage() && response.Type == mediatype.Script
	isList := v.Role.Has(Sitemap) || listing.IsPlaylist(response.Type, weburl.Split(response.URL).Ext())
	if !isList && (isFragment || isDownload || !rewrite.Parses(response.Type)) {
		return nil
	}
	if limit := c.Limits.WithDefaults().MaxParseSize; response.Size > limit {
		v.addCaveats(Caveat{Kind: TooLarge, Detail: fmt.Sprint(limit)})
		return nil
	}
	content, err := ReadBody(ctx, c.Bodies, response.Digest)
	if err != nil {
		return err
	}
	doc := Document{Response: response, Content: content, Role: v.Role, AllowActs: c.Scope.AllowActs}
	page, err := c.Static.Load(ctx, doc, pageFetcher{c, v.Task})
	if err != nil {
		v.addCaveats(Caveat{Kind: NotParsed, Detail: err.Error()})
		return ctx.Err()
	}
	v.Title, v.Scripted, v.Fetches = page.Title, page.Scripted, page.Fetches
	v.addCaveats(page.Caveats...)
	result.page, result.isTool = page, page.Scripted && c.isTool(v.Task, page)
	twin, err := c.twinOf(ctx, v, page)
	if err != nil {
		return err
	} else if twin != "" {
		v.becomeTwin(twin)
	}
	text := func() string { return plaintext.Of(content, response.ContentType()) }
	if c.Browser != nil && !v.Role.Has(Resource|Sitemap) && !response.Written && c.canRun(page, response) {
		if !result.isTool && c.bounds().isOurs(address) {
			doc.Explore = c.Explore
		} else if result.isTool && c.Explore > ExploreNothing {
			v.addCaveats(Caveat{Kind: OnlyLoaded})
		}
		shown, err := c.show(ctx, result, doc, page, mayRender)
		if err != nil {
			return err
		}
		if shown != nil && shown.Wall != nil && !result.passedWall {
			behind, err := c.passWall(ctx, v.Task, doc, page, *shown.Wall)
			if err != nil {
				return err
			} else if behind != nil {
				result.passedWall, result.Response, v.Caveats, v.Notes = true, behind, nil, nil
				return c.read(ctx, result, behind, mayRender)
			}
		}
		if shown != nil && shown.DOM == nil {
			page.Links = append(page.Links, shown.Links...)
		} else if shown != nil {
			page.Links, page.Lines = append(page.Links, shown.Links...), shown.Lines
			text = func() string { return plaintext.Of(shown.DOM, "text/html; charset=utf-8") }
		}
	}
	keyword := c.Scope.Keyword
	needsKeyword := keyword != "" && !wanted && !v.Recorded && isPage && v.Role.Has(Linked|Guess)
	if needsKeyword && !strings.Contains(folded(text()), folded(keyword)) {
		drop(leftOut(RuleKeyword, "its text does not have --keyword %s", keyword))
		return nil
	}
	result.Found = c.tasks(v.Task, page.Links, text)
	return nil
}

func folded(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// canRun reports whether a document is worth a browser. A page without scripts still is if its frames may have some.
func (c *Crawler) canRun(page *Page, response *Response) bool {
	if !mediatype.IsPage(response.Type) && !page.Transformed || strings.HasPrefix(response.URL, "ftp:") || response.IsAttachment() {
		return false
	}
	for _, link := range page.Links {
		if link.Role.Has(Frame) && mayBePage(weburl.Split(link.URL)) {
			return true
		}
	}
	return page.Scripted || page.Transformed || c.RenderAll
}

// tasks turns a document's links into tasks, each once.
func (c *Crawler) tasks(from Task, links []Link, text func() string) []Task {
	type identity struct {
		key  string
		role Role
	}
	met := map[identity]int{{from.Key, from.Role}: -1} // by their places among the tasks
	series := newSeries(from, text)
	folder := from.Folder
	if folder == "" {
		p := weburl.Split(from.URL)
		folder = p.Origin() + p.Folder()
	}
	var tasks []Task
	shown := map[string]acts.Kind{}
	for _, link := range links {
		if link.Recorded && !from.Recorded {
			continue
		}
		name := link.URL
		if link.PerPage {
			var ok bool
			if link.URL, ok = weburl.Resolve(folder, link.URL); !ok {
				continue
			}
		}
		address := weburl.WithoutFragment(link.URL)
		t := Task{Key: link.Key, URL: address, Role: link.Role, Via: from.URL, Label: link.Label, Depth: from.Depth}
		t.NoFollow, t.Chosen, t.InStyle = link.NoFollow, link.Choice, link.InStyle
		if link.PerPage {
			t.Name = name
		}
		if t.Key == "" {
			t.Key = weburl.Key(t.URL)
		}
		if t.Recorded = from.Recorded; t.Recorded && !belongsToRecording(t, link) {
			continue
		}
		if link.Explored { // where a "Delete" button leads afterwards may be a page that the menu has too
			t.Act = link.Act
		} else if link.Act != "" {
			shown[t.Key] = link.Act
		}
		if i, isMet := met[identity{t.Key, t.Role}]; isMet {
			if i < 0 {
				continue
			}
			if tasks[i].InStyle = tasks[i].InStyle && t.InStyle; tasks[i].Label == "" && t.Label != "" { // a picture, and then the title
				tasks[i].Label, tasks[i].NoFollow = t.Label, t.NoFollow
			}
			continue
		}
		met[identity{t.Key, t.Role}] = len(tasks)
		switch p := weburl.Split(t.URL); {
		case t.Role.isLinkTo(p):
			if c.Scope.MaxDepth > 0 { // otherwise a shorter way to a page is no reason to visit it again
				t.Depth++
			}
			series.extend(&t)
		case t.Role == Resource && mediatype.ByExtension(p.Ext()) == mediatype.Script && c.bounds().isHome(weburl.Split(folder)):
			t.Folder = folder
			fallthrough
		default:
			t.Nesting = from.Nesting + 1
		}
		tasks = append(tasks, t)
	}
	c.markActs(from, tasks, shown)
	return tasks
}
