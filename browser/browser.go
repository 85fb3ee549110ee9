// Package browser is the [crawl.Loader] that renders pages in Chrome. It answers
// every request that a page makes, lets the page settle without sleeping, does
// what a reader would, and returns the DOM with all that was asked for.
//
// Chrome never reaches the network itself. Each tab is a browser process of its
// own, so every request belongs to the one page being loaded, and any fault
// is cured by ending that process.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
)

// Defaults for the fields of [Options].
const (
	DefaultPageTimeout = 20 * time.Second
	DefaultMaxActions  = 500
)

// A tab is replaced after this many pages, which keeps its memory flat.
const pagesPerTab = 250

// An AddressMatcher picks out addresses, which it is given without their queries.
type AddressMatcher interface {
	Match(address string) bool
}

// Options set up a Browser.
type Options struct {
	// Path is the browser's program. If it is empty, each that is installed is tried in turn.
	Path string
	// Tabs is the number of pages at a time; by default one more than there are cores, up to 8.
	Tabs int
	// PageTimeout is how long a page may go without responding or loading anything new.
	// Exploring one page ends after three times that.
	PageTimeout time.Duration
	// MaxActions bounds the exploration of one page.
	MaxActions int
	// Script is JavaScript to run in each page once it has loaded. It may use await.
	Script string
	// AllowPost, if not nil, matches the addresses to which a POST that one of our actions causes may be sent.
	AllowPost AddressMatcher
	// UserAgent, if set, is what scripts read in navigator.userAgent.
	UserAgent string
	// Jar, if not nil, is kept in step with the browser's cookies.
	Jar Jar
	// Player, if not nil, gives the Flash player when a page first wants it.
	Player func() (*flash.Player, error)
	// Still fixes the clock, the time zone, the locale and all randomness, for [Window.Picture].
	Still bool
	// World is what they are fixed at.
	World World

	sessionScript string // see [Browser.Resume]
}

// A Jar holds the cookies that a browser shares with the rest of a program.
type Jar interface {
	// Set takes a cookie that a script at an address set, written like a Set-Cookie value.
	Set(address, line string)
	// Changes calls each for every cookie that was set after a version, and returns the version now.
	Changes(after int, each func(address string, cookie *http.Cookie)) int
}

// Browser is a pool of tabs, which start when they are first needed. It is safe for concurrent use.
type Browser struct {
	options  Options
	slots    chan struct{}
	memory   *memory
	programs func() ([]string, error)

	mu      sync.Mutex
	idle    []*tab
	program string // the first that started
	version string
	failure error // why no tab has ever started
}

// New returns a Browser. Call Close to end its processes.
func New(options Options) *Browser {
	options.Tabs = cmp.Or(options.Tabs, min(runtime.NumCPU()+1, 8))
	options.PageTimeout = cmp.Or(options.PageTimeout, DefaultPageTimeout)
	options.MaxActions = cmp.Or(options.MaxActions, DefaultMaxActions)
	options.World = options.World.WithDefaults()
	programs := sync.OnceValues(func() ([]string, error) {
		removeStaleProfiles()
		if options.Path != "" {
			return []string{options.Path}, nil
		}
		return findAll(false)
	})
	return &Browser{options: options, slots: make(chan struct{}, options.Tabs), memory: newMemory(), programs: programs}
}

// Tabs returns the number of pages that can be open at a time.
func (b *Browser) Tabs() int { return b.options.Tabs }

// Version returns the browser's name and version, once it has started.
func (b *Browser) Version() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.version
}

// Err returns why the browser was needed and could not start, or nil.
func (b *Browser) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failure
}

// Retry forgets that the browser could not start, so that the next page tries again.
func (b *Browser) Retry() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure = nil
}

// Close ends the processes. No call may be under way. The Browser can be used again afterwards.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	var closing sync.WaitGroup
	for _, t := range b.idle {
		closing.Go(t.process.stop)
	}
	closing.Wait()
	b.idle = nil
}

// withTab lends a tab that suits a view. If the browser dies, which may not be the page's fault, it tries once more.
func (b *Browser) withTab(ctx context.Context, view View, use func(*tab) error) error {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for try := 1; ; try++ {
		t, err := b.take(ctx, view)
		if err != nil {
			return err
		}
		t.setScreen(view.Screen)
		t.pageState = pageState{HasOwnRandom: view.OwnRandom, IsUnseen: view.Screen.Unseen,
			IsCoarse: view.Screen.Coarse}
		t.isOnDisk = view.isOnDisk()
		err = use(t)
		t.pages++
		if err == nil && t.pages < pagesPerTab {
			b.mu.Lock()
			b.idle = append(b.idle, t)
			b.mu.Unlock()
			return nil
		}
		t.process.stop()
		if try == 2 || !errors.Is(err, errExited) && !errors.Is(err, errCrashed) && !errors.Is(err, errStuck) {
			return err
		}
	}
}

func (b *Browser) take(ctx context.Context, view View) (t *tab, err error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	options, version := b.options, ""
	paths, err := b.programs()
	if started := b.started(); started != "" {
		paths = []string{started}
	}
	for _, options.Path = range paths {
		kind := tabKind{
			onDemand: (view.Screen.Unseen || view.Screen.Coarse) && canDrawOnDemand(options.Path),
			touch:    view.Screen.Touch && options.Still,
		}
		t = b.takeIdle(kind)
		if t != nil && t.tabKind == kind && (!view.isOnDisk() || !t.hasSiteWorkers()) {
			return t, nil
		} else if t != nil {
			t.process.stop()
		}
		var failure error
		t, version, failure = openTab(ctx, options, b.memory, kind)
		if failure == nil {
			err = nil
			break
		}
		err = cmp.Or(err, failure)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err == nil: // one that started beside it may have failed
		b.program, b.version, b.failure = options.Path, version, nil
	case b.version == "" && ctx.Err() == nil:
		if !errors.Is(err, crawl.ErrNoBrowser) {
			err = fmt.Errorf("%w: %w", crawl.ErrNoBrowser, err)
		}
		b.failure = err
	}
	return t, err
}

func (b *Browser) started() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.program
}

// takeIdle returns an idle tab, of the kind given if there is one, or nil.
func (b *Browser) takeIdle(kind tabKind) *tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.idle) == 0 {
		return nil
	}
	i := len(b.idle) - 1
	for i > 0 && b.idle[i].tabKind != kind {
		i--
	}
	t := b.idle[i]
	b.idle = slices.Delete(b.idle, i, i+1)
	return t
}
