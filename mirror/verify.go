package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/verify"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

type verifyOptions struct {
	skip, all, mayFreeze, mayReuse bool
	player                         func() (*flash.Player, error) // for writing the copy again
}

// verifying returns the options of the verify stage, given why the capture stopped early, or "" if it did not.
func verifying(o Options, stopped string) verifyOptions {
	return verifyOptions{
		skip:      o.Verify == "none" || stopped == report.StoppedInterrupted || stopped == report.StoppedMaxTime,
		all:       o.Verify == "all",
		mayFreeze: o.Copy.Save != "live" && stopped == "",
		mayReuse:  true,
		player:    o.Copy.Player(),
	}
}

// maxPictured bounds the faults that the report shows side by side.
const maxPictured = 12

// verified is what the verify stage gives.
type verified struct {
	*verify.Result // nil if it was skipped or interrupted
	interrupted    bool
	whyFrozen      map[string]string // why each page was frozen now, by key
	rewritten      *offline.Result   // not nil if freezing wrote the copy again
	pictures       []report.Comparison
	took           time.Duration
}

// verifyCopy is the third stage. Under --save auto, it freezes the pages that show next to nothing with their scripts.
func verifyCopy(
	ctx context.Context,
	s *store.Store,
	b *browser.Browser,
	options verifyOptions,
	teller *progress.Teller,
) (verified, error) {
	if options.skip {
		return verified{}, nil
	}
	began := time.Now()
	teller.Send(progress.Event{Phase: progress.Verifying})
	checker := &verify.Checker{Store: s, Browser: b, All: options.all, Progress: func(path string, done, total int) {
		teller.Send(progress.Event{Phase: progress.Verifying, URL: path, Queued: total - done})
	}}
	copyOptions, err := offline.StoredOptions(s)
	if err != nil {
		return verified{}, err
	}
	copyOptions.Player = options.player
	var v verified
	if options.mayReuse {
		v.Result, err = checker.RunUnlessPassed(ctx)
	} else {
		v.Result, err = checker.Run(ctx)
	}
	if err == nil && len(blankPages(v.Result)) > 0 && options.mayFreeze && !copyOptions.NeverFrozen &&
		!copyOptions.AllFrozen {
		v.whyFrozen = reasonsToFreeze(v.Result)
		v.rewritten = &offline.Result{}
		*v.rewritten, err = freeze(ctx, checker, &copyOptions, v.Result)
	}
	if ctx.Err() != nil {
		return verified{interrupted: true, rewritten: v.rewritten}, nil
	} else if err != nil {
		return v, err
	}
	for _, page := range v.Failing[:min(len(v.Failing), maxPictured)] {
		isFirst := true
		for _, p := range v.Problems {
			if p.Page == page.Path && (isFirst || p.Trial != nil) && len(v.pictures) < maxPictured {
				isFirst = false
				live, offline, err := checker.Pictures(ctx, page, p.Trial)
				if err != nil {
					return v, err
				}
				comparison := report.Comparison{Problem: report.ProblemOf(p), Live: live, Offline: offline}
				v.pictures = append(v.pictures, comparison)
			}
		}
	}
	v.took = time.Since(began)
	return v, nil
}

func blankPages(result *verify.Result) []verify.Page {
	return slices.DeleteFunc(slices.Clone(result.Failing), func(page verify.Page) bool { return !page.IsBlank })
}

// reasonsToFreeze returns each blank page's first problem, by its key.
func reasonsToFreeze(result *verify.Result) map[string]string {
	reasons := map[string]string{}
	for _, page := range blankPages(result) {
		isOnPage := func(p verify.Problem) bool { return p.Page == page.Path }
		first := result.Problems[slices.IndexFunc(result.Problems, isOnPage)]
		reasons[page.Key] = fmt.Sprintf("with its scripts: %s (%s)", report.ProblemOf(first).Symptom(), first.Detail)
	}
	return reasons
}

// freeze writes the blank pages frozen, and keeps in options those that then pass.
func freeze(
	ctx context.Context,
	checker *verify.Checker,
	options *offline.Options,
	result *verify.Result,
) (offline.Result, error) {
	before := options.Frozen
	writeFrozen := func(pages []verify.Page) (offline.Result, error) {
		options.Frozen = map[string]string{}
		maps.Copy(options.Frozen, before)
		for _, page := range pages {
			if err := markFrozen(checker.Store, options.Frozen, page.Key); err != nil {
				return offline.Result{}, err
			}
		}
		return offline.Write(context.WithoutCancel(ctx), checker.Store, *options, true)
	}
	blank := blankPages(result)
	written, err := writeFrozen(blank)
	if err != nil {
		return written, err
	}
	passed, retryErr := checker.Retry(ctx, blank, result)
	if len(passed) < len(blank) {
		written, err = writeFrozen(passed)
	}
	return written, cmp.Or(retryErr, err)
}

// markFrozen adds to frozen a page and its frames, where the fault may lie.
func markFrozen(s *store.Store, frozen map[string]string, key string) error {
	entry, err := s.Entry(context.Background(), key)
	if err != nil || entry.Rendering == nil || entry.Rendering.DOM == "" || frozen[key] == entry.Rendering.Source {
		return err
	}
	frozen[key] = entry.Rendering.Source
	for _, link := range entry.Rendering.Links {
		if link.Role.Has(crawl.Frame) && !link.Explored {
			if err := markFrozen(s, frozen, weburl.Key(link.URL)); err != nil {
				return err
			}
		}
	}
	return nil
}
