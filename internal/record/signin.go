package record

// This file makes a copy open as the person last saw the site: signed in.

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// signIn is what is known of how the person signed in.
type signIn struct {
	// fields has what each password field holds, by its window and its name.
	fields map[[2]string]string
	// isTyping has the windows in which such a field is filled.
	isTyping map[string]bool
	// typed is what was typed on the way to a password.
	typed []string
	// form is the key of the first page on which a password was typed, and landing that of the first page after it.
	form, landing string
	// gotIn says that the site has answered a password with a cookie or a token.
	gotIn bool
	// formIsApp says that the page with the form loads its own data for whoever is signed in.
	formIsApp bool
	// earlier has the GETs from before, by their addresses, unless they have been made again since.
	earlier map[string]crawl.Request
	// authorization is the last such header that a script sent, by origin.
	authorization map[string]string
}

// Secret takes what a password field of a window now holds, or with no field says that none holds anything any more.
// The field is named like "pass 0.71": its own name, and what tells it from others with that name.
// The window's path ends there, and loses its typing, which had the user's name.
func (r *Recorder) Secret(window, field, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if field == "" {
		delete(r.isTyping, window)
		return
	}
	if r.gotIn && r.fields[[2]string{window, field}] == value { // an app has only hidden its form
		return
	}
	put(&r.fields, [2]string{window, field}, value)
	put(&r.isTyping, window, true)
	p := r.current[window]
	if p == nil || p.isCut {
		return
	}
	if r.form == "" {
		r.form = weburl.Key(p.address)
	}
	isTyping := func(step crawl.Control) bool { return step.Gesture == crawl.GestureType }
	for _, step := range p.Steps {
		if isTyping(step) && step.Value != "" {
			r.typed = append(r.typed, step.Value)
		}
	}
	if first := slices.IndexFunc(p.Steps, isTyping); first >= 0 {
		p.Steps = p.Steps[:first]
	}
	p.isCut = true
}

// learnTyped needs the lock. It is not called at each keystroke, since the first letters of a password are no secret.
func (r *Recorder) learnTyped() {
	for _, field := range slices.SortedFunc(maps.Keys(r.fields),
		func(a, b [2]string) int { return strings.Compare(a[1], b[1]) }) {
		name, _, _ := strings.Cut(field[1], " ")
		r.Secrets.AddPassword(name, r.fields[field])
	}
}

// carriesSecret reports whether a request has a secret in its address or its body.
func (r *Recorder) carriesSecret(req crawl.Request) bool {
	hidden := r.Secrets.HideRequest(req)
	return hidden.URL != req.URL || !bytes.Equal(hidden.Body, req.Body)
}

// noteAnswer needs the lock.
func (r *Recorder) noteAnswer(a *answer, whileTyping bool) {
	req, response := a.request, a.response
	key := weburl.Key(req.URL)
	if req.Role.Has(crawl.Data) && weburl.Key(req.From) == r.start && !a.isRenewed && r.landing == "" {
		r.formIsApp = r.formIsApp || a.isRefusal() || r.gotIn && req.Method == ""
	}
	if whileTyping && response.Failure == nil && (response.SetsCookie || response.GaveToken) && r.carriesSecret(req) {
		r.gotIn, r.isTyping = true, nil
	}
	if key == r.start && req.Role.IsPage() && req.Method == "" && !r.hasSignedOut {
		r.startHasForm = r.Secrets.LearnForms(a.text)
	}
	if value := req.Header.Get("Authorization"); value != "" {
		put(&r.authorization, weburl.Split(key).Origin(), value)
	}
	switch {
	case req.Method != "" || req.Role.Has(crawl.Resource):
	case response.SignedIn && !whileTyping: // while the password is in its field, it has not been accepted yet
		delete(r.earlier, key)
	case req.Role.Has(crawl.Data) || key == r.start:
		put(&r.earlier, key, req)
	}
}

// renew asks again, with the session, for the start page and for the data of the page with the sign-in form.
// An app asks who is there only as it starts, and the answer from before the sign-in says "nobody".
func (r *Recorder) renew(ctx context.Context) {
	r.mu.Lock()
	var requests []crawl.Request
	for _, key := range slices.Sorted(maps.Keys(r.earlier)) {
		req := r.earlier[key]
		if from := weburl.Key(req.From); key == r.start || from == r.form || from == r.start ||
			from == weburl.Split(r.form).Origin()+"/" {
			requests = append(requests, req)
		}
	}
	isSignedIn := r.Secrets.SignedIn() && !r.hasSignedOut
	r.paused, r.isTyping = false, nil
	r.mu.Unlock()
	for _, req := range requests {
		// An address with a secret in it was a step of signing in, which may work only once.
		if !isSignedIn || r.carriesSecret(req) || acts.OfRequest(req.URL) != "" {
			continue
		}
		req.Header = req.Header.Clone()
		if req.Header != nil {
			req.Header.Set("Cookie", r.Jar.HeaderFor(req.URL))
			if value := r.authorization[weburl.Split(req.URL).Origin()]; value != "" && req.Role.Has(crawl.Data) {
				req.Header.Set("Authorization", value)
			}
		}
		if _, err := r.fetch(ctx, req, true); err != nil { // the answer from before stays
			return
		}
	}
}

// AddToSession gives a session what signing in has left: the items in storage, and the page to open on.
func (r *Recorder) AddToSession(session *crawl.Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.Secrets.SignedIn() {
		return
	}
	r.storage.addTo(session, r.Secrets)
	if r.form == r.start && r.startHasForm && !r.formIsApp && r.landing != "" {
		session.Form, session.Landing = r.Secrets.HideAddress(r.form), r.Secrets.HideAddress(r.landing)
	}
}
