package fetch

import (
	"context"
	"sync"
	"time"
)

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
