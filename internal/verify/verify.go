// Package verify checks that a copy works: that its files and references are
// there, and that its scripted pages, opened from disk with no network, do what they did at capture.
//
// It takes the edges of each page's graph again in the copy, and compares what each brings.
package verify

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/template"
)

// The kinds of problem.
const (
	MissingFile    = "missing-file"
	FailedRequest  = "failed-request"
	ScriptError    = "script-error"
	BrokenPicture  = "broken-picture"
	SilentWorker   = "silent-worker"
	MissingText    = "missing-text"
	WouldNotOpen   = "would-not-open"
	FailedAction   = "failed-action"
	UnplayedMovie  = "unplayed-movie"
	LooksDifferent = "looks-different"
)

// kinds puts causes before their symptoms.
var kinds = []string{
	MissingFile, WouldNotOpen, FailedRequest, ScriptError, SilentWorker, BrokenPicture, UnplayedMovie, MissingText,
	LooksDifferent, FailedAction,
}

// Problem is one thing that is wrong with a copy.
type Problem struct {
	Kind string
	// Page is the path of the file that shows the problem or asks for what is missing, if one is known.
	Page   string
	Detail string
	// Trial is the one that failed, for a FailedAction.
	Trial *Trial
}

// Result is what a check found.
type Result struct {
	Files, References int
	// Opened and NotOpened count the scripted pages.
	Opened, NotOpened int
	// Tried counts the trials that were made, of the Actions that there are. WithoutGraph counts the pages that have no
	// record of any.
	Tried, Actions, WithoutGraph int
	// NoBrowser says why none could be opened, if so.
	NoBrowser error
	Problems  []Problem
	// NeedServe are the paths of the pages that work from a web server and not from disk.
	NeedServe []string
	// Edited are the paths of the files that have changed since we wrote them.
	Edited []string
	// Failing are the pages that have problems when opened.
	Failing []Page
	// Lacked has what pages asked for and the crawl has never met, by the pages' keys.
	Lacked map[string][]crawl.Link `json:"-"`
}

// HasPassed reports whether the copy works from disk.
func (r *Result) HasPassed() bool { return len(r.Problems)+len(r.NeedServe) == 0 }

// Checker checks one copy.
type Checker struct {
	Store *store.Store
	// Browser opens the scripted pages. If it is nil, none is opened.
	Browser *browser.Browser
	// Pack, if set, is the copy as one HTML file, whose pages are opened in place of the folder's.
	Pack string
	// All opens every scripted page and makes every trial, however many there are.
	All bool
	// Progress, if not nil, is told of each page opened. It is called from one goroutine at a time.
	Progress func(path string, done, total int)

	options offline.Options
	mu      sync.Mutex
	lacked  map[string][]crawl.Link
	reads   parallel.Failures // Run and Retry return the first
}

// entry is for a check that can give no error. One that it meets ends the whole run.
func (c *Checker) entry(ctx context.Context, key string) crawl.Entry {
	entry, err := c.Store.Entry(ctx, key)
	c.reads.Add(err)
	return entry
}

// nameOf is as entry, for the path of a key.
func (c *Checker) nameOf(key string) string {
	name, err := c.Store.NameOf(key)
	c.reads.Add(err)
	return name
}

// Run checks the copy.
func (c *Checker) Run(ctx context.Context) (*Result, error) {
	var err error
	if c.options, err = offline.StoredOptions(c.Store); err != nil {
		return nil, err
	}
	c.lacked = map[string][]crawl.Link{}
	result := &Result{Lacked: c.lacked}
	if err := c.checkFiles(ctx, result); err != nil || c.options.Verbatim {
		return result, err
	}
	scripts := &siteScripts{words: template.Words{}, isCode: map[string]bool{}}
	pages, err := c.scriptedPages(ctx, scripts, result)
	if err != nil {
		return nil, err
	}
	if !c.All {
		c.sampleTrials(pages, result.Actions)
	}
	chosen, rest, err := c.sample(ctx, pages, scripts.words)
	if err != nil {
		return nil, err
	}
	result.NotOpened = len(pages)
	if err := c.open(ctx, chosen, result); err != nil {
		return nil, err
	}
	if err := c.openPlain(ctx, result); err != nil {
		return nil, err
	}
	// A kind of page that was blank in the sample is opened in full, so that each can be frozen.
	failed := map[uint32]bool{}
	for _, page := range result.Failing {
		failed[page.kind] = failed[page.kind] || page.IsBlank
	}
	rest = slices.DeleteFunc(rest, func(page Page) bool { return !failed[page.kind] })
	if err := c.open(ctx, rest, result); err != nil {
		return nil, err
	}
	result.sort()
	return result, c.reads.Err()
}

// Retry opens some failing pages again, after they have been written frozen, and returns those that now pass.
// It leaves the others' problems as they were.
func (c *Checker) Retry(ctx context.Context, pages []Page, result *Result) ([]Page, error) {
	again := &Result{}
	for i := range pages {
		pages[i].trials, pages[i].followsLinks = nil, false
	}
	if err := c.open(ctx, pages, again); err != nil || again.NoBrowser != nil {
		return nil, err
	}
	isAmong := func(pages []Page, path string) bool {
		return slices.ContainsFunc(pages, func(p Page) bool { return p.Path == path })
	}
	passed := slices.DeleteFunc(slices.Clone(pages), func(page Page) bool { return isAmong(again.Failing, page.Path) })
	result.Failing = slices.DeleteFunc(result.Failing, func(page Page) bool { return isAmong(passed, page.Path) })
	isCured := func(p Problem) bool { return p.Kind != MissingFile && isAmong(passed, p.Page) }
	result.Problems = slices.DeleteFunc(result.Problems, isCured)
	result.NeedServe = append(result.NeedServe, again.NeedServe...)
	result.sort()
	return passed, c.reads.Err()
}

func (r *Result) sort() {
	slices.SortFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)),
			cmp.Compare(a.Page, b.Page),
			cmp.Compare(a.Detail, b.Detail),
		)
	})
	slices.SortFunc(r.Failing, func(a, b Page) int { return cmp.Compare(a.Path, b.Path) })
	slices.Sort(r.NeedServe)
}
