package browser

import (
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An explorer does to one page and its popups what a reader would.
type explorer struct {
	*load
	doc    crawl.Document
	began  time.Time
	popups int
	opened []string // the keys of the popups that it has captured
	others []*crawl.Page
	// hasCanvas says that it paints, so that it may have controls which cannot be found.
	hasCanvas bool
}

// A searchedWindow is the [explore.Page] of one window.
type searchedWindow struct {
	*explorer
	window *window
	// frames says where each control was last seen, and resolved where those that navigate lead, by their locators.
	frames   map[string]*frame
	resolved map[string]destination
	proven   []string // kinds of delegated control
	routes   []string
	// isSurveyed says that its text has been read since it loaded.
	isSurveyed bool
}

func (x *explorer) searched(w *window) *searchedWindow {
	return &searchedWindow{explorer: x, window: w, frames: map[string]*frame{}, resolved: map[string]destination{}}
}

// search goes through the window's controls: all of them, or with a brief those that it orders.
func (w *searchedWindow) search(brief *explore.Brief) (*explore.Search, error) {
	options := w.tab.options
	s := &explore.Search{Page: w, MaxActions: options.MaxActions, IsPopup: w.window != w.tab.main}
	// Waiting for our turn at the server does not count.
	s.IsOutOfTime = func() bool { return time.Since(w.began)-w.timePaced() > 3*options.PageTimeout }
	s.Admit = func(c explore.Control, path []explore.Control, isAfterNews bool) explore.Admission {
		admission := explore.Try
		if brief != nil {
			admission = brief.Admit(c, path, isAfterNews)
		}
		if admission <= explore.Test && !w.mayUse(c) {
			return explore.Unsafe
		}
		return admission
	}
	err := s.Run()
	switch s.RanOut {
	case crawl.OutOfActions:
		w.note(s.RanOut, "", options.MaxActions)
	case crawl.OutOfTime:
		w.note(s.RanOut, "", 3*options.PageTimeout)
	}
	for _, label := range s.Endless {
		w.note(crawl.OutOfRepeats, label, explore.MostRepeats)
	}
	return s, err
}

func (w *searchedWindow) mayUse(c explore.Control) bool {
	if c.IsPassive() || w.doc.Explore < crawl.ExploreFully {
		return c.IsPassive()
	}
	act := w.forbidden(c)
	if act != "" && c.Href == "" { // a link is reported by the crawl
		w.note(crawl.LeftAlone, "“"+c.Label+"”", act)
	}
	return act == ""
}

// Survey implements [explore.Page].
func (w *searchedWindow) Survey() ([]explore.Control, error) {
	withText := !w.isSurveyed
	w.isSurveyed = true
	seen, err := w.survey(withText)
	return seen.Controls, err
}

func (w *searchedWindow) survey(withText bool) (survey, error) {
	seen, err := w.surveyWindow(w.window, wanted{Text: withText, Controls: true, Proven: w.proven, Routes: w.routes})
	w.routes = nil
	for i, c := range seen.Controls {
		w.frames[c.Locator] = seen.frames[i]
	}
	return seen, err
}

// Use implements [explore.Page].
func (w *searchedWindow) Use(c explore.Control, typed string) (explore.Effect, error) {
	novelty, news := w.novelty(), w.news()
	done, err := w.perform(w.window, c.Control, w.frames[c.Locator], typed)
	if err != nil || !done.didSomething {
		return explore.Effect{IsGone: done.isGone}, err
	}
	opened, err := w.capturePopups()
	if err != nil {
		return explore.Effect{}, err
	}
	if done.to.URL == "" && len(opened) > 0 {
		done.to = opened[0]
	}
	_, isKnown := w.resolved[c.Locator]
	if !isKnown && done.to.URL != "" && !done.to.Confirms && c.Gesture == crawl.GestureClick {
		w.resolved[c.Locator] = done.to
	}
	e := explore.Effect{
		DidSomething: true,
		IsLeaf:       w.isLeaf(done.to),
		IsQuestion:   done.isQuestion,
		IsPending:    done.isPending,
	}
	var seen survey
	if e.IsLeaf {
		seen, err = w.surveyAndGoBack()
	} else {
		if c.Delegated {
			w.proven = append(w.proven, c.Kind)
			w.proven = slices.Compact(slices.Sorted(slices.Values(w.proven)))
		}
		seen, err = w.survey(!c.IsPassive() || len(done.requests) > 0)
	}
	e.Edge = edgeOf(c.Control, done, seen)
	e.Controls = seen.Controls
	e.IsNewHere, e.IsNews = w.novelty() > novelty, w.news() > news
	return e, err
}

func (w *searchedWindow) isLeaf(to destination) bool {
	w.mu.Lock()
	key := weburl.Key(w.untyped(crawl.Link{URL: to.URL, Role: crawl.Linked}).URL)
	w.mu.Unlock()
	isElsewhere := to.Route && w.window == w.tab.main && weburl.Key(to.URL) != weburl.Key(w.address)
	return isElsewhere && w.knows(explore.Loaded(key))
}

// surveyAndGoBack returns the words of the route that the window shows, and the controls of the one before it.
func (w *searchedWindow) surveyAndGoBack() (survey, error) {
	seen, err := w.surveyWindow(w.window, wanted{Text: true})
	if err != nil {
		return seen, err
	}
	isBack, err := w.goBack(w.window)
	if err == nil && !isBack {
		err = w.Reload()
	}
	if err != nil {
		return seen, err
	}
	back, err := w.survey(true)
	seen.Controls = back.Controls
	return seen, err
}

func edgeOf(c crawl.Control, done action, seen survey) crawl.Edge {
	return crawl.Edge{
		Control: c, Requests: done.requests, Words: seen.Words, Pictures: seen.Pictures,
		To: done.to.URL, Route: done.to.Route, Withheld: done.withheld,
	}
}

// Absent implements [explore.Page].
func (w *searchedWindow) Absent(controls []explore.Control) ([]bool, error) {
	absent, locators := make([]bool, len(controls)), make([]string, len(controls))
	for i, c := range controls {
		absent[i], locators[i] = true, c.Locator
	}
	for _, f := range w.explorableFrames(w.window) {
		var present map[string]bool
		if err := w.tab.ask(w.ctx, f, &present, "presence", locators); err != nil && !isLocal(err) {
			return nil, err
		}
		for i, c := range controls {
			// The agent surveys only a few elements below a delegated listener,
			// so one that it has not met may be there.
			isThere, isMet := present[c.Locator]
			home := w.frames[c.Locator]
			if isThere || !isMet && c.Delegated && home != nil && home.id == f.id {
				absent[i] = false
			}
		}
	}
	return absent, nil
}

// Reload implements [explore.Page].
func (w *searchedWindow) Reload() error {
	if err := w.loadAgain(false, 0); err != nil {
		return err
	}
	w.tab.closePopups()
	w.isSurveyed = false
	return w.scrollAll(w.window)
}

// offers returns the controls of the window, without using any.
func (w *searchedWindow) offers() (offers []crawl.Offer, err error) {
	for _, f := range w.explorableFrames(w.window) {
		var here []crawl.Offer
		err := w.tab.ask(w.ctx, f, &here, "offered", w.doc.Explore < crawl.ExploreFully)
		if err != nil && !isLocal(err) {
			return nil, err
		}
		for _, offer := range here {
			isSame := func(other crawl.Offer) bool { return other.Family == offer.Family }
			if i := slices.IndexFunc(offers, isSame); i >= 0 {
				offers[i].Signatures = append(offers[i].Signatures, offer.Signatures...)
			} else {
				offers = append(offers, offer)
			}
		}
	}
	return offers, nil
}
