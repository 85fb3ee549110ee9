package offline

import (
	"cmp"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxGuesses bounds each generation of guesses. One that is not used for a whole generation is forgotten.
const maxGuesses = 20_000

// A guess says where references to a key will lead once the crawl has ended.
type guess struct {
	Key string
	To  destination
}

// guesses expects that what a page refers to will be saved under its plain name, unless a visit has shown otherwise.
type guesses struct {
	layout layout.Options

	mu             sync.Mutex
	latest, former map[string]destination
}

func (g *guesses) about(ref rewrite.Ref) guess {
	key := weburl.Key(ref.URL)
	g.mu.Lock()
	defer g.mu.Unlock()
	to, known := g.latest[key]
	if known {
		return guess{key, to}
	}
	address := weburl.Split(key)
	if to, known = g.former[key]; !known && (ref.Kind != rewrite.Link || slices.Contains(g.layout.Homes, address.Host)) {
		to.Path = g.layout.PlainPath(key, cmp.Or(mediatype.ByExtension(address.Ext()), mediatype.HTML))
	}
	g.put(key, to)
	return guess{key, to}
}

func (g *guesses) learn(result capture.Result) {
	visit := result.Visit.Merge(nil)
	r := newRecord(capture.Entry{Key: visit.Key, Visit: &visit, Response: result.Response})
	if r != nil && r.hasBody {
		r.Path = g.layout.PlainPath(weburl.Key(result.Response.URL), r.Type) // which is where any redirects end
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.put(visit.Key, destinationOf(r, ""))
}

// put needs the lock.
func (g *guesses) put(key string, to destination) {
	if g.latest == nil || len(g.latest) >= maxGuesses {
		g.former, g.latest = g.latest, map[string]destination{}
	}
	g.latest[key] = to
}
