package verify

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/pack"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// subPath is where a web server has the copy, since one that works only at the top of a host does not work everywhere.
const subPath = "/some/folder/"

// readersView has none of the capture's aids: its window has another size, and its random numbers are its own.
func readersView(address string, fetcher crawl.Fetcher) browser.View {
	return browser.View{
		URL:       address,
		Fetcher:   fetcher,
		Screen:    browser.Screen{Width: 1360, Height: 768},
		OwnRandom: true,
	}
}

func (c *Checker) absolute(name string) string {
	full := filepath.ToSlash(filepath.Join(absolute(c.Store.Dir()), name))
	return "/" + strings.TrimPrefix(full, "/") // which keeps a Windows share's two slashes
}

func (c *Checker) fromDisk(page Page) browser.View {
	if c.Pack == "" {
		return c.fromFolder(page)
	}
	file := "/" + strings.TrimPrefix(absolute(c.Pack), "/")
	return readersView((&url.URL{Scheme: "file", Path: file}).String()+pack.Query(page.Path), folder{})
}

func (c *Checker) fromFolder(page Page) browser.View {
	return readersView((&url.URL{Scheme: "file", Path: c.absolute(page.Path)}).String(), folder{})
}

func (c *Checker) fromServer(page Page) browser.View {
	return readersView(origin+subPath+weburl.EscapePath(page.Path), folder{c.Store.Dir()})
}

func (c *Checker) captured(entry crawl.Entry) browser.View {
	view := readersView(entry.Response.Good().URL, c.Store)
	view.OwnRandom = false // the store has only what those numbers asked for
	view.Preset = entry.Rendering.Preset
	view.Preset.Hide = slices.Concat(view.Preset.Hide, c.options.Hide)
	view.FindsPreset = !view.Preset.HasFlash && !entry.Rendering.SparesFlash && !c.options.NoFlash
	return view
}

// folder answers for origin as a static host would, with a file's path for its digest. The zero folder answers nothing.
type folder struct{ dir string }

func (f folder) Fetch(_ context.Context, req crawl.Request) (*crawl.Response, error) {
	p := weburl.Split(req.URL)
	name, isBelow := strings.CutPrefix(path.Clean(weburl.Unescape(p.Path)), subPath)
	if f.dir != "" && isBelow && p.Origin() == origin && !strings.Contains(strings.ToLower(name), ".sitekeep") {
		if file, err := os.OpenInRoot(f.dir, name); err == nil {
			defer file.Close()
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				mediaType := mediatype.ByExtension(p.Ext())
				return &crawl.Response{
					URL:    req.URL,
					Status: http.StatusOK,
					Type:   mediaType,
					Digest: name,
					Size:   info.Size(),
				}, nil
			}
		}
	}
	return nil, &crawl.Failure{Outcome: crawl.Failed, Reason: "not in the copy"}
}

func (f folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.OpenInRoot(f.dir, name)
}

// Pictures returns JPEGs of a page as it was captured and as the copy shows it, after a trial unless that is nil.
// Either is nil if it could not be drawn.
func (c *Checker) Pictures(ctx context.Context, page Page, trial *Trial) (live, offline []byte, err error) {
	picture := func(view browser.View) (jpeg []byte) {
		_ = c.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
			if trial != nil && w.Scroll() == nil {
				_, _ = attempt(w, *trial, nil, nil) // the picture shows how far it got
			}
			jpeg, err = w.Glimpse()
			return err
		})
		return jpeg
	}
	entry, err := c.Store.Entry(ctx, page.Key)
	if err != nil {
		return nil, nil, err
	}
	return picture(c.captured(entry)), picture(c.fromDisk(page)), nil
}
