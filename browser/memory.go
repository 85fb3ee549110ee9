package browser

import (
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// maxRemembered bounds each table, which then starts again.
const maxRemembered = 100_000

// memory is what the tabs of a Browser share. It saves time, and changes nothing that a page is seen to ask for.
type memory struct {
	mu     sync.Mutex
	slow   map[string]bool   // steady keys of long polls
	cached map[string]cached // by key
}

// cached is what a request got that a tab may since answer from its cache.
type cached struct {
	digest string
	module crawl.Role // crawl.Module, or 0
}

func newMemory() *memory {
	return &memory{slow: map[string]bool{}, cached: map[string]cached{}}
}

func put[K comparable, V any](table map[K]V, key K, value V) {
	if len(table) >= maxRemembered {
		clear(table)
	}
	table[key] = value
}

func (m *memory) noteSlow(address string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	put(m.slow, steadyOf(address), true)
}

func (m *memory) isSlow(address string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.slow) > 0 && m.slow[steadyOf(address)]
}

func (m *memory) noteCached(link crawl.Link) {
	m.mu.Lock()
	defer m.mu.Unlock()
	put(m.cached, link.Key, cached{link.Digest, m.cached[link.Key].module | link.Role&crawl.Module})
}

func (m *memory) cachedAt(key string) cached {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cached[key]
}
