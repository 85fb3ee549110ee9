package capture

// This file has the crawl go in rounds, which package worth chooses.

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/internal/worth"
)

// The rules of a crawl that spends its requests where the content is.
const (
	// RuleDry leaves out an address whose shape has stopped bringing anything new.
	RuleDry = "dry"
	// RuleTwin has an address share the file of [Task.Twin].
	RuleTwin = "twin"
)

// A Finding is what a visit tells [Crawler.NextRound].
type Finding = worth.Finding[Task]

// A Choice is what was decided about a task when its round was chosen.
type Choice struct {
	// Round counts from 0, and is passed on to what a page needs. Number tells the task from all others.
	Round  int `json:"round,omitempty"`
	Number int `json:"number,omitempty"`
	// Shape is what its address shares with others, such as "/forum/*?reply&topic".
	Shape   string `json:"shape,omitempty"`
	IsNamed bool   `json:"named,omitempty"`
	IsCut   bool   `json:"cut,omitempty"`
	// MayBeTool says that the site's advice to robots tells its tools, such as an editor, from its pages.
	MayBeTool bool `json:"mayBeTool,omitempty"`
	// ForTool says that only a tool needs it. What it names and the tool never loaded, such as a thousand icons, is cut.
	ForTool bool `json:"forTool,omitempty"`
	// Twin is the address of the same page, if it is known to have another.
	Twin string `json:"twin,omitempty"`
}

// NextRound takes the findings of all the visits of a round, and returns the tasks of the next, or none at the end.
// It must not be called concurrently.
func (c *Crawler) NextRound(findings []Finding) []Task {
	if c.planner == nil && len(findings) == 0 {
		return nil
	} else if c.planner == nil {
		c.planner = worth.NewPlanner[Task]()
	}
	c.round++
	var tasks []Task
	for _, pick := range c.planner.Next(findings) {
		pick.Task.Choice = Choice{
			Round: c.round, Number: pick.Number, Shape: pick.Shape, IsNamed: pick.IsNamed, IsCut: pick.IsCut, Twin: pick.Twin,
			MayBeTool: c.planner.HintsTell(),
		}
		tasks = append(tasks, pick.Task)
	}
	return tasks
}

// EndRounds frees what was learned for choosing rounds, which is most of a large crawl's memory. Call it when no more will be crawled.
func (c *Crawler) EndRounds() { c.planner = nil }

// Round returns the number of the round that NextRound last gave.
func (c *Crawler) Round() int { return c.round }

// skipCutOrTwin settles a task that needs no request, and reports whether it is one. What an earlier run kept is never given up so.
func (c *Crawler) skipCutOrTwin(ctx context.Context, v *Visit) bool {
	switch {
	case !v.IsCut && v.Twin == "", c.isKeptShape(v.Task), c.wasKept(ctx, v.Key):
		v.Twin = ""
		return false
	case v.Twin != "":
		v.becomeTwin(v.Twin)
	case v.Role == Guess && v.ForTool:
		v.Outcome, v.Reason = Missed, "not tried, since only one of the site's tools names it"
	case v.ForTool:
		v.Outcome, v.Rule, v.Reason = LeftOut, RuleDry, "only the style sheet of one of the site's tools names it, and did not load it"
	default:
		v.Outcome, v.Rule = LeftOut, RuleDry
		v.Reason = "other pages of the shape " + v.Shape + " brought nothing new; --keep-shape '" + v.Shape + "' copies them all"
	}
	return true
}

func (v *Visit) becomeTwin(of string) {
	v.Outcome, v.Rule, v.Kept, v.Twin, v.Reason = Redirected, RuleTwin, false, of, "to "+of+", which is the same page"
}

func (c *Crawler) isKeptShape(t Task) bool {
	return slices.ContainsFunc(c.Scope.KeepShapes, func(kept string) bool { return kept == t.Shape || glob.MatchAddress(kept, t.Key) })
}

// unusedByTools stands for a shape, in the report and for [Scope.KeepShapes].
const unusedByTools = "unused-icons"

// isTool reports whether a page is such as an editor, a log or a sign-in form, by the site's own word.
func (c *Crawler) isTool(t Task, page *Page) bool {
	robots := strings.ToLower(page.Robots)
	return t.MayBeTool && strings.Contains(robots, "noindex") && strings.Contains(robots, "nofollow") && !c.isKeptShape(t)
}

// holdBack moves a visit's links from Found to a Finding, for a later round.
func (c *Crawler) holdBack(ctx context.Context, result *Result) {
	v := &result.Visit
	for i, t := range result.Found {
		choice := Choice{Round: v.Round, ForTool: (result.isTool || v.ForTool) && t.Role.Has(Resource|Guess) && !t.Role.Has(Chosen)}
		isIcon := t.InStyle && c.Browser != nil && weburl.Split(t.Key).Ext() != ".css"
		if choice.ForTool && (isIcon || t.Role == Guess) {
			choice.IsCut, choice.Shape = true, unusedByTools
		}
		result.Found[i].Choice = choice
	}
	if !c.Rounds || c.Ask != nil || c.OnlyAccepted || v.Recorded {
		return
	}
	f := &Finding{Number: v.Number, Key: v.Key}
	if result.page != nil || v.Number > 0 {
		c.describe(ctx, f, result)
	}
	result.Found = slices.DeleteFunc(result.Found, func(t Task) bool {
		p := weburl.Split(t.Key)
		if !t.Role.isLinkTo(p) || t.IsCut || t.Role.Has(Start) || c.inScope(t) != nil || c.refuseAct(t) != nil {
			return false
		}
		marked, _ := c.markOf(t)
		f.Links = append(f.Links, worth.Link[Task]{
			Task: t, Key: t.Key, Variant: int(t.Role), Depth: t.Depth, Label: t.Label, NoFollow: t.NoFollow, Choice: t.Chosen,
			IsWanted:   marked || v.Role.Has(Sitemap) || p.Scheme == "ftp" || t.Key == v.Twin,
			IsDownload: p.Query == "" && !mayBePage(p),
		})
		return true
	})
	if f.Links != nil || v.Number > 0 || result.page != nil && v.Role.IsPage() {
		result.Finding = f
	}
}

// describe says in a finding what its visit brought.
func (c *Crawler) describe(ctx context.Context, f *Finding, result *Result) {
	v, response, page := &result.Visit, result.Response, result.page
	hint := func(hint worth.Hints, holds bool) {
		if holds {
			f.Hints |= hint
		}
	}
	hint(worth.IsStart, v.Role.Has(Start))
	hint(worth.Redirects, v.Outcome == Redirected && v.Rule != RuleTwin)
	hint(worth.IsTwinOfParent, v.Rule == RuleTwin && v.Twin == weburl.Key(v.Via))
	switch {
	case response == nil || response.Digest == "" || f.Hints&worth.Redirects != 0:
	case page != nil && mediatype.IsPage(response.Type):
		var pictures []string
		for _, t := range result.Found {
			if p := weburl.Split(t.Key); t.Role == Resource && c.bounds().isHome(p) && isPicture(p) {
				pictures = append(pictures, t.Key)
			}
		}
		f.Text = worth.TextOf(v.Key, page.Lines, pictures)
		robots := strings.ToLower(page.Robots + " " + response.Header.Get("X-Robots-Tag"))
		hint(worth.NoIndex, strings.Contains(robots, "noindex") || v.Rule == RuleTwin)
		hint(worth.NoFollow, strings.Contains(robots, "nofollow"))
		hint(worth.AsksForText, page.AsksForText)
		hint(worth.IsFile, !strings.Contains(v.Key, "?") && response.Header.Get("Last-Modified")+response.Header.Get("ETag") != "")
	case response.Type == mediatype.Text && response.Size < maxReadText: // it may be a page's source, or a patch
		text, _ := ReadBody(ctx, c.Bodies, response.Digest)
		f.Text = worth.TextOf(v.Key, strings.Split(string(text), "\n"), nil)
	case response.Type != mediatype.JSON && !strings.HasSuffix(response.Type, "xml") || response.IsAttachment(): // not a feed of the pages
		f.Text.Words = []uint32{weburl.Hash(response.Digest)}
	}
}

const maxReadText = 1 << 20

func isPicture(p weburl.Parts) bool { return mediatype.IsImage(mediatype.ByExtension(p.Ext())) }

// twinOf returns the page that one with a query names as canonical, if that is indeed the same page. Many sites name a wrong one.
func (c *Crawler) twinOf(ctx context.Context, v *Visit, page *Page) (string, error) {
	canonical := Task{Key: weburl.Key(page.Canonical), URL: page.Canonical, Role: Linked, Via: v.URL}
	canonical.Act = actOf(canonical, false)
	if v.Number == 0 || v.IsNamed || page.Canonical == "" || canonical.Key == v.Key || !strings.Contains(v.Key, "?") ||
		c.admit(ctx, canonical) != nil || c.wasKept(ctx, v.Key) {
		return "", nil
	}
	response, err := c.answer(ctx, canonical)
	if err != nil || response.Digest == "" || !mediatype.IsPage(response.Type) || response.Size > c.Limits.WithDefaults().MaxParseSize {
		return "", err
	}
	content, err := ReadBody(ctx, c.Bodies, response.Digest)
	if err != nil {
		return "", err
	}
	other, err := c.Static.Load(ctx, Document{Response: response, Content: content, Role: Linked}, pageFetcher{c, canonical})
	if err != nil || weburl.Key(other.Canonical) != canonical.Key && other.Canonical != "" ||
		other.Title != page.Title || !worth.AreTwins(other.Lines, page.Lines) {
		return "", ctx.Err()
	}
	return canonical.Key, nil
}
