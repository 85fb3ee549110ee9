package mirror

// This file tells package secret where a run's secrets come from, and stores the session without them.

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const saltSetting = "salt"

// hideStarts begins a run's secrets with those in its archives and start addresses, and returns the addresses without
// them.
func (c *config) hideStarts(ctx context.Context, s *store.Store, starts []string) ([]string, error) {
	salt, err := c.salt(s)
	if err != nil {
		return nil, err
	}
	c.secrets, c.links = secret.NewSet(salt), starts
	if c.archive != nil {
		c.learnFromArchive(ctx)
	}
	hidden := make([]string, len(starts))
	for i, address := range starts {
		if secret.HasStandIn(address) && c.archive == nil { // the link is not stored, but the page that it led to is
			entry, err := s.Entry(ctx, weburl.Key(address))
			if err != nil {
				return nil, err
			} else if entry.Response != nil {
				starts[i] = cmp.Or(entry.Response.Location, address)
			}
		}
		c.secrets.AddLink(starts[i])
		hidden[i] = c.secrets.HideAddress(starts[i])
	}
	for i, notice := range c.notices {
		c.notices[i] = c.secrets.HideText(notice)
	}
	return hidden, context.Cause(ctx)
}

// salt returns what makes a copy's stand-ins its own. The machines of a cluster share no store, but name the same
// blobs.
func (c config) salt(s *store.Store) (salt string, err error) {
	if blobs := c.Cluster.Blobs; c.Cluster.Database != "" && strings.Contains(blobs, "://") {
		return blobs, nil
	} else if c.Cluster.Database != "" {
		return absolute(blobs), nil
	}
	if err := s.Setting(saltSetting, &salt); err != nil || salt != "" {
		return salt, err
	}
	salt = rand.Text()
	return salt, s.PutSetting(saltSetting, salt)
}

// learnFromArchive reads the files before the crawl does, since a token may be in a page long before it is used.
func (c config) learnFromArchive(ctx context.Context) {
	bodyOf := func(answer *http.Response) []byte {
		body, err := fetch.ReadArchived(answer, secret.MaxRead)
		if err != nil { // the crawl stores nothing of such an answer, and reports it
			return nil
		}
		return body
	}
	if c.archive.HasPosts() { // a form need not come before what it sent
		for _, answer := range c.archive.Exchanges(ctx) {
			c.secrets.LearnForms(bodyOf(answer))
		}
	}
	for req, answer := range c.archive.Exchanges(ctx) {
		body := bodyOf(answer)
		if !c.archive.HasPosts() {
			c.secrets.LearnForms(body)
		}
		c.secrets.LearnArchived(secret.Exchange{Request: req, Header: answer.Header, Body: body})
	}
}

// hidingNetwork returns a client as the crawl is to see it, once it has learned the credentials that the user gave.
func (c config) hidingNetwork(client *fetch.Client, starts []string) *secret.Network {
	n := c.network
	if hasSecrets(n) || c.Network.CookieFile != "" {
		c.secrets.SignIn()
	}
	if n.User != nil {
		c.secrets.AddUser(n.User)
	}
	for _, host := range slices.Sorted(maps.Keys(n.Users)) {
		c.secrets.AddUser(n.Users[host])
	}
	for _, name := range slices.Sorted(maps.Keys(n.Header)) {
		for _, value := range n.Header[name] {
			c.secrets.AddHeader(name, value)
		}
	}
	c.secrets.LearnCookies(n.Jar, true)
	return &secret.Network{
		Network: client, Secrets: c.secrets, Jar: n.Jar, Starts: starts, IsArchive: c.archive != nil && !c.FillGaps,
	}
}

// tryLinks finds out whether a start address is a mailed link, which signs in whoever opens it.
func (s *session) tryLinks(ctx context.Context) {
	c := s.config
	for i, address := range c.links {
		s.starts[i] = s.network.TryLink(ctx, address, func() bool {
			return c.archive == nil && s.cluster == nil &&
				(c.Network.NoRobots || s.client.Allows(ctx, capture.Request{URL: address}) == nil)
		})
	}
	now := c.policy()
	s.crawler.SignedIn, s.crawler.Explore = now.SignedIn, now.Explore
}

// resumeSession gives the browser what a recording left in localStorage, so that it sees the pages as a reader will.
func resumeSession(s *store.Store, session *session) error {
	var stored capture.Session
	err := s.Setting(capture.SessionSetting, &stored)
	if session.browser != nil {
		session.browser.Resume(stored)
	}
	return err
}

// keepSession has the copy open behind its sign-in form, with the cookies that its pages could read.
// It also takes out of the store any token that became known only after it was stored.
func keepSession(ctx context.Context, s *store.Store, session *session, result *captured) error {
	var stored capture.Session
	if err := s.Setting(capture.SessionSetting, &stored); err != nil {
		return err
	}
	if stored.Form == result.start && hasMet(s, stored.Landing) {
		result.start = stored.Landing
	}
	secrets := session.config.secrets
	if !secrets.SignedIn() {
		return nil
	}
	jar := session.config.network.Jar
	secrets.LearnCookies(jar, false)
	readable := map[string]string{} // by the cookie as it is sent
	jar.Changes(0, func(_ string, c *http.Cookie) { readable[c.Name+"="+c.Value] = secrets.Readable(c) })
	stored.Cookies = map[string][]string{}
	for _, root := range session.crawler.Roots {
		origin := weburl.Split(root).Origin()
		for pair := range strings.SplitSeq(jar.HeaderFor(root), "; ") {
			if shown := readable[pair]; shown != "" && !slices.Contains(stored.Cookies[origin], shown) {
				stored.Cookies[origin] = append(stored.Cookies[origin], shown)
			}
		}
		slices.Sort(stored.Cookies[origin])
	}
	if err := s.PutSetting(capture.SessionSetting, stored); err != nil || secrets.Late() == 0 {
		return err
	}
	return hideInStore(context.WithoutCancel(ctx), s, secrets)
}

// hideInStore replaces the secrets in every text that is stored, and leaves no trace of the texts as they were.
func hideInStore(ctx context.Context, s *store.Store, secrets *secret.Set) error {
	h := bodyHider{ctx: ctx, store: s, secrets: secrets, digests: map[string]string{"": ""}, sizes: map[string]int64{}}
	var keys []string
	for entry, err := range s.Entries() {
		if err != nil {
			return err
		}
		if good := entry.Response.Good(); good != nil && mediatype.IsText(good.Type) {
			keys = append(keys, entry.Key)
			h.hide(good.Digest)
		}
	}
	for _, key := range keys {
		if err := h.hideEntry(key); err != nil {
			return err
		}
	}
	if len(h.sizes) == 0 {
		return nil
	}
	return cmp.Or(s.Sweep(), s.Compact())
}

type bodyHider struct {
	ctx     context.Context
	store   *store.Store
	secrets *secret.Set
	digests map[string]string // of each body with stand-ins, by that of the body as it was
	sizes   map[string]int64  // of the new bodies
	err     error
}

// hide returns the digest of a body with stand-ins.
func (h *bodyHider) hide(digest string) string {
	if known, isDone := h.digests[digest]; isDone {
		return known
	}
	h.digests[digest] = digest
	if !h.store.Intact(h.ctx, digest) { // the next run fetches it again
		return digest
	}
	body, err := capture.ReadBody(h.ctx, h.store, digest)
	if hidden := h.secrets.HideBody(body); err == nil && !bytes.Equal(hidden, body) {
		h.digests[digest], err = capture.PutBody(h.ctx, h.store, hidden)
		h.sizes[h.digests[digest]] = int64(len(hidden))
	}
	h.err = cmp.Or(h.err, err)
	return h.digests[digest]
}

func (h *bodyHider) hideEntry(key string) error {
	entry, err := h.store.Entry(h.ctx, key)
	if err != nil {
		return err
	}
	good := entry.Response.Good()
	if digest := h.hide(good.Digest); digest != good.Digest {
		good.Digest, good.Size, good.GaveToken = digest, h.sizes[digest], true
		h.secrets.HideResponse(good)
		err = h.store.PutResponse(h.ctx, key, entry.Response)
	}
	if r := entry.Rendering; r != nil {
		r.Source, r.DOM, r.Look, r.Graph = h.hide(r.Source), h.hide(r.DOM), h.hide(r.Look), h.hide(r.Graph)
		for i, link := range r.Links {
			r.Links[i].Digest = cmp.Or(h.digests[link.Digest], link.Digest)
		}
		err = cmp.Or(err, h.store.PutRendering(h.ctx, key, r))
	}
	return cmp.Or(h.err, err)
}
