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
)

// PDF prints each page. The browser runs its scripts, and the store answers their requests.
func (e *Exporter) PDF(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, ".pdf", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		if !isHTTP(p.URL) {
			return nil, pageError{errors.New("a browser cannot show an FTP address")}
		}
		view := browser.View{URL: p.URL, Opener: p.Opener, Fetcher: e.Store, FindsPreset: true}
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
