// Package record stands between a person's browser and the network. It passes every request on, and stores
// what they load and do as a [crawl.Recording], except while they pause. The browser gets the site's
// secrets, and the store gets their stand-ins.
package record

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Jar has the person's cookies.
type Jar interface {
	secret.Jar
	HeaderFor(address string) string
}

// Recorder implements [browser.Recorder]. Set its exported fields before the first call. It is safe for concurrent use.
type Recorder struct {
	Network crawl.Network
	Ledger  crawl.Ledger
	Bodies  crawl.Bodies
	Epoch   crawl.Epoch
	Secrets *secret.Set
	// Jar is that of Network.
	Jar Jar
	// OnSaved, if not nil, is told of each answer that is to be stored, from one goroutine at a time.
	OnSaved func(crawl.Task, *crawl.Response)

	mu           sync.Mutex
	paused       bool
	hasSignedOut bool
	signIn
	// start is the key of the first page that was asked for, and startHasForm says that it last asked for a password.
	start        string
	startHasForm bool
	// mayBeLink says that a page's address had something that may yet prove to be a token.
	mayBeLink bool
	storage   storage
	waiting   []*answer
	savedUpTo time.Time
	tasks     []crawl.Task
	met       map[string]bool // the identities of tasks
	told      map[string]bool // the identities of those that OnSaved has had
	paths     []*path
	current   map[string]*path   // by window
	resources map[string]*answer // what need not be asked for again, by key
	unstored  map[string][]byte  // bodies that are on their way to the browser
	lastID    int
}

type path struct {
	crawl.Path
	address string
	changed time.Time
	// isCut says that something was done which is not recorded, so that later steps could not be repeated.
	isCut bool
	// isResumed says that its page may have been loaded during a pause, so that the crawl is to fetch it.
	isResumed bool
}

// Fetch implements [crawl.Fetcher].
func (r *Recorder) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	r.mu.Lock()
	a := r.resources[req.Key()]
	r.hasSignedOut = r.hasSignedOut || !req.Role.Has(crawl.Resource) && acts.OfRequest(req.URL) == acts.SignOut
	if req.Role.IsPage() {
		r.start = cmp.Or(r.start, weburl.Key(req.URL))
		r.mayBeLink = r.Secrets.AddLink(req.URL) || r.mayBeLink
	}
	r.mu.Unlock()
	if a == nil || !req.Role.Has(crawl.Resource) {
		var err error
		if a, err = r.fetch(ctx, req, false); err != nil {
			return nil, err
		}
	}
	response := a.response
	if a.hasText {
		r.passOn(&response, a.text)
	}
	return &response, nil
}

// fetch asks the site, learns the secrets of both sides, and puts the answer in line to be stored.
func (r *Recorder) fetch(ctx context.Context, req crawl.Request, isRenewed bool) (*answer, error) {
	r.mu.Lock()
	stores, whileTyping := !r.paused && req.Method != http.MethodOptions, len(r.isTyping) > 0
	if req.Method != "" || !whileTyping || weburl.Split(req.URL).Query != "" {
		r.learnTyped()
	}
	r.mu.Unlock()
	body := &heldBody{secrets: r.Secrets}
	if stores {
		body.overflow = r.Bodies.Spool("")
		defer body.overflow.Close()
	}
	sent := req
	if req.Role.IsPage() { // as for a script, so that every cookie is taken, and an error comes with its page
		sent.Role = crawl.Data
	}
	r.Secrets.Visit(req.URL)
	response, err := r.Network.Do(ctx, sent, nil, body)
	if err != nil {
		return nil, err
	}
	r.Secrets.LearnCookies(r.Jar, false)
	response.GaveToken = r.Secrets.Learn(secret.Exchange{
		Request: req, WhileTyping: whileTyping, Header: response.Header, SetsCookie: response.SetsCookie,
		Body: body.memory,
	})
	response.Cookies, response.Epoch = nil, r.Epoch // any of them may be a session's
	response.SignedIn = r.Secrets.SignedIn() && !req.Role.Has(crawl.Resource)
	a := &answer{request: req, response: *response, at: time.Now(), isRenewed: isRenewed}
	switch {
	case response.Failure != nil || response.Location != "":
	case !stores || body.spilled == 0 && secret.IsText(body.memory):
		a.text, a.hasText, a.response.Size = body.memory, true, int64(len(body.memory))
	default:
		if a.response.Digest, a.response.Size, err = body.Commit(ctx); err != nil {
			return nil, err
		}
	}
	if stores && response.Status != 0 {
		r.hold(a, whileTyping)
	}
	return a, nil
}

// hold puts an answer in line to be stored.
func (r *Recorder) hold(a *answer, whileTyping bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	req, hasBody := a.request, a.hasText || a.response.Digest != ""
	if a.isRenewed && a.response.Failure != nil {
		return
	}
	a.isAfterSignOut = r.hasSignedOut
	if whileTyping && r.carriesSecret(req) {
		a.typed = r.typed
	}
	r.noteAnswer(a, whileTyping)
	r.waiting = append(r.waiting, a)
	if req.Role.Has(crawl.Resource) && hasBody && !mediatype.IsPage(a.response.Type) {
		put(&r.resources, req.Key(), a)
	}
	// The query is left out, since it may hold a secret that is not known yet.
	shown := r.Secrets.HideAddress(weburl.NewRequestKey("", req.URL, nil).Place())
	task := crawl.Task{Key: req.Key(), URL: shown, Role: req.Role}
	if r.OnSaved != nil && hasBody && !r.told[task.Identity()] {
		put(&r.told, task.Identity(), true)
		r.OnSaved(task, &a.response)
	}
}

// passOn holds a body that is not in the store as it is, until the browser has opened it.
func (r *Recorder) passOn(response *crawl.Response, body []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	response.Digest, response.Size = strconv.Itoa(r.lastID), int64(len(body))
	put(&r.unstored, response.Digest, body)
}

// Open implements [crawl.Fetcher].
func (r *Recorder) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	r.mu.Lock()
	body, isUnstored := r.unstored[digest]
	delete(r.unstored, digest)
	r.mu.Unlock()
	if isUnstored {
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	return r.Bodies.Open(ctx, digest)
}

// addTask needs the lock.
func (r *Recorder) addTask(t crawl.Task) {
	t.Recorded = true
	if !r.met[t.Identity()] {
		put(&r.met, t.Identity(), true)
		r.tasks = append(r.tasks, t)
	}
}

// Arrive begins a path: a window shows a new page, or recording has been resumed on it.
func (r *Recorder) Arrive(window, address, opener string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.isTyping, window)
	delete(r.current, window)
	address, isWeb := weburl.Parse(address)
	if !isWeb || r.paused {
		return
	}
	r.mayBeLink = r.Secrets.AddLink(address) || r.mayBeLink
	if key := weburl.Key(address); r.form != "" && r.landing == "" && key != r.form {
		r.landing = key
	}
	p := &path{address: address, changed: time.Now(), Path: crawl.Path{Opener: opener}}
	if fragment := weburl.Split(address).Fragment; fragment != "" {
		p.Steps = []crawl.Control{{Gesture: crawl.GestureRoute, Kind: "route", Value: fragment}}
	}
	put(&r.current, window, p)
	r.paths = append(r.paths, p)
}

// Resume is Arrive for a page that may have been loaded during a pause. The crawl fetches it, if so.
func (r *Recorder) Resume(window, address, opener string) {
	r.Arrive(window, address, opener)
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := r.current[window]; p != nil {
		p.isResumed = true
	}
}

// Step adds to a window's path. Typing on in one field replaces the step before.
func (r *Recorder) Step(window string, step crawl.Control) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.current[window]
	if p == nil || p.isCut || r.paused {
		return
	}
	n := len(p.Steps) - 1
	if n >= 0 && step.Gesture == crawl.GestureType && p.Steps[n].Gesture == step.Gesture &&
		p.Steps[n].Locator == step.Locator {
		p.Steps = p.Steps[:n]
	}
	p.Steps, p.changed = append(p.Steps, step), time.Now()
}

// Pause stops or resumes storing.
func (r *Recorder) Pause(paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paused = paused
}

// AddTo returns an earlier recording with what has been stored so far.
func (r *Recorder) AddTo(earlier crawl.Recording) crawl.Recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := crawl.Recording{Paths: maps.Clone(earlier.Paths), SignedIn: earlier.SignedIn || r.Secrets.SignedIn()}
	all.GotIn = earlier.GotIn || r.gotIn
	for _, p := range r.paths {
		if p.changed.After(r.savedUpTo) {
			continue
		}
		address := r.Secrets.HideAddress(weburl.WithoutFragment(p.address))
		key, hidden := weburl.Key(address), crawl.Path{Opener: r.Secrets.HideAddress(p.Opener)}
		if p.isResumed {
			r.addTask(crawl.Task{Key: key, URL: address, Role: crawl.Linked})
		}
		for _, step := range p.Steps {
			step.Value, step.Label = r.Secrets.HideText(step.Value), r.Secrets.HideText(step.Label)
			hidden.Steps = append(hidden.Steps, step)
		}
		isSame := func(other crawl.Path) bool { return slices.Equal(other.Steps, hidden.Steps) }
		if len(hidden.Steps) > 0 && !slices.ContainsFunc(all.Paths[key], isSame) {
			put(&all.Paths, key, append(slices.Clip(all.Paths[key]), hidden))
		}
	}
	all.Tasks = slices.DeleteFunc(slices.Clone(earlier.Tasks), func(t crawl.Task) bool { return r.met[t.Identity()] })
	all.Tasks = append(all.Tasks, r.tasks...)
	return all
}

func put[K comparable, V any](table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
}
