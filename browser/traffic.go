package browser

import (
	"context"
	"net/http/httptrace"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// How long a request is waited for when Chrome does not say that it ended.
const (
	// Once we have answered. A worker's or another process's requests end out of our sight.
	afterAnswer = 150 * time.Millisecond
	// While it has not reached us, as a file: address or a script from the cache never does.
	beforeArrival = 3 * time.Second
)

// traffic is the requests of a load. The load's lock guards it.
type traffic struct {
	open       map[network.RequestID]*request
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
		open:    map[network.RequestID]*request{},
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
			r.isQueued = false
			l.traffic.lastTurn = time.Now()
			l.traffic.lastAnswer = time.Now()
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
	delete(t.open, id)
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

// awaitQuiet returns when no request is worth waiting for, when none has been answered for
// timeout, or at the latest after several times that. Paced requests may well take longer than timeout in all.
func (l *load) awaitQuiet(timeout time.Duration) error {
	for began := time.Now(); time.Since(began) < 10*timeout; {
		l.mu.Lock()
		var wait time.Duration
		for _, r := range l.traffic.open {
			wait = max(wait, time.Until(r.until))
			if r.isQueued && time.Until(r.until) > 0 {
				l.traffic.lastAnswer = time.Now() // our own pacing makes no long poll
			}
		}
		patience := timeout - min(time.Since(began), time.Since(l.traffic.lastAnswer))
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

// giveUpWaiting treats the requests that are still open as long polls, on this page and on later ones.
func (l *load) giveUpWaiting() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.traffic.open {
		if time.Until(r.until) > 0 {
			r.until = time.Time{}
			l.tab.memory.noteSlow(r.address)
			slow := crawl.Caveat{
				Kind:    crawl.SlowAnswer,
				Subject: placeOf(r.address),
				Detail:  l.tab.options.PageTimeout.String(),
			}
			l.caveats = appendNew(l.caveats, slow)
		}
	}
}
