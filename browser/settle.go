package browser

import (
	"time"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A destination is where a page tried to go.
type destination struct {
	URL   string `json:"url"`
	Popup bool   `json:"popup"`
	Route bool   `json:"route,omitempty"` // only the page's address changed
	Label string `json:"label,omitempty"`
	// Confirms says that the link asks for a confirmation. Question is one that the link may be the answer to.
	Confirms bool     `json:"confirms,omitempty"`
	Question question `json:"question,omitzero"`
}

// settle runs the page's timers and waits for its requests until nothing more happens.
// It gives up on a page that goes for PageTimeout without loading anything new.
func (l *load) settle() (went []destination, err error) {
	timeout := l.tab.options.PageTimeout
	began := time.Now()
	lastProgress, known := began, l.novelty()
	for steps, before := 0, -1; ; steps++ {
		waitBegan := time.Now()
		if err := l.awaitQuiet(timeout); err != nil {
			return nil, err
		}
		lastProgress = lastProgress.Add(time.Since(waitBegan)) // the server's time is not the page's
		calm := l.events() == before
		before = l.events()
		progressed := l.novelty() > known
		if progressed {
			lastProgress, known = time.Now(), l.novelty()
		}
		stalled := time.Since(lastProgress) > timeout/4
		all, err := l.stepAll(progressed, calm, stalled)
		if err != nil {
			return nil, err
		}
		// Timers end by their count. A picture must not depend on how fast a busy machine gets through them.
		if all.Ticked && l.tab.options.Still {
			lastProgress = time.Now()
		}
		went = append(went, all.Destinations...)
		if all.HasWorkerTraffic {
			l.awaitWorkers()
		}
		if !all.Busy && !all.HasWorkerTraffic && l.events() == before {
			return went, nil
		}
		if time.Since(lastProgress) > timeout/2 || time.Since(began) > 10*timeout || steps > maxSteps {
			l.note(crawl.NeverIdle, "", "")
			return went, nil
		}
	}
}

// A step is what the agent says after it has moved its page on.
type step struct {
	Busy, Ticked, WantsReload, IsPending, HasWorkerTraffic bool
	Destinations, Links, Confirmed                         []destination
}

// stepAll moves each frame of each window on, and sums up what they say.
func (l *load) stepAll(progressed, calm, stalled bool) (all step, err error) {
	for _, w := range l.tab.openWindows() {
		for _, f := range l.tab.framesOf(w) {
			var one step
			if err := l.tab.ask(l.ctx, f, &one, "step", progressed, calm, stalled); err != nil && !isLocal(err) {
				return all, err
			}
			l.arrive(one.Links, "")
			l.arrive(one.Destinations, l.end().act)
			l.noteConfirmedLinks(one.Confirmed)
			all.Destinations = append(all.Destinations, one.Destinations...)
			all.Busy = all.Busy || one.Busy
			all.Ticked = all.Ticked || one.Ticked
			all.IsPending = all.IsPending || one.IsPending
			all.HasWorkerTraffic = all.HasWorkerTraffic || one.HasWorkerTraffic
			all.WantsReload = all.WantsReload || one.WantsReload && w == l.tab.main
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wantsReload = l.wantsReload || all.WantsReload
	l.action.isPending = all.IsPending
	return all, nil
}

// maxSteps ends the settling of a page whose timers keep loading new things, such as an endless slide show.
const maxSteps = 1000

func (l *load) arrive(destinations []destination, act acts.Kind) {
	isTyping := crawl.Control{Gesture: l.end().gesture}.IsTyping()
	for _, d := range destinations {
		if d.Route && isTyping { // such as /search/a, which is a state of this page
			continue
		}
		if address, ok := weburl.Parse(d.URL); ok && d.Popup {
			l.record(crawl.Link{URL: address, Role: crawl.Popup, Act: act})
		} else if ok {
			l.record(crawl.Link{URL: address, Role: crawl.Linked, Label: d.Label, Act: act})
		}
	}
}
