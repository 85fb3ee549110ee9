package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	chrome "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Recorder answers a person's requests, and is told what they do. Windows are named by opaque IDs.
// The calls besides those of Fetcher come from one goroutine, and hold up the browser.
type Recorder interface {
	crawl.Fetcher
	// Arrive says that a window shows a new page, and Resume that recording goes on in one. opener is set for a popup.
	Arrive(window, address, opener string)
	Resume(window, address, opener string)
	Step(window string, step crawl.Control)
	// Secret gives what a password field now holds, before any request that could carry it.
	// Without a field it says that the window's fields hold nothing any more.
	Secret(window, field, value string)
	Pause(paused bool)
}

// The recorder's script runs in a world of its own, so that a page can neither break it nor call us in its name.
const (
	recorderWorld   = "sitekeep"
	recorderBinding = "__sitekeepTell"
)

var recordingFlags = []string{
	// Each page is to be asked for when it is shown, and at the address that the person gave.
	"--disable-features=MacAppCodeSignClone,BackForwardCache,Prerender2,HttpsUpgrades," +
		"HttpsFirstBalancedModeAutoEnable,LocalNetworkAccessChecks",
}

// Record opens an address in a visible browser with an empty profile, and has a recorder answer all that it asks for,
// except WebSockets. It returns once the person closes the last window, or done is closed.
// Of options it uses Path and Jar, which then has the cookies that the browser had.
func Record(ctx context.Context, options Options, address string, recorder Recorder, done <-chan struct{}) error {
	v, err := startVisible(options.Path, recordingFlags...)
	if err != nil {
		return err
	}
	requests, cancel := context.WithCancel(ctx)
	r := &recording{
		ctx: requests, root: v.root, jar: options.Jar, recorder: recorder, windows: map[target.SessionID]*shownWindow{},
		script: recorderBundle,
	}
	go v.root.conn.serve(r.handle)
	send(v.root, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}})
	send(v.root, chrome.SetDownloadBehavior, chrome.SetDownloadBehaviorParams{Behavior: "deny"})
	send(v.root, target.SetAutoAttach, autoAttach("page"))
	r.cookies.share(ctx, r.root, r.jar, startTimeout)
	visit, err := v.show(ctx, address, done)
	v.process.stop()
	<-v.root.conn.closed
	cancel()
	r.answering.Wait()
	for _, c := range visit.Cookies { // those that scripts set are not in the jar yet
		line := c.Name + "=" + c.Value + "; Path=" + c.Path
		if strings.HasPrefix(c.Domain, ".") {
			line += "; Domain=" + c.Domain
		}
		if c.Secure {
			line += "; Secure"
		}
		if c.HttpOnly {
			line += "; HttpOnly"
		}
		options.Jar.Set("https://"+strings.TrimPrefix(c.Domain, ".")+"/", line)
	}
	return err
}

// A recording is a visible browser's state. Only the goroutine that handles its events changes it.
type recording struct {
	ctx       context.Context
	root      session
	jar       Jar
	recorder  Recorder
	script    string
	cookies   cookieSync
	answering sync.WaitGroup

	paused  bool
	windows map[target.SessionID]*shownWindow // by their own sessions and those of their frames
}

type shownWindow struct {
	session         session
	target          target.ID
	address, opener string
	badge           runtime.ExecutionContextID
}

func (r *recording) handle(message *cdproto.Message) {
	from, w := session{r.root.conn, message.SessionID}, r.windows[message.SessionID]
	on(message, target.AttachedToTarget, func(e *target.EventAttachedToTarget) { r.attach(w, e) })
	on(message, target.DetachedFromTarget, func(e *target.EventDetachedFromTarget) {
		if gone := r.windows[e.SessionID]; gone != nil && gone.session.id == e.SessionID {
			r.recorder.Arrive(string(gone.target), "", "")
		}
		delete(r.windows, e.SessionID)
	})
	on(message, fetch.RequestPaused, r.intercept)
	if w == nil {
		return
	}
	if recorder, ok := r.recorder.(StorageRecorder); ok {
		watchStorage(message, recorder)
	}
	on(message, page.FrameNavigated, func(e *page.EventFrameNavigated) {
		if e.Frame.ID == cdp.FrameID(w.target) {
			w.address = e.Frame.URL + e.Frame.URLFragment
			r.recorder.Arrive(string(w.target), w.address, w.opener)
		}
	})
	on(message, runtime.BindingCalled, func(e *runtime.EventBindingCalled) { r.hear(from, w, e) })
}

func (r *recording) attach(w *shownWindow, e *target.EventAttachedToTarget) {
	s := session{r.root.conn, e.SessionID}
	if e.TargetInfo.Type == "page" {
		w = &shownWindow{session: s, target: e.TargetInfo.TargetID}
		if opener := r.windowOf(e.TargetInfo.OpenerID); opener != nil && e.TargetInfo.CanAccessOpener {
			w.opener, _ = weburl.Parse(weburl.WithoutFragment(opener.address))
		}
	}
	r.windows[s.id] = w
	send(s, page.Enable, page.EnableParams{})
	send(s, runtime.Enable, cdp.Empty{})
	send(s, domstorage.Enable, cdp.Empty{})
	send(s, runtime.AddBinding, runtime.AddBindingParams{Name: recorderBinding, ExecutionContextName: recorderWorld})
	send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: r.script, WorldName: recorderWorld, RunImmediately: new(true),
	})
	unbuffered := network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0))}
	send(s, network.Enable, unbuffered)
	send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	send(s, target.SetAutoAttach, autoAttach("iframe", "worker"))
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (r *recording) windowOf(id target.ID) *shownWindow {
	for _, w := range r.windows {
		if w != nil && w.target == id {
			return w
		}
	}
	return nil
}

// hear takes a message of recorder/steps.js or recorder/badge.js.
func (r *recording) hear(from session, w *shownWindow, e *runtime.EventBindingCalled) {
	var told struct {
		Step          *crawl.Control
		Secret        *struct{ Field, Value string }
		Badge, Toggle bool
	}
	switch id := string(w.target); {
	case json.Unmarshal([]byte(e.Payload), &told) != nil:
	case told.Step != nil:
		r.recorder.Step(id, *told.Step)
	case told.Secret != nil:
		r.recorder.Secret(id, told.Secret.Field, told.Secret.Value)
	case told.Badge && from == w.session:
		w.badge = e.ExecutionContextID
		r.showState(w)
	case told.Toggle:
		r.paused = !r.paused
		r.recorder.Pause(r.paused)
		for id, w := range r.windows {
			if w == nil || w.session.id != id {
				continue
			}
			r.showState(w)
			if !r.paused {
				r.recorder.Resume(string(w.target), w.address, w.opener)
			}
		}
	}
}

func (r *recording) showState(w *shownWindow) {
	params := runtime.EvaluateParams{Expression: fmt.Sprintf("showPaused(%t)", r.paused), ContextID: w.badge}
	send(w.session, runtime.Evaluate, params)
}

func (r *recording) intercept(e *fetch.EventRequestPaused) {
	req, isNavigation := requestOf(e), e.ResourceType == network.ResourceTypeDocument
	switch w := r.windowOf(target.ID(e.FrameID)); {
	case isNavigation && w == nil:
		req.Role = crawl.Frame
	case isNavigation && w.opener != "":
		req.Role, req.From = crawl.Popup, w.opener
	case isNavigation:
		req.Role = crawl.Linked
	case e.ResourceType == network.ResourceTypeOther && weburl.Split(req.URL).Path == "/favicon.ico",
		e.ResourceType == network.ResourceTypePing, e.ResourceType == network.ResourceTypeCSPViolationReport:
		params := fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: http.StatusNoContent}
		send(r.root, fetch.FulfillRequest, params)
		return
	}
	r.answering.Go(func() {
		// A keystroke and a request reach us by different ways, and the request must not come first.
		if req.Method != "" || weburl.Split(req.URL).Query != "" {
			pause(r.ctx, keystrokeLead)
		}
		response, err := r.recorder.Fetch(r.ctx, req)
		var part bodyPart
		if err == nil && response.Status == 0 {
			err = response.Failure
		} else if err == nil {
			part, err = partOf(r.ctx, r.recorder, response, req.Header.Get("Range"))
		}
		r.cookies.share(r.ctx, r.root, r.jar, startTimeout)
		r.answer(e, response, part, err)
	})
}

func (r *recording) answer(e *fetch.EventRequestPaused, response *crawl.Response, part bodyPart, err error) {
	switch {
	case err == nil:
	case e.ResourceType != network.ResourceTypeDocument:
		params := fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonFailed}
		send(r.root, fetch.FailRequest, params)
		return
	case errors.Is(err, errTooLarge): // a download, which is stored all the same
		part.status = http.StatusNoContent
	default:
		response = &crawl.Response{Type: "text/html", Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
		part = bodyPart{status: http.StatusBadGateway,
			body: []byte("<p>sitekeep could not get this page: " + html.EscapeString(err.Error()))}
	}
	headers := headersFor(response, part.contentRange, false)
	if refresh := response.Header.Get("Refresh"); refresh != "" {
		headers = append(headers, &fetch.HeaderEntry{Name: "Refresh", Value: refresh})
	}
	send(r.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID:       e.RequestID,
		ResponseCode:    int64(part.status),
		ResponsePhrase:  cmp.Or(http.StatusText(part.status), "OK"),
		ResponseHeaders: headers,
		Body:            part.body,
	})
}

const keystrokeLead = 50 * time.Millisecond

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
