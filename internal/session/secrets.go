package session

// This file tells package secret where a run's secrets come from, and stores the session without them.

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const saltSetting = "salt"

// hideStarts begins a run's secrets with those in its archives and start addresses, and hides them in the addresses.
func (s *Session) hideStarts(ctx context.Context) error {
	salt, err := s.salt()
	if err != nil {
		return err
	}
	s.secrets = secret.NewSet(salt)
	if s.archive != nil {
		s.learnFromArchive(ctx)
	}
	for i, address := range s.links {
		if secret.HasStandIn(address) && s.archive == nil { // the link is not stored, but the page that it led to is
			entry, err := s.Store.Entry(ctx, weburl.Key(address))
			if err != nil {
				return err
			} else if entry.Response != nil {
				s.links[i] = cmp.Or(entry.Response.Location, address)
			}
		}
		s.secrets.AddLink(s.links[i])
		s.starts = append(s.starts, s.secrets.HideAddress(s.links[i]))
	}
	for i, notice := range s.notices {
		s.notices[i] = s.secrets.HideText(notice)
	}
	return context.Cause(ctx)
}

// salt returns what makes a copy's stand-ins its own.
// The machines of a cluster share no store, but name the same blobs.
func (s *Session) salt() (salt string, err error) {
	if c := s.Config.Cluster; c.Database != "" && strings.Contains(c.Blobs, "://") {
		return c.Blobs, nil
	} else if c.Database != "" {
		return filepath.Abs(c.Blobs)
	}
	if err := s.Store.Setting(saltSetting, &salt); err != nil || salt != "" {
		return salt, err
	}
	salt = rand.Text()
	return salt, s.Store.PutSetting(saltSetting, salt)
}

// learnFromArchive reads the files before the crawl does, since a token may be in a page long before it is used.
func (s *Session) learnFromArchive(ctx context.Context) {
	bodyOf := func(answer *http.Response) []byte {
		body, err := fetch.ReadArchived(answer, secret.MaxRead)
		if err != nil { // the crawl stores nothing of such an answer, and reports it
			return nil
		}
		return body
	}
	if s.archive.HasPosts() { // a form need not come before what it sent
		for _, answer := range s.archive.Exchanges(ctx) { //nolint:bodyclose // the iterator does
			s.secrets.LearnForms(bodyOf(answer))
		}
	}
	for req, answer := range s.archive.Exchanges(ctx) { //nolint:bodyclose // the iterator does
		body := bodyOf(answer)
		if !s.archive.HasPosts() {
			s.secrets.LearnForms(body)
		}
		s.secrets.LearnArchived(secret.Exchange{Request: req, Header: answer.Header, Body: body})
	}
}

// hidingNetwork returns the client as the crawl is to see it, once it has learned the credentials that the user gave.
func (s *Session) hidingNetwork() *secret.Network {
	n := s.access
	if s.Config.IsSignedIn() {
		s.secrets.SignIn()
	}
	if n.User != nil {
		s.secrets.AddUser(n.User)
	}
	for _, host := range slices.Sorted(maps.Keys(n.Users)) {
		s.secrets.AddUser(n.Users[host])
	}
	for _, name := range slices.Sorted(maps.Keys(n.Header)) {
		for _, value := range n.Header[name] {
			s.secrets.AddHeader(name, value)
		}
	}
	s.secrets.LearnCookies(n.Jar, true)
	return &secret.Network{
		Network: s.client, Secrets: s.secrets, Jar: n.Jar, Starts: s.starts, IsArchive: !s.asksTheSite(),
	}
}

// tryLinks finds out whether a start address is a mailed link, which signs in whoever opens it.
func (s *Session) tryLinks(ctx context.Context) {
	for i, address := range s.links {
		s.starts[i] = s.network.TryLink(ctx, address, func() bool {
			return s.archive == nil && s.crew == nil &&
				(s.Config.Network.NoRobots || s.client.Allows(ctx, crawl.Request{URL: address}) == nil)
		})
	}
}

// resumeSession gives the browser what a recording left in localStorage, so that it sees the pages as a reader will.
func (s *Session) resumeSession() error {
	var stored crawl.Session
	err := s.Store.Setting(crawl.SessionSetting, &stored)
	if s.Browser != nil {
		s.Browser.Resume(stored)
	}
	return err
}

// keepSession stores the cookies that the copy's pages could read, and returns the key of the page to open it on,
// which lies behind any sign-in form.
// It also takes out of the store any token that became known only after it was stored.
func (s *Session) keepSession(ctx context.Context, start string, roots []string) (string, error) {
	var stored crawl.Session
	if err := s.Store.Setting(crawl.SessionSetting, &stored); err != nil {
		return start, err
	}
	hasLanded, err := hasMet(s.Store, stored.Landing)
	if err != nil {
		return start, err
	}
	if stored.Form == start && hasLanded {
		start = stored.Landing
	}
	secrets := s.secrets
	if !secrets.SignedIn() {
		return start, nil
	}
	jar := s.access.Jar
	secrets.LearnCookies(jar, false)
	readable := map[string]string{} // by the cookie as it is sent
	jar.Changes(0, func(_ string, c *http.Cookie) { readable[c.Name+"="+c.Value] = secrets.Readable(c) })
	stored.Cookies = map[string][]string{}
	for _, root := range roots {
		origin := weburl.Split(root).Origin()
		for pair := range strings.SplitSeq(jar.HeaderFor(root), "; ") {
			if shown := readable[pair]; shown != "" && !slices.Contains(stored.Cookies[origin], shown) {
				stored.Cookies[origin] = append(stored.Cookies[origin], shown)
			}
		}
		slices.Sort(stored.Cookies[origin])
	}
	if err := s.Store.PutSetting(crawl.SessionSetting, stored); err != nil || secrets.Late() == 0 {
		return start, err
	}
	return start, hideInStore(context.WithoutCancel(ctx), s.Store, secrets)
}
