package capture

import (
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// hopelessRun is how many of a document's guesses in one folder may miss, with no hit, before the rest are dropped.
	// A script may list thousands of names that it joins to a folder of its own, such as a table of emoji.
	hopelessRun = 40
	// hopelessBases is from the folders of how many pages a script's names may be tried with no hit. A script whose
	// names are relative to its page shows that at once.
	hopelessBases = 3
)

// guesses knows how each document's guesses have fared.
type guesses struct {
	mu sync.Mutex
	// misses counts them by document and folder. It is -1 once one has hit.
	misses map[string]int
	// bases has, for a document, whether anything was found from each folder of a page.
	bases map[string]map[string]bool
}

func groupOf(t crawl.Task) string { return t.Via + " " + weburl.Split(t.URL).Folder() }

func (g *guesses) areHopeless(t crawl.Task) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return t.Role == crawl.Guess && g.misses[groupOf(t)] >= hopelessRun
}

// isSpent reports whether a document's names are no longer tried from the folder of a page.
func (g *guesses) isSpent(document, base string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	barren := 0
	for _, hasHit := range g.bases[document] {
		if !hasHit {
			barren++
		}
	}
	_, isTried := g.bases[document][base]
	return !isTried && barren >= hopelessBases
}

func (g *guesses) note(t crawl.Task, outcome crawl.Outcome) {
	if t.Role != crawl.Guess {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.misses == nil {
		g.misses, g.bases = map[string]int{}, map[string]map[string]bool{}
	}
	switch group := groupOf(t); {
	case outcome == crawl.Saved:
		g.misses[group] = -1
	case outcome == crawl.Missed && g.misses[group] >= 0:
		g.misses[group]++
	}
	if t.Base == "" {
		return
	}
	if g.bases[t.Via] == nil {
		g.bases[t.Via] = map[string]bool{}
	}
	g.bases[t.Via][t.Base] = g.bases[t.Via][t.Base] || outcome == crawl.Saved
}
