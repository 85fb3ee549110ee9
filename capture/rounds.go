package capture

// This file has the crawl go in rounds, which package worth chooses.

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/internal/worth"
)

// A Finding is what a visit tells [Crawler.NextRound].
type Finding = worth.Finding[crawl.Task]

// NextRound takes the findings of all the visits of a round, and returns the tasks of the next, or none at the end.
// It must not be called concurrently.
func (c *Crawler) NextRound(findings []Finding) []crawl.Task {
	if c.planner == nil && len(findings) == 0 {
		return nil
	} else if c.planner == nil {
		c.planner = worth.NewPlanner[crawl.Task]()
	}
	c.round++
	var tasks []crawl.Task
	for _, pick := range c.planner.Next(findings) {
		pick.Task.Choice = crawl.Choice{
			Round: c.round, Number: pick.Number, Shape: pick.Shape, IsNamed: pick.IsNamed, IsCut: pick.IsCut, Twin: pick.Twin,
			MayBeTool: c.planner.HintsTell(),
		}
		tasks = append(tasks, pick.Task)
	}
	return tasks
}

// Round returns the number of the round that NextRound last gave.
func (c *Crawler) Round() int { return c.round }

// skip settles a task that needs no request, and reports whether it is one: a cut page, a twin or a hopeless guess.
// What an earlier run kept is never given up so.
func (c *Crawler) skip(ctx context.Context, v *crawl.Visit) (bool, error) {
	isCutOrTwin := (v.IsCut || v.Twin != "") && !c.isKeptShape(v.Task)
	if !isCutOrTwin {
		v.Twin = ""
	}
	if !isCutOrTwin && !c.guesses.areHopeless(v.Task) {
		return false, nil
	}
	wasKept, err := c.wasKept(ctx, v.Key)
	switch {
	case wasKept || err != nil:
		v.Twin = ""
		return false, err
	case !isCutOrTwin:
		v.Outcome, v.Rule = crawl.Missed, crawl.RuleUnguessed
		v.Reason = "not tried, since so many guesses beside it missed"
	case v.Twin != "":
		v.BecomeTwin(v.Twin)
	case v.Role == crawl.Guess && v.ForTool:
		v.Outcome, v.Reason = crawl.Missed, "not tried, since only one of the site's tools names it"
	case v.ForTool:
		v.Outcome, v.Rule, v.Reason = crawl.LeftOut, crawl.RuleDry, "only the style sheet of one of the site's tools names it, and did not load it"
	default:
		v.Outcome, v.Rule = crawl.LeftOut, crawl.RuleDry
		v.Reason = "other pages of the shape " + v.Shape + " brought nothing new; --keep-shape '" + v.Shape + "' copies them all"
	}
	return true, nil
}

func (c *Crawler) isKeptShape(t crawl.Task) bool {
	return slices.ContainsFunc(c.policy.Scope.KeepShapes, func(kept string) bool { return kept == t.Shape || glob.MatchAddress(kept, t.Key) })
}

// unusedByTools stands for a shape, in the report and for [Scope.KeepShapes].
const unusedByTools = "unused-icons"

// isTool reports whether a page is such as an editor, a log or a sign-in form, by the site's own word.
func (c *Crawler) isTool(t crawl.Task, page *crawl.Page) bool {
	robots := strings.ToLower(page.Robots)
	return t.MayBeTool && strings.Contains(robots, "noindex") && strings.Contains(robots, "nofollow") && !c.isKeptShape(t)
}

// holdBack moves a visit's links from Found to a Finding, for a later round.
func (c *Crawler) holdBack(ctx context.Context, result *Result) error {
	v := &result.Visit
	for i, t := range result.Found {
		choice := crawl.Choice{Round: v.Round, ForTool: (result.isTool || v.ForTool) && t.Role.Has(crawl.Resource|crawl.Guess) && !t.Role.Has(crawl.Chosen)}
		isIcon := t.InStyle && c.parts.Browser != nil && weburl.Split(t.Key).Ext() != ".css"
		if choice.ForTool && (isIcon || t.Role == crawl.Guess) {
			choice.IsCut, choice.Shape = true, unusedByTools
		}
		result.Found[i].Choice = choice
	}
	if !c.policy.Rounds || c.parts.Ask != nil || c.policy.OnlyAccepted || v.Recorded {
		return nil
	}
	f := &Finding{Number: v.Number, Key: v.Key}
	if result.page != nil || v.Number > 0 {
		if err := c.describe(ctx, f, result); err != nil {
			return err
		}
	}
	result.Found = slices.DeleteFunc(result.Found, func(t crawl.Task) bool {
		p := weburl.Split(t.Key)
		if !t.Role.IsLinkTo(p) || t.IsCut || t.Role.Has(crawl.Start) || c.inScope(t) != nil || c.refuseAct(t) != nil {
			return false
		}
		marked, _ := c.markOf(t)
		f.Links = append(f.Links, worth.Link[crawl.Task]{
			Task: t, Key: t.Key, Variant: int(t.Role), Depth: t.Depth, Label: t.Label, NoFollow: t.NoFollow, Choice: t.Chosen,
			IsWanted:   marked || v.Role.Has(crawl.Sitemap) || p.Scheme == "ftp" || t.Key == v.Twin,
			IsDownload: p.Query == "" && !crawl.MayBePage(p),
		})
		return true
	})
	if f.Links != nil || v.Number > 0 || result.page != nil && v.Role.IsPage() {
		result.Finding = f
	}
	return nil
}

// describe says in a finding what its visit brought.
func (c *Crawler) describe(ctx context.Context, f *Finding, result *Result) error {
	v, response, page := &result.Visit, result.Response, result.page
	hint := func(hint worth.Hints, holds bool) {
		if holds {
			f.Hints |= hint
		}
	}
	hint(worth.IsStart, v.Role.Has(crawl.Start))
	hint(worth.Redirects, v.Outcome == crawl.Redirected && v.Rule != crawl.RuleTwin)
	hint(worth.IsTwinOfParent, v.Rule == crawl.RuleTwin && v.Twin == weburl.Key(v.Via))
	switch {
	case response == nil || response.Digest == "" || f.Hints&worth.Redirects != 0:
	case page != nil && mediatype.IsPage(response.Type):
		var pictures []string
		for _, t := range result.Found {
			if p := weburl.Split(t.Key); t.Role == crawl.Resource && c.boundary.isHome(p) && isPicture(p) {
				pictures = append(pictures, t.Key)
			}
		}
		f.Text = worth.TextOf(v.Key, page.Lines, pictures)
		robots := strings.ToLower(page.Robots + " " + response.Header.Get("X-Robots-Tag"))
		hint(worth.NoIndex, strings.Contains(robots, "noindex") || v.Rule == crawl.RuleTwin)
		hint(worth.NoFollow, strings.Contains(robots, "nofollow"))
		hint(worth.AsksForText, page.AsksForText)
		hint(worth.IsFile, !strings.Contains(v.Key, "?") && response.Header.Get("Last-Modified")+response.Header.Get("ETag") != "")
	case response.Type == mediatype.Text && response.Size < maxReadText: // it may be a page's source, or a patch
		text, err := crawl.ReadBody(ctx, c.parts.Bodies, response.Digest)
		if err != nil {
			return err
		}
		f.Text = worth.TextOf(v.Key, strings.Split(string(text), "\n"), nil)
	case response.Type != mediatype.JSON && !strings.HasSuffix(response.Type, "xml") || response.IsAttachment(): // not a feed of the pages
		f.Text.Words = []uint32{weburl.Hash(response.Digest)}
	}
	return nil
}

const maxReadText = 1 << 20

func isPicture(p weburl.Parts) bool { return mediatype.IsImage(mediatype.ByExtension(p.Ext())) }

// twinOf returns the page that one with a query names as canonical, if that is indeed the same page. Many sites name a wrong one.
func (c *Crawler) twinOf(ctx context.Context, v *crawl.Visit, page *crawl.Page) (string, error) {
	canonical := crawl.Task{Key: weburl.Key(page.Canonical), URL: page.Canonical, Role: crawl.Linked, Via: v.URL}
	canonical.Act = actOf(canonical, false)
	if v.Number == 0 || v.IsNamed || page.Canonical == "" || canonical.Key == v.Key || !strings.Contains(v.Key, "?") {
		return "", nil
	}
	if refusal, err := c.admit(ctx, canonical); refusal != nil || err != nil {
		return "", err
	}
	if wasKept, err := c.wasKept(ctx, v.Key); wasKept || err != nil {
		return "", err
	}
	response, err := c.answer(ctx, canonical)
	if err != nil || response.Digest == "" || !mediatype.IsPage(response.Type) || response.Size > c.policy.Limits.WithDefaults().MaxParseSize {
		return "", err
	}
	content, err := crawl.ReadBody(ctx, c.parts.Bodies, response.Digest)
	if err != nil {
		return "", err
	}
	other, err := c.parts.Static.Load(ctx, crawl.Document{Response: response, Content: content, Role: crawl.Linked}, pageFetcher{c, canonical})
	if err != nil || weburl.Key(other.Canonical) != canonical.Key && other.Canonical != "" ||
		other.Title != page.Title || !worth.AreTwins(other.Lines, page.Lines) {
		return "", ctx.Err()
	}
	return canonical.Key, nil
}
