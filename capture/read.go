package capture

import (
	"context"
	"fmt"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// read decides whether a good answer is kept, and finds what it refers to.
// Unless mayRender, only a rendering that is already there is used.
func (c *Crawler) read(ctx context.Context, result *Result, response *crawl.Response, mayRender bool) error {
	v := &result.Visit
	v.Outcome, v.Kept = crawl.Saved, true
	drop := func(refusal *crawl.Failure) {
		c.fail(v, refusal)
		v.Kept = false
	}
	address := weburl.Split(v.Key)
	isPage := mediatype.IsPage(response.Type)
	wanted, _ := c.markOf(v.Task)
	switch refusal := c.boundary.keeps(address, response.Type); {
	case v.Role.Has(crawl.Sitemap):
		v.Outcome = crawl.LeftOut
		v.Kept = false
		v.Rule = crawl.RuleSitemap
		v.Reason = "a sitemap is read for its links and not kept"
	case v.Role.Has(crawl.Guess) && !v.Role.Has(crawl.Chosen) && isPage &&
		(!crawl.MayBePage(address) || v.Role.Has(crawl.Listed) && v.Via != ""):
		drop(crawl.LeaveOut("", "the server answered with a page, as some do for any name"))
		return nil
	case v.IsOwnFile && isPage:
		drop(crawl.LeaveOut(crawl.RuleScope, "it is a page of another site"))
		return nil
	case refusal != nil && !wanted && !v.Recorded:
		drop(refusal)
		if !isPage {
			return nil
		}
	}
	// A fragment's references are relative to the page that inserts it, whose DOM will show them.
	isFragment := v.Role.Has(crawl.Data) || isPage && v.Role.Has(crawl.Resource)
	isDownload := v.Role.IsPage() && response.Type == mediatype.Script
	isList := v.Role.Has(crawl.Sitemap) || listing.IsPlaylist(response.Type, weburl.Split(response.URL).Ext())
	isList = isList || v.Role.ReadsAsData(response.Type, weburl.Split(response.URL).Ext())
	if !isList && (isFragment || isDownload || !rewrite.Parses(response.Type)) {
		return nil
	}
	if limit := c.policy.Limits.WithDefaults().MaxParseSize; response.Size > limit {
		v.AddCaveats(crawl.Caveat{Kind: crawl.TooLarge, Detail: fmt.Sprint(limit)})
		return nil
	}
	content, err := crawl.ReadBody(ctx, c.parts.Bodies, response.Digest)
	if err != nil {
		return err
	}
	doc := crawl.Document{Response: response, Content: content, Role: v.Role, AllowActs: c.policy.Scope.AllowActs}
	page, err := c.parts.Static.Load(ctx, doc, pageFetcher{c, v.Task})
	if err != nil {
		v.AddCaveats(crawl.Caveat{Kind: crawl.NotParsed, Detail: err.Error()})
		return ctx.Err()
	}
	v.Title, v.Scripted, v.Fetches = page.Title, page.Scripted, page.Fetches
	v.AddCaveats(page.Caveats...)
	page.Links = append(page.Links, c.count(ctx, v, page.Counted)...)
	result.page = page
	text := func() string { return plaintext.Of(content, response.ContentType()) }
	if c.parts.Browser != nil && !v.Role.Has(crawl.Resource|crawl.Sitemap) && !response.Written &&
		c.canRun(page, response) {
		if c.boundary.isOurs(address) {
			doc.Explore = c.policy.Explore
		}
		shown, err := c.render(ctx, result, doc, mayRender)
		if err != nil {
			return err
		}
		if shown != nil && shown.Wall != nil && !result.passedWall {
			behind, err := c.passWall(ctx, v.Task, doc, page, *shown.Wall)
			if err != nil {
				return err
			} else if behind != nil {
				result.passedWall = true
				result.Response = behind
				result.rendering = nil
				v.Caveats = nil
				return c.read(ctx, result, behind, mayRender)
			}
		}
		if shown != nil && shown.DOM == nil {
			page.Links = append(page.Links, shown.Links...)
		} else if shown != nil {
			page.Links = append(page.Links, shown.Links...)
			page.Lines = shown.Lines
			v.Caveats = crawl.SortedCaveats(append(v.Caveats, shown.Caveats...))
			text = func() string { return plaintext.Of(shown.DOM, "text/html; charset=utf-8") }
		}
	}
	keyword := c.policy.Scope.Keyword
	needsKeyword := keyword != "" && !wanted && !v.Recorded && isPage && v.Role.Has(crawl.Linked|crawl.Guess)
	if needsKeyword && !strings.Contains(folded(text()), folded(keyword)) {
		drop(crawl.LeaveOut(crawl.RuleKeyword, "its text does not have --keyword %s", keyword))
		return nil
	}
	if err := c.renameLinks(ctx, v.Task, page.Links); err != nil {
		return err
	}
	result.Found = c.tasks(v.Task, page.Links)
	if result.rendering != nil {
		result.controls, err = c.lessonOf(ctx, *v, result.rendering, result.Found)
	}
	return err
}

func folded(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// canRun reports whether a document is worth a browser. A page without scripts still is if its frames may have some.
func (c *Crawler) canRun(page *crawl.Page, response *crawl.Response) bool {
	if !mediatype.IsPage(response.Type) && !page.Transformed || strings.HasPrefix(response.URL, "ftp:") ||
		response.IsAttachment() {
		return false
	}
	for _, link := range page.Links {
		if link.Role.Has(crawl.Frame) && crawl.MayBePage(weburl.Split(link.URL)) {
			return true
		}
	}
	return page.Scripted || page.Transformed || page.HasMovie || c.policy.RenderAll
}

// tasks turns a document's links into tasks, each once.
func (c *Crawler) tasks(from crawl.Task, links []crawl.Link) []crawl.Task {
	type identity struct {
		key  string
		role crawl.Role
	}
	met := map[identity]int{{from.Key, from.Role}: -1} // by their places among the tasks
	ownShape := shape(from.URL)
	folder := from.Folder
	if folder == "" {
		p := weburl.Split(from.URL)
		folder = p.Origin() + p.Folder()
	}
	isSpent := c.guesses.isSpent(from.URL, folder)
	var tasks []crawl.Task
	shown := map[string]acts.Kind{}
	for _, link := range links {
		if link.Recorded && !from.Recorded || link.PerPage && link.Role == crawl.Guess && isSpent {
			continue
		}
		name := link.URL
		if link.PerPage {
			var ok bool
			link.URL, ok = weburl.Resolve(folder, link.URL)
			if !ok {
				continue
			}
		}
		address := weburl.WithoutFragment(link.URL)
		t := crawl.Task{
			Key:   link.Key,
			URL:   address,
			Role:  link.Role,
			Via:   from.URL,
			Label: link.Label,
			Depth: from.Depth,
		}
		t.NoFollow = link.NoFollow
		t.IsRevealed = link.Explored
		if link.PerPage {
			t.Name, t.Base = name, folder
		}
		if t.Key == "" {
			t.Key = weburl.Key(t.URL)
		}
		t.Recorded = from.Recorded
		if t.Recorded && !belongsToRecording(t, link) {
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
			if tasks[i].Label == "" && t.Label != "" { // a picture, and then the title
				tasks[i].Label, tasks[i].NoFollow = t.Label, t.NoFollow
			}
			continue
		}
		met[identity{t.Key, t.Role}] = len(tasks)
		switch p := weburl.Split(t.URL); {
		case t.Role.IsLinkTo(p):
			if c.policy.Scope.MaxDepth > 0 { // otherwise a shorter way to a page is no reason to visit it again
				t.Depth++
			}
			if strings.Contains(ownShape, "#") && shape(t.URL) == ownShape {
				t.Chain = from.Chain + 1
			}
		case namesForPage(t.Role, p) && c.boundary.isHome(weburl.Split(folder)):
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

// namesForPage reports whether a file may hold names that are relative to the page which uses it.
func namesForPage(role crawl.Role, p weburl.Parts) bool {
	named := mediatype.ByExtension(p.Ext())
	return role == crawl.Resource && named == mediatype.Script || role.Has(crawl.Data) && named == "" ||
		role.ReadsAsData(named, p.Ext())
}
