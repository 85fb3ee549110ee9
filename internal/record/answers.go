package record

// This file holds answers back until their secrets are known, and then stores them with stand-ins.

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A token may be known for one only when a script uses it, so an answer waits in memory. A kill loses what is waiting.
const (
	shortWait = 2 * time.Second
	// longWait holds once someone is signed in, or has opened what may be a mailed link.
	longWait = time.Minute
)

// An answer is a request with what the site said to it, secrets and all.
type answer struct {
	request  crawl.Request
	response crawl.Response
	// text is the body, unless there is none or it is in the store already.
	text    []byte
	hasText bool
	at      time.Time
	// typed is what was typed on the way to a password that the request sent, such as the user's name.
	typed []string
	// isAfterSignOut keeps it from replacing a good answer, and isRenewed lets even a redirect do so.
	isAfterSignOut, isRenewed bool
}

// isRefusal reports whether an answer says that nobody is signed in.
func (a *answer) isRefusal() bool {
	status := a.response.Status
	return !a.response.SignedIn && (status == http.StatusUnauthorized || status == http.StatusForbidden)
}

// Save stores the answers that have waited long enough.
func (r *Recorder) Save(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	wait := shortWait
	if r.Secrets.SignedIn() || r.mayBeLink || len(r.fields) > 0 {
		wait = longWait
	}
	r.savedUpTo = time.Now().Add(-wait)
	return r.storeWaiting(ctx, func(a *answer) bool { return a.at.Before(r.savedUpTo) && !a.isRefusal() })
}

// Finish stores all that is left. It first asks again for what the site said before the person signed in.
func (r *Recorder) Finish(ctx context.Context) error {
	r.renew(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnTyped()
	if r.Secrets.SignedIn() { // with such an answer, the copy would open on its sign-in form
		r.waiting = slices.DeleteFunc(r.waiting, (*answer).isRefusal)
	}
	r.savedUpTo = time.Now()
	return r.storeWaiting(context.WithoutCancel(ctx), func(*answer) bool { return true })
}

// storeWaiting needs the lock.
func (r *Recorder) storeWaiting(ctx context.Context, isDue func(*answer) bool) error {
	r.storage.learn(r.Secrets)
	var rest []*answer
	for i, a := range r.waiting {
		if !isDue(a) {
			rest = append(rest, a)
		} else if err := r.store(ctx, a); err != nil {
			r.waiting = append(rest, r.waiting[i:]...)
			return err
		}
	}
	r.waiting = rest
	return nil
}

// store records an answer. A good one never gives way to a failure or a redirect, nor to anything that comes after
// signing out.
func (r *Recorder) store(ctx context.Context, a *answer) error {
	req, response := r.Secrets.HideRequest(a.request), a.response
	for _, typed := range a.typed {
		for _, spelled := range []string{typed, url.QueryEscape(typed)} {
			req.Body = bytes.ReplaceAll(req.Body, []byte(spelled), nil)
		}
	}
	r.Secrets.HideResponse(&response)
	response.RequestBody = req.Body
	key := req.Key()
	entry, err := r.Ledger.Entry(ctx, key)
	if err != nil {
		return err
	}
	if !req.Role.Has(crawl.Data) {
		response.ErrorBody = nil
	}
	isGood := a.hasText || response.Digest != "" || a.isRenewed && response.Location != ""
	if isGood && !a.isAfterSignOut || entry.Response.Good() == nil {
		if a.hasText {
			text := r.Secrets.Hide(a.text)
			response.Size = int64(len(text))
			if response.Digest, err = crawl.PutBody(ctx, r.Bodies, text); err != nil {
				return err
			}
		}
		if err := r.Ledger.PutResponse(ctx, key, &response); err != nil {
			return err
		}
	}
	r.addTask(crawl.Task{Key: key, URL: weburl.WithoutFragment(req.URL), Role: req.Role, Via: req.From})
	return nil
}
