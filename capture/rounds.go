package capture

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/frontier"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// This file divides the crawl into rounds. Package frontier chooses the rounds of links.
// When no link is left, package explore chooses the rounds of exploring.

// A Lesson is what a visit tells [Crawler.NextRound].
type Lesson struct {
	Links    *frontier.Page[crawl.Task] `json:"links,omitempty"`
	Controls *explore.Lesson            `json:"controls,omitempty"`
}

// NextRound takes the lessons of all the visits of a round, and returns the tasks of the next, or none at the end.
// It must not be called concurrently.
func (c *Crawler) NextRound(lessons []Lesson) []crawl.Task {
	c.learn(lessons)
	if tasks := c.nextLinks(); tasks != nil {
		return tasks
	}
	return c.nextOutings()
}

// learn ends a round.
func (c *Crawler) learn(lessons []Lesson) {
	var controls []explore.Lesson
	for _, lesson := range lessons {
		if lesson.Links != nil {
			c.unread = append(c.unread, *lesson.Links)
		}
		if lesson.Controls != nil {
			controls = append(controls, *lesson.Controls)
		}
	}
	c.site.Learn(controls)
	c.round++
}

func (c *Crawler) nextLinks() (tasks []crawl.Task) {
	if c.frontier == nil {
		c.frontier = frontier.New[crawl.Task]()
	}
	lessons := c.unread
	c.unread = nil
	for _, pick := range c.frontier.Next(lessons) {
		pick.Task.Choice = crawl.Choice{
			Round:   c.round,
			Number:  pick.Number,
			Shape:   pick.Shape,
			IsNamed: pick.IsNamed,
			IsCut:   pick.IsCut,
			Twin:    pick.Twin,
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
	default:
		v.Outcome, v.Rule = crawl.LeftOut, crawl.RuleDry
		v.Reason = "other pages of the shape " + v.Shape + " brought nothing new; " +
			"--keep-shape '" + v.Shape + "' copies them all"
	}
	return true, nil
}

func (c *Crawler) isKeptShape(t crawl.Task) bool {
	covers := func(kept string) bool { return kept == t.Shape || glob.MatchAddress(kept, t.Key) }
	return slices.ContainsFunc(c.policy.Scope.KeepShapes, covers)
}

// holdBack moves a visit's links from Found to a Lesson, for a later round.
func (c *Crawler) holdBack(result *Result) {
	v := &result.Visit
	for i := range result.Found {
		result.Found[i].Choice = crawl.Choice{Round: v.Round}
	}
	if c.policy.Shares && v.Role == crawl.Resource && v.Outcome == crawl.Saved {
		// That a control loads it too is no news, as with a font that a style sheet names.
		saved := explore.FactsOf(crawl.Link{URL: v.URL, Role: v.Role, Key: v.Key})
		result.controls = &explore.Lesson{Facts: saved}
	}
	if result.controls != nil {
		result.Lesson = &Lesson{Controls: result.controls}
	}
	if !c.policy.Rounds || c.parts.Ask != nil || c.policy.OnlyAccepted || v.Recorded {
		return
	}
	lesson := &frontier.Page[crawl.Task]{
		Number: v.Number, Key: v.Key, IsStart: v.Role.Has(crawl.Start), Redirects: v.Outcome == crawl.Redirected,
	}
	isPage := result.page != nil && mediatype.IsPage(result.Response.Type)
	switch response := result.Response; {
	case response == nil || response.Digest == "" || lesson.Redirects:
	case isPage:
		lesson.Content = frontier.ContentOf(c.textOf(result))
		if !v.Scripted {
			lesson.Content.Source = weburl.Hash(response.Digest)
		}
		lesson.IsFile = isFile(v.Key, response)
	case !v.NoFollow: // a feed has only what the pages have
		lesson.Content.Files = []uint32{weburl.Hash(response.Digest)}
	}
	result.Found = slices.DeleteFunc(result.Found, func(t crawl.Task) bool {
		if !c.waitsForRound(t) {
			return false
		}
		isMarked, _ := c.markOf(t)
		lesson.Links = append(lesson.Links, frontier.Link[crawl.Task]{
			Task: t, Key: t.Key, Variant: int(t.Role), Depth: t.Depth, Label: t.Label, NoFollow: t.NoFollow,
			IsRevealed: t.IsRevealed,
			IsWanted:   isMarked || v.Role.Has(crawl.Sitemap) || strings.HasPrefix(t.Key, "ftp:") || t.Key == v.Twin,
		})
		return true
	})
	if lesson.Links != nil || v.Number > 0 || isPage && v.Role.IsPage() {
		result.Lesson = &Lesson{Links: lesson, Controls: result.controls}
	}
}

// waitsForRound reports whether the frontier decides about a task. A download is never cut, and may not last.
func (c *Crawler) waitsForRound(t crawl.Task) bool {
	p := weburl.Split(t.Key)
	if !t.Role.IsLinkTo(p) || t.Role.Has(crawl.Start) || isDownload(p) && !frontier.IsTool(t.Key) {
		return false
	}
	return c.inScope(t) == nil && c.refuseAct(t) == nil
}

var signature = regexp.MustCompile(`(?i)[?&](x-amz-|x-goog-)?(expires|signature|sig|hmac)=`)

// isDownload goes by the address. With a query, the name of a text such as notes.txt may be that of a page about it.
func isDownload(p weburl.Parts) bool {
	if p.Query == "" {
		return !crawl.MayBePage(p)
	}
	return !crawl.MayBePage(p) && !mediatype.IsText(mediatype.ByExtension(p.Ext())) || signature.MatchString(p.Query)
}

// isFile reports whether a page lies on the server's disk. One that is made anew has no date, or that of this moment.
func isFile(key string, r *crawl.Response) bool {
	modified, err := http.ParseTime(r.Header.Get("Last-Modified"))
	return err == nil && !strings.Contains(key, "?") && r.Time.Sub(modified) > time.Minute
}

// textOf returns what a visited page holds.
func (c *Crawler) textOf(result *Result) frontier.Text {
	text := frontier.Text{Key: result.Visit.Key, Lines: result.page.Lines}
	for _, t := range result.Found {
		p := weburl.Split(t.Key)
		switch named := mediatype.ByExtension(p.Ext()); {
		case t.Role.Has(crawl.Linked) && !isDownload(p):
			text.Links = append(text.Links, t.Key)
			text.Labels = append(text.Labels, t.Label)
		case !t.Role.Has(crawl.Linked|crawl.Resource|crawl.Frame) || named == mediatype.Script ||
			named == mediatype.CSS:
		case p.Ext() == ".ics": // a calendar offers one for every month, however empty
		case t.Role.Has(crawl.Frame):
			text.Files = append(text.Files, weburl.Settings(t.Key)...)
		case p.Query == "" || c.boundary.isHome(p): // and not another site's counter
			text.Files = append(text.Files, t.Key)
		}
	}
	return text
}
