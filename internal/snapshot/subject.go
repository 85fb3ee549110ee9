package snapshot

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A subject is a store whose pages are to be photographed, with what is known of them beforehand.
type subject struct {
	camera  Photographer
	account Account
	teller  *progress.Teller
	closers []func()
}

func (sub *subject) close() {
	for _, closer := range slices.Backward(sub.closers) {
		closer()
	}
}

// openSubject opens a copy, or captures a site or a folder. The subject must be closed even after an error.
func openSubject(ctx context.Context, options config.Config, world browser.World) (*subject, error) {
	sub := &subject{teller: &progress.Teller{Notify: options.OnEvent}}
	if len(options.URLs) == 1 {
		dir := options.URLs[0]
		if store.Exists(dir) {
			return sub, sub.openCopy(dir, options, world)
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return sub, sub.openFolder(ctx, dir, options, world)
		}
	}
	return sub, sub.capture(ctx, options, world, "")
}

func (sub *subject) openCopy(dir string, options config.Config, world browser.World) error {
	if store.Encode(options.Scope) != store.Encode(crawl.Scope{}) || options.MaxPages > 0 {
		return config.Usagef("%s is a copy, whose scope is settled: leave out the flags that choose pages", dir)
	}
	if err := options.Browser.Validate(); err != nil {
		return err
	}
	s, err := store.Read(dir)
	if err != nil {
		return err
	}
	browsing := options.BrowserOptions()
	browsing.Still, browsing.World = true, world
	b := browser.New(browsing)
	sub.closers = append(sub.closers, func() { _ = s.Close() }, b.Close)
	last, captureErr := report.EarlierCapture(s)
	isUnfinished, stateErr := s.IsUnfinished()
	sub.camera = Photographer{
		Store:      s,
		Homes:      last.Homes,
		Start:      last.State.Home(),
		Browser:    b,
		Incomplete: isUnfinished,
		Explore:    crawl.ExploreFully,
	}
	sub.account.Copy = dir
	return errors.Join(captureErr, stateErr)
}

// capture crawls a site. If it is served from a folder, the pages there that nothing links to are visited too.
func (sub *subject) capture(ctx context.Context, options config.Config, world browser.World, folder string) error {
	s, err := session.Open(ctx, options, session.Setup{World: &world})
	if err != nil {
		return err
	}
	sub.closers = append(sub.closers, s.Close)
	sub.teller = s.Teller
	captured, err := s.Capture(ctx, session.Steering{})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if folder != "" && captured.Stopped == "" {
		if err := sub.visitUnlinked(ctx, s, captured, folder); err != nil {
			return err
		}
	}
	tally, err := report.Survey(ctx, s.Store, captured.Capture)
	if err != nil {
		return err
	}
	found := tally.Finish()
	for _, f := range found.Findings {
		if f.Kind == report.Cut {
			const reason = "not photographed, since others like them brought nothing new (see --no-cut): "
			sub.account.Notes.Add(report.Item{URL: f.Subject, Reason: reason + f.Line()})
		}
	}
	sub.account.Failed, sub.account.Stopped = found.Of(report.Failed), captured.Stopped
	sub.camera = Photographer{
		Store:      s.Store,
		Homes:      captured.Homes,
		Start:      captured.State.Home(),
		Browser:    s.Browser,
		Live:       captured.Crawler.FetcherFor,
		Incomplete: sub.account.Failed.Count > 0 || captured.Stopped != "",
		Explore:    crawl.ExploreFully,
	}
	if captured.Crawler.Policy().Explore == crawl.ExploreGently {
		sub.camera.Explore = crawl.ExploreGently
	}
	return nil
}
