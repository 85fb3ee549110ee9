package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A question is the text around a button or a link, which that may be the answer to.
type question struct {
	Text     string
	IsDialog bool
}

func (q question) isConfirmedBy(label string) bool {
	return q.Text != "" && (q.IsDialog || acts.SaysYes(label)) && acts.AsksToConfirm(q.Text)
}

// actOfControl returns what using a control is meant to do. It is used all the same, since it may only change the
// page, but of what it then asks for only files are fetched.
func (l *load) actOfControl(c crawl.Control, frames []*frame) (acts.Kind, error) {
	if c.Gesture != crawl.GestureClick {
		return "", nil
	}
	for _, f := range frames {
		var around *struct {
			question
			IsLink bool
		}
		if err := l.tab.ask(l.ctx, f, &around, "surroundings", c); err != nil && !isLocal(err) {
			return "", err
		}
		switch {
		case around == nil:
		case around.isConfirmedBy(c.Label):
			return cmp.Or(acts.OfButton(c.Label), acts.Confirmed), nil
		case around.IsLink: // its text may be a page's title, and its address has been judged
			return "", nil
		default:
			return acts.OfButton(c.Label), nil
		}
	}
	return "", nil
}

// forbidden returns the act for which a control is not to be used at all, or "". A button that signs out
// needs no request for that: it may drop the session from the page's storage.
func (l *load) forbidden(c explore.Control) acts.Kind {
	kind := acts.OfButton(c.Label)
	if c.Href != "" && !strings.Contains(c.Href, "#") {
		kind = acts.OfLink(acts.Link{URL: c.Href, Label: c.Label, From: l.address})
	} else if kind != acts.SignOut {
		return ""
	}
	if l.allowed.Has(kind, c.Href) {
		return ""
	}
	return kind
}

// actOfRequest returns what a request that we caused would do, or "" if nothing or if that is allowed.
// It needs the lock.
func (l *load) actOfRequest(req crawl.Request) acts.Kind {
	kind := acts.OfRequest(req.URL)
	if kind == "" && l.action.act != "" && (req.Method != "" || !acts.OnlyShows(req.URL)) {
		kind = l.action.act
	}
	if l.allowed.Has(kind, req.URL) {
		return ""
	}
	return kind
}

// noteConfirmation is told that the page has opened a confirm(). The page stands still until that is answered.
func (l *load) noteConfirmation() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.action.act = cmp.Or(l.action.act, acts.Confirmed)
}

// noteConfirmedLinks tells the crawl which links stand behind a confirmation.
func (l *load) noteConfirmedLinks(links []destination) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range links {
		address, ok := weburl.Parse(d.URL)
		if !ok || !d.Confirms && !d.Question.isConfirmedBy(d.Label) || len(l.links) >= maxLinks {
			continue
		}
		if !l.confirmed[address] {
			l.confirmed[address] = true
			link := crawl.Link{URL: address, Role: crawl.Linked, Label: d.Label, Act: acts.Confirmed}
			l.links = append(l.links, link)
		}
	}
}

// findConfirmedLinks looks for the links that only a running page shows to need a confirmation. Those whose
// listeners speak of one are clicked to see, with the answer no, and with every request refused.
func (l *load) findConfirmedLinks(w *window) error {
	for _, f := range l.explorableFrames(w) {
		var found struct {
			Links       []destination
			HasSuspects bool
		}
		err := l.tab.ask(l.ctx, f, &found, "confirmedLinks")
		if err == nil && found.HasSuspects {
			l.mu.Lock()
			l.exploring, l.action = true, action{isProbe: true}
			l.mu.Unlock()
			var probed []destination
			err = l.tab.ask(l.ctx, f, &probed, "probeLinks")
			found.Links = slices.Concat(found.Links, probed)
		}
		if err != nil && !isLocal(err) {
			return err
		}
		l.noteConfirmedLinks(found.Links)
	}
	return nil
}
