package fetch

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// host is what we have learnt about one origin.
type host struct {
	robots robotsFile

	mu         sync.Mutex
	answered   bool
	failures   int // in a row
	slowdown   time.Duration
	crawlDelay time.Duration
}

const (
	firstSlowdown = 50 * time.Millisecond
	maxSlowdown   = 2 * time.Second
)

func (c *Client) host(address weburl.Parts) *host {
	h, ok := c.hosts.Load(address.Origin())
	if !ok {
		h, _ = c.hosts.LoadOrStore(address.Origin(), &host{})
	}
	return h.(*host)
}

// interval returns the least time from the start of this request to that of the next.
func (h *host) interval(options Options) time.Duration {
	wait := options.Wait
	if options.RandomWait && wait > 0 {
		wait = wait/2 + rand.N(wait)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return max(wait, h.slowdown, h.crawlDelay)
}

func (h *host) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered, h.failures = true, 0
	if h.slowdown /= 2; h.slowdown < firstSlowdown/4 {
		h.slowdown = 0
	}
}

// failed notes a fault, and returns how many tries a request with it deserves.
func (h *host) failed(f *fault) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.tries <= 1 {
		h.answered = h.answered || f.status != 0
		return 1
	}
	h.failures++
	if f.busy {
		h.slowdown = min(max(2*h.slowdown, firstSlowdown), maxSlowdown)
	}
	if f.noConnection && !h.answered || h.failures > failuresOfDeadHost && f.retryAfter == 0 {
		return 1
	}
	return f.tries
}

// A Gate paces the requests to each host.
type Gate interface {
	// Enter waits until fewer than parallel requests to host are under way and its turn has
	// come, and keeps the next one from starting for interval.
	Enter(ctx context.Context, host string, parallel int, interval time.Duration) (leave func(), err error)
	// Pause keeps any request to host from starting for a time.
	Pause(ctx context.Context, host string, d time.Duration)
}

// NewGate returns the Gate for one process.
func NewGate() Gate { return &localGate{lanes: map[string]*lane{}} }

type localGate struct {
	mu    sync.Mutex
	lanes map[string]*lane
}

type lane struct {
	slots chan struct{}
	next  time.Time
}

func (g *localGate) Enter(ctx context.Context, host string, parallel int, interval time.Duration) (func(), error) {
	g.mu.Lock()
	l := g.lanes[host]
	if l == nil {
		l = &lane{slots: make(chan struct{}, parallel)}
		g.lanes[host] = l
	}
	g.mu.Unlock()
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	leave := func() { <-l.slots }
	for {
		g.mu.Lock()
		wait := time.Until(l.next)
		if wait <= 0 {
			l.next = time.Now().Add(interval)
		}
		g.mu.Unlock()
		if wait <= 0 {
			return leave, nil
		}
		if err := sleep(ctx, wait); err != nil {
			leave()
			return nil, err
		}
	}
}

func (g *localGate) Pause(_ context.Context, host string, d time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if l := g.lanes[host]; l != nil && time.Until(l.next) < d {
		l.next = time.Now().Add(d)
	}
}
