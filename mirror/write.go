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
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// startDrafts has a new copy's plain pages written, and read for verification, as they come.
// It returns what the crawl is to tell of each visit.
func (j *job) startDrafts() (ended func(capture.Result, int)) {
	if j.state.Pass > 1 || j.options.DryRun || j.options.Copy.Verbatim {
		return j.events.ended
	}
	written := func(store.File, []byte) {}
	if j.options.Verify != "none" {
		j.readings = verify.NewReadings(j.store.Dir())
		written = j.readings.Add
	}
	j.drafts = offline.NewDrafts(j.store, j.options.Copy.layout(j.copy.Layout), written)
	j.maps.Loader = fallback.Loader{Rules: j.options.Rules, Parsed: j.drafts.Add}
	return func(result capture.Result, waiting int) {
		j.drafts.Learn(result)
		j.events.ended(result, waiting)
	}
}

// write applies the options to the copy's own, prunes if asked, and writes the copy.
func (j *job) write(ctx context.Context) error {
	j.events.send(Event{Phase: Writing})
	asked, c := j.options.Copy, &j.copy
	before := c.Layout
	c.Layout = asked.layout(before)
	before.Scheme, c.Layout.Scheme = cmp.Or(before.Scheme, layout.ByURL), cmp.Or(c.Layout.Scheme, layout.ByURL)
	if !reflect.DeepEqual(before, c.Layout) {
		if err := j.store.ReplaceNames(slices.Values([]store.Name{})); err != nil {
			return err
		}
	}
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
	if err := j.prune(ctx); err != nil {
		return err
	}
	return j.writeCopy(ctx)
}

func (j *job) writeCopy(ctx context.Context) error {
	result, err := offline.Write(ctx, j.store, j.drafts, j.copy, j.report.Stopped == "")
	if err != nil {
		return err
	}
	if result.Entry != "" {
		j.report.Entry = j.entryFile()
	}
	j.report.Conflicts, j.report.AnswerBytes = result.Conflicts, result.AnswerBytes
	for _, address := range slices.Sorted(maps.Keys(result.Notes)) {
		if item := (Item{URL: address, Reason: result.Notes[address]}); !slices.Contains(j.report.Notes.Items, item) {
			j.report.Notes.add(item)
		}
	}
	return nil
}

// prune forgets what is gone from the site, so that writing removes its files.
func (j *job) prune(ctx context.Context) error {
	switch {
	case !j.options.Prune || j.isRebuild:
		return nil
	case !j.gotEverywhere():
		j.notice("Nothing was pruned, since the run was not complete.")
		return nil
	}
	for _, key := range j.gone {
		if err := j.store.Prune(ctx, key, j.state.Pass); err != nil {
			return err
		}
	}
	gone := j.report.Gone
	*j.report = Report{
		URLs: j.report.URLs, Output: j.report.Output, Resumed: j.report.Resumed, Updated: j.report.Updated, Pruned: len(j.gone), Notices: j.report.Notices,
	}
	notices := j.report.Notices
	err := j.account()
	j.report.Gone, j.report.Notices = gone, notices
	return err
}

// verify checks the copy. Under --save auto, it freezes the pages that pass only so.
func (j *job) verify(ctx context.Context) error {
	if j.options.Verify == "none" || j.report.Stopped == StoppedInterrupted || j.report.Stopped == StoppedMaxTime {
		return nil
	}
	j.events.send(Event{Phase: Verifying})
	j.checker = &verify.Checker{Store: j.store, Browser: j.browser, Readings: j.readings, All: j.options.Verify == "all", Progress: func(path string, done, total int) {
		j.events.send(Event{Phase: Verifying, URL: path, Queued: total - done})
	}}
	result, err := j.checker.Run(ctx)
	if err == nil && len(result.Failing) > 0 && j.options.Copy.Save != "live" && !j.copy.NeverFrozen && !j.copy.AllFrozen && j.report.Stopped == "" {
		err = j.freeze(ctx, result)
	}
	if ctx.Err() != nil {
		j.report.Stopped = StoppedInterrupted
		return nil
	} else if err != nil {
		return err
	}
	v := &Verification{
		Files: result.Files, References: result.References, Opened: result.Opened, NotOpened: result.NotOpened,
		NeedServe: result.NeedServe, Edited: slices.Sorted(slices.Values(result.Edited)),
	}
	for _, problem := range result.Problems {
		v.Problems = append(v.Problems, Problem(problem))
	}
	if result.NoBrowser != nil {
		j.notice("No page was opened to verify it: %v.", result.NoBrowser)
	}
	for _, key := range slices.Sorted(maps.Keys(j.copy.Frozen)) {
		j.report.Frozen.add(Item{URL: key, Reason: j.frozenFor[key]})
	}
	j.report.Verification, j.failing = v, result.Failing
	return nil
}

// freeze writes the failing pages frozen, and keeps those that then pass.
func (j *job) freeze(ctx context.Context, result *verify.Result) error {
	j.frozenFor = map[string]string{}
	for _, page := range result.Failing {
		i := slices.IndexFunc(result.Problems, func(p verify.Problem) bool { return p.Page == page.Path })
		j.frozenFor[page.Key] = "with its scripts, " + Problem{Kind: result.Problems[i].Kind, Detail: result.Problems[i].Detail}.String()
	}
	before := j.copy.Frozen
	writeFrozen := func(pages []verify.Page) error {
		j.copy.Frozen = map[string]string{}
		maps.Copy(j.copy.Frozen, before)
		for _, page := range pages {
			if err := j.markFrozen(page.Key); err != nil {
				return err
			}
		}
		return j.writeCopy(context.WithoutCancel(ctx))
	}
	tried := len(result.Failing)
	if err := writeFrozen(result.Failing); err != nil {
		return err
	}
	passed, err := j.checker.Retry(ctx, result)
	if len(passed) < tried {
		return cmp.Or(err, writeFrozen(passed))
	}
	return err
}

// markFrozen marks a page and its frames, where the fault may lie.
func (j *job) markFrozen(key string) error {
	entry, err := j.store.Entry(context.Background(), key)
	if err != nil || entry.Rendering == nil || j.copy.Frozen[key] == entry.Rendering.Source {
		return err
	}
	j.copy.Frozen[key] = entry.Rendering.Source
	for _, link := range entry.Rendering.Links {
		if link.Role.Has(capture.Frame) && !link.Explored {
			if err := j.markFrozen(weburl.Key(link.URL)); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish records that the run is over, unless it is to be resumed.
func (j *job) finish(ctx context.Context) error {
	j.state.Finished = j.report.Stopped == ""
	if j.state.Finished && j.state.Pass > 1 && j.report.Failed.Count == 0 { // a transfer that failed may yet be resumed
		if err := j.store.Sweep(); err != nil {
			return err
		}
	}
	j.writeReport(ctx)
	return cmp.Or(j.store.PutSetting(stateSetting, j.state), j.store.Flush())
}
