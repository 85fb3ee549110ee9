package export

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// PDF prints each page, or with an output that ends in .pdf all as one.
func (e *Exporter) PDF(ctx context.Context, output string) error {
	if e.Page == "" && isPDFName(output) {
		return e.book(ctx, output)
	}
	return e.eachPage(ctx, output, ".pdf", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		printed, err := e.print(ctx, p)
		if err != nil {
			return nil, err
		}
		if e.Page != "" {
			return nil, atomicfile.WriteBytes(file, printed)
		}
		document, err := readPDF(ctx, printed)
		if err != nil {
			return nil, pageError{err}
		}
		err = eachLink(ctx, document, func(link types.Dict, address string) error {
			sibling, err := e.link(ctx, p, weburl.WithoutFragment(address))
			if sibling != weburl.WithoutFragment(address) {
				link["A"] = types.Dict{"S": types.Name("URI"), "URI": types.NewHexLiteral([]byte(sibling))}
			}
			return err
		})
		return nil, cmp.Or(err, writePDF(ctx, document, file))
	})
}

func isPDFName(output string) bool { return strings.EqualFold(filepath.Ext(output), ".pdf") }

// print has the browser run a page's scripts, while the store answers their requests.
func (e *Exporter) print(ctx context.Context, p store.Page) ([]byte, error) {
	if !isHTTP(p.URL) {
		return nil, pageError{errors.New("a browser cannot show an FTP address")}
	}
	var printed bytes.Buffer
	view := browser.View{URL: p.URL, Opener: p.Opener, Fetcher: pageFetcher{e.Store, p}, FindsPreset: true}
	err := e.Browser.Show(ctx, view, func(w *browser.Window) error {
		printed.Reset()
		return w.PDF(&printed)
	})
	if err != nil && !errors.Is(err, crawl.ErrNoBrowser) {
		err = pageError{err}
	}
	return printed.Bytes(), err
}

func readPDF(ctx context.Context, content []byte) (*model.Context, error) {
	return api.ReadAndValidate(ctx, bytes.NewReader(content), model.NewStatelessConfiguration())
}

func writePDF(ctx context.Context, document *model.Context, file string) error {
	return atomicfile.Write(file, func(w io.Writer) error { return api.WriteContext(ctx, document, w) })
}

// eachLink calls visit with each annotation that leads to an address.
func eachLink(ctx context.Context, document *model.Context, visit func(link types.Dict, address string) error) error {
	for _, object := range document.Table {
		link, _ := object.Object.(types.Dict)
		action, err := document.DereferenceDict(link["A"])
		if err != nil || action["URI"] == nil {
			continue
		}
		address, err := types.StringOrHexLiteral(action["URI"])
		if err == nil {
			err = visit(link, *address)
		}
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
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
