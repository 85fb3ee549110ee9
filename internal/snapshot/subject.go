package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A subject is a store whose pages are to be photographed, with what is known of them beforehand.
type subject struct {
	camera  Photographer
	account Account
	teller  *progress.Teller
	folder  string // of static files, if that is what is served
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
			addresses, stop, err := serveFolder(dir)
			if err != nil {
				return sub, err
			}
			options.URLs, sub.folder = addresses, dir
			sub.closers = append(sub.closers, stop)
		}
	}
	return sub, sub.capture(ctx, options, world)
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

func (sub *subject) capture(ctx context.Context, options config.Config, world browser.World) error {
	s, err := session.Open(ctx, options, session.Setup{World: &world})
	if err != nil {
		return err
	}
	sub.closers, sub.teller = append(sub.closers, s.Close), s.Teller
	captured, err := s.Capture(ctx, session.Steering{})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if sub.folder != "" && captured.Stopped == "" {
		if err := sub.visitUnlinked(ctx, s, captured); err != nil {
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
	if sub.folder != "" {
		sub.camera.Origin = "http://localhost"
	}
	return nil
}

// visitUnlinked visits the pages of a folder that the crawl has not met, such as 404.html, and notes those that the
// scope leaves out.
func (sub *subject) visitUnlinked(ctx context.Context, s *session.Session, captured session.Result) error {
	home := captured.State.Home()
	return fs.WalkDir(os.DirFS(sub.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." &&
			(strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() ||
			mediatype.ByExtension(path.Ext(name)) != mediatype.HTML || isReport(sub.folder, name) {
			return err
		}
		address := home + weburl.EscapePath(name)
		plain := address
		if entry.Name() == layout.Index {
			plain = strings.TrimSuffix(address, layout.Index)
		}
		for _, spelling := range []string{address, plain} {
			known, err := s.Store.Entry(ctx, weburl.Key(spelling))
			if err != nil || known.Visit != nil && known.Visit.Outcome != crawl.Missed {
				return err
			}
		}
		task := crawl.Task{Key: weburl.Key(plain), URL: plain, Role: crawl.Linked, Via: home, Depth: math.MaxInt16}
		return captured.Crawler.Run(ctx, []crawl.Task{task},
			capture.Schedule{Workers: s.Schedule().Workers, Ended: func(r capture.Result, _ int) {
				if r.Visit.Key == task.Key && r.Visit.Outcome == crawl.LeftOut {
					sub.account.Notes.Add(report.Item{URL: name, Reason: "nothing links to it, and " + r.Visit.Reason})
				}
			}})
	})
}

// isReport reports whether a file is that of a comparison, in a folder of pictures that lies within the site's.
func isReport(folder, name string) bool {
	manifest, _ := ReadManifest(filepath.Join(folder, filepath.Dir(name)))
	return path.Base(name) == ReportName && manifest.Pictures != nil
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
