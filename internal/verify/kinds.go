package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// siteScripts is what is known of the scripts that a site's pages loaded.
type siteScripts struct {
	words template.Words
	// isCode has the digest of each answer so far, and is false for those that are no script or only data.
	isCode map[string]bool
}

// scriptsOf returns hashes of the names of the scripts that a page loaded, and adds those scripts to known.
// One that only holds data, such as a page's branch of a tree of contents, is left out.
func (c *Checker) scriptsOf(ctx context.Context, r *crawl.Rendering, known *siteScripts) (scripts []uint32) {
	for _, link := range r.Links {
		if link.Explored || link.Digest == "" {
			continue
		}
		if _, isKnown := known.isCode[link.Digest]; !isKnown {
			script, err := crawl.ReadScript(ctx, c.Store, c.Store, link)
			if !errors.Is(err, store.ErrDamaged) { // other checks name that
				c.reads.Add(err)
			}
			known.isCode[link.Digest] = !template.IsData(script)
			known.words.Add(string(script))
		}
		if known.isCode[link.Digest] {
			scripts = append(scripts, weburl.Hash(weburl.Split(link.URL).Name()))
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// sortIntoKinds gives one kind to the pages that load the same scripts. On a large site, a script that at most a tenth
// of the pages load makes no kind, or there would be too many to sample. It still puts one of its pages in the sample.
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
		if page.followsLinks {
			page.followsLinks = c.All || !hasFollower[page.kind]
			hasFollower[page.kind] = true
		}
	}
}
