package store

import "sync"

// recentBodies holds the last few small bodies that were stored, since nearly each is read at once.
type recentBodies struct {
	mu     sync.Mutex
	next   int
	bodies [32]struct {
		digest  string
		content []byte
	}
}

func (r *recentBodies) put(digest string, content []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bodies[r.next].digest, r.bodies[r.next].content = digest, content
	r.next = (r.next + 1) % len(r.bodies)
}

func (r *recentBodies) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.bodies[:])
}

func (r *recentBodies) get(digest string) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, body := range r.bodies {
		if body.digest == digest && digest != "" {
			return body.content, true
		}
	}
	return nil, false
}
