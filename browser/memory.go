package browser

import (
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxRemembered bounds each table, which then starts again.
const maxRemembered = 100_000

// memory is what the tabs of a Browser share. It saves time, and changes nothing that a page is seen to ask for.
type memory struct {
	mu       sync.Mutex
	slow     map[string]bool         // steady keys of long polls
	cached   map[string]cached       // by key
	consents map[string]crawl.Preset // by origin
}

// cached is what a request got that a tab may since answer from its cache.
type cached struct {
	digest string
	module crawl.Role // crawl.Module, or 0
}

func newMemory() *memory {
	return &memory{slow: map[string]bool{}, cached: map[string]cached{}, consents: map[string]crawl.Preset{}}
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

// noteConsent spares the other pages of a site the answering of its banner.
func (m *memory) noteConsent(address string, preset crawl.Preset) {
	m.mu.Lock()
	defer m.mu.Unlock()
	preset.HasFlash = false
	put(m.consents, weburl.Split(address).Origin(), preset)
}

func (m *memory) consentAt(address string) (preset crawl.Preset, isKnown bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	preset, isKnown = m.consents[weburl.Split(address).Origin()]
	return preset, isKnown
}
