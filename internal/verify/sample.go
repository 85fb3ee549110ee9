package verify

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// Up to fewPages are all opened. Of more, a sample has up to maxOpened, besides those with trials.
	fewPages, maxOpened = 60, 250
	// It has so many of each kind, or one in sampleRate if that is more, however alike they are.
	leastOfAKind, sampleRate = 20, 25
)

// sample takes every page that has trials or a form which the sample lacks, and some others of each kind.
// The kinds take turns, and a hash of their paths spreads the pages over the site.
func (c *Checker) sample(ctx context.Context, pages []Page) (chosen, rest []Page, err error) {
	if c.All || len(pages) <= fewPages {
		return pages, nil, nil
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(weburl.Hash(a.Path), weburl.Hash(b.Path)) })
	isNovel, err := c.findNovel(ctx, pages)
	if err != nil {
		return nil, nil, err
	}
	size, place, turn := map[uint32]int{}, map[uint32]int{}, map[string]int{}
	for _, page := range pages {
		size[page.kind]++
	}
	for _, novel := range []bool{true, false} {
		for i, page := range pages {
			if isNovel[i] != novel {
				continue
			}
			place[page.kind]++
			switch turn[page.Path] = place[page.kind]; {
			case page.Path == layout.Index || len(page.trials) > 0 || page.followsLinks:
				turn[page.Path] = 0
			case !novel && place[page.kind] > max(leastOfAKind, size[page.kind]/sampleRate):
				turn[page.Path] = math.MaxInt
			}
		}
	}
	slices.SortStableFunc(pages, func(a, b Page) int { return cmp.Compare(turn[a.Path], turn[b.Path]) })
	n := 0
	for n < len(pages) && (turn[pages[n].Path] == 0 || n < maxOpened && turn[pages[n].Path] < math.MaxInt) {
		n++
	}
	return pages[:n], pages[n:], nil
}

// findNovel reports of each page whether it has a form that none of its kind before it has.
func (c *Checker) findNovel(ctx context.Context, pages []Page) ([]bool, error) {
	type formOfKind struct {
		kind uint32
		form uint64
	}
	words := template.Words{}
	for digest := range c.scripts {
		script, _ := capture.ReadBody(ctx, c.Store, digest) // one that failed has none
		words.Add(string(script))
	}
	first, indexes := map[formOfKind]int{}, make([]int, len(pages))
	for i := range pages {
		indexes[i] = i
	}
	err := parallel.Each(ctx, runtime.NumCPU(), parallel.Items(indexes), func(ctx context.Context, i int) error {
		forms, err := c.formsOf(ctx, pages[i], words)
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, form := range forms {
			key := formOfKind{pages[i].kind, form}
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

// formsOf returns those of a page's markup, and of the requests that it made as it loaded.
func (c *Checker) formsOf(ctx context.Context, page Page, words template.Words) ([]uint64, error) {
	entry, err := c.Store.Entry(ctx, page.Key)
	if err != nil {
		return nil, err
	}
	source, _ := capture.ReadBody(ctx, c.Store, entry.Rendering.Source) // a body that is damaged is named by other checks
	forms := template.FormsOf(source, words)
	for _, script := range page.scripts {
		forms = append(forms, uint64(script))
	}
	for _, link := range entry.Rendering.Links {
		if p := weburl.Split(link.URL); link.Key != "" && !link.Explored {
			forms = append(forms, template.FormOfRequest(link.Role.String(), p.Origin()+p.Folder(), p.Name(), p.Query))
		}
	}
	return forms, nil
}
