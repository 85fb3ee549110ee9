package fetch

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// host is what we have learnt about one origin.
type host struct {
	robots     robotsFile
	challenges challenges

	mu          sync.Mutex
	answered    bool
	failures    int // in a row
	slowdown    time.Duration
	crawlDelay  time.Duration
	closedUntil time.Time // it has asked us to stay away until then
	habits      habits
	sessions    []*ftpSession // that are idle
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

func (h *host) hasAnswered() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answered
}

func (h *host) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered, h.failures = true, 0
	h.slowdown /= 2
	if h.slowdown < firstSlowdown/4 {
		h.slowdown = 0
	}
}

// failed notes a fault, and returns how many tries a request with it deserves.
func (h *host) failed(f *fault) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.ComeBack.After(h.closedUntil) {
		h.closedUntil = f.ComeBack
	}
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

// closed returns why the host is not to be asked now, or nil.
func (h *host) closed() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().After(h.closedUntil) {
		return nil
	}
	f := newFault(crawl.Failed, "", 1, "not asked for, since the server has told us to come back later")
	f.ComeBack = h.closedUntil
	return f
}
