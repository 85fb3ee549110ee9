package mirror

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

// written is what the write stage gives, besides the files.
type written struct {
	offline.Result
	pruned  report.List
	notices []string
	took    time.Duration
}

// writeCaptured is the second stage of a run. It prunes if asked, and writes the copy.
func writeCaptured(
	ctx context.Context,
	s *store.Store,
	c config.Config,
	captured session.Result,
	teller *progress.Teller,
) (written, error) {
	began := time.Now()
	teller.Send(progress.Event{Phase: progress.Writing})
	var w written
	options, err := offlineOptions(s, c)
	if err == nil && c.Prune {
		w, err = prune(ctx, s, captured.Capture)
	}
	if err != nil {
		return w, err
	}
	options.Start, options.Layout.Homes = captured.Start, captured.Homes
	if captured.Names.Origins != nil { // a recording has none, and keeps those of the copy
		options.Names = captured.Names
	}
	if options.ImageMaps == nil {
		options.ImageMaps = map[string][]imagemap.Area{}
	}
	maps.Copy(options.ImageMaps, captured.ImageMaps)
	w.Result, err = offline.Write(ctx, s, options, captured.Stopped == "")
	w.took = time.Since(began)
	return w, err
}

// writeAgain writes a copy that has been written before.
// With thaws, pages that were frozen get their scripts back, for verification to judge them anew.
func writeAgain(
	ctx context.Context,
	s *store.Store,
	c config.Config,
	thaws bool,
	teller *progress.Teller,
) (written, error) {
	began := time.Now()
	teller.Send(progress.Event{Phase: progress.Writing})
	state, stateErr := s.State()
	options, optionsErr := offlineOptions(s, c)
	if err := errors.Join(stateErr, optionsErr); err != nil {
		return written{}, err
	}
	if thaws {
		options.Frozen = nil
	}
	result, err := offline.Write(ctx, s, options, state.Finished)
	return written{Result: result, took: time.Since(began)}, err
}

// offlineOptions returns what a configuration asks of the writer, with what the copy's earlier writes have settled.
// If that changes how files are named, it drops the names that they have.
func offlineOptions(s *store.Store, c config.Config) (offline.Options, error) {
	o, err := offline.StoredOptions(s)
	if err != nil {
		return o, err
	}
	if c.Copy.HardLinks != nil {
		if err := s.SetHardLinks(*c.Copy.HardLinks); err != nil {
			return o, err
		}
	}
	if naming := namingOf(c.Copy, o.Layout); store.Encode(naming) != store.Encode(o.Layout) {
		o.Layout = naming
		if err := s.ReplaceNames(slices.Values([]store.Name{})); err != nil {
			return o, err
		}
	}
	o.AllFrozen, o.NeverFrozen = c.Copy.Save == "frozen", c.Copy.Save == "live"
	if o.AllFrozen || o.NeverFrozen {
		o.Frozen = nil
	}
	o.Rules = c.Rules
	o.MaxParseSize = c.Limits.WithDefaults().MaxParseSize
	o.Verbatim = c.Copy.Verbatim
	o.Annotate = c.Copy.Annotate
	o.Originals = c.Copy.Originals
	o.Hide = c.Copy.Hide
	o.NoFlash = c.Copy.NoFlash
	o.Player = c.Copy.Player()
	o.Overwrite = c.Copy.Overwrite
	o.Search = c.Copy.Search
	o.ConvertImages, err = c.Copy.Conversions()
	return o, err
}

func namingOf(c config.Copy, before layout.Options) layout.Options {
	naming := layout.Options{Scheme: cmp.Or(layout.Scheme(c.Names), layout.ByURL), Homes: before.Homes}
	naming.BareNames = before.BareNames || before.Scheme == "" // a copy's files keep the names that they have
	if c.CutDirs != nil {
		naming.CutDirs = *c.CutDirs
	}
	for _, r := range c.Redirects {
		redirect := layout.Redirect{From: strings.Trim(r.From, "/"), To: path.Clean(filepath.ToSlash(r.To))}
		naming.Redirects = append(naming.Redirects, redirect)
	}
	return naming
}

// prune forgets what is gone from the site, so that writing removes its files.
func prune(ctx context.Context, s *store.Store, captured report.Capture) (written, error) {
	t, err := report.Survey(ctx, s, captured)
	if err != nil {
		return written{}, err
	}
	if !t.GotEverywhere() {
		return written{notices: []string{"Nothing was pruned, since the run was not complete."}}, nil
	}
	for _, key := range t.GoneKeys {
		if err := s.Prune(ctx, key, captured.State.Pass); err != nil {
			return written{}, err
		}
	}
	return written{pruned: t.Report.Gone}, nil
}

// renderSpared gives a DOM, from the store alone, to each page that the crawl did not render.
func renderSpared(ctx context.Context, s *store.Store, options Options) error {
	b := options.ForReading()
	defer b.Close()
	return parallel.Each(ctx, b.Tabs(), s.RenderedEntries(), func(ctx context.Context, entry crawl.Entry) error {
		r, good := entry.Rendering, entry.Response.Good()
		if r.DOM != "" || good == nil || r.Source != good.Digest {
			return nil
		}
		dom, err := b.DOMOf(ctx, good, s)
		if err == nil {
			r.DOM, err = crawl.PutBody(ctx, s, dom)
		}
		return cmp.Or(err, s.PutRendering(ctx, entry.Key, r))
	})
}
