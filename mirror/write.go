package mirror

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
)

// written is what the write stage gives, besides the files.
type written struct {
	offline.Result
	pruned  List
	notices notices
}

// writeCaptured is the second stage of a run. It prunes if asked, and writes the copy.
func writeCaptured(ctx context.Context, s *store.Store, c captured, options Options, progress *events) (result written, err error) {
	progress.send(Event{Phase: Writing})
	if options.Prune {
		if result, err = prune(ctx, s, c); err != nil {
			return result, err
		}
	}
	asked := options.Copy
	result.Result, err = writeCopy(ctx, s, asked, c.stopped == "", func(o *offline.Options) {
		o.Start, o.Layout.Homes = c.start, c.homes
		o.Rules, o.MaxParseSize = options.Rules, options.Limits.WithDefaults().MaxParseSize
		o.Verbatim, o.Annotate, o.Originals = asked.Verbatim, asked.Annotate, asked.Originals
		if o.ImageMaps == nil {
			o.ImageMaps = map[string][]imagemap.Area{}
		}
		maps.Copy(o.ImageMaps, c.imageMaps)
	})
	return result, err
}

// writeAgain is the write stage of a rebuild, in which a flag that is not given turns nothing off.
// With thaws, pages that were frozen get their scripts back, for verification to judge them anew.
func writeAgain(ctx context.Context, s *store.Store, c captured, asked Copy, thaws bool, progress *events) (result written, err error) {
	progress.send(Event{Phase: Writing})
	result.Result, err = writeCopy(ctx, s, asked, c.stopped == "", func(o *offline.Options) {
		if thaws {
			o.Frozen = nil
		}
		converts := asked.Save != "" || asked.Annotate || asked.Originals || len(asked.ConvertImages) > 0 && o.ConvertImages != nil
		o.Annotate, o.Originals, o.Verbatim = o.Annotate || asked.Annotate, o.Originals || asked.Originals, o.Verbatim && !converts
	})
	return result, err
}

// writeCopy writes with the copy's stored options, as asked changes them and then adjust.
func writeCopy(ctx context.Context, s *store.Store, asked Copy, pin bool, adjust func(*offline.Options)) (offline.Result, error) {
	if asked.HardLinks != nil {
		if err := s.SetHardLinks(*asked.HardLinks); err != nil {
			return offline.Result{}, err
		}
	}
	o, err := offline.StoredOptions(s)
	if err != nil {
		return offline.Result{}, err
	}
	o.Layout.BareNames = o.Layout.BareNames || o.Layout.Scheme == "" // for a new copy
	o.Layout.Scheme = cmp.Or(o.Layout.Scheme, layout.ByURL)
	if naming := asked.layout(o.Layout); !reflect.DeepEqual(naming, o.Layout) {
		if o.Layout, err = naming, s.ReplaceNames(slices.Values([]store.Name{})); err != nil {
			return offline.Result{}, err
		}
	}
	if asked.Save != "" {
		o.AllFrozen, o.NeverFrozen = asked.Save == "frozen", asked.Save == "live"
	}
	if o.AllFrozen || o.NeverFrozen {
		o.Frozen = nil
	}
	o.ConvertImages, _ = asked.conversions(o.ConvertImages) // they have been validated
	o.Overwrite, o.Search = asked.Overwrite, cmp.Or(asked.Search, o.Search)
	adjust(&o)
	return offline.Write(ctx, s, o, pin)
}

// prune forgets what is gone from the site, so that writing removes its files.
func prune(ctx context.Context, s *store.Store, c captured) (result written, err error) {
	t, err := tallyLedger(s, c)
	if err != nil {
		return result, err
	}
	if !t.gotEverywhere() {
		result.notices.add("Nothing was pruned, since the run was not complete.")
		return result, nil
	}
	result.pruned = t.report.Gone
	for _, key := range t.gone {
		if err := s.Prune(ctx, key, c.state.Pass); err != nil {
			return result, err
		}
	}
	return result, nil
}

// renderSpared gives a DOM, from the store alone, to each page that the crawl did not render.
func renderSpared(ctx context.Context, s *store.Store, options Browser) error {
	b := newBrowser(Options{Browser: Browser{Path: options.Path, PageTimeout: options.PageTimeout}}, nil)
	defer b.Close()
	return parallel.Each(ctx, b.Tabs(), s.RenderedEntries(), func(ctx context.Context, entry capture.Entry) error {
		r, good := entry.Rendering, entry.Response.Good()
		if r.DOM != "" || good == nil || r.Source != good.Digest {
			return nil
		}
		dom, err := b.DOMOf(ctx, good, s)
		if err == nil {
			r.DOM, err = capture.PutBody(ctx, s, dom)
		}
		return cmp.Or(err, s.PutRendering(ctx, entry.Key, r))
	})
}
