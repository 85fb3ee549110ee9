package export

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
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Options say what to export, and where.
type Options struct {
	// Format is "single", "zim", "zip", "warc", "wacz", "html", "pdf", "markdown" or "text".
	Format string
	// Output is a file. A warc is compressed if its name ends in .gz.
	// For html, pdf, markdown and text without a Page, it is a folder that is new, empty, or an earlier export.
	// But a pdf whose name ends in .pdf is one file of all pages.
	Output string
	// Overwrite replaces a file at Output that is not an earlier export of this copy, as it was written.
	Overwrite bool
	// Page is the address of the one page to export, as html, pdf, markdown or text.
	Page string
	// Browser prints a pdf, verifies a single file, and renders pages that the crawl did not.
	// Only its Mode, Path and PageTimeout count.
	Browser config.Browser
}

// Report says how an export went.
type Report struct {
	Format string `json:"format"`
	Output string `json:"output"`
	// Count is the number of files in a single, zim or zip, of answers in a warc or wacz, and otherwise of pages.
	Count int `json:"count"`
	// Failed are the pages that gave no file.
	Failed report.List `json:"failed"`
	// Omitted is what could not be embedded in a page. OverLimit is the part of it that the copy has.
	Omitted   report.List `json:"omitted"`
	OverLimit report.List `json:"overLimit"`
	// Faults are the pages that do not work in a single file. Unverified says that no browser could try it.
	Faults     report.List `json:"faults"`
	Unverified bool        `json:"unverified,omitempty"`
	// LeftOut is, for a single, zim or zip, what lies in the copy's folder and was not written by sitekeep.
	LeftOut []string `json:"leftOut,omitempty"`
	// Unfinished says that the run which makes the copy has not ended, so that pages may be missing.
	Unfinished bool `json:"unfinished,omitempty"`
}

// IsWhole reports whether the export has all that the site gave, and works.
func (r *Report) IsWhole() bool {
	return r.Failed.Count+r.Faults.Count+r.OverLimit.Count == 0 && !r.Unfinished
}

// Summary says in a sentence what was written.
func (r *Report) Summary() string {
	return fmt.Sprintf("Exported %s to %s", english.Plural(r.Count, formats[r.Format].unit, ""), r.Output)
}

// Omissions says in sentences what of the copy's folder was left out, and what was not checked.
func (r *Report) Omissions() (sentences []string) {
	if len(r.LeftOut) > 0 {
		sentences = append(sentences, LeftOutSentence(r.LeftOut))
	}
	if r.Unverified {
		sentences = append(sentences, "The file was not verified, since there is no browser to open it.")
	}
	return sentences
}

// Formats are the values of [Options.Format].
const Formats = "single|zim|zip|warc|wacz|html|pdf|markdown|text"

var formats = map[string]struct {
	write   func(*Exporter, context.Context, string) error
	unit    string // what a report counts
	perPage bool
}{
	"single":   {write: (*Exporter).Single, unit: "file"},
	"zim":      {write: (*Exporter).ZIM, unit: "file"},
	"zip":      {write: (*Exporter).Zip, unit: "file"},
	"warc":     {write: (*Exporter).WARC, unit: "answer"},
	"wacz":     {write: (*Exporter).WACZ, unit: "answer"},
	"html":     {write: (*Exporter).HTML, unit: "page", perPage: true},
	"pdf":      {write: (*Exporter).PDF, unit: "page", perPage: true},
	"markdown": {write: (*Exporter).Markdown, unit: "page", perPage: true},
	"text":     {write: (*Exporter).Text, unit: "page", perPage: true},
}

// Run writes the copy in dir in another form, with no network. The output
// appears whole or not at all, and never replaces a file of the copy or of its store.
func Run(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	isUnfinished, err := s.IsUnfinished()
	if err != nil {
		return nil, err
	}
	state, err := s.State()
	if err != nil {
		return nil, err
	}
	output := atomicfile.Resolve(options.Output)
	if err := checkOutsideCopy(s, output); err != nil {
		return nil, err
	}
	if err := options.checkReplaceable(s); err != nil {
		return nil, err
	}
	var leftOut []string
	if formats[options.Format].unit == "file" {
		if leftOut, err = s.OtherFiles(); err != nil {
			return nil, err
		}
	}
	e := &Exporter{Store: s, Page: options.Page, Home: state.Home()}
	if formats[options.Format].perPage || options.Format == "single" && options.Browser.Mode != "never" {
		e.Browser = config.Config{Browser: options.Browser}.ForReading()
		defer e.Browser.Close()
	}
	if err := formats[options.Format].write(e, ctx, output); errors.Is(err, ErrNoSuchPage) {
		return nil, config.Usagef("%w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", options.Output, err)
	}
	result := &Report{Format: options.Format, Output: options.Output, Count: e.Count, Unfinished: isUnfinished}
	result.LeftOut = leftOut
	result.Unverified = e.IsUnverified
	result.Failed, result.Omitted, result.Faults = listOf(e.Failed), listOf(e.Omitted), listOf(e.Faults)
	result.OverLimit = listOf(slices.DeleteFunc(e.Omitted, func(p Problem) bool { return !p.IsOverLimit }))
	_ = s.NoteExport(output) // on a read-only disk that fails, and the next export there finds it in the way
	return result, nil
}

func listOf(problems []Problem) (list report.List) {
	for _, problem := range problems {
		list.Add(report.Item{URL: problem.URL, Reason: problem.Reason, From: problem.From})
	}
	return list
}

// Validate finds what is wrong with the options whatever the copy, so that it can be said before a long run. Its error
// wraps [config.ErrUsage].
func (o Options) Validate() error {
	format, known := formats[o.Format]
	switch {
	case !known:
		return config.Usagef("an export needs --format, one of: %s", strings.ReplaceAll(Formats, "|", ", "))
	case o.Output == "" || o.Output == "-":
		return config.Usagef("an export needs --output, the file or folder to make")
	case o.Page != "" && !format.perPage:
		return config.Usagef("--page is for html, pdf, markdown and text: --format %s holds the whole copy", o.Format)
	case o.Format == "pdf" && o.Browser.Mode == "never":
		return config.Usagef("a pdf needs a browser, and --browser is never")
	case o.Format == "pdf":
		if err := o.Browser.Validate(); err != nil {
			return err
		}
	}
	output := atomicfile.Resolve(o.Output)
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(output)), "/"), store.Folder) {
		return config.Usagef("%s lies in a copy's store: export to another place", o.Output)
	}
	if info, err := os.Stat(output); err == nil && !o.makesFolder() && !info.Mode().IsRegular() {
		return config.Usagef("%s is there, and is not a regular file: name the file to make", o.Output)
	}
	return nil
}

func (o Options) makesFolder() bool {
	isBook := o.Format == "pdf" && isPDFName(o.Output)
	return formats[o.Format].perPage && o.Page == "" && !isBook
}

// The errors for an output that holds something which is not an export of the copy, as that was written.
var (
	ErrFileInTheWay   = errors.New("is there already, and is not as an export of this copy left it")
	ErrFolderInTheWay = errors.New("is there already: each page gets a file")
)

// Check is [Options.Validate], and also finds a file in the way of an export of the copy in dir.
// The copy need not exist yet.
func (o Options) Check(dir string) error {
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
func (o Options) checkReplaceable(s *store.Store) error {
	output := atomicfile.Resolve(o.Output)
	info, err := os.Stat(output)
	if err != nil || !o.makesFolder() && (o.Overwrite || info.Size() == 0) { // mktemp makes an empty file
		return nil
	}
	if entries, err := os.ReadDir(output); err == nil && len(entries) == 0 {
		return nil
	}
	if s != nil {
		if isOwn, err := s.IsOwnExport(output); isOwn || err != nil {
			return err
		}
	}
	if o.makesFolder() { // which is never emptied, whatever the flags
		const format = "%s %w, so name a new or empty folder, or choose one page with --page"
		return config.Usagef(format, o.Output, ErrFolderInTheWay)
	}
	const format = "%s %w: move it, name another file, or replace it with `sitekeep export --overwrite`"
	return config.Usagef(format, o.Output, ErrFileInTheWay)
}

// checkOutsideCopy refuses an output that is a file of the copy. It ignores letter case, as some disks do.
func checkOutsideCopy(s *store.Store, output string) error {
	dir := atomicfile.Resolve(s.Dir())
	for file, err := range s.Files() {
		if err != nil {
			return err
		}
		if strings.EqualFold(filepath.Join(dir, file.Path), output) {
			return config.Usagef("%s is a file of the copy: export to another place", output)
		}
	}
	return nil
}

// LeftOutSentence names the files in a copy's folder that are not the copy's.
func LeftOutSentence(names []string) string {
	return "Left out, since they are no part of the copy: " + SomeOf(names) + "."
}

// SomeOf lists as many names as a reader takes in. The report has them all.
func SomeOf(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
