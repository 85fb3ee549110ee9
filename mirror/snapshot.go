package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/snapshot"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Photographing is the phase of a snapshot that follows the crawl.
const Photographing Phase = "photographing"

// Shots says which pictures a snapshot takes.
type Shots struct {
	// Output is the folder for the pictures and their manifest.
	Output string
	// Screens are what each page is shown on; by default one of 1280 by 800.
	Screens []browser.Screen
	Pose    browser.Pose
}

// SnapshotReport says how a snapshot went.
type SnapshotReport struct {
	Output string `json:"output"`
	// Copy is the folder whose store was photographed, or "" for a site.
	Copy     string `json:"copy,omitempty"`
	Browser  string `json:"browser"`
	Pictures int    `json:"pictures"`
	// Unstable are the pages that would not hold still, and Cut those too tall to take whole.
	Unstable List `json:"unstable"`
	Cut      List `json:"cut"`
	// Failed is what could not be fetched or photographed.
	Failed List `json:"failed"`
	// Stopped says why the crawl ended early, if it did.
	Stopped string  `json:"stopped,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Snapshot photographs every page and popup in scope, so that the same site gives the same bytes.
// options.URLs are start addresses, or one folder: a copy, whose store is replayed with no network, or any other static site.
func Snapshot(ctx context.Context, options Options, shots Shots) (*SnapshotReport, error) {
	began := time.Now()
	if err := shots.normalize(); err != nil {
		return nil, err
	}
	if options.Browser.Mode == "never" {
		return nil, usagef("a snapshot needs a browser, and --browser is never")
	}
	options.Browser.still, options.DryRun = true, true
	j, err := openSubject(ctx, options)
	if err != nil {
		return nil, err
	}
	defer j.close()
	camera := &snapshot.Photographer{
		Store: j.store, Homes: j.copy.Layout.Homes, Browser: j.browser, Screens: shots.Screens, Pose: shots.Pose,
		Progress: func(address string, left int) { j.events.send(Event{Phase: Photographing, URL: address, Queued: left}) },
	}
	var copied string
	if j.crawler != nil {
		camera.Live, camera.Incomplete = j.crawler.FetcherFor, j.report.Failed.Count > 0 || j.report.Stopped != ""
	} else {
		copied, camera.Incomplete = j.report.Output, !j.state.Finished
	}
	manifest, failures, err := camera.Take(ctx, shots.Output)
	if errors.Is(err, browser.ErrSelector) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, err
	}
	report := &SnapshotReport{Output: shots.Output, Copy: copied, Browser: manifest.Browser, Pictures: len(manifest.Pictures), Failed: j.report.Failed, Stopped: j.report.Stopped}
	for _, failure := range failures {
		report.Failed.add(Item{URL: failure.URL, Reason: failure.Reason})
	}
	for _, picture := range manifest.Pictures {
		if item := (Item{URL: picture.URL, Reason: picture.File}); picture.Unstable {
			report.Unstable.add(item)
		} else if picture.Cut {
			report.Cut.add(item)
		}
	}
	report.Seconds = time.Since(began).Seconds()
	return report, nil
}

func (s *Shots) normalize() error {
	if s.Output == "" {
		return usagef("a snapshot needs --output, the folder for its pictures")
	}
	screens := s.Screens
	if s.Screens = nil; len(screens) == 0 {
		screens = []browser.Screen{{}}
	}
	for _, screen := range screens {
		screen = browser.Screen{Width: cmp.Or(screen.Width, 1280), Height: cmp.Or(screen.Height, 800), Scale: cmp.Or(screen.Scale, 1), Dark: screen.Dark}
		if min(screen.Width, screen.Height) < 1 || max(screen.Width, screen.Height) > 8000 {
			return usagef("--viewport %dx%d is not between 1x1 and 8000x8000", screen.Width, screen.Height)
		}
		if inRange := screen.Scale >= 0.25 && screen.Scale <= 4; !inRange {
			return usagef("--scale %g is not between 0.25 and 4", screen.Scale)
		}
		if !slices.Contains(s.Screens, screen) {
			s.Screens = append(s.Screens, screen)
		}
	}
	return nil
}

// openSubject returns a job whose store holds the pages to photograph.
func openSubject(ctx context.Context, options Options) (_ *job, err error) {
	var dir string
	if len(options.URLs) == 1 {
		if info, err := os.Stat(options.URLs[0]); err == nil && info.IsDir() {
			dir = options.URLs[0]
		}
	}
	if dir != "" && store.Exists(dir) {
		if !reflect.DeepEqual(options.Scope, capture.Scope{}) || options.MaxPages > 0 {
			return nil, usagef("%s is a copy, whose scope is settled: leave out the flags that choose pages", dir)
		}
		return openJob(dir, store.Read, options)
	}
	stop := func() {}
	if dir != "" {
		if options.URLs, stop, err = serveFolder(dir); err != nil {
			return nil, err
		}
	}
	j, err := newJob(ctx, options)
	if err != nil {
		stop()
		return nil, err
	}
	j.onClose = stop
	if err = j.start(ctx); err == nil {
		err = j.crawl(ctx)
	}
	if err := cmp.Or(err, ctx.Err(), j.account()); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// serveFolder serves a static site on loopback until stop is called.
func serveFolder(dir string) (addresses []string, stop func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, errors.Join(err, root.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = serve.Run(ctx, listener, serve.Handler(root)) })
	return []string{fmt.Sprintf("http://%s/", listener.Addr())}, func() {
		cancel()
		serving.Wait()
		_ = root.Close()
	}, nil
}
