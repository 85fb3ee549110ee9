package verify

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// openPlain compares a sample of the pages without scripts with those in the folder. In a pack they need a script too.
func (c *Checker) openPlain(ctx context.Context, result *Result) error {
	if c.Pack == "" || c.Browser == nil || result.NoBrowser != nil {
		return nil
	}
	var pages []Page
	for file, err := range c.Store.Files() {
		if err != nil {
			return err
		}
		if !mediatype.IsPage(mediatype.ByExtension(path.Ext(file.Path))) || file.Key == "" {
			continue
		}
		if entry := c.entry(ctx, file.Key); entry.Visit != nil && !entry.Visit.Scripted && entry.Rendering == nil {
			pages = append(pages, Page{Key: file.Key, Path: file.Path})
		}
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(weburl.Hash(a.Path), weburl.Hash(b.Path)) })
	sample := parallel.Items(pages[:min(len(pages), leastOfAKind)])
	err := parallel.Each(ctx, c.Browser.Tabs(), sample, func(ctx context.Context, page Page) error {
		var expected crawl.Look
		view := c.fromFolder(page)
		view.Screen.Unseen = true
		err := c.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
			expected, err = w.Look()
			return err
		})
		if ctx.Err() != nil || errors.Is(err, crawl.ErrNoBrowser) {
			return errors.Join(err, ctx.Err())
		}
		problems, _ := c.examineLoad(ctx, page, c.fromDisk(page), expected)
		if err != nil {
			problems = []Problem{{Kind: WouldNotOpen, Page: page.Path, Detail: err.Error()}}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		result.Problems = append(result.Problems, problems...)
		return nil
	})
	if errors.Is(err, crawl.ErrNoBrowser) {
		result.NoBrowser, err = err, nil
	}
	return err
}
