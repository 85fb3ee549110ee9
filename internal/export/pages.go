package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// ErrNoSuchPage is what an error wraps when [Exporter.Page] is no page of the copy.
var ErrNoSuchPage = errors.New("is not a page of the copy: `sitekeep list` shows what it holds")

// pages returns the pages and popups, those at a start address first. A frame is part of its page.
func (e *Exporter) pages() ([]store.Page, error) {
	var starts, others []store.Page
	for entry, err := range e.Store.Entries() {
		if err != nil {
			return nil, err
		}
		if p, ok := store.PageOrResultOf(entry); ok && p.Roles.Has(crawl.Start) {
			starts = append(starts, p)
		} else if ok && p.StandsAlone() {
			others = append(others, p)
		}
	}
	return append(starts, others...), nil
}

const maxRedirects = 30

// follow returns the entry at the end of an address's redirects.
// Its Response.Good is nil if the store has no body for it.
func (e *Exporter) follow(ctx context.Context, address string) (crawl.Entry, error) {
	for range maxRedirects {
		key, err := e.Store.Nearest(crawl.Request{URL: address})
		if err != nil {
			return crawl.Entry{}, err
		}
		entry, err := e.Store.Entry(ctx, key)
		if err != nil || entry.Response == nil || entry.Response.Good() != nil || entry.Response.Location == "" {
			return entry, err
		}
		address = entry.Response.Location
	}
	return crawl.Entry{}, nil
}

// link returns where a link on a page leads: to a sibling file, or else to the live site. A popup that a script wrote
// is on no site.
func (e *Exporter) link(ctx context.Context, from store.Page, address string) (string, error) {
	entry, err := e.pageAt(ctx, address)
	if file := e.files[entry.Key]; file != "" {
		return layout.Relative(e.files[from.Key], file, nil) + weburl.Split(address).Fragment, err
	}
	if entry.Response != nil && entry.Response.Written {
		return "#", err
	}
	return address, err
}

// pageAt is follow for a link, which no other address may answer.
func (e *Exporter) pageAt(ctx context.Context, address string) (entry crawl.Entry, err error) {
	for n := 0; n < maxRedirects && address != "" && err == nil; n++ {
		entry, err = e.Store.Entry(ctx, weburl.Key(address))
		if entry.Response == nil || entry.Response.Good() != nil {
			break
		}
		address = entry.Response.Location
	}
	return entry, err
}

// namedPage returns the page that the user asked for, whose address may lack its scheme or be a path.
func (e *Exporter) namedPage(ctx context.Context) (store.Page, error) {
	for _, address := range weburl.Spellings(e.Page, e.Home) {
		entry, err := e.follow(ctx, address)
		if p, ok := store.PageOf(entry); ok || err != nil {
			p.URL += weburl.Split(address).Fragment // which may choose a script's view
			return p, err
		}
	}
	return store.Page{}, fmt.Errorf("%s %w", weburl.WithoutUser(e.Page), ErrNoSuchPage)
}

// shown returns a document as the browser showed it, or its source if none did, with its content type.
func (e *Exporter) shown(ctx context.Context, entry crawl.Entry) ([]byte, string, error) {
	good := entry.Response.Good()
	digest, contentType := good.Digest, good.ContentType()
	if r := entry.Rendering; r != nil && r.Source == good.Digest && r.DOM == "" {
		dom, err := e.Browser.DOMOf(ctx, good, e.Store)
		if err != nil && ctx.Err() == nil {
			err = pageError{err}
		}
		return dom, good.Type + "; charset=utf-8", err
	} else if r != nil && r.Source == good.Digest {
		digest, contentType = r.DOM, good.Type+"; charset=utf-8"
	} else if good.Size > maxEmbedded {
		return nil, "", pageError{errors.New("it is too large")}
	}
	body, err := crawl.ReadBody(ctx, e.Store, digest)
	return body, contentType, err
}

// A pageError is a fault of one page, which the other pages survive.
type pageError struct{ error }

// A converter writes a page to a file, whole or not at all, and returns what it had to go without.
// It is called concurrently.
type converter func(ctx context.Context, p store.Page, file string) ([]Problem, error)

// eachPage converts the named page into a file, or else every page into a new folder.
// The files are named as in the copy, with ext in place of their extensions if it is given.
func (e *Exporter) eachPage(ctx context.Context, output, ext string, convert converter) error {
	if e.Page != "" {
		p, err := e.namedPage(ctx)
		if err != nil {
			return err
		}
		if e.Omitted, err = convert(ctx, p, output); err != nil {
			return fmt.Errorf("exporting %s: %w", p.URL, err)
		}
		e.Count = 1
		return nil
	}
	pages, err := e.pages()
	if err != nil {
		return err
	}
	if len(pages) == 0 {
		return errors.New("the copy has no page to export")
	}
	return makeFolder(output, func(dir string) error { return e.convertAll(ctx, pages, dir, ext, convert) })
}

func (e *Exporter) convertAll(ctx context.Context, pages []store.Page, dir, ext string, convert converter) error {
	names, err := e.fileNames(pages, ext)
	if err != nil {
		return err
	}
	omitted, failures := make([][]Problem, len(pages)), make([]error, len(pages))
	workers, workCtx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.NumCPU(), 4)) // each may hold a large page
	for i, p := range pages {
		if names[i] == "" || workCtx.Err() != nil {
			continue
		}
		workers.Go(func() error {
			omitted[i], failures[i] = convert(workCtx, p, filepath.Join(dir, names[i]))
			if _, survivable := errors.AsType[pageError](failures[i]); failures[i] != nil && !survivable {
				return fmt.Errorf("exporting %s: %w", p.URL, failures[i])
			}
			return nil
		})
	}
	if err := cmp.Or(workers.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	for i, p := range pages {
		if failures[i] != nil {
			e.Failed = append(e.Failed, Problem{URL: p.URL, Reason: failures[i].Error()})
		} else if names[i] != "" {
			e.Count++
		}
	}
	if e.Count == 0 {
		return fmt.Errorf("no page could be exported; %s: %s", e.Failed[0].URL, e.Failed[0].Reason)
	}
	seen := map[string]bool{}
	for _, problem := range slices.Concat(omitted...) {
		if !seen[problem.URL] {
			seen[problem.URL] = true
			e.Omitted = append(e.Omitted, problem)
		}
	}
	return nil
}

// fileNames returns the path of each page's file, or "" for a page that shares an earlier one's file in the copy.
// It notes them all for links.
func (e *Exporter) fileNames(pages []store.Page, ext string) ([]string, error) {
	names := make([]string, len(pages))
	owners, taken := map[string]string{}, map[string]bool{}
	e.files = map[string]string{}
	for i, p := range pages {
		name, err := e.Store.NameOf(p.Key)
		if err != nil {
			return nil, err
		}
		if name == "" {
			return nil, fmt.Errorf("%s has no file in the copy yet: run `sitekeep rebuild` first", p.URL)
		}
		if owner, isShared := owners[name]; isShared {
			e.files[p.Key] = e.files[owner]
			continue
		}
		owners[name] = p.Key
		name = path.Clean("/" + name)[1:] // one that was redirected out of the copy stays inside the export
		stem, ending := strings.TrimSuffix(name, path.Ext(name)), cmp.Or(ext, path.Ext(name))
		names[i] = stem + ending
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s-%d%s", stem, n, ending)
		}
		taken[strings.ToLower(names[i])] = true
		e.files[p.Key] = names[i]
		if _, err := filepath.Localize(names[i]); err != nil {
			return nil, fmt.Errorf("%q cannot be the name of a file", names[i])
		}
	}
	return names, nil
}
