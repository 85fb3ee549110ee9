package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
)

// maxLoads is how often a page is loaded in the hope of the same picture twice.
const maxLoads = 4

// Photographer takes the pictures of a store's pages.
type Photographer struct {
	Store *store.Store
	// Homes are the start hosts.
	Homes []string
	// Browser must be a still one.
	Browser *browser.Browser
	// Live, if not nil, gives the Fetcher for a page. Otherwise only the store answers.
	Live    func(address string) capture.Fetcher
	Screens []browser.Screen
	Pose    browser.Pose
	// Progress is told of each picture, from one goroutine at a time.
	Progress func(address string, left int)
}

// Failure is a page that gave no good picture.
type Failure struct{ URL, Reason string }

type subject struct {
	key, address, opener string
	isPopup, isWritten   bool
}

// Take writes the pictures and their manifest into a folder.
func (p *Photographer) Take(ctx context.Context, dir string) (Manifest, []Failure, error) {
	before, err := ReadManifest(dir)
	if err != nil {
		return Manifest{}, nil, err
	}
	subjects, err := p.subjects()
	if err != nil {
		return Manifest{}, nil, err
	}
	var (
		mu       sync.Mutex
		manifest = Manifest{Version: Version, Pictures: []Picture{}}
		failures []Failure
		left     = len(subjects) * len(p.Screens)
	)
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(p.Browser.Tabs())
	for _, s := range subjects {
		for _, screen := range p.Screens {
			workers.Go(func() error {
				shot, err := p.steady(ctx, s, screen)
				if ctx.Err() != nil || errors.Is(err, capture.ErrNoBrowser) || errors.Is(err, browser.ErrSelector) {
					return cmp.Or(err, ctx.Err())
				}
				mu.Lock()
				defer mu.Unlock()
				left--
				p.Progress(s.address, left)
				if err != nil {
					failures = append(failures, Failure{s.address, err.Error()})
					return nil
				}
				if shot.NotReady {
					failures = append(failures, Failure{s.address, "nothing matched --wait-for " + p.Pose.WaitFor})
				}
				picture := Picture{
					File: fileName(s.key, p.Homes, screen), URL: s.address, Title: shot.Title, Viewport: fmt.Sprintf("%dx%d", screen.Width, screen.Height),
					Scale: screen.Scale, Dark: screen.Dark, Popup: s.isPopup, Width: shot.Width, Height: shot.Height,
					SHA256: store.Digest(shot.PNG), Unstable: shot.Unstable, Cut: shot.Cut,
				}
				manifest.Pictures = append(manifest.Pictures, picture)
				return atomicfile.WriteBytes(filepath.Join(dir, picture.File), shot.PNG)
			})
		}
	}
	if err := workers.Wait(); err != nil {
		return Manifest{}, nil, err
	}
	manifest.Browser = p.Browser.Version()
	return manifest, failures, manifest.replace(dir, before)
}

// subjects returns the pages and popups. A frame is part of its page's picture.
func (p *Photographer) subjects() ([]subject, error) {
	var subjects []subject
	names := map[string]bool{} // http and https may give one page twice
	for entry, err := range p.Store.Entries() {
		if err != nil {
			return nil, err
		}
		v, good := entry.Visit, entry.Response.Good()
		if v == nil || !v.Kept || good == nil || !mediatype.IsPage(good.Type) || good.IsAttachment() || !strings.HasPrefix(good.URL, "http") ||
			!v.Roles.Has(capture.Start|capture.Linked|capture.Popup) || names[fileName(entry.Key, p.Homes, browser.Screen{})] {
			continue
		}
		names[fileName(entry.Key, p.Homes, browser.Screen{})] = true
		s := subject{key: entry.Key, address: good.URL, isPopup: v.Roles.Has(capture.Popup), isWritten: good.Written}
		if v.Role == capture.Popup && !good.Written {
			s.opener = v.Via
		}
		subjects = append(subjects, s)
	}
	if len(subjects) == 0 {
		return nil, errors.New("there is no page to photograph")
	}
	return subjects, nil
}

// steady loads a page until it has given the same picture twice.
func (p *Photographer) steady(ctx context.Context, s subject, screen browser.Screen) (shot browser.Picture, err error) {
	view := browser.View{URL: s.address, Opener: s.opener, Fetcher: p.Store, Screen: screen}
	if p.Live != nil && !s.isWritten {
		view.Fetcher, view.SignedIn = p.Live(s.address), true
	}
	var earlier [][]byte
	for range maxLoads {
		err = p.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
			shot, err = w.Picture(p.Pose)
			return err
		})
		if err != nil || shot.NotReady || !shot.Unstable && slices.ContainsFunc(earlier, func(png []byte) bool { return bytes.Equal(png, shot.PNG) }) {
			return shot, err
		}
		earlier = append(earlier, shot.PNG)
	}
	shot.Unstable = true
	return shot, nil
}
