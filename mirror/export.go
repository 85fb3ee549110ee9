package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/store"
)

// ExportOptions say what to export, and where.
type ExportOptions struct {
	// Format is "zip", "warc", "wacz", "html", "pdf" or "text".
	Format string
	// Output is a file. A warc is compressed if its name ends in .gz.
	// For html, pdf and text without a Page, it is a folder that is new or empty.
	Output string
	// Overwrite replaces a file at Output that is not an earlier export of this copy, as it was written.
	Overwrite bool
	// Page is the address of the one page to export as html, pdf or text.
	Page string
	// Browser prints a pdf, and renders pages that the crawl did not. Only its Mode, Path and PageTimeout count.
	Browser Browser
}

// ExportReport says how an export went.
type ExportReport struct {
	Format string `json:"format"`
	Output string `json:"output"`
	// Count is the number of files in a zip, of answers in a warc or wacz, and otherwise of pages.
	Count int `json:"count"`
	// Failed are the pages that gave no file.
	Failed List `json:"failed"`
	// Omitted is what could not be embedded in a page.
	Omitted List `json:"omitted"`
	// LeftOut is, for a zip, what lies in the copy's folder and was not written by sitekeep.
	LeftOut []string `json:"leftOut,omitempty"`
	// Unfinished says that the run which makes the copy has not ended, so that pages may be missing.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Summary says in a sentence what was written.
func (r *ExportReport) Summary() string {
	return fmt.Sprintf("Exported %s to %s", english.Plural(r.Count, exportFormats[r.Format].unit, ""), r.Output)
}

// Omissions says in a sentence what of the copy's folder was left out, if anything was.
func (r *ExportReport) Omissions() []string {
	if len(r.LeftOut) == 0 {
		return nil
	}
	return []string{leftOutSentence(r.LeftOut)}
}

var exportFormats = map[string]struct {
	write   func(*export.Exporter, context.Context, string) error
	unit    string // what a report counts
	perPage bool
}{
	"zip":  {write: (*export.Exporter).Zip, unit: "file"},
	"warc": {write: (*export.Exporter).WARC, unit: "answer"},
	"wacz": {write: (*export.Exporter).WACZ, unit: "answer"},
	"html": {write: (*export.Exporter).HTML, unit: "page", perPage: true},
	"pdf":  {write: (*export.Exporter).PDF, unit: "page", perPage: true},
	"text": {write: (*export.Exporter).Text, unit: "page", perPage: true},
}

// Export writes the copy in dir in another form, with no network. The output
// appears whole or not at all, and never replaces a file of the copy or of its store.
func Export(ctx context.Context, dir string, options ExportOptions) (*ExportReport, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s, state, err := openCopy(dir, store.Read)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	output := atomicfile.Resolve(options.Output)
	if err := checkOutsideCopy(s, output); err != nil {
		return nil, err
	}
	if err := options.checkReplaceable(s); err != nil {
		return nil, err
	}
	var leftOut []string
	if options.Format == "zip" {
		if leftOut, err = s.OtherFiles(); err != nil {
			return nil, err
		}
	}
	e := &export.Exporter{Store: s, Page: options.Page, Home: state.home()}
	if exportFormats[options.Format].perPage {
		e.Browser = newBrowser(Options{Browser: Browser{Path: options.Browser.Path, PageTimeout: options.Browser.PageTimeout}}, nil)
		defer e.Browser.Close()
	}
	if err := exportFormats[options.Format].write(e, ctx, output); errors.Is(err, export.ErrNoSuchPage) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", options.Output, err)
	}
	report := &ExportReport{Format: options.Format, Output: options.Output, Count: e.Count, Unfinished: !state.Finished}
	report.LeftOut = leftOut
	if !exportFormats[options.Format].perPage || options.Page != "" {
		_ = s.NoteExport(output) // on a read-only disk that fails, and the next export there needs Overwrite
	}
	for _, problem := range e.Failed {
		report.Failed.add(Item{URL: problem.URL, Reason: problem.Reason, From: problem.From})
	}
	for _, problem := range e.Omitted {
		report.Omitted.add(Item{URL: problem.URL, Reason: problem.Reason, From: problem.From})
	}
	return report, nil
}

// Validate finds what is wrong with the options whatever the copy, so that it can be said before a long run. Its error wraps [ErrUsage].
func (o ExportOptions) Validate() error {
	format, known := exportFormats[o.Format]
	switch {
	case !known:
		return usagef("an export needs --format, one of: zip, warc, wacz, html, pdf, text")
	case o.Output == "" || o.Output == "-":
		return usagef("an export needs --output, the file or folder to make")
	case o.Page != "" && !format.perPage:
		return usagef("--page is for html, pdf and text: a %s holds the whole copy", o.Format)
	case o.Format == "pdf" && o.Browser.Mode == "never":
		return usagef("a pdf needs a browser, and --browser is never")
	case o.Format == "pdf":
		if err := o.Browser.validate(); err != nil {
			return err
		}
	}
	output := atomicfile.Resolve(o.Output)
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(output)), "/"), store.Folder) {
		return usagef("%s lies in a copy's store: export to another place", o.Output)
	}
	info, err := os.Stat(output)
	switch wantsFolder := format.perPage && o.Page == ""; {
	case err != nil:
	case !wantsFolder && !info.Mode().IsRegular():
		return usagef("%s is there, and is not a regular file: name the file to make", o.Output)
	case wantsFolder:
		if entries, err := os.ReadDir(output); err != nil || len(entries) > 0 {
			return usagef("%s is there already: each page gets a file, so name a new or empty folder, or choose one page with --page",
				o.Output)
		}
	}
	return nil
}

// Check is [ExportOptions.Validate], and also finds a file in the way of an export of the copy in dir.
// The copy need not exist yet.
func (o ExportOptions) Check(dir string) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if !store.Exists(dir) {
		return o.checkReplaceable(nil)
	}
	s, err := store.Read(dir)
	if err != nil {
		return err
	}
	defer s.Close()
	return o.checkReplaceable(s)
}

// checkReplaceable refuses an output that holds something which the copy did not put there. The store may be nil.
func (o ExportOptions) checkReplaceable(s *store.Store) error {
	output := atomicfile.Resolve(o.Output)
	info, err := os.Stat(output)
	if o.Overwrite || err != nil || info.IsDir() || info.Size() == 0 { // mktemp makes an empty file
		return nil
	}
	if s != nil {
		if isOwn, err := s.IsOwnExport(output); isOwn || err != nil {
			return err
		}
	}
	return usagef("%s is there already, and is not as an export of this copy left it: "+
		"move it, name another file, or replace it with `sitekeep export --overwrite`", o.Output)
}

// checkOutsideCopy refuses an output that is a file of the copy. It ignores letter case, as some disks do.
func checkOutsideCopy(s *store.Store, output string) error {
	dir := atomicfile.Resolve(s.Dir())
	for file, err := range s.Files() {
		if err != nil {
			return err
		}
		if strings.EqualFold(filepath.Join(dir, file.Path), output) {
			return usagef("%s is a file of the copy: export to another place", output)
		}
	}
	return nil
}
