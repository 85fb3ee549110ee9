package export

// This file makes one PDF of a whole site.

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A chapter is a page, with the pages that a reader first finds through it.
type chapter struct {
	store.Page
	parts []*chapter
}

// chapters arranges pages as their links do, so that a manual keeps the order of its table of contents.
func (e *Exporter) chapters(ctx context.Context, pages []store.Page) (top []*chapter, err error) {
	unplaced := map[string]store.Page{}
	for _, p := range pages {
		unplaced[p.Key] = p
	}
	for _, first := range pages {
		if _, isLeft := unplaced[first.Key]; !isLeft {
			continue
		}
		delete(unplaced, first.Key)
		top = append(top, &chapter{Page: first})
		for queue := []*chapter{top[len(top)-1]}; len(queue) > 0; queue = queue[1:] {
			keys, err := e.linkedFrom(ctx, queue[0].Page)
			if err != nil {
				return nil, err
			}
			for _, key := range keys {
				if p, isLeft := unplaced[key]; isLeft {
					delete(unplaced, key)
					part := &chapter{Page: p}
					queue[0].parts = append(queue[0].parts, part)
					queue = append(queue, part)
				}
			}
		}
	}
	return top, nil
}

// linkedFrom returns the keys that a page's markup links to, in its order.
func (e *Exporter) linkedFrom(ctx context.Context, p store.Page) (keys []string, err error) {
	entry, err := e.Store.Entry(ctx, p.Key)
	if err != nil {
		return nil, err
	}
	good := entry.Response.Good()
	body, err := crawl.ReadBodyStart(ctx, e.Store, good.Digest, maxEmbedded)
	for _, ref := range rewrite.Parse(body, good.Source(nil)).Refs {
		if ref.Kind == rewrite.Link && err == nil {
			entry, err = e.pageAt(ctx, ref.URL)
			keys = append(keys, entry.Key)
		}
	}
	return keys, err
}

// A binder puts the pages' PDFs in order.
type binder struct {
	*Exporter
	dir    string
	sheets []io.ReadSeeker
	// firsts has the number of the first sheet of each file, and count that of the last so far.
	firsts map[string]int
	count  int
}

func (e *Exporter) book(ctx context.Context, output string) error {
	dir, err := os.MkdirTemp("", "sitekeep-pdf-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	err = e.eachPage(ctx, dir, ".pdf", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		printed, err := e.print(ctx, p)
		if err != nil {
			return nil, err
		}
		return nil, atomicfile.WriteBytes(file, printed)
	})
	pages, pagesErr := e.pages()
	if err := cmp.Or(err, pagesErr); err != nil {
		return err
	}
	chapters, err := e.chapters(ctx, pages)
	if err != nil {
		return err
	}
	b := &binder{Exporter: e, dir: dir, firsts: map[string]int{}}
	outline, err := b.add(ctx, chapters)
	if err != nil {
		return err
	}
	return b.bind(ctx, outline, output)
}

// add returns the outline of some chapters. A page that could not be printed gives way to its parts.
func (b *binder) add(ctx context.Context, chapters []*chapter) (outline []pdfcpu.Bookmark, err error) {
	for _, c := range chapters {
		name, first := b.files[c.Key], b.count+1
		printed, err := os.ReadFile(filepath.Join(b.dir, name))
		isBound := err == nil && b.firsts[name] == 0
		if isBound {
			count, err := api.PageCount(ctx, bytes.NewReader(printed), model.NewStatelessConfiguration())
			if err != nil {
				return nil, err
			}
			b.sheets = append(b.sheets, bytes.NewReader(printed))
			b.firsts[name] = first
			b.count += count
		}
		parts, err := b.add(ctx, c.parts)
		if err != nil {
			return nil, err
		}
		if isBound {
			parts = []pdfcpu.Bookmark{{Title: cmp.Or(c.Title, c.URL), PageFrom: first, Kids: parts}}
		}
		outline = append(outline, parts...)
	}
	return outline, nil
}

func (b *binder) bind(ctx context.Context, outline []pdfcpu.Bookmark, output string) error {
	var merged bytes.Buffer
	if err := api.MergeRaw(ctx, b.sheets, &merged, false, model.NewStatelessConfiguration()); err != nil {
		return err
	}
	document, err := readPDF(ctx, merged.Bytes())
	if err != nil {
		return err
	}
	sheetOf := map[int]*types.IndirectRef{}
	for _, first := range b.firsts {
		if sheetOf[first], err = document.PageDictIndRef(ctx, first); err != nil {
			return err
		}
	}
	err = eachLink(ctx, document, func(link types.Dict, address string) error {
		entry, err := b.pageAt(ctx, address)
		if sheet := sheetOf[b.firsts[b.files[entry.Key]]]; sheet != nil {
			delete(link, "A")
			link["Dest"] = types.Array{*sheet, types.Name("Fit")}
		}
		return err
	})
	if err := cmp.Or(err, pdfcpu.AddBookmarks(ctx, document, outline, true)); err != nil {
		return err
	}
	return writePDF(ctx, document, output)
}
