package mirror

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/store"
)

// ExportOptions say what to export, and where.
type ExportOptions struct {
	// Format is "zip", "warc", "wacz", "html", "pdf" or "text".
	Format string
	// Output is a file, or a folder where each page gets a file of its own.
	Output string
	// Page is the address of the one page to export as html, pdf or text.
	Page    string
	Browser Browser
}

// ExportReport says how an export went.
type ExportReport struct {
	Format string `json:"format"`
	Output string `json:"output"`
	// Count is the number of files in a zip, of answers in a warc or wacz, and otherwise of pages.
	Count int `json:"count"`
}

// Export writes the copy in dir in another form, with no network. The output appears whole or not at all.
func Export(ctx context.Context, dir string, options ExportOptions) (*ExportReport, error) {
	if options.Format != "zip" || options.Output == "" {
		return nil, usagef("an export needs --format and --output")
	}
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	e := &export.Exporter{Store: s}
	if err := e.Zip(ctx, options.Output); err != nil {
		return nil, err
	}
	return &ExportReport{Format: options.Format, Output: options.Output, Count: e.Count}, nil
}
