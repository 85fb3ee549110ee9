package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/parallel"
)

// maxFaults ends the confirming of one page's trials, each of which takes several loads.
const maxFaults = 3

// A finding is what opening one page showed.
type finding struct {
	problems   []Problem
	tried      int
	needsServe bool
	isBlank    bool // it shows less than half of its text, or does not open
}

// open opens pages and adds what it finds to result.
func (c *Checker) open(ctx context.Context, pages []Page, result *Result) error {
	if c.Browser == nil {
		return nil
	}
	done := 0
	err := parallel.Each(ctx, c.Browser.Tabs(), parallel.Items(pages), func(ctx context.Context, page Page) error {
		found, err := c.judge(ctx, page)
		if err != nil {
			return err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		result.Opened++
		result.NotOpened--
		result.Tried += found.tried
		result.Actions += max(0, found.tried-len(page.trials))
		page.IsBlank = found.isBlank
		if found.needsServe {
			result.NeedServe = append(result.NeedServe, page.Path)
		} else if len(found.problems) > 0 {
			result.Problems = append(result.Problems, found.problems...)
			result.Failing = append(result.Failing, page)
		}
		done++
		if c.Progress != nil {
			c.Progress(page.Path, done, len(pages))
		}
		return nil
	})
	if errors.Is(err, crawl.ErrNoBrowser) {
		result.NoBrowser, err = err, nil
	}
	return err
}

// judge opens a page from disk and makes its trials. What seems to fail is tried again with more care before it counts.
func (c *Checker) judge(ctx context.Context, page Page) (found finding, err error) {
	entry, err := c.Store.Entry(ctx, page.Key)
	if err != nil {
		return found, err
	}
	var expected crawl.Look
	encoded, err := crawl.ReadBody(ctx, c.Store, entry.Rendering.Look)
	if err := errors.Join(err, json.Unmarshal(encoded, &expected)); err != nil {
		return found, fmt.Errorf("reading how %s looked at capture: %w", page.Path, err)
	}
	var suspects []Trial
	loads := false
	workers := expected.WorkersHeard
	view := c.fromDisk(page)
	view.Screen.Unseen = true
	err = c.Browser.Show(ctx, view, func(w *browser.Window) error {
		got, err := awaitWorkers(w, workers)
		problems, _ := c.compare(ctx, page, expected, got)
		c.noteLacked(ctx, page, got)
		loads = err == nil && len(problems) == 0
		suspects = page.trials
		if err == nil && page.followsLinks {
			var links []Trial
			links, err = c.linkTrials(ctx, page, w)
			suspects = slices.Concat(links, suspects)
		}
		found.tried = len(suspects)
		if err != nil || len(suspects) == 0 {
			return err
		}
		if swept, err := c.sweep(ctx, page, w, suspects); err == nil {
			suspects = swept
		}
		return nil
	})
	if ctx.Err() != nil || errors.Is(err, crawl.ErrNoBrowser) {
		return found, errors.Join(err, ctx.Err())
	}
	isSketched := loads && (c.All || page.followsLinks)
	if !loads {
		expected = c.expectedAlone(ctx, entry, expected)
	}
	examine := func(view browser.View) (problems []Problem, isBlank bool, err error) {
		if !loads {
			problems, isBlank = c.examineLoad(ctx, page, view, expected)
		}
		if isSketched {
			problems = c.examineSketches(ctx, page, entry, view, expected)
		}
		for _, trial := range suspects {
			if isBlank || len(problems) >= maxFaults || err != nil {
				break
			}
			var fault string
			fault, err = c.confirm(ctx, page, entry, view, trial, workers)
			if fault != "" {
				problems = append(problems, Problem{Kind: FailedAction, Page: page.Path, Detail: fault, Trial: &trial})
			}
		}
		return problems, isBlank, errors.Join(err, ctx.Err())
	}
	found.problems, found.isBlank, err = examine(c.fromDisk(page))
	if err != nil || len(found.problems) == 0 || c.Pack != "" {
		return found, err
	}
	served, _, err := examine(c.fromServer(page))
	found.needsServe = len(served) == 0
	return found, err
}

// expectedAlone returns what a page must show by itself in the reader's window. At capture it had another
// size, and a frame or popup had its parent, so the stored site is asked what difference that makes.
func (c *Checker) expectedAlone(ctx context.Context, entry crawl.Entry, captured crawl.Look) crawl.Look {
	var alone crawl.Look
	view := c.captured(entry)
	view.Screen.Unseen = true
	err := c.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
		alone, err = w.Look()
		return err
	})
	switch {
	case err != nil:
		return captured
	case entry.Rendering.Within == 0: // a request that only this size makes is still one that a reader would miss
		alone.Failed, alone.BrokenPictures = captured.Failed, captured.BrokenPictures
	}
	return alone
}

// waitsFor returns the pauses in which a page may yet lose its problems. Only what is missing can still come.
func waitsFor(problems []Problem) []time.Duration {
	has := func(kind string) bool {
		return slices.ContainsFunc(problems, func(p Problem) bool { return p.Kind == kind })
	}
	switch {
	case has(SilentWorker): // an editor's has megabytes to compile
		return slices.Concat(patience, patience, patience)
	case has(MissingText), has(UnplayedMovie):
		return patience
	}
	return nil
}

// examineLoad returns the ways in which a page loads worse than expected, even when it is given time.
func (c *Checker) examineLoad(
	ctx context.Context,
	page Page,
	view browser.View,
	expected crawl.Look,
) (problems []Problem, isBlank bool) {
	view.Screen.Unseen = true
	look := func(w *browser.Window) error {
		for n := 0; ; n++ {
			got, err := w.Look()
			problems, isBlank = c.compare(ctx, page, expected, got)
			waits := waitsFor(problems)
			if err != nil || n >= len(waits) {
				return err
			}
			if err := w.Wait(waits[n]); err != nil {
				return err
			}
		}
	}
	err := c.Browser.Show(ctx, view, look)
	if err != nil || len(problems) == 1 && problems[0].Kind == MissingText { // which chance may have chosen
		view.OwnRandom = false
		err = c.Browser.Show(ctx, view, look)
	}
	if err != nil {
		return []Problem{{Kind: WouldNotOpen, Page: page.Path, Detail: err.Error()}}, true
	}
	return problems, isBlank && len(problems) > 0
}
