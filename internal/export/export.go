// Package export writes a capture in the forms that people keep: archives, and a file for each page.
// It reads the store and the copy, and uses no network. In the store it only notes where it has exported to.
package export

import (
	"context"
	"errors"
	"io"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/store"
)

var errEmpty = errors.New("the copy holds nothing to export: run the mirror again")

// An Exporter makes one export. It has a method for each format, whose output appears whole or not at all.
type Exporter struct {
	Store *store.Store
	// Page, if set, is the address of the only page to export. The output is then a file, and not a folder.
	Page string
	// Home is the start address, on whose site a Page that is only a path lies.
	Home string
	// Browser prints PDFs, and renders the pages that the crawl did not.
	Browser *browser.Browser

	// Count is the number of files, answers or pages that were exported.
	Count int
	// Failed are the pages that gave no file, and Omitted is what a page had to go without.
	Failed, Omitted []Problem
	// Faults are what verifying a single file found. IsUnverified says that there was no browser to open it.
	Faults       []Problem
	IsUnverified bool

	files map[string]string // the path of each page in the folder being made, by key
}

// A Problem is an address that is not in an export.
type Problem struct {
	URL, Reason, From string
	// IsOverLimit says that the copy has it, and a limit of the format kept it out.
	IsOverLimit bool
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

// A counter knows how much has been written through it.
type counter struct {
	to   io.Writer
	size int64
}

func (c *counter) Write(b []byte) (int, error) {
	n, err := c.to.Write(b)
	c.size += int64(n)
	return n, err
}
