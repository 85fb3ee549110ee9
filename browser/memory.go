package browser

import (
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// A control is shared once it has given the same result on this many pages. No result at all is weaker evidence.
	pagesOfSameResult = 2
	pagesOfNoResult   = 4
	// In a family of this many, such as the nodes of a site's tree, one page is enough.
	largeFamily = 30
	// After this many controls of a family in a row that found nothing new, each page tries only one of it.
	barrenRun = 40
	// After this many that did nothing at all, and none that did, no page does. It also ends the tries of one control.
	inertRun = 8
	// maxRemembered bounds each table, which then starts again.
	maxRemembered = 100_000
)

// memory is what the tabs of a Browser have learnt about a site, so that what pages share is explored once.
type memory struct {
	reloads reloads

	mu       sync.Mutex
	controls map[string]controlRecord // by signature
	families map[string]familyRecord
	found    map[uint32]bool   // hashes of what actions have led to
	slow     map[string]bool   // steady keys of long polls
	idle     map[string]bool   // places in scripts whose random numbers chose no file
	typed    map[string]bool   // names of the parameters that our typing has filled
	popups   map[string]bool   // keys of those captured
	digests  map[string]string // by key, for what a tab may hold in its cache
}

type controlRecord struct {
	result      uint32
	pages       int
	barren      int
	varies      bool
	empty       bool
	destination destination
}

type familyRecord struct {
	members int
	barren  int
	lively  bool
}

func newMemory() *memory {
	return &memory{
		controls: map[string]controlRecord{}, families: map[string]familyRecord{}, found: map[uint32]bool{},
		slow: map[string]bool{}, idle: map[string]bool{}, typed: map[string]bool{},
		popups: map[string]bool{}, digests: map[string]string{},
	}
}

func put[K comparable, V any](table map[K]V, key K, value V) {
	if len(table) >= maxRemembered {
		clear(table)
	}
	table[key] = value
}

// spares reports whether a control need not be tried, and where it leads if that is known.
// triedHere says whether this page has already tried one of its family.
func (m *memory) spares(c control, triedHere bool) (bool, destination) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, f := m.controls[c.Signature], m.families[c.Family]
	isProven := r.pages >= pagesOfNoResult || r.pages >= pagesOfSameResult && !r.empty
	isShared := !r.varies && isProven || r.pages > 0 && f.members >= largeFamily
	switch {
	case isShared && !r.varies:
		return true, r.destination
	case isShared, r.barren >= inertRun, f.barren >= inertRun && !f.lively && c.Delegated:
		return true, destination{}
	}
	// Most elements below a listener on the whole document mean nothing to it.
	return f.barren >= barrenRun && (triedHere || c.Delegated && weburl.Hash(c.Signature)%barrenRun != 0), destination{}
}

// noteAction records what using a control asked for, by steady key, and reports whether no page had asked for some of it.
func (m *memory) noteAction(c control, didSomething bool, asked []string, to destination) (isNew bool) {
	asked = slices.Compact(slices.Sorted(slices.Values(asked)))
	result := weburl.Hash(strings.Join(asked, " "))
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.controls[c.Signature]
	r.varies = r.varies || r.pages > 0 && r.result != result
	r.result, r.pages, r.barren, r.empty, r.destination = result, r.pages+1, r.barren+1, len(asked) == 0, to
	f := m.families[c.Family]
	if f.barren++; r.pages == 1 {
		f.members++
	}
	f.lively = f.lively || didSomething
	for _, key := range asked {
		if hash := weburl.Hash(key); !m.found[hash] {
			put(m.found, hash, true)
			f.barren, r.barren, isNew = 0, 0, true
		}
	}
	put(m.controls, c.Signature, r)
	put(m.families, c.Family, f)
	return isNew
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

// claimPopup reports whether a popup has yet to be captured.
func (m *memory) claimPopup(address string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := weburl.Key(address)
	defer put(m.popups, key, true)
	return !m.popups[key]
}

func (m *memory) noteDigest(key, digest string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	put(m.digests, key, digest)
}

func (m *memory) digest(key string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.digests[key]
}

func (m *memory) noteIdle(sites []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, site := range sites {
		put(m.idle, site, true)
	}
}

func (m *memory) areIdle(sites []string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !slices.ContainsFunc(sites, func(site string) bool { return !m.idle[site] })
}

func (m *memory) noteTyped(parameter string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	put(m.typed, parameter, true)
}

func (m *memory) isTyped(parameter string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.typed[parameter]
}
