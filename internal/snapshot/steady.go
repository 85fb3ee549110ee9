package snapshot

// This file gets a picture that holds still, or says what in it does not.

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/photo"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxLoads is how often a page is loaded in the hope of the same picture twice.
const maxLoads = 4

// A shot is the picture that is kept of a job.
type shot struct {
	photo.Picture
	// moving and lacks are as in [Picture].
	moving []Box
	lacks  []string
}

// steady loads a page until it has given the same picture twice.
func (p *Photographer) steady(ctx context.Context, j job) (s shot, err error) {
	var earlier []photo.Picture
	for n := range maxLoads {
		j.pose.Once = n < 2 && !j.loadsAlike
		j.pose.Undescribed = n == 0 && !j.loadsAlike
		view := p.viewOf(j)
		watcher := &lackWatcher{Fetcher: view.Fetcher, origin: weburl.Split(j.page.URL).Origin()}
		view.Fetcher = watcher
		err = p.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
			s.Picture, err = w.Picture(j.pose)
			return err
		})
		s.lacks = watcher.found()
		isSame := func(other photo.Picture) bool { return bytes.Equal(other.PNG, s.PNG) }
		if err != nil || s.NotReady || !s.Unstable && (j.loadsAlike || slices.ContainsFunc(earlier, isSame)) {
			return s, err
		}
		earlier = append(earlier, s.Picture)
	}
	s.Unstable = true
	for _, other := range earlier[1:] { // the first may have no description
		markVarying(s.Description, other.Description)
	}
	s.moving, err = movingParts(earlier, s.Picture)
	return s, err
}

// markVarying marks the texts and the properties that another load of the same page did not have.
func markVarying(d, other photo.Description) {
	for _, h := range hunksOf(textsOf(other.Blocks), textsOf(d.Blocks)) {
		for i := h.b0; i < h.b1; i++ {
			d.Blocks[i].Varies = true
		}
	}
	for was, is := range pairedParts(other.Styling, d.Styling) {
		is.Varies = append(is.Varies, changedProperties(other.StyleOf(*was), d.StyleOf(*is))...)
	}
}

// movingParts returns where a picture differs from others of the same page.
// Each part is widened to the block that it lies on.
func movingParts(others []photo.Picture, picture photo.Picture) (parts []Box, err error) {
	last, err := decode(picture.PNG)
	if err != nil {
		return nil, err
	}
	var moving []image.Rectangle
	for _, earlier := range others {
		other, err := decode(earlier.PNG)
		if err != nil {
			return nil, err
		}
		for _, region := range regionsOf(other, last) {
			part := region.After.Bounds()
			block, found := blockAt(picture.Blocks, part)
			if found && areaOf(block.Bounds()) < areaOf(last.Bounds())/2 {
				part = part.Union(block.Bounds())
			}
			moving = append(moving, part.Inset(-cell))
		}
	}
	for _, part := range merged(moving, 0) {
		parts = append(parts, boxOf(part.Intersect(last.Bounds())))
	}
	return parts, nil
}

// A lackWatcher notes the style sheets, scripts, pictures and fonts that a page asks for in vain.
type lackWatcher struct {
	crawl.Fetcher
	origin string

	mu    sync.Mutex
	lacks []string
}

// Fetch implements [crawl.Fetcher].
func (w *lackWatcher) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	response, err := w.Fetcher.Fetch(ctx, req)
	if err != nil || response.Failure == nil || response.Failure.Outcome == crawl.LeftOut {
		return response, err
	}
	isIcon := path.Base(req.URL) == "favicon.ico" // which the browser asks for by itself
	if !req.Role.Has(crawl.Resource|crawl.Frame) || isIcon {
		return response, nil
	}
	reason := "no answer"
	if response.Status != 0 {
		reason = fmt.Sprint(response.Status)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lacks = append(w.lacks, strings.TrimPrefix(req.URL, w.origin)+": "+reason)
	return response, nil
}

func (w *lackWatcher) found() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(w.lacks)))
}
