package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// errStuck means that the page before would not leave, which is no fault of this one.
var errStuck = errors.New("the browser would not open the page")

// A load is the state of one page while it is open in a tab.
type load struct {
	tab     *tab
	address string
	fetcher crawl.Fetcher
	allowed acts.Allowed
	known   func(crawl.Fact) bool // see [crawl.Document.Knows]
	repeats bool                  // it takes a person's path, whose requests may have recorded answers
	jar     Jar                   // nil for a visitor without cookies
	// lasting outlives the load: a download that a page began is not dropped, since the crawl wants it too.
	lasting, ctx context.Context
	abort        context.CancelCauseFunc

	preset crawl.Preset
	source []byte // of the page, if it is at hand
	// adapts says that its preset is yet to be found. With answersBanner, that may take a click.
	adapts, answersBanner bool
	sparesFlash           bool // see [crawl.Page.SparesFlash]

	// beforeLoadingAgain, if not nil, is called while the main window still has its document.
	beforeLoadingAgain func() error

	deaf map[target.SessionID]bool // see awaitWorkers

	mu          sync.Mutex
	started     bool // whether the page's own request has come; any before it is from the page before
	committed   bool
	exploring   bool
	isAgain     bool // the page has been loaded before
	wantsReload bool
	action      action // the one under way
	typedTexts  []string
	typedNames  map[string]bool // the parameters that our typing has filled
	facts       map[crawl.Fact]bool
	newsCount   int
	wall        *crawl.Wall
	readings    readings
	blocking    map[string]bool // the addresses of what a script read with no chance to wait
	taken       map[string]bool // the addresses of what scripts took in; see [crawl.Link.IsTaken]
	ledTo       map[string]bool // the pages that scripts have led to, with their parameters in order
	traffic     traffic
	links       []crawl.Link
	linkAt      map[linkID]int
	polls       map[string]poll            // by steady key
	steady      map[string]string          // the steady key of each key that was asked for
	answers     map[string]bool            // each place with each digest that it gave
	workers     map[string]bool            // the addresses of scripts that run in one
	confirmed   map[string]bool            // the addresses of links that need a confirmation
	blank       map[string]*crawl.Response // by place, an answer if all showed nothing, and otherwise nil
	counters    map[string]bool            // the places of visitor statistics
	unreachable map[string]int             // how often each place has given no answer at all
	errors      []string
	failed      []string
	caveats     []crawl.Caveat
}

type linkID struct {
	key  string
	role crawl.Role
}

// Bounds on what one page can make us hold.
const (
	maxLinks = 20000
	maxNotes = 50
)

// open navigates to an address, lets the page settle, runs the user's script and calls use.
func (t *tab) open(ctx context.Context, l *load, use func(*load) error) error {
	l.tab = t
	l.lasting = ctx
	l.started = !strings.HasPrefix(l.address, "http")
	l.traffic = newTraffic()
	l.linkAt = map[linkID]int{}
	l.polls = map[string]poll{}
	l.workers = map[string]bool{}
	l.answers = map[string]bool{}
	l.steady = map[string]string{}
	l.blocking = map[string]bool{}
	l.taken = map[string]bool{}
	l.ledTo = map[string]bool{inOrder(l.address): true}
	l.readings.atLoad = map[string][]match.Fields{}
	l.confirmed = map[string]bool{}
	l.blank = map[string]*crawl.Response{}
	l.counters = map[string]bool{}
	l.typedNames = map[string]bool{}
	l.facts = map[crawl.Fact]bool{}
	l.deaf = map[target.SessionID]bool{}
	l.unreachable = map[string]int{}
	l.ctx, l.abort = context.WithCancelCause(ctx)
	defer l.abort(nil)
	go l.watchMemory()
	t.mu.Lock()
	t.load = l
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		t.load = nil
		t.mu.Unlock()
		t.closePopups()
	}()
	if err := t.setPrelude(l.ctx, l.preset); err != nil {
		return err
	}
	if err := l.visit(); err != nil {
		return err
	}
	return use(l)
}

// visit loads the page as a first-time visitor gets it, and runs the user's script.
func (l *load) visit() error {
	if err := l.arriveAndSettle(); err != nil {
		return err
	}
	err := l.followReloads()
	if err == nil && l.adapts {
		l.adapts = false
		err = l.adapt()
	}
	if err != nil || l.tab.options.Script == "" {
		return err
	}
	if err := l.tab.ask(l.ctx, l.tab.main.top(), nil, "run", l.tab.options.Script); isLocal(err) {
		l.note(crawl.ScriptFailed, "", err)
	} else if err != nil {
		return err
	}
	_, err = l.settle()
	return err
}

func (l *load) arriveAndSettle() error {
	if err := l.navigate(weburl.WithoutFragment(l.address)); err != nil {
		return err
	}
	_, err := l.settle()
	return err
}

func (l *load) navigate(address string) error {
	ctx, cancel := context.WithTimeoutCause(l.ctx, l.tab.options.PageTimeout, errStuck)
	defer cancel()
	if err := l.tab.main.awaitDrawing(ctx); err != nil {
		return err
	}
	l.shareCookies()
	result, err := cdp.Call(ctx, l.tab.main.session, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && result.ErrorText != "" {
		err = fmt.Errorf("the browser would not show it: %s", result.ErrorText)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.committed = true
	return err
}

// observe follows the requests that the renderer makes, which it reports in order with the results of our scripts.
func (l *load) observe(message *cdproto.Message, inMain, inWorker bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	on(message, requestWillBeSent, func(e *requestEvent) {
		if e.Type == network.ResourceTypeMedia || e.Type == network.ResourceTypePing ||
			strings.HasPrefix(e.Request.URL, "data:") {
			return
		}
		l.traffic.expect(e.RequestID, e.Request.URL)
		if strings.HasPrefix(e.Request.URL, flash.Origin) {
			return
		}
		// A worker that was made from a blob sends no Referer, so its scripts are noted here.
		if inWorker && e.Type != network.ResourceTypeXHR && e.Type != network.ResourceTypeFetch {
			l.workers[e.Request.URL] = true
		}
		// What the tab still holds from an earlier page is not asked for again, but this page needs it too.
		if isCached(e.Type) && strings.HasPrefix(e.Request.URL, "http") && l.started && !l.action.isProbe &&
			(!l.exploring || l.actOfRequest(crawl.Request{URL: e.Request.URL}) == "") {
			key := weburl.Key(e.Request.URL)
			l.action.noteRequest(crawl.Request{URL: e.Request.URL})
			held := l.tab.memory.cachedAt(key)
			l.addLink(crawl.Link{URL: e.Request.URL, Role: crawl.Resource, Key: key, Digest: held.digest})
			if held.module != 0 {
				role := crawl.Resource | held.module
				l.addLink(crawl.Link{URL: e.Request.URL, Role: role, Key: key, Digest: held.digest})
			}
		}
	})
	on(message, loadingFinished, func(e *requestEvent) { l.traffic.end(e.RequestID) })
	// Chrome never reports the end of a body that a script does not read. The agent watches those that are read.
	on(message, responseReceived, func(e *requestEvent) {
		if e.Type == network.ResourceTypeFetch && !inWorker {
			l.traffic.end(e.RequestID)
		}
	})
	on(message, loadingFailed, func(e *requestEvent) {
		if address := l.traffic.end(e.RequestID); address != "" && !e.Canceled && inMain {
			l.failed = appendNew(l.failed, address)
		}
	})
	on(message, runtime.ExceptionThrown, func(e *runtime.EventExceptionThrown) {
		if inMain && l.started {
			l.errors = appendNew(l.errors, describe(e.ExceptionDetails))
		}
	})
}

// requestEvent is the little that we need of the Network events, which are large and many.
type requestEvent struct {
	RequestID network.RequestID    `json:"requestId"`
	Type      network.ResourceType `json:"type"`
	Canceled  bool                 `json:"canceled"`
	Request   struct {
		URL string `json:"url"`
	} `json:"request"`
}

var (
	requestWillBeSent = cdp.Event[requestEvent]{Method: network.RequestWillBeSent.Method}
	responseReceived  = cdp.Event[requestEvent]{Method: network.ResponseReceived.Method}
	loadingFinished   = cdp.Event[requestEvent]{Method: network.LoadingFinished.Method}
	loadingFailed     = cdp.Event[requestEvent]{Method: network.LoadingFailed.Method}
)

func appendNew[T comparable](list []T, item T) []T {
	if len(list) >= maxNotes || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// addLink needs the lock.
func (l *load) addLink(link crawl.Link) {
	link = l.untyped(link)
	id := linkID{weburl.Key(link.URL) + link.Key, link.Role}
	steady := cmp.Or(l.steady[link.Key], steadyOf(link.URL))
	if i, known := l.linkAt[id]; known {
		if link.Digest != "" {
			l.links[i].Digest = link.Digest
		}
		return
	}
	if link.Role == crawl.Linked {
		isTwin := l.ledTo[inOrder(link.URL)]
		l.ledTo[inOrder(link.URL)] = true
		if isTwin {
			return
		}
	}
	if len(l.links) >= maxLinks {
		l.caveats = appendNew(l.caveats, crawl.Caveat{Kind: crawl.TooManyLinks, Detail: fmt.Sprint(maxLinks)})
		return
	}
	link.Explored = l.exploring
	l.linkAt[id] = len(l.links)
	l.links = append(l.links, link)
	// A poll with a token of its own making is known only by its answer, which is always the same.
	answer := weburl.ParseRequestKey(id.key).Place() + " " + link.Digest
	if !link.Role.Has(crawl.Data) || !l.answers[answer] {
		l.answers[answer] = true
		l.traffic.learn(steady)
	}
	for _, fact := range explore.FactsOf(link) {
		if !l.facts[fact] && !l.knows(fact) && l.mayBeCopied(link) {
			l.facts[fact] = true
			l.newsCount++
		}
	}
}

// mayBeCopied is false for where a "Delete" or a "Share" button leads, which differs for each row and is never fetched.
func (l *load) mayBeCopied(link crawl.Link) bool {
	if link.Key != "" || !l.exploring {
		return true
	}
	isElsewhere := weburl.Split(link.URL).Domain() != weburl.Split(l.address).Domain()
	return !isElsewhere && link.Act == "" &&
		acts.OfLink(acts.Link{URL: link.URL, Label: link.Label, From: l.address}) == ""
}

// discount takes back that a link was new, since there is nothing there: a "Next" past the last slide has found no
// more. It needs the lock.
func (l *load) discount(link crawl.Link) {
	delete(l.traffic.known, l.steady[link.Key])
	for _, fact := range explore.FactsOf(link) {
		if l.facts[fact] {
			delete(l.facts, fact)
			l.newsCount--
		}
	}
}

func (l *load) knows(fact crawl.Fact) bool { return l.known != nil && l.known(fact) }

// news counts what the page has asked for or led to that no page had in an earlier round.
func (l *load) news() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.newsCount
}

// steadyOf returns what a GET of an address has in common with others that differ only in a reading of the clock or a
// random number.
func steadyOf(address string) string {
	return match.Steady(weburl.NewRequestKey("", address, nil), nil, time.Now())
}

func (l *load) record(link crawl.Link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.addLink(link)
}

func (l *load) note(kind crawl.CaveatKind, subject string, detail any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.caveats = appendNew(l.caveats, crawl.Caveat{Kind: kind, Subject: subject, Detail: fmt.Sprint(detail)})
}

// stir wakes awaitQuiet, so that it checks the open requests again.
func (l *load) stir() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.traffic.stir()
}
