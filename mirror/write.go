package mirror

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/verify"
)

// startDrafts has a new copy's plain pages written, and read for verification, as they come.
// It returns what the crawl is to tell of each visit.
func (j *job) startDrafts() (ended func(capture.Result, int)) {
	options := j.copyOptions()
	if j.state.Pass > 1 || j.options.DryRun || !options.AllowDrafts() {
		return j.events.ended
	}
	written := func(store.File, []byte) {}
	if j.options.Verify != "none" {
		j.readings = verify.NewReadings(j.store)
		written = j.readings.Add
	}
	j.drafts = offline.NewDrafts(j.store, options.Layout, written)
	j.maps.Loader = fallback.Loader{Rules: j.options.Rules, Parsed: j.drafts.Add}
	return func(result capture.Result, waiting int) {
		j.drafts.Learn(result)
		j.events.ended(result, waiting)
	}
}

// copyOptions returns the copy's own options, with those of this invocation applied.
func (j *job) copyOptions() offline.Options {
	asked, c := j.options.Copy, j.copy
	c.Layout = asked.layout(c.Layout)
	c.Layout.Scheme = cmp.Or(c.Layout.Scheme, layout.ByURL)
	if asked.Save != "" {
		c.AllFrozen, c.NeverFrozen = asked.Save == "frozen", asked.Save == "live"
	}
	if c.AllFrozen || c.NeverFrozen {
		c.Frozen = nil
	}
	c.ConvertImages, _ = asked.conversions(c.ConvertImages) // they have been validated
	if j.isRebuild {
		c.Annotate, c.Originals = c.Annotate || asked.Annotate, c.Originals || asked.Originals
		c.Verbatim = c.Verbatim && asked.Save == "" && !asked.Annotate && !asked.Originals && (len(asked.ConvertImages) == 0 || c.ConvertImages == nil)
	} else {
		c.Rules, c.MaxParseSize = j.options.Rules, j.options.Limits.WithDefaults().MaxParseSize
		c.Verbatim, c.Annotate, c.Originals = asked.Verbatim, asked.Annotate, asked.Originals
		before := c.ImageMaps
		c.ImageMaps = map[string][]imagemap.Area{}
		maps.Copy(c.ImageMaps, before)
		maps.Copy(c.ImageMaps, j.maps.Converted())
	}
	return c
}

// write prunes if asked, writes the copy and fills in the report.
func (j *job) write(ctx context.Context) error {
	j.events.send(Event{Phase: Writing})
	before := j.copy.Layout
	before.Scheme, j.copy = cmp.Or(before.Scheme, layout.ByURL), j.copyOptions()
	if !reflect.DeepEqual(before, j.copy.Layout) {
		if err := j.store.ReplaceNames(slices.Values([]store.Name{})); err != nil {
			return err
		}
	}
	if err := j.prune(ctx); err != nil {
		return err
	}
	account := j.newAccount(j.report)
	result, err := offline.Write(ctx, j.store, j.copy, offline.Occasion{Pin: j.report.Stopped == "", Drafts: j.drafts, Read: account.add})
	if err != nil {
		return err
	}
	account.conclude()
	j.reportWritten(result)
	return nil
}

func (j *job) reportWritten(result offline.Result) {
	if result.Entry != "" {
		j.report.Entry = j.entryFile()
	}
	j.report.Conflicts, j.report.AnswerBytes = result.Conflicts, result.AnswerBytes
	for _, address := range slices.Sorted(maps.Keys(result.Notes)) {
		if item := (Item{URL: address, Reason: result.Notes[address]}); !slices.Contains(j.report.Notes.Items, item) {
			j.report.Notes.add(item)
		}
	}
}

// prune forgets what is gone from the site, so that writing removes its files.
func (j *job) prune(ctx context.Context) error {
	if !j.options.Prune || j.isRebuild {
		return nil
	}
	before := j.newAccount(&Report{Stopped: j.report.Stopped})
	if err := before.addAll(); err != nil {
		return err
	}
	if !before.gotEverywhere() {
		j.report.notice("Nothing was pruned, since the run was not complete.")
		return nil
	}
	j.report.Gone, j.report.Pruned = before.report.Gone, len(before.gone)
	for _, key := range before.gone {
		if err := j.store.Prune(ctx, key, j.state.Pass); err != nil {
			return err
		}
	}
	return nil
}
