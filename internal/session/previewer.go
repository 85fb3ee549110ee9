package session

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Previewer returns a JPEG of the top of a page, through the run's own connections and rules. It fails once the run
// is over.
type Previewer func(ctx context.Context, address string) ([]byte, error)

// previewer has a tab of its own, so that a picture does not wait behind the crawl.
func (s *Session) previewer(runCtx context.Context, crawler *capture.Crawler) Previewer {
	b := browser.New(browser.Options{Path: s.Config.Browser.Path, Tabs: 1, Jar: s.access.Jar})
	runCtx, cancel := context.WithCancel(runCtx)
	var inUse sync.RWMutex
	s.closers = append(s.closers, func() {
		cancel()
		inUse.Lock()
		defer inUse.Unlock()
		b.Close()
	})
	return func(ctx context.Context, address string) (jpeg []byte, err error) {
		inUse.RLock()
		defer inUse.RUnlock()
		named := mediatype.ByExtension(weburl.Split(address).Ext())
		if named != "" && !mediatype.IsPage(named) && !mediatype.IsImage(named) {
			return nil, fmt.Errorf("a file of type %s has no preview", named)
		}
		if runCtx.Err() != nil {
			return nil, errors.New("the run is over")
		}
		if !s.Config.Network.NoRobots {
			if refusal := s.client.Allows(runCtx, crawl.Request{URL: address, From: s.starts[0]}); refusal != nil {
				return nil, refusal
			}
		}
		showCtx, done := context.WithCancel(runCtx)
		defer done()
		defer context.AfterFunc(ctx, done)()
		view := browser.View{
			URL:      address,
			Fetcher:  crawler.FetcherFor(address),
			SignedIn: true,
			Screen:   browser.Screen{Scale: 0.75},
		}
		err = b.Show(showCtx, view, func(w *browser.Window) (err error) {
			jpeg, err = w.Glimpse()
			return err
		})
		return jpeg, err
	}
}
