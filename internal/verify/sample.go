package verify

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// Up to fewPages are all opened. Of more, the sample stops at maxOpened, unless more than that have trials.
	fewPages, maxOpened = 60, 250
	// However alike its pages are, the sample has leastOfAKind of each kind, or one in sampleRate if that is more.
	leastOfAKind, sampleRate = 20, 25
)

// sample takes every page that has trials or a construct which the sample lacks, and some others of each kind.
// The kinds take turns, and a hash of their paths spreads the pages over the site.
// words are those of the site's scripts.
func (c *Checker) sample(ctx context.Context, pages []Page, words template.Words) (chosen, rest []Page, err error) {
	if c.All || c.Browser == nil || len(pages) <= fewPages {
		return pages, nil, nil
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(weburl.Hash(a.Path), weburl.Hash(b.Path)) })
	isNovel, err := c.findNovel(ctx, pages, words)
	if err != nil {
		return nil, nil, err
	}
	const always, never = 0, math.MaxInt
	size, taken, turn := map[uint32]int{}, map[uint32]int{}, map[string]int{}
	for _, page := range pages {
		size[page.kind]++
	}
	for _, novel := range []bool{true, false} {
		for i, page := range pages {
			if isNovel[i] != novel {
				continue
			}
			g := page.kind
			taken[g]++
			switch {
			case page.Path == layout.Index || len(page.trials) > 0 || page.followsLinks:
				turn[page.Path] = always
			case novel || taken[g] <= max(leastOfAKind, size[g]/sampleRate):
				turn[page.Path] = taken[g]
			default:
				turn[page.Path] = never
			}
		}
	}
	slices.SortStableFunc(pages, func(a, b Page) int { return cmp.Compare(turn[a.Path], turn[b.Path]) })
	n := 0
	for n < len(pages) && (turn[pages[n].Path] == always || n < maxOpened && turn[pages[n].Path] != never) {
		n++
	}
	return pages[:n], pages[n:], nil
}

// findNovel reports of each page whether it has a construct that none of its kind before it has.
func (c *Checker) findNovel(ctx context.Context, pages []Page, words template.Words) ([]bool, error) {
	type constructOfKind struct {
		kind      uint32
		construct uint64
	}
	first, indexes := map[constructOfKind]int{}, make([]int, len(pages))
	for i := range pages {
		indexes[i] = i
	}
	err := parallel.Each(ctx, runtime.NumCPU(), parallel.Items(indexes), func(ctx context.Context, i int) error {
		constructs, err := c.constructsOf(ctx, pages[i], words)
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, construct := range constructs {
			key := constructOfKind{pages[i].kind, construct}
			if earlier, isKnown := first[key]; !isKnown || i < earlier {
				first[key] = i
			}
		}
		return err
	})
	isNovel := make([]bool, len(pages))
	for _, i := range first {
		isNovel[i] = true
	}
	return isNovel, err
}

// constructsOf returns the constructs of a page's markup, and of the requests that it made as it loaded.
func (c *Checker) constructsOf(ctx context.Context, page Page, words template.Words) ([]uint64, error) {
	entry, err := c.Store.Entry(ctx, page.Key)
	if err != nil {
		return nil, err
	}
	source, err := c.Store.ReadUnlessDamaged(ctx, entry.Rendering.Source)
	if err != nil {
		return nil, err
	}
	constructs := template.ConstructsOf(source, words)
	for _, script := range page.scripts {
		constructs = append(constructs, uint64(script))
	}
	for _, link := range entry.Rendering.Links {
		if p := weburl.Split(link.URL); link.Key != "" && !link.Explored {
			construct := template.ConstructOfRequest(link.Role.String(), p.Origin()+p.Folder(), p.Name(), p.Query)
			constructs = append(constructs, construct)
		}
	}
	return constructs, nil
}
