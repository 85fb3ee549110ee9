package fetch

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// traffic tells whether an answer may come from a session that a link had switched. The server can answer a page
// before we hear of the link's redirect, so an answer waits for the links that were on their way beside it.
type traffic struct {
	mu sync.Mutex
	// doubts are the links that carry a session, and are not known yet to have left it as it was.
	doubts map[chan struct{}]bool
	// renewals counts the sessions that were given up. renewing is held while that happens.
	renewals int
	renewing sync.RWMutex
}

// doubt notes a link that is about to be sent. The function that it returns ends the doubt, and may be called again.
func (t *traffic) doubt() func() {
	ended := make(chan struct{})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.doubts == nil {
		t.doubts = map[chan struct{}]bool{}
	}
	t.doubts[ended] = true
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.doubts, ended)
		close(ended)
	})
}

// session returns the number of the session in use.
func (t *traffic) session() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.renewals
}

// awaitRenewal spares a request that would only have to be made again.
func (t *traffic) awaitRenewal() {
	t.renewing.RLock()
	defer t.renewing.RUnlock()
}

func (t *traffic) endSession() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.renewals++
}

// isSound waits for the links that are in doubt now, and reports whether a session has outlived them.
func (t *traffic) isSound(ctx context.Context, session int) (bool, error) {
	t.mu.Lock()
	doubts := slices.Collect(maps.Keys(t.doubts))
	t.mu.Unlock()
	for _, ended := range doubts {
		select {
		case <-ended:
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return t.session() == session, nil
}
