package browser

import (
	"slices"

	"github.com/chromedp/cdproto/cdp"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/thirdparty"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxRequestsOfEdge bounds the addresses that are stored with one action.
const maxRequestsOfEdge = 8

// An action is what came of using a control. The load's lock guards the one under way.
type action struct {
	gesture string
	typed   string // the text that we have typed on the way to it, if any

	act     acts.Kind // what its label or a confirmation shows it to do
	agrees  bool      // its label says yes, as "Accept all" does
	isProbe bool      // see findConfirmedLinks

	isGone, didSomething bool
	to                   destination
	asked                map[string]int // by steady key
	requests             []string       // the addresses of some that it asked for
	// isQuestion says that a script sent a query or a body, and withheld that a request was not sent.
	isQuestion, withheld bool
	isPending            bool // it has set a timer for later
}

// begin starts an action, and end returns it.
func (l *load) begin(gesture, typed string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.exploring, l.action = true, action{gesture: gesture, typed: typed}
	if typed != "" {
		l.typedTexts = appendNew(l.typedTexts, typed)
	}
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
	frames := l.explorableFrames(w)
	events := l.events()
	outcome := "gone"
	if i := slices.IndexFunc(frames, func(f *frame) bool { return likely != nil && f.id == likely.id }); i > 0 {
		frames[0], frames[i] = frames[i], frames[0]
	}
	act, err := l.actOfControl(c, frames)
	if err != nil {
		return action{}, err
	}
	l.mu.Lock()
	l.action.act = act
	l.action.agrees = acts.Consents(c.Label)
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
	done.didSomething = true
	if len(went) > 0 {
		done.to = went[len(went)-1]
		done.to.Confirms = done.act != "" && !acts.OnlyShows(done.to.URL)
	}
	return done, err
}

// explorableFrames leaves out the frames of adverts, trackers and social widgets, which are loaded and never touched.
func (l *load) explorableFrames(w *window) []*frame {
	frames := l.tab.framesOf(w)
	top := frames[0]
	// An advert's frame has others inside, from hosts that no list knows.
	untouched := map[cdp.FrameID]bool{}
	return slices.DeleteFunc(frames, func(f *frame) bool {
		isListed := f.origin != top.origin && thirdparty.KindOf(weburl.Split(f.origin+"/").Hostname()) != ""
		untouched[f.id] = isListed || untouched[l.tab.parentOf(f.id)]
		return untouched[f.id]
	})
}

// wanted says what a survey is to have.
type wanted struct {
	Text     bool `json:"text"`
	Controls bool `json:"controls"`
	// Proven are the kinds of control that have done something, and of which it need hold none back.
	Proven []string `json:"proven,omitempty"`
	// Routes are the addresses to which it is to offer a link.
	Routes []string `json:"routes,omitempty"`
}

// A survey is what is new in a window.
type survey struct {
	Controls        []explore.Control
	Words, Pictures []string
	MayScroll       bool
	frames          []*frame // of the controls
}

// surveyWindow also scrolls again where an action has given scrolling more to reach.
func (l *load) surveyWindow(w *window, want wanted) (all survey, err error) {
	for _, f := range l.explorableFrames(w) {
		for again := false; ; again = true {
			var s survey
			if err := l.tab.ask(l.ctx, f, &s, "survey", want); err != nil && !isLocal(err) {
				return all, err
			}
			all.Controls = append(all.Controls, s.Controls...)
			all.frames = append(all.frames, slices.Repeat([]*frame{f}, len(s.Controls))...)
			all.Words = append(all.Words, s.Words...)
			all.Pictures = append(all.Pictures, s.Pictures...)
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
