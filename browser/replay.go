package browser

import (
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// An Outcome is what came of using a control in a [Window].
type Outcome struct {
	// Found reports whether the page had the control.
	Found bool
	// To is the real address that it tried to go to, if any. The page itself stays.
	To string
	// Stirred reports whether it began to load anything, or opened a window.
	Stirred bool
}

// Scroll goes to the end of the page and back, as exploring does before anything else.
// It must come before [Window.Use].
func (w *Window) Scroll() error {
	if err := w.load.scrollAll(w.window); err != nil {
		return err
	}
	_, err := w.load.surveyWindow(w.window, wanted{Controls: true})
	return err
}

// Use does again what an edge of a [crawl.Graph] did, and lets the page settle.
func (w *Window) Use(c crawl.Control) (Outcome, error) {
	if c.Gesture == crawl.GestureScroll {
		return Outcome{Found: true}, nil
	}
	l := w.load
	events := l.events()
	done, err := l.perform(w.window, c, nil, "")
	if err == nil {
		_, err = l.surveyWindow(w.window, wanted{Controls: true})
	}
	outcome := Outcome{Found: !done.isGone, To: done.to.URL, Stirred: l.events() != events}
	for _, popup := range l.tab.openWindows()[1:] {
		if popup != w.window {
			l.tab.closePopup(popup)
		}
	}
	return outcome, err
}

// Pictures returns the addresses, as the page's scripts would read them,
// of the pictures that have loaded in it and its frames.
func (w *Window) Pictures() (addresses []string, err error) {
	_, sights, err := w.load.look(w.load.tab.framesOf(w.window))
	for _, s := range sights {
		addresses = append(addresses, s.Pictures...)
	}
	return addresses, err
}

// MadeLinks returns the addresses of the links that scripts have put into a page of a copy.
func (w *Window) MadeLinks() (addresses []string, err error) {
	err = w.load.tab.ask(w.load.ctx, w.window.top(), &addresses, "madeLinks")
	return slices.Compact(addresses), err
}

// Reload loads the address that the window now has, as a reader's F5 does. If that page leads on at once, it follows.
func (w *Window) Reload() error {
	l := w.load
	defer func(first string) { l.address = first }(l.address) // for Renew
	if err := l.tab.ask(l.ctx, w.window.top(), &l.address, "leaveForReload"); err != nil {
		return err
	}
	for range maxReloads {
		l.prepareToNavigate()
		if err := l.navigate(l.address); err != nil {
			return err
		}
		went, err := l.settle()
		if err != nil || len(went) == 0 || went[0].Route || went[0].Popup {
			return err
		}
		l.address = went[0].URL
	}
	return nil
}

// Wait lets real time pass, for work that shows no sign of itself, such as a worker's on a busy machine.
func (w *Window) Wait(d time.Duration) error {
	pause(w.load.ctx, d)
	_, err := w.load.settle()
	return err
}

// GoBack returns from the route that the last control led to, and reports whether it could.
func (w *Window) GoBack() (isBack bool, err error) {
	isBack, err = w.load.goBack(w.window)
	if isBack && err == nil {
		_, err = w.load.surveyWindow(w.window, wanted{Controls: true})
	}
	return isBack, err
}
