package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/terms"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Trial is something that a reader does on a page, with what it brought at capture.
type Trial struct {
	// Steps are the controls to use, from the page as it loads.
	Steps []crawl.Control
	// Reloads says that the page is then loaded again, at the address that the steps gave it.
	Reloads bool
	edge    crawl.Edge
	// alone is what it gave from disk in a load of its own, if it has had one.
	alone *observation
}

// An observation is a page after a trial.
type observation struct {
	crawl.Look
	browser.Outcome
	pictures []string
}

// attempt makes a trial in a window, leaving out the first steps if they are the last that were taken there.
// A control that is not there yet is given the waits.
func attempt(
	w *browser.Window,
	trial Trial,
	taken []crawl.Control,
	waits []time.Duration,
) (seen observation, err error) {
	before, err := w.Look()
	steps := trial.Steps
	if n := len(taken); n < len(steps) && slices.Equal(steps[:n], taken) {
		steps = steps[n:]
	}
	beforeLast := before
	for i, step := range steps {
		if err == nil && i > 0 && i == len(steps)-1 && trial.edge.To != "" {
			beforeLast, err = w.Look()
		}
		if err == nil {
			seen.Outcome, err = use(w, step, waits)
		}
	}
	if err == nil && trial.Reloads && seen.Found {
		err = w.Reload()
	}
	// From disk, a link that leads its own frame to another page may end that frame
	// before it can say that it was found.
	mayHaveLeft := err == nil && !seen.Found && trial.edge.To != "" && !trial.edge.Route
	if mayHaveLeft {
		err = w.Wait(0)
	}
	err = errors.Join(err, seen.observe(w, before))
	if gone, _ := missingWords(beforeLast.Text, seen.Text); mayHaveLeft && len(gone) > 0 {
		seen.Found, seen.Stirred = true, true
	}
	return seen, err
}

func use(w *browser.Window, control crawl.Control, waits []time.Duration) (browser.Outcome, error) {
	for n := 0; ; n++ {
		outcome, err := w.Use(control)
		if err != nil || outcome.Found || n == len(waits) {
			return outcome, err
		}
		if err := cmp.Or(w.Wait(waits[n]), w.Scroll()); err != nil {
			return outcome, err
		}
	}
}

// observe looks at the window, and keeps only the errors and failures that are new.
func (o *observation) observe(w *browser.Window, before crawl.Look) (err error) {
	if o.Look, err = w.Look(); err != nil {
		return err
	}
	o.Errors = slices.DeleteFunc(o.Errors, func(e string) bool { return slices.Contains(before.Errors, e) })
	o.Failed = slices.DeleteFunc(o.Failed, func(address string) bool { return slices.Contains(before.Failed, address) })
	o.Lacked = slices.DeleteFunc(o.Lacked, func(link crawl.Link) bool { return slices.Contains(before.Lacked, link) })
	o.pictures, err = w.Pictures()
	return err
}

// fault says how a trial fell short of what it brought at capture, or returns "".
// original, if not nil, is the same trial on the site as it was stored: what fails there too is no fault of the copy's.
func (c *Checker) fault(ctx context.Context, page Page, trial Trial, got observation, original *observation) string {
	// The edge's words are split again, since a stored one may be no term, as "café" or a whole line of Chinese is not.
	words := slices.Collect(terms.Inner(strings.Join(trial.edge.Words, " ")))
	pictures, expected := trial.edge.Pictures, crawl.Look{}
	if original != nil {
		words = without(words, without(words, slices.Collect(terms.Of(original.Text))))
		pictures = without(pictures, without(pictures, original.pictures))
		expected = original.Look
	}
	if !got.Found {
		return explainIf(original == nil || original.Found, "the control is not there")
	}
	for _, address := range slices.Concat(got.Failed, c.dropped(ctx, trial.edge.Requests)) {
		if live, isFault := c.failure(ctx, page, address, expected); isFault && !trial.edge.Withheld {
			return "failed to load " + live
		}
	}
	if len(got.Errors) > len(expected.Errors) && !trial.edge.Withheld {
		return "script error: " + got.Errors[0]
	}
	if missing := without(words, slices.Collect(terms.Of(got.Text))); 2*len(missing) > len(words) {
		return fmt.Sprintf("it does not bring %q", strings.Join(missing, " "))
	}
	missing := without(placesOf(pictures), placesOf(got.pictures))
	if len(missing) > 0 && 2*len(missing) >= len(pictures) {
		return "it does not show " + missing[0]
	}
	if trial.Reloads || trial.edge.To == "" || trial.edge.Route || !c.isKept(ctx, trial.edge.To) {
		return ""
	}
	return c.wrongTurn(trial.edge.To, got, original)
}

// wrongTurn says how a trial failed to lead to a saved page, or returns "".
func (c *Checker) wrongTurn(saved string, got observation, original *observation) string {
	path, isFile := strings.CutPrefix(weburl.Unescape(weburl.Split(got.To).Path), "/")
	isFile = isFile && strings.HasPrefix(got.To, "file:")
	switch {
	case got.To == "":
		return explainIf(!got.Stirred && (original == nil || original.To != ""), "it does not lead to "+saved)
	case isFile:
		_, rooted := os.Stat("/" + path)
		_, onDrive := os.Stat(path)
		return explainIf(rooted != nil && onDrive != nil, "it leads to a file that is not there, and not to "+saved)
	}
	return explainIf(weburl.Key(got.To) == weburl.Key(saved), "it leads to the live site, though the copy has "+saved)
}

func explainIf(holds bool, fault string) string {
	if holds {
		return fault
	}
	return ""
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

func placesOf(addresses []string) (places []string) {
	for _, address := range addresses {
		places = append(places, placeOf(address))
	}
	return places
}

// linkTrials returns a trial for the first and the last of the links that scripts made to saved pages.
func (c *Checker) linkTrials(ctx context.Context, page Page, w *browser.Window) (trials []Trial, err error) {
	links, err := w.MadeLinks()
	links = slices.DeleteFunc(links, func(address string) bool {
		return weburl.Key(address) == page.Key || !c.isKept(ctx, address)
	})
	for i, address := range links {
		if i == 0 || i == len(links)-1 {
			step := crawl.Control{Gesture: crawl.GestureFollow, Value: address}
			trials = append(trials, Trial{Steps: []crawl.Control{step}, edge: crawl.Edge{Control: step, To: address}})
		}
	}
	return trials, err
}

func (c *Checker) isKept(ctx context.Context, address string) bool {
	entry := c.entry(ctx, weburl.Key(address))
	return entry.Visit != nil && entry.Visit.Kept && entry.Response.Good() != nil
}
