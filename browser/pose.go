package browser

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/photo"
)

// Prepare is the part of [Window.Picture] that brings the page into its state.
// It reports whether Pose.WaitFor never matched.
func (w *Window) Prepare(pose photo.Pose) (notReady bool, err error) {
	l := w.load
	if notReady, err = w.await(pose); err != nil {
		return notReady, err
	}
	if err := w.loadEverything(true); err != nil {
		return notReady, err
	}
	for _, c := range pose.Controls {
		if done, err := l.perform(w.window, c, nil, ""); err != nil || done.isGone {
			return notReady, cmp.Or(err, fmt.Errorf("%q is not there", c.Label))
		}
	}
	for i, step := range pose.Steps {
		if err := w.take(step); err != nil {
			return notReady, fmt.Errorf("step %d, %s: %w", i+1, step, err)
		}
	}
	if len(pose.Controls)+len(pose.Steps) > 0 { // without scrolling, which closes menus
		err = w.loadEverything(false)
	}
	return notReady, err
}

func (w *Window) loadEverything(scrolls bool) error {
	l := w.load
	err := w.eachFrame(func(f *frame) error {
		if err := l.tab.ask(l.ctx, f, nil, "loadEverything"); err != nil || !scrolls {
			return err
		}
		return l.scroll(f)
	})
	if err == nil {
		_, err = l.settle()
	}
	return err
}

// maxUnrolled bounds the height of a window, in CSS pixels, and maxUnrollings how often a list may grow with it.
const maxUnrolled, maxUnrollings = 30_000, 3

// unroll makes the window as tall as the inner scroller of an app's shell. One of a fixed height is left as it is.
func (w *Window) unroll() (unrolled bool, err error) {
	l, screen := w.load, w.load.tab.screen.withDefaults()
	resize := func(by int) (hidden int, err error) {
		screen.Height += by
		if by != 0 {
			screen.apply(w.window.session)
			err = cmp.Or(l.tab.ask(l.ctx, w.window.top(), nil, "awaitResize"), w.loadEverything(false))
		}
		err = cmp.Or(err, l.tab.ask(l.ctx, w.window.top(), &hidden, "rolledUp"))
		return hidden, err
	}
	hidden, err := resize(0)
	for n := 0; n < maxUnrollings && hidden > 0 && err == nil && screen.Height < maxUnrolled; n++ {
		before, by := hidden, min(hidden, maxUnrolled-screen.Height)
		hidden, err = resize(by)
		if hidden >= before && err == nil {
			_, err = resize(-by)
			break
		}
		unrolled, w.isResized = true, true
	}
	return unrolled, err
}

// relax leaves the tab as the next page expects it.
func (w *Window) relax(pose photo.Pose) {
	if w.isResized {
		w.load.tab.screen.apply(w.window.session)
	}
	if len(pose.Steps) > 0 {
		_ = w.mouse(input.DispatchMouseEventTypeMouseMoved, -1, -1) // a tab that fails is not used again
	}
}

func (w *Window) eachFrame(do func(*frame) error) error {
	for i, f := range w.load.tab.framesOf(w.window) {
		if err := do(f); err != nil && (i == 0 || !isLocal(err)) {
			return err
		}
	}
	return nil
}

// has reports whether anything in any frame matches a selector.
func (w *Window) has(selector string) (found bool, err error) {
	err = w.eachFrame(func(f *frame) error {
		var here bool
		err := w.load.tab.ask(w.load.ctx, f, &here, "has", selector)
		found = found || here
		return err
	})
	if _, thrown := errors.AsType[scriptError](err); thrown {
		err = fmt.Errorf("%q is %w", selector, ErrSelector)
	}
	return found, err
}

// await checks the selectors, and reports whether the one to wait for never matched.
func (w *Window) await(pose photo.Pose) (never bool, err error) {
	for _, selector := range slices.Concat(pose.Mask, pose.Hide, []string{cmp.Or(pose.Element, "*")}) {
		if _, err := w.has(selector); err != nil {
			return false, err
		}
	}
	if pose.WaitFor == "" {
		return false, nil
	}
	found, err := w.until(func() (bool, error) { return w.has(pose.WaitFor) })
	return !found, err
}

// until lets the page's time pass until something holds, for a quarter of the page's timeout at most.
func (w *Window) until(holds func() (bool, error)) (bool, error) {
	l := w.load
	for deadline := time.Now().Add(l.tab.options.PageTimeout / 4); ; {
		if found, err := holds(); found || err != nil || time.Now().After(deadline) {
			return found, err
		}
		if err := w.eachFrame(func(f *frame) error { return l.tab.ask(l.ctx, f, nil, "waitLonger") }); err != nil {
			return false, err
		}
		if _, err := l.settle(); err != nil {
			return false, err
		}
	}
}

// Offers returns the controls that a reader can see and that may open something, in the document's order.
// It needs [Options.Still].
func (w *Window) Offers() (offers []explore.Control, err error) {
	for _, f := range w.load.explorableFrames(w.window) {
		var here []explore.Control
		if err := w.load.tab.ask(w.load.ctx, f, &here, "offers"); err != nil && !isLocal(err) {
			return nil, err
		}
		offers = append(offers, here...)
	}
	return offers, nil
}

// Try uses a control, and reports whether the page did anything and stayed where it is.
func (w *Window) Try(c crawl.Control) (bool, error) {
	done, err := w.load.perform(w.window, c, nil, "")
	return done.didSomething && done.to.URL == "" && !done.withheld, err
}

// Renew loads the page again, as a first-time visitor.
func (w *Window) Renew() error { return w.load.loadAgain(false, 0) }
