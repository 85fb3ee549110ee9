package mirror

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/verify"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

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
		j.report.notice("No page was opened to verify it: %v.", result.NoBrowser)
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
		written, err := offline.Write(context.WithoutCancel(ctx), j.store, j.copy, offline.Occasion{Pin: true})
		j.reportWritten(written)
		return err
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
