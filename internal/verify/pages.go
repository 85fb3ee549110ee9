package verify

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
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

func (c *Checker) scriptedPages(ctx context.Context, scripts *siteScripts, result *Result) ([]Page, error) {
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
		if r.Within.Has(crawl.Frame) && !visit.Roles.Has(crawl.Start|crawl.Linked|crawl.Popup) {
			continue
		}
		name, err := c.Store.NameOf(entry.Key)
		if err != nil {
			return nil, err
		}
		if name == "" || paths[name] {
			continue
		}
		page := Page{Key: entry.Key, Path: name, scripts: c.scriptsOf(ctx, r, scripts)}
		switch isFrozen := c.options.AllFrozen || c.options.Frozen[entry.Key] == r.Source || r.Transformed; {
		case r.Graph == "":
			result.WithoutGraph++
		case !isFrozen:
			if page.trials, err = c.trialsOf(r); err != nil {
				return nil, err
			}
			page.followsLinks = true
		}
		paths[name] = true
		pages = append(pages, page)
		result.Actions += len(page.trials)
	}
	c.sortIntoKinds(pages)
	return pages, nil
}
