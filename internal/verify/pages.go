package verify

import (
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Page is a page that was rendered at capture.
type Page struct {
	Key, Path string
	// IsBlank says that it fails so badly that it would be better frozen.
	IsBlank bool

	scripts      []uint32
	kind         uint32       // see sortIntoKinds
	expected     capture.Look // its look at capture, while it is open
	trials       []Trial
	followsLinks bool // it is the one of its kind on which links that scripts made are followed
}

func (c *Checker) scriptedPages(result *Result) ([]Page, error) {
	var pages []Page
	paths := map[string]bool{}
	c.scripts = map[string]bool{}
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
		page := Page{Key: entry.Key, Path: name, scripts: c.scriptsOf(r)}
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

// scriptsOf returns hashes of the names of the scripts that a page loaded, and notes their digests.
func (c *Checker) scriptsOf(r *capture.Rendering) (scripts []uint32) {
	for _, link := range r.Links {
		if p := weburl.Split(link.URL); !link.Explored && link.Key != "" && mediatype.ByExtension(p.Ext()) == mediatype.Script {
			scripts, c.scripts[link.Digest] = append(scripts, weburl.Hash(p.Name())), true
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
