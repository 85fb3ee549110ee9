package verify

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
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

// Page is a page that was rendered at capture.
type Page struct {
	Key, Path string
	// IsBlank says that it fails so badly that it would be better frozen.
	IsBlank bool

	scripts      []uint32
	kind         uint32 // see sortIntoKinds
	trials       []Trial
	followsLinks bool // it is the one of its kind on which links that scripts made are followed
}

func (c *Checker) scriptedPages(result *Result) ([]Page, error) {
	var pages []Page
	paths := map[string]bool{}
	for entry, err := range c.Store.RenderedEntries() {
		if err != nil {
			return nil, err
		}
		visit, good, r := entry.Visit, entry.Response.Good(), entry.Rendering
		if visit == nil || !visit.Kept || good == nil || r.Source != good.Digest {
			continue
		}
		// A frame is checked in its page, and alone only if a link leads to it.
		if r.Within.Has(capture.Frame) && !visit.Roles.Has(capture.Start|capture.Linked|capture.Popup) {
			continue
		}
		name, err := c.Store.NameOf(entry.Key)
		if err != nil {
			return nil, err
		}
		if name == "" || paths[name] {
			continue
		}
		page := Page{Key: entry.Key, Path: name, scripts: scriptsOf(r)}
		switch isFrozen := c.options.AllFrozen || c.options.Frozen[entry.Key] == r.Source || r.Transformed; {
		case r.Graph == "":
			result.WithoutGraph++
		case !isFrozen:
			if page.trials, err = c.trialsOf(r); err != nil {
				return nil, err
			}
			page.followsLinks = true
		}
		paths[name], pages, result.Actions = true, append(pages, page), result.Actions+len(page.trials)
	}
	c.sortIntoKinds(pages)
	return pages, nil
}

// scriptsOf returns hashes of the names of the scripts that a page loaded.
func scriptsOf(r *capture.Rendering) (scripts []uint32) {
	for _, link := range r.Links {
		if p := weburl.Split(link.URL); !link.Explored && link.Key != "" && mediatype.ByExtension(p.Ext()) == mediatype.Script {
			scripts = append(scripts, weburl.Hash(p.Name()))
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// sortIntoKinds gives one kind to the pages that load the same scripts. One that few pages load makes no kind. One that
// hardly any do, such as a page's own branch of a tree of contents, is dropped, and counts only if the markup names it.
func (c *Checker) sortIntoKinds(pages []Page) {
	loaders, hasFollower := map[uint32]int{}, map[uint32]bool{}
	for _, page := range pages {
		for _, script := range page.scripts {
			loaders[script]++
		}
	}
	for i := range pages {
		page := &pages[i]
		for _, script := range page.scripts {
			if len(pages) <= fewPages || loaders[script] > len(pages)/10 {
				page.kind = 31*page.kind + script
			}
		}
		page.scripts = slices.DeleteFunc(page.scripts, func(script uint32) bool { return loaders[script] <= 2 })
		if page.followsLinks {
			page.followsLinks, hasFollower[page.kind] = c.All || !hasFollower[page.kind], true
		}
	}
}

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
	first, indexes := map[formOfKind]int{}, make([]int, len(pages))
	for i := range pages {
		indexes[i] = i
	}
	err := parallel.Each(ctx, runtime.NumCPU(), parallel.Items(indexes), func(ctx context.Context, i int) error {
		forms, err := c.formsOf(ctx, pages[i])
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
func (c *Checker) formsOf(ctx context.Context, page Page) ([]uint64, error) {
	entry, err := c.Store.Entry(ctx, page.Key)
	if err != nil {
		return nil, err
	}
	source, _ := capture.ReadBody(ctx, c.Store, entry.Rendering.Source) // a body that is damaged is named by other checks
	forms := template.FormsOf(source)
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
