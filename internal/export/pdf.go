package export

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// PDF prints each page. The browser runs its scripts, and the store answers their requests.
func (e *Exporter) PDF(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, ".pdf", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		if !isHTTP(p.URL) {
			return nil, pageError{errors.New("a browser cannot show an FTP address")}
		}
		view := browser.View{URL: p.URL, Opener: p.Opener, Fetcher: pageFetcher{e.Store, p}, FindsPreset: true}
		err := e.Browser.Show(ctx, view, func(w *browser.Window) error {
			return atomicfile.Write(file, func(to io.Writer) error { return w.PDF(to) })
		})
		_, onDisk := errors.AsType[*fs.PathError](err)
		if err == nil || onDisk || errors.Is(err, crawl.ErrNoBrowser) {
			return nil, err
		}
		return nil, pageError{err}
	})
}

// A pageFetcher answers a page's address with that page, even if it is the result of a POST.
type pageFetcher struct {
	*store.Store
	page store.Page
}

func (f pageFetcher) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	if !req.Role.Has(crawl.Start) || weburl.ParseRequestKey(f.page.Key).IsPlain() {
		return f.Store.Fetch(ctx, req)
	}
	entry, err := f.Entry(ctx, f.page.Key)
	return entry.Response.Good(), err
}
