package capture

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/thirdparty"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// actOf returns what asking for a task would do on the server, going by its address and label.
// What a page's own script asks for is the browser's to judge, since only it knows whether we caused that.
func actOf(t crawl.Task, isListed bool) acts.Kind {
	switch {
	case t.Role.Has(crawl.Start | crawl.Data | crawl.Action | crawl.Sitemap):
		return ""
	case t.Role.Has(crawl.Linked | crawl.Popup | crawl.Chosen):
		return acts.OfLink(acts.Link{URL: t.URL, Label: t.Label, From: t.Via, IsListed: isListed})
	}
	return acts.OfRequest(t.URL)
}

// markActs sets the Act of a document's tasks. shown has, by key, what the document itself shows to be an act.
func (c *Crawler) markActs(from crawl.Task, tasks []crawl.Task, shown map[string]acts.Kind) {
	for i, t := range tasks {
		kind := t.Act
		if t.Role.Has(crawl.Linked | crawl.Popup | crawl.Guess) {
			kind = cmp.Or(kind, shown[t.Key])
		}
		// Only a browser sees a listener's question, and only on a page that it has loaded. Once "Archive" has asked
		// at /notes/3/x, it is taken to ask at /notes/4/x too.
		p := weburl.Split(t.URL)
		if t.Label != "" && t.Role == crawl.Linked && strings.ContainsAny(p.Path+p.Query, "0123456789") {
			alike := t.Label + " " + strings.Join(strings.FieldsFunc(t.Key, unicode.IsDigit), "0")
			if kind == acts.Confirmed {
				c.confirmed.Store(alike, true)
			} else if _, asks := c.confirmed.Load(alike); asks {
				kind = acts.Confirmed
			}
		}
		if kind != "" && acts.OnlyShows(t.URL) {
			kind = ""
		}
		tasks[i].Act = cmp.Or(actOf(t, from.Role.Has(crawl.Sitemap)), kind)
	}
}

// refuseAct returns why a task is left alone, or nil if it does nothing or the user has allowed what it does.
func (c *Crawler) refuseAct(t crawl.Task) *crawl.Failure {
	if t.Recorded && t.Act == "" { // it may come from the recording itself, and not from a page
		t.Act = actOf(t, false)
	}
	if t.Act == "" || acts.Allowed(c.policy.Scope.AllowActs).Has(t.Act, t.URL) {
		return nil
	}
	return crawl.LeaveOut(crawl.RuleUnsafe, "%s", t.Act.Reason())
}

// redirected returns the task for a redirect's target.
func redirected(t crawl.Task, target string) crawl.Task {
	t.Via = t.URL
	t.URL = target
	t.Key = weburl.Key(target)
	t.Act = ""
	// A manual may redirect /logout to /logout/.
	if !t.Role.Has(crawl.Start|crawl.Data) && acts.OfRequest(t.Via) == "" {
		t.Act = acts.OfRequest(target)
	}
	return t
}

// blankGIF is a picture of one clear dot.
const blankGIF = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff!\xf9\x04\x01\x00\x00\x00\x00" +
	",\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"

// isCount reports whether a request would only count in visitor statistics, track, or fetch an advert. last is its last
// answer, or nil.
func (c *Crawler) isCount(req crawl.Request, last *crawl.Response) bool {
	if p := weburl.Split(req.URL); thirdparty.Tracks(p.Hostname()) && !c.boundary.isOurs(p) && !req.IsCount {
		return !c.policy.Scope.KeepTrackers && !req.Role.LeadsToPage(p)
	}
	counts := req.IsCount || last != nil && last.Uncounted || !req.Role.IsPage() && acts.IsKnownCounter(req.URL)
	return counts && !acts.Allowed(c.policy.Scope.AllowActs).Has(acts.Statistics, req.URL)
}

// answerCount stands in for a counter. The page gets an empty answer, here and in the copy, and so works as it would.
func (c *Crawler) answerCount(ctx context.Context, req crawl.Request, good *crawl.Response) (*crawl.Response, error) {
	if good != nil && c.parts.Bodies.Intact(ctx, good.Digest) {
		again := *good
		again.Change = crawl.Unchanged
		again.Uncounted = true
		again.Epoch = c.policy.Epoch
		return &again, nil
	}
	response := &crawl.Response{
		URL: req.URL, Method: req.Method, RequestType: req.Header.Get("Content-Type"), RequestBody: req.Body,
		Status: http.StatusOK, Time: time.Now(), Uncounted: true, Epoch: c.policy.Epoch,
	}
	// With the same answer to each, the copy can tell that a visitor's number does not matter.
	if r := req.Receipt; r != nil {
		response.Status = r.Status
		response.Header = r.Header
		response.Type = r.Type
		response.Digest, response.Size = r.Digest, r.Size
		return response, nil
	}
	mediaType, body := emptyAnswerTo(req)
	header := http.Header{"Content-Type": {mediaType}}
	if origin := req.Header.Get("Origin"); origin != "" {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
	}
	digest, err := crawl.PutBody(ctx, c.parts.Bodies, []byte(body))
	response.Header = header
	response.Type = mediaType
	response.Digest = digest
	response.Size = int64(len(body))
	return response, err
}

func emptyAnswerTo(req crawl.Request) (mediaType, body string) {
	isScript := mediatype.ByExtension(weburl.Split(req.URL).Ext()) == mediatype.Script
	switch {
	case req.Role.Has(crawl.Data):
		return mediatype.JSON, "{}"
	case req.Role.Has(crawl.Frame):
		return mediatype.HTML, ""
	case !isScript && (req.Header == nil || strings.HasPrefix(req.Header.Get("Accept"), "image/")):
		return "image/gif", blankGIF
	}
	return mediatype.Script, ""
}
