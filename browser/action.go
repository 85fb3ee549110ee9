package browser

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// maxScrolls bounds an endless feed.
	maxScrolls = 30
	// maxRequestsOfEdge bounds the addresses that are stored with one action.
	maxRequestsOfEdge = 8
)

// An action is what came of using a control. The load's lock guards the one under way.
type action struct {
	gesture string
	typed   string // the text that we have typed on the way to it, if any

	act     acts.Kind // what its label or a confirmation shows it to do
	isProbe bool      // see findConfirmedLinks

	isGone, didSomething bool
	to                   destination
	asked                []string // the steady keys of all that it asked for or led to
	requests             []string // the addresses of some that it asked for
	// isQuestion says that a script sent a query or a body, and withheld that a request was not sent.
	isQuestion, withheld bool
}

// begin starts an action, and end returns it.
func (l *load) begin(gesture, typed string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.exploring, l.action = true, action{gesture: gesture, typed: typed}
}

func (l *load) end() action {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.action
}

// noteRequest needs the lock.
func (a *action) noteRequest(req crawl.Request) {
	if len(a.requests) < maxRequestsOfEdge {
		a.requests = appendNew(a.requests, req.URL)
	}
	a.isQuestion = a.isQuestion || req.Role.Has(crawl.Data) && steadyOf(req.URL) != placeOf(req.URL) || req.Body != nil
}

// perform uses a control in whichever frame of a window has it, the likely one first, and lets the page settle.
func (l *load) perform(w *window, c crawl.Control, likely *frame, typed string) (action, error) {
	l.begin(c.Gesture, typed)
	frames, events, outcome := l.explorableFrames(w), l.events(), "gone"
	if i := slices.IndexFunc(frames, func(f *frame) bool { return likely != nil && f.id == likely.id }); i > 0 {
		frames[0], frames[i] = frames[i], frames[0]
	}
	act, err := l.actOfControl(c, frames)
	if err != nil {
		return action{}, err
	}
	l.mu.Lock()
	l.action.act = act
	l.mu.Unlock()
	for i := 0; i < len(frames) && outcome == "gone"; i++ {
		if err := l.tab.ask(l.ctx, frames[i], &outcome, "act", c); err != nil && !isLocal(err) {
			return action{}, err
		}
	}
	if outcome != "something" && (outcome == "gone" || l.events() == events) {
		return action{isGone: outcome == "gone"}, nil
	}
	went, err := l.settle()
	if err == nil {
		err = l.followReloads()
	}
	done := l.end()
	if done.didSomething = true; len(went) > 0 {
		done.to = went[len(went)-1]
		done.to.Confirms = done.act != "" && !acts.OnlyShows(done.to.URL)
	}
	return done, err
}

// explorableFrames leaves out another site's frames, which are loaded and never touched.
func (l *load) explorableFrames(w *window) []*frame {
	frames := l.tab.framesOf(w)
	top := frames[0]
	return slices.DeleteFunc(frames, func(f *frame) bool { return f != top && f.origin != top.origin })
}

// A survey is what is new in a window.
type survey struct {
	Controls        []placedControl
	Words, Pictures []string
	MayScroll       bool
}

type placedControl struct {
	control
	frame *frame
}

// surveyWindow also scrolls again where an action has given scrolling more to reach. Proven are the kinds of control
// that did something before the page was last loaded, and of which it need hold none back.
func (l *load) surveyWindow(w *window, withText bool, proven []string) (all survey, err error) {
	for _, f := range l.explorableFrames(w) {
		for again := false; ; again = true {
			var s survey
			if err := l.tab.ask(l.ctx, f, &s, "survey", withText, proven); err != nil && !isLocal(err) {
				return all, err
			}
			for i := range s.Controls {
				s.Controls[i].frame = f
			}
			all.Controls = append(all.Controls, s.Controls...)
			all.Words, all.Pictures = append(all.Words, s.Words...), append(all.Pictures, s.Pictures...)
			if !s.MayScroll || again {
				break
			}
			if err := l.scroll(f); err != nil && !isLocal(err) {
				return all, err
			}
		}
	}
	return all, nil
}

func (l *load) scrollAll(w *window) error {
	l.begin(crawl.GestureScroll, "")
	for _, f := range l.explorableFrames(w) {
		if err := l.scroll(f); err != nil && !isLocal(err) {
			return err
		}
	}
	return nil
}

// scroll goes to the end of a frame and its inner scrollers, for as long as they grow, and back.
func (l *load) scroll(f *frame) error {
	for round := 0; ; round++ {
		var moved bool
		if err := l.tab.ask(l.ctx, f, &moved, "scrollOn"); err != nil || !moved && round == 0 {
			return err
		}
		if round == maxScrolls {
			l.note(crawl.OutOfScrolls, "", maxScrolls)
		}
		last := !moved || round == maxScrolls
		if last {
			if err := l.tab.ask(l.ctx, f, nil, "scrollBack"); err != nil {
				return err
			}
		}
		if _, err := l.settle(); err != nil || last {
			return err
		}
	}
}
