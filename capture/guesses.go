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
	// hopelessNames is the same for one script's names in all the folders of the pages that run it. A script
	// whose names are relative to its page shows that at once.
	hopelessNames = 12
)

// guesses counts misses by group.
type guesses struct {
	mu     sync.Mutex
	misses map[string]int // -1 once one has hit
}

// groupOf returns the group that a guess stands or falls with, and how many misses end it.
func groupOf(t crawl.Task) (group string, limit int) {
	if t.Name != "" {
		return t.Via, hopelessNames
	}
	return t.Via + " " + weburl.Split(t.URL).Folder(), hopelessRun
}

func (g *guesses) areHopeless(t crawl.Task) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	group, limit := groupOf(t)
	return t.Role == crawl.Guess && g.misses[group] >= limit
}

func (g *guesses) note(t crawl.Task, outcome crawl.Outcome) {
	if t.Role != crawl.Guess {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.misses == nil {
		g.misses = map[string]int{}
	}
	switch group, _ := groupOf(t); {
	case outcome == crawl.Saved:
		g.misses[group] = -1
	case outcome == crawl.Missed && g.misses[group] >= 0:
		g.misses[group]++
	}
}
