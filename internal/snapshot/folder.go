package snapshot

// This file makes a site of a build folder.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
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
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// folderOrigin is recorded in place of the server's own, whose port is a matter of chance.
const folderOrigin = "http://localhost"

func (sub *subject) openFolder(ctx context.Context, dir string, options config.Config, world browser.World) error {
	base, evidence := baseOf(os.DirFS(dir))
	if base != "" {
		sub.account.Notes.Add(report.Item{URL: dir, Reason: "served at " + base + "/, since it names " + evidence})
	}
	home, stop, err := serveFolder(dir, base)
	if err != nil {
		return err
	}
	sub.closers = append(sub.closers, stop)
	options.URLs = []string{home}
	stories := storiesIn(dir)
	if stories != nil { // its index lists all that there is, so there is nothing to crawl
		options.URLs, dir = []string{home + storyFrame}, ""
		options.Scope.Reach, options.Browser.Explore = crawl.ReachPage, new(false)
	}
	err = sub.capture(ctx, options, world, dir)
	sub.camera.Origin, sub.camera.Base, sub.camera.Stories = folderOrigin, base, stories
	return err
}

// baseOf returns the path that a site was built to be served at, such as "/shed", with a reference that shows it.
// That is where most of the files are that the start page names from the root.
func baseOf(site fs.FS) (base, evidence string) {
	page, _ := fs.ReadFile(site, layout.Index)
	votes, examples := map[string]int{}, map[string]string{}
	for _, reference := range rootPathsIn(page) {
		for i, letter := range reference {
			if info, err := fs.Stat(site, reference[i+1:]); letter == '/' && err == nil && !info.IsDir() {
				votes[reference[:i]]++
				examples[reference[:i]] = reference
				break
			}
		}
	}
	for _, candidate := range slices.Sorted(maps.Keys(votes)) {
		if votes[candidate] > votes[base] {
			base = candidate
		}
	}
	return base, examples[base]
}

// rootPathsIn returns the paths of the files that a page names from the root of its host.
func rootPathsIn(page []byte) (paths []string) {
	const depth = "/.page/" // which tells relative references apart
	document := rewrite.Parse(page, rewrite.Source{URL: folderOrigin + depth, ContentType: mediatype.HTML})
	for _, reference := range document.Refs {
		u, err := url.Parse(reference.URL)
		if err == nil && strings.HasPrefix(reference.URL, folderOrigin+"/") && !strings.HasPrefix(u.Path, depth) {
			paths = append(paths, u.Path)
		}
	}
	return paths
}

// serveFolder serves a static site on loopback, below a path, until stop is called.
func serveFolder(dir, base string) (home string, stop func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, errors.Join(err, root.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = serve.Run(ctx, listener, http.StripPrefix(base, serve.Handler(root))) })
	return fmt.Sprintf("http://%s%s/", listener.Addr(), weburl.EscapePath(base)), func() {
		cancel()
		serving.Wait()
		_ = root.Close()
	}, nil
}

// visitUnlinked visits the pages of a folder that the crawl has not met, such as 404.html, and notes those that the
// scope leaves out.
func (sub *subject) visitUnlinked(
	ctx context.Context, s *session.Session, captured session.Result, folder string,
) error {
	home := captured.State.Home()
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." &&
			(strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() ||
			mediatype.ByExtension(path.Ext(name)) != mediatype.HTML || isReport(folder, name) {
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
				if r.Visit.Key == task.Key && r.Visit.Outcome == crawl.LeftOut && r.Visit.Rule != crawl.RuleForm {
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
