package browser

import (
	"context"
	"net/http/httptrace"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A destination is where a page tried to go.
type destination struct {
	URL   string `json:"url"`
	Popup bool   `json:"popup"`
	Route bool   `json:"route,omitempty"` // only the page's address changed
	Label string `json:"label,omitempty"`
	// Confirms says that the link asks for a confirmation. Question is one that the link may be the answer to.
	Confirms bool     `json:"confirms,omitempty"`
	Question question `json:"question,omitzero"`
}

// settle runs the page's timers and waits for its requests until nothing more happens.
// It gives up on a page that goes for PageTimeout without loading anything new.
func (l *load) settle() (went []destination, err error) {
	timeout := l.tab.options.PageTimeout
	began := time.Now()
	lastProgress, known := began, l.novelty()
	for steps, before := 0, -1; ; steps++ {
		waitBegan := time.Now()
		if err := l.awaitQuiet(timeout); err != nil {
			return nil, err
		}
		lastProgress = lastProgress.Add(time.Since(waitBegan)) // the server's time is not the page's
		calm := l.events() == before
		before = l.events()
		progressed := l.novelty() > known
		if progressed {
			lastProgress, known = time.Now(), l.novelty()
		}
		busy, ran := false, []string{}
		for _, w := range l.tab.openWindows() {
			for _, f := range l.tab.framesOf(w) {
				var step struct {
					Busy, Ticked, WantsReload      bool
					Destinations, Links, Confirmed []destination
					Ran                            []string
				}
				stalled := time.Since(lastProgress) > timeout/4
				if err := l.tab.ask(l.ctx, f, &step, "step", progressed, calm, stalled); err != nil && !isLocal(err) {
					return nil, err
				}
				// Timers end by their count. A picture must not depend on how fast a busy machine gets through them.
				if step.Ticked && l.tab.options.Still {
					lastProgress = time.Now()
				}
				busy, went, ran = busy || step.Busy, append(went, step.Destinations...), append(ran, step.Ran...)
				l.arrive(step.Links, "")
				l.arrive(step.Destinations, l.end().act)
				l.noteConfirmedLinks(step.Confirmed)
				if step.WantsReload && w == l.tab.main {
					l.mu.Lock()
					l.wantsReload = true
					l.mu.Unlock()
				}
			}
		}
		if l.awaitCompiling(ran) {
			before = -1 // what the script begins is yet to be seen
		}
		if !busy && l.events() == before {
			return went, nil
		}
		if time.Since(lastProgress) > timeout/2 || time.Since(began) > 10*timeout || steps > maxSteps {
			l.note(crawl.NeverIdle, "", "")
			return went, nil
		}
	}
}

// awaitCompiling gives time to the scripts that have come and are not known to have run, and reports whether there were any.
func (l *load) awaitCompiling(ran []string) bool {
	l.mu.Lock()
	for _, address := range ran {
		l.traffic.hasRun[address] = true
	}
	var until time.Time
	for address, deadline := range l.traffic.compiling {
		if !l.traffic.hasRun[address] && deadline.After(until) {
			until = deadline
		}
	}
	clear(l.traffic.compiling)
	l.mu.Unlock()
	pause(l.ctx, time.Until(until))
	return !until.IsZero()
}

// maxSteps ends the settling of a page whose timers keep loading new things, such as an endless slide show.
const maxSteps = 1000

func (l *load) arrive(destinations []destination, act acts.Kind) {
	isTyping := l.end().gesture == crawl.GestureType
	for _, d := range destinations {
		if d.Route && isTyping { // such as /search/a, which is a state of this page
			continue
		}
		if address, ok := weburl.Parse(d.URL); ok && d.Popup {
			l.record(crawl.Link{URL: address, Role: crawl.Popup, Act: act})
		} else if ok {
			l.record(crawl.Link{URL: address, Role: crawl.Linked, Label: d.Label, Act: act})
		}
	}
}

// How long a request is waited for when Chrome does not say that it ended.
const (
	// Once we have answered. A worker's or another process's requests end out of our sight.
	afterAnswer = 150 * time.Millisecond
	// While it has not reached us, as a file: address or a script from the cache never does.
	beforeArrival = 3 * time.Second
	// Once a script that a script asked for has come. It is compiled off the main thread, and no event says when import() goes on.
	whileCompiling = 40 * time.Millisecond
)

// traffic is the requests of a load. The load's lock guards it.
type traffic struct {
	open       map[network.RequestID]*request
	late       map[network.RequestID]bool // scripts that scripts asked for
	compiling  map[string]time.Time       // when those that have come will have run, by address
	hasRun     map[string]bool            // the addresses of classic scripts, whose elements say when they have
	events     int
	lastAnswer time.Time
	lastTurn   time.Time
	changed    chan struct{}
	known      map[string]bool // steady keys
	paced      time.Duration   // how long the page has waited for our turn at a server
}

type request struct {
	address  string
	until    time.Time // when to stop waiting for it
	isQueued bool      // it is waiting for its turn, and the server has not been asked
}

func newTraffic() traffic {
	return traffic{
		open: map[network.RequestID]*request{}, late: map[network.RequestID]bool{},
		compiling: map[string]time.Time{}, hasRun: map[string]bool{},
		changed: make(chan struct{}, 1), known: map[string]bool{},
	}
}

func (t *traffic) stir() {
	t.events++
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *traffic) learn(steadyKey string) { t.known[steadyKey] = true }

func (t *traffic) expect(id network.RequestID, address string) {
	if t.open[id] == nil {
		t.wait(id, address, beforeArrival)
	}
}

func (t *traffic) wait(id network.RequestID, address string, patience time.Duration) {
	t.open[id] = &request{address: address, until: time.Now().Add(patience)}
	t.stir()
}

// answered shortens the wait for a request, unless it has already ended.
func (t *traffic) answered(id network.RequestID) {
	if r := t.open[id]; r != nil {
		t.wait(id, r.address, afterAnswer)
	}
	t.lastAnswer = time.Now()
}

// watchPacing returns a context that tells when a request leaves our own queue for the server.
func (l *load) watchPacing(ctx context.Context, id network.RequestID) context.Context {
	began := time.Now()
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if r := l.traffic.open[id]; r != nil && r.isQueued {
			if began.Before(l.traffic.lastTurn) { // several may have waited side by side
				began = l.traffic.lastTurn
			}
			r.isQueued, l.traffic.lastTurn, l.traffic.lastAnswer = false, time.Now(), time.Now()
			l.traffic.paced += time.Since(began)
		}
	}})
}

func (l *load) timePaced() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traffic.paced
}

// end returns the address of the request, if it was open.
func (t *traffic) end(id network.RequestID) string {
	r := t.open[id]
	if r == nil {
		return ""
	}
	if t.late[id] {
		t.compiling[r.address] = time.Now().Add(whileCompiling)
	}
	delete(t.open, id)
	delete(t.late, id)
	t.stir()
	return r.address
}

func (l *load) events() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traffic.events
}

// novelty counts the different things that the page has asked for or led to.
func (l *load) novelty() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.traffic.known)
}

// awaitQuiet returns when no request is worth waiting for, when none has been answered for half of
// timeout, or at the latest after several times that. Paced requests may well take longer than timeout in all.
func (l *load) awaitQuiet(timeout time.Duration) error {
	for began := time.Now(); time.Since(began) < 10*timeout; {
		l.mu.Lock()
		var wait time.Duration
		for _, r := range l.traffic.open {
			if wait = max(wait, time.Until(r.until)); r.isQueued && time.Until(r.until) > 0 {
				l.traffic.lastAnswer = time.Now() // our own pacing makes no long poll
			}
		}
		patience := timeout/2 - min(time.Since(began), time.Since(l.traffic.lastAnswer))
		l.mu.Unlock()
		if wait <= 0 {
			break
		}
		if patience <= 0 {
			l.giveUpWaiting()
			break
		}
		select {
		case <-l.traffic.changed:
		case <-time.After(min(wait, patience)):
		case <-l.tab.root.conn.closed:
			return errExited
		case <-l.ctx.Done():
			return context.Cause(l.ctx)
		}
	}
	return context.Cause(l.ctx)
}

// giveUpWaiting takes the requests that are still open for long polls, on this page and on later ones.
func (l *load) giveUpWaiting() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.traffic.open {
		if time.Until(r.until) > 0 {
			r.until = time.Time{}
			l.tab.memory.noteSlow(r.address)
			slow := crawl.Caveat{Kind: crawl.SlowAnswer, Subject: placeOf(r.address), Detail: (l.tab.options.PageTimeout / 2).String()}
			l.caveats = appendNew(l.caveats, slow)
		}
	}
}
