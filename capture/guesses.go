package capture

import (
	"sync"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// hopelessRun is how many of a document's guesses in one folder may miss, with no hit, before the rest are dropped.
// A script may list thousands of names that it joins to a folder of its own, such as a table of emoji.
const hopelessRun = 40

// guesses counts misses by document and folder.
type guesses struct {
	mu     sync.Mutex
	misses map[string]int // -1 once one has hit
}

func guessGroup(t Task) string { return t.Via + " " + weburl.Split(t.URL).Folder() }

func (g *guesses) areHopeless(t Task) bool {
	if t.Role != Guess {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.misses[guessGroup(t)] >= hopelessRun
}

func (g *guesses) note(t Task, outcome Outcome) {
	if t.Role != Guess {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.misses == nil {
		g.misses = map[string]int{}
	}
	switch group := guessGroup(t); {
	case outcome == Saved:
		g.misses[group] = -1
	case outcome == Missed && g.misses[group] >= 0:
		g.misses[group]++
	}
}
