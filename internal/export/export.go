// Package export writes a capture in the forms that people keep: archives, and a file for each page.
// It reads the store and the copy, changes neither, and uses no network.
package export

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/store"
)

var errEmpty = errors.New("the copy holds nothing to export: run the mirror again")

// An Exporter makes one export. Each of its methods that takes an output makes that appear whole or not at all.
type Exporter struct {
	Store *store.Store
	// Browser prints PDFs.
	Browser *browser.Browser

	// Count is the number of files, answers or pages that were exported.
	Count int
}

// Zip writes the file that [Zip] describes.
func (e *Exporter) Zip(ctx context.Context, output string) error {
	return atomicfile.Write(output, func(w io.Writer) (err error) {
		e.Count, err = writeZip(ctx, e.Store, w)
		return err
	})
}

// createEntry starts a file in a ZIP archive, dated the same whenever it is made.
func createEntry(archive *zip.Writer, name string, method uint16) (io.Writer, error) {
	// The format's first day would be out of its range in some time zones.
	header := &zip.FileHeader{Name: name, Method: method, Modified: time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	return archive.CreateHeader(header)
}

// copyUntilDone is io.Copy, but stops when ctx ends.
func copyUntilDone(ctx context.Context, to io.Writer, from io.Reader) error {
	_, err := io.Copy(to, contextReader{ctx, from})
	return err
}

type contextReader struct {
	ctx  context.Context
	from io.Reader
}

func (r contextReader) Read(b []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	return r.from.Read(b)
}
