package verify

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// sweep makes trials one after another in one load, which is quick, and returns those that seem to fail.
// An earlier trial may spoil a later one, which then gets a new load.
func (c *Checker) sweep(
	ctx context.Context,
	page Page,
	w *browser.Window,
	trials []Trial,
) (suspects []Trial, err error) {
	if err := w.Scroll(); err != nil {
		return nil, err
	}
	var taken []crawl.Control
	for i, trial := range inSweepOrder(trials) {
		seen, err := attempt(w, trial, taken, nil)
		if err == nil && i > 0 && c.fault(ctx, page, trial, seen, nil) != "" {
			if err = cmp.Or(w.Renew(), w.Scroll()); err == nil {
				seen, err = attempt(w, trial, nil, nil)
			}
		}
		taken = trial.Steps
		if err == nil && trial.edge.Route && !trial.Reloads && seen.Found {
			taken = trial.Steps[:len(trial.Steps)-1]
			_, err = w.GoBack()
		}
		if err != nil {
			return nil, err
		}
		if !trial.edge.Withheld {
			c.noteLacked(ctx, page, seen.Look)
		}
		if c.fault(ctx, page, trial, seen, nil) != "" {
			trial.alone = &seen
			suspects = append(suspects, trial)
		}
	}
	return suspects, nil
}

// inSweepOrder puts last the trials that leave the page.
func inSweepOrder(trials []Trial) []Trial {
	stay := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return t.Reloads })
	leave := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !t.Reloads })
	return append(stay, leave...)
}

// On a busy machine a worker's answer may come late, with no sign that it is on its way. A fault stands only after
// these waits.
var patience = []time.Duration{200 * time.Millisecond, 800 * time.Millisecond, 2 * time.Second}

// restBeforeTrial is how long a page is left alone before the last try of a trial.
const restBeforeTrial = time.Second

// awaitWorkers gives the workers that have said nothing yet some time, until wanted of them have. A viewer whose worker
// is still being compiled looks idle, and ignores its buttons.
func awaitWorkers(w *browser.Window, wanted int) (got crawl.Look, err error) {
	for n := 0; ; n++ {
		got, err = w.Look()
		if err != nil || got.WorkersHeard >= wanted || got.WorkersSilent == 0 || n == len(patience) {
			return got, err
		}
		if err := w.Wait(patience[n]); err != nil {
			return got, err
		}
	}
}

// tryAlone makes a trial in a load of its own, as soon as so many workers have answered.
func (c *Checker) tryAlone(
	ctx context.Context,
	view browser.View,
	trial Trial,
	workers int,
) (seen observation, err error) {
	view.Screen.Unseen = true
	err = c.Browser.Show(ctx, view, func(w *browser.Window) error {
		_, err := awaitWorkers(w, workers)
		if err := errors.Join(err, w.Scroll()); err != nil {
			return err
		}
		seen, err = attempt(w, trial, nil, nil)
		return err
	})
	return seen, err
}

// tryPatiently makes a trial as a reader would: it lets the page and its workers rest first, waits for each control,
// and then waits for as long as isFaulty holds.
func (c *Checker) tryPatiently(ctx context.Context, view browser.View, trial Trial,
	isFaulty func(observation) bool,
) (seen observation, err error) {
	view.Screen.Unseen = true
	err = c.Browser.Show(ctx, view, func(w *browser.Window) error {
		before, err := awaitWorkers(w, math.MaxInt)
		if err := errors.Join(err, w.Wait(restBeforeTrial), w.Scroll()); err != nil {
			return err
		}
		seen, err = attempt(w, trial, nil, patience)
		for _, pause := range patience {
			if err != nil || !seen.Found || !isFaulty(seen) {
				break
			}
			if err = w.Wait(pause); err == nil {
				err = seen.observe(w, before)
			}
		}
		return err
	})
	return seen, err
}

// confirm returns a suspect's fault in a view of the copy, or "" if it has none.
// workers is how many answered at capture.
func (c *Checker) confirm(ctx context.Context, page Page, entry crawl.Entry, view browser.View,
	trial Trial, workers int,
) (string, error) {
	var got observation
	var err error
	if trial.alone != nil && strings.HasPrefix(view.URL, "file:") {
		got = *trial.alone
	} else {
		got, err = c.tryAlone(ctx, view, trial, workers)
	}
	if err == nil && c.fault(ctx, page, trial, got, nil) == "" {
		return "", nil
	}
	// At capture it came after other actions, which may have had a part in what it brought.
	original, originalErr := c.tryAlone(ctx, c.captured(entry), trial, workers)
	if originalErr != nil || err == nil && c.fault(ctx, page, trial, got, &original) == "" {
		return "", ctx.Err()
	}
	if len(got.Failed) == 0 && len(got.Errors) == 0 { // so that a text which chance chooses is the same as at capture
		view.OwnRandom = false
	}
	isFaulty := func(o observation) bool { return c.fault(ctx, page, trial, o, &original) != "" }
	got, err = c.tryPatiently(ctx, view, trial, isFaulty)
	if err != nil {
		return err.Error(), ctx.Err()
	}
	fault := c.fault(ctx, page, trial, got, &original)
	if fault == "" || len(got.Failed)+len(got.Errors) > 0 {
		return fault, nil
	}
	// What is there only for a moment, such as "Preparing…" or a button that a viewer disables
	// once it has read its document, has gone from the original too after the same waits.
	if later, err := c.tryPatiently(ctx, c.captured(entry), trial, func(observation) bool { return true }); err == nil {
		fault = c.fault(ctx, page, trial, got, &later)
	}
	return fault, ctx.Err()
}
