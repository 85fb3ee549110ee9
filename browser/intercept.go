package browser

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A page that asks for the same thing more often than this, nonces aside, is polling, and gets the last answer again.
const maxPolls = 2

// maxAskings is how often one load or action is answered about one thing. Timers do not come round so often.
const maxAskings = 250

type poll struct {
	count int
	last  *crawl.Response
}

// isCached reports whether a tab may keep something from page to page.
func isCached(kind network.ResourceType) bool {
	return kind == network.ResourceTypeImage || kind == network.ResourceTypeStylesheet ||
		kind == network.ResourceTypeScript || kind == network.ResourceTypeFont
}

// intercept decides about a request at once, and answers it in the background. It needs the tab's lock.
func (t *tab) intercept(e *fetch.EventRequestPaused) {
	l := t.load
	if l == nil {
		t.refuse(e, network.ErrorReasonAborted)
		return
	}
	if strings.HasPrefix(e.Request.URL, flash.Origin) {
		go t.answerForPlayer(e)
		return
	}
	inMain := e.FrameID == cdp.FrameID(t.main.target)
	req := requestOf(e)
	if e.ResourceType == network.ResourceTypeDocument {
		req.Role = crawl.Frame
		for _, w := range append(t.popups, t.main) {
			if e.FrameID == cdp.FrameID(w.target) {
				req.Role = crawl.Popup
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if req.From == "" {
		req.From = l.address
	}
	req.ByAction = l.exploring
	isNavigation := e.ResourceType == network.ResourceTypeDocument
	switch {
	case inMain && isNavigation && !l.committed && (!l.started || e.RedirectedRequestID != ""):
		l.started = true
		req.Role = crawl.Start
	case !l.started,
		l.action.isProbe,
		e.ResourceType == network.ResourceTypePing,
		e.ResourceType == network.ResourceTypeCSPViolationReport:
		t.refuse(e, network.ErrorReasonAborted)
		return
	case inMain && isNavigation: // the agent missed it
		if req.Method == "" {
			l.addLink(crawl.Link{URL: req.URL, Role: crawl.Linked})
		}
		t.answerNothing(e)
		return
	// Chrome asks for the icon by itself. The page does not.
	case e.ResourceType == network.ResourceTypeOther && weburl.Split(req.URL).Path == "/favicon.ico":
		t.answerNothing(e)
		return
	case req.Method == http.MethodOptions && req.Header.Get("Access-Control-Request-Method") != "":
		t.allowPreflight(e, req)
		return
	case l.isCount(req, e.ResourceType):
		place := placeOf(req.URL)
		req.IsCount = true
		req.Receipt = l.blank[place]
		l.counters[place] = true
	case l.repeats && l.exploring && !l.maySend(req):
		req.OnlyStored = true
	case isNavigation && req.Method != "", l.exploring && !l.maySend(req):
		l.noteWithheld(req)
		t.refuse(e, network.ErrorReasonBlockedByClient)
		return
	case req.Method == crawl.MethodSocket, req.Header.Get("Accept") == "text/event-stream":
		l.caveats = appendNew(l.caveats, crawl.Caveat{Kind: crawl.LiveStream, Subject: placeOf(req.URL)})
	case req.Method == http.MethodPost && !l.exploring && len(l.readings.atLoad[placeOf(req.URL)]) < maxNotes:
		l.readings.atLoad[placeOf(req.URL)] = append(l.readings.atLoad[placeOf(req.URL)], fieldsOf(req))
	}
	l.action.noteRequest(req)
	id := e.NetworkID
	if id == "" {
		id = network.RequestID(e.RequestID)
	}
	if l.isLooping(req) { // with no answer, it ends
		l.traffic.end(id)
		return
	}
	if e.ResourceType != network.ResourceTypeMedia {
		patience := 10 * t.options.PageTimeout
		if t.memory.isSlow(req.URL) {
			patience = 0
		}
		l.traffic.wait(id, req.URL, patience)
		l.traffic.open[id].isQueued = true
	}
	go func() {
		l.answer(id, e, req)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.traffic.answered(id)
	}()
}

// isLooping reports whether a script asks for one thing again and again, each time as soon as it has the answer.
// It needs the lock.
func (l *load) isLooping(req crawl.Request) bool {
	if !req.Role.Has(crawl.Data) {
		return false
	}
	if req.Method != "" && l.unreachable[placeOf(req.URL)] > maxPolls { // each try has a new time in its body
		return true
	}
	steady := match.Steady(weburl.ParseRequestKey(req.Key()), req.Body, l.tab.today())
	if l.action.asked == nil {
		l.action.asked = map[string]int{}
	}
	l.action.asked[steady]++
	return l.action.asked[steady] > maxAskings
}

// noteWithheld needs the lock.
func (l *load) noteWithheld(req crawl.Request) {
	caveat := crawl.Caveat{Kind: crawl.Withheld, Subject: placeOf(req.URL), Detail: cmp.Or(req.Method, http.MethodGet)}
	if act := l.actOfRequest(req); act != "" && req.Method == "" {
		caveat = crawl.Caveat{Kind: crawl.LeftAlone, Subject: placeOf(req.URL), Detail: string(act)}
	}
	l.caveats = appendNew(l.caveats, caveat)
	l.action.withheld = true
}

func requestOf(e *fetch.EventRequestPaused) crawl.Request {
	req := crawl.Request{URL: e.Request.URL, Header: http.Header{}, Role: crawl.Resource}
	if address, ok := weburl.Parse(req.URL); ok { // drops a user name and password
		req.URL = address
	}
	if e.Request.Method != http.MethodGet {
		req.Method = e.Request.Method
	}
	for name, value := range e.Request.Headers {
		req.Header.Set(name, fmt.Sprint(value))
	}
	for _, entry := range e.Request.PostDataEntries {
		req.Body = append(req.Body, entry.Bytes...)
	}
	req.From = req.Header.Get("Referer")
	switch {
	case e.ResourceType == network.ResourceTypeXHR || e.ResourceType == network.ResourceTypeFetch:
		req.Role = crawl.Data
	// Modules are always fetched with CORS.
	case e.ResourceType == network.ResourceTypeScript && req.Header.Get("Origin") != "":
		req.Role |= crawl.Module
	}
	return req
}

func (t *tab) refuse(e *fetch.EventRequestPaused, reason network.ErrorReason) {
	send(t.root, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: reason})
}

// answerNothing answers 204 No Content, which cancels a navigation.
func (t *tab) answerNothing(e *fetch.EventRequestPaused) {
	params := fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: http.StatusNoContent}
	send(t.root, fetch.FulfillRequest, params)
}

// allowPreflight agrees to a CORS preflight. The request that follows is judged on its own, and its answer still has to
// allow the page.
func (t *tab) allowPreflight(e *fetch.EventRequestPaused, req crawl.Request) {
	headers := []*fetch.HeaderEntry{
		{Name: "Access-Control-Allow-Origin", Value: req.Header.Get("Origin")},
		{Name: "Access-Control-Allow-Credentials", Value: "true"},
		{Name: "Access-Control-Allow-Methods", Value: req.Header.Get("Access-Control-Request-Method")},
		{Name: "Access-Control-Allow-Headers", Value: req.Header.Get("Access-Control-Request-Headers")},
	}
	send(t.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: e.RequestID, ResponseCode: http.StatusNoContent, ResponseHeaders: headers,
	})
}

func (l *load) answer(id network.RequestID, e *fetch.EventRequestPaused, req crawl.Request) {
	response, err := l.fetch(id, e, req)
	if response != nil && response.Failure != nil && response.Former != nil {
		response = response.Former
	}
	var part bodyPart
	if err == nil {
		part, err = partOf(l.ctx, l.fetcher, response, req.Header.Get("Range"))
	}
	if err != nil || response.Failure != nil {
		l.mu.Lock()
		l.failed = appendNew(l.failed, req.URL)
		if err == nil && response.Status == 0 {
			l.unreachable[placeOf(req.URL)]++
		}
		l.mu.Unlock()
	}
	if err != nil || response.Failure != nil && response.Status < 400 {
		l.tab.refuse(e, network.ErrorReasonFailed)
		return
	}
	// Chrome's PDF viewer never finishes loading.
	if e.ResourceType == network.ResourceTypeDocument && response.Type == "application/pdf" {
		l.tab.answerNothing(e)
		return
	}
	if req.Method == http.MethodPost {
		l.mu.Lock()
		l.readings.noteAnswer(part.body)
		l.mu.Unlock()
	}
	if response.Failure == nil && response.Location == "" && part.contentRange == "" {
		l.noteAnswer(req.URL, response, part.body)
	}
	l.shareCookies()
	cacheable := isCached(e.ResourceType) && response.Digest != ""
	send(l.tab.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: e.RequestID, ResponseCode: int64(part.status), ResponsePhrase: "OK",
		ResponseHeaders: headersFor(response, part.contentRange, cacheable), Body: part.body,
	})
}

// fetch asks the fetcher, and records the request as one of the page's links.
func (l *load) fetch(id network.RequestID, e *fetch.EventRequestPaused, req crawl.Request) (*crawl.Response, error) {
	key := req.Key()
	steady := match.Steady(weburl.ParseRequestKey(key), req.Body, l.tab.today())
	l.mu.Lock()
	l.steady[key] = steady
	p := l.polls[steady]
	l.mu.Unlock()
	link := crawl.Link{URL: req.URL, Role: req.Role, Key: key}
	ctx := l.lasting
	if req.Role.Has(crawl.Data) {
		ctx = l.ctx
	} else if !req.Role.Has(crawl.Start) {
		l.record(link) // now, since a large file may still be on its way when the page is done
	}
	if p.count >= maxPolls && !req.IsCount { // the crawl would ask the server for a count that has no answer
		return p.last, nil
	}
	response, err := l.fetcher.Fetch(l.watchPacing(ctx, id), req)
	if req.OnlyStored && err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.noteWithheld(req)
		return nil, err
	}
	if _, refused := errors.AsType[*crawl.Failure](err); req.Role.Has(crawl.Start) || err != nil && !refused {
		return response, err
	}
	if good := response.Good(); good != nil {
		link.Digest = good.Digest
		l.tab.memory.noteCached(link)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if good := response.Good(); good != nil && good.Type == mediatype.Script && !req.Role.Has(crawl.Data) &&
		(e.ResourceType == network.ResourceTypeOther || l.workers[req.From]) {
		link.Role |= crawl.Worker
		l.workers[req.URL] = true
	}
	l.addLink(link)
	if err == nil && response.Failure != nil && response.Former == nil {
		l.discount(link)
	}
	if err == nil {
		l.polls[steady] = poll{l.polls[steady].count + 1, response}
	}
	return response, err
}
