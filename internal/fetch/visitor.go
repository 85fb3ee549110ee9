package fetch

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// This file keeps the crawl from changing what a server shows it. A link or a click can choose a language or a filter
// in two ways. It sets a cookie, which is then tried on a known page before other pages get it. Or it changes what the
// server keeps in the session and redirects back, and the session is then replaced by a fresh one.

// maxEntrances bounds the requests that a fresh session costs. A session's cookie is among the first that a site sets.
const maxEntrances = 8

// A visitor is what one host knows us as.
type visitor struct {
	traffic
	trying sync.Mutex // held while cookies are tried
	trials map[string]trial

	knowing sync.Mutex
	// pages are the hashes of the keys that have answered with a page, and first is the address of one.
	pages map[uint32]bool
	first string
	// entrances are the requests that made the session, in order. cookies are those that they set, by name.
	entrances []crawl.Request
	cookies   map[string]*http.Cookie
	// doors are the first links that redirected onward, of which one may have told the session that we agree to its
	// terms. The first triedDoors of them have been tested for that.
	doors      []crawl.Request
	triedDoors int
	// retired are the cookies of former sessions, each like "sid=12". A browser's tab may still send one.
	retired map[string]bool
}

// An errand is one request, with what it does to the session.
type errand struct {
	visitor *visitor
	// session is the number of the one that it was sent in, if hadCookies.
	session    int
	hadCookies bool
	endDoubt   func()
	// offered are the Set-Cookie lines that wait for a trial.
	offered []string
	// isProbe marks a request of a trial. It sends just these cookies, and all that it is given is only offered.
	isProbe bool
	cookies string
}

func (c *Client) visitorAt(address string) *visitor {
	host := weburl.Split(address).Host
	known, isThere := c.visitors.Load(host)
	if !isThere {
		known, _ = c.visitors.LoadOrStore(host, &visitor{
			trials: map[string]trial{}, pages: map[uint32]bool{},
			cookies: map[string]*http.Cookie{}, retired: map[string]bool{},
		})
	}
	return known.(*visitor)
}

// isChoice reports whether we chose to make a request, where a reader might not have.
func isChoice(req crawl.Request) bool {
	isLink := req.Header == nil && req.Role.IsLinkTo(weburl.Split(req.URL))
	return isLink || req.ByAction && req.Role.Has(crawl.Data)
}

// isGuest reports whether a session can be given up. One that is signed in cannot be had again.
func (c *Client) isGuest() bool { return c.options.KeepCookies }

// fromNetwork makes a request, and makes it again if its answer may come from a session that was switched.
func (c *Client) fromNetwork(
	ctx context.Context, req crawl.Request, previous *crawl.Response, spool crawl.Spool,
) (*crawl.Response, error) {
	v := c.visitorAt(req.URL)
	for {
		v.awaitRenewal()
		e := &errand{visitor: v, endDoubt: func() {}}
		response, err := c.withRetries(ctx, transfer{req: req, previous: previous, spool: spool, errand: e})
		if err != nil {
			e.endDoubt()
			return nil, err
		}
		if isChoice(req) && v.leadsBack(req, response.Location) {
			defer e.endDoubt()
			return response, c.afterSwitch(ctx, req, response, e)
		}
		e.endDoubt()
		if e.hadCookies && req.Method == "" && mayShowChoices(req, response) {
			isSound, err := v.isSound(ctx, e.session)
			if err != nil {
				return nil, err
			}
			if !isSound {
				if err := spool.Restart(""); err != nil {
					return nil, err
				}
				continue
			}
		}
		v.notePage(req, response)
		if e.hadCookies && response.Location != "" && isChoice(req) {
			v.noteDoor(req)
		}
		return response, c.tryCookies(ctx, req, response, e)
	}
}

// mayShowChoices is false for pictures, downloads and the like, which are the same in every session.
func mayShowChoices(req crawl.Request, response *crawl.Response) bool {
	return response.Type == "" || mediatype.IsPage(response.Type) || req.Role.Has(crawl.Data)
}

// depart is called just before a request is sent. It returns the request, with the cookies of the session in use.
func (c *Client) depart(ctx context.Context, t transfer) (*http.Request, error) {
	e := t.errand
	if e != nil && !e.isProbe {
		e.session = e.visitor.session()
	}
	request, err := c.newRequest(ctx, t)
	if e == nil || err != nil {
		return request, err
	}
	if e.isProbe {
		request.Header.Del("Cookie")
		copyHeader(request.Header, "Cookie", e.cookies)
		if c.trusts(weburl.Split(t.req.URL)) {
			c.addUsersHeaders(request)
		}
		return request, nil
	}
	sent := request.Header.Get("Cookie")
	e.hadCookies = sent != "" || e.session > 0 // the jar is empty for a moment while a session is replaced
	if current := e.visitor.withoutRetired(sent); current != sent {
		request.Header.Set("Cookie", withCookies(current, strings.Split(c.options.Jar.HeaderFor(t.req.URL), "; ")))
	}
	if e.session != e.visitor.session() { // it was replaced while the cookies were read
		return c.depart(ctx, t)
	}
	if e.hadCookies && isChoice(t.req) && c.isGuest() {
		e.endDoubt()
		e.endDoubt = e.visitor.doubt()
	}
	return request, nil
}

// arrive takes the cookies of an answer, as soon as its head is there.
func (c *Client) arrive(t transfer, answer *http.Response) {
	e, lines := t.errand, answer.Header.Values("Set-Cookie")
	if e == nil {
		c.accept(t.req, lines)
		return
	}
	if answer.StatusCode/100 != 3 {
		e.endDoubt()
	}
	switch {
	case e.isProbe || isChoice(t.req):
		e.offered = append(e.offered, lines...)
	case !e.hadCookies || e.session == e.visitor.session(): // or it would bring a former session back
		c.accept(t.req, lines)
	}
}

// accept puts cookies in the jar, and remembers a page that gave a new one as an entrance.
func (c *Client) accept(req crawl.Request, lines []string) {
	for _, line := range lines {
		c.options.Jar.Set(req.URL, line)
		cookie, err := parseCookie(line)
		if err == nil && req.Header == nil && req.Method == "" && req.Role.LeadsToPage(weburl.Split(req.URL)) {
			c.visitorAt(req.URL).noteCookie(req, cookie)
		}
	}
}

func (v *visitor) noteCookie(req crawl.Request, cookie *http.Cookie) {
	v.knowing.Lock()
	defer v.knowing.Unlock()
	if v.cookies[cookie.Name] == nil && v.addEntrance(req) {
		if !strings.HasPrefix(cookie.Path, "/") {
			cookie.Path = "/" + strings.Trim(weburl.Split(req.URL).Folder(), "/")
		}
		v.cookies[cookie.Name] = cookie
	}
}

// addEntrance reports whether a request is among the entrances now. It needs the lock.
func (v *visitor) addEntrance(req crawl.Request) bool {
	if slices.ContainsFunc(v.entrances, func(other crawl.Request) bool { return other.URL == req.URL }) {
		return true
	}
	if len(v.entrances) == maxEntrances {
		return false
	}
	v.entrances = append(v.entrances, crawl.Request{URL: req.URL, Role: crawl.Linked, From: req.From})
	return true
}

func (v *visitor) noteDoor(req crawl.Request) {
	v.knowing.Lock()
	defer v.knowing.Unlock()
	if len(v.doors) < maxEntrances && req.Method == "" && acts.OfRequest(req.URL) == "" {
		v.doors = append(v.doors, crawl.Request{URL: req.URL, Role: crawl.Linked, From: req.From})
	}
}

func (v *visitor) notePage(req crawl.Request, response *crawl.Response) {
	isPage := mediatype.IsPage(response.Type) || response.Status == http.StatusNotModified
	if !isPage || response.Failure != nil || req.Method != "" || !req.Role.Has(crawl.Start|crawl.Linked) {
		return
	}
	v.knowing.Lock()
	defer v.knowing.Unlock()
	v.pages[weburl.Hash(weburl.Key(req.URL))] = true
	if v.first == "" {
		v.first = req.URL
	}
}

// witness returns a known page on which to try what a request has done: its own if possible. It may return "".
func (v *visitor) witness(req crawl.Request) string {
	v.knowing.Lock()
	defer v.knowing.Unlock()
	if v.pages[weburl.Hash(weburl.Key(req.From))] {
		return req.From
	}
	return v.first
}

// leadsBack reports whether a request was redirected to its referrer or another known page. From /docs to /docs/ is
// only another spelling.
func (v *visitor) leadsBack(req crawl.Request, location string) bool {
	if location == "" {
		return false
	}
	from, to := weburl.Split(weburl.Key(req.URL)), weburl.Split(weburl.Key(location))
	if from.Query == to.Query && strings.TrimSuffix(from.Path, "/") == strings.TrimSuffix(to.Path, "/") {
		return false
	}
	v.knowing.Lock()
	defer v.knowing.Unlock()
	key := weburl.Key(location)
	isKnown := v.pages[weburl.Hash(key)] && !signInPath.MatchString(to.Path)
	return from.Host == to.Host && (key == weburl.Key(req.From) || to.Path+to.Query == "/" || isKnown)
}

// signInPath matches where a site sends a guest who may not see a page. That is a refusal, and switches nothing.
var signInPath = regexp.MustCompile(`(?i)/(log|sign)[-_]?in(\.\w+|/)?$`)

func (v *visitor) withoutRetired(header string) string {
	v.knowing.Lock()
	defer v.knowing.Unlock()
	if len(v.retired) == 0 {
		return header
	}
	isRetired := func(pair string) bool { return v.retired[pair] }
	return strings.Join(slices.DeleteFunc(strings.Split(header, "; "), isRetired), "; ")
}

// cookiePair returns the "name=value" with which a Set-Cookie line begins.
func cookiePair(line string) string {
	pair, _, _ := strings.Cut(line, ";")
	return strings.TrimSpace(pair)
}

func cookieName(line string) string {
	name, _, _ := strings.Cut(line, "=")
	return strings.TrimSpace(name)
}

// withCookies returns a Cookie header as it is after some Set-Cookie lines.
func withCookies(header string, lines []string) string {
	pairs := strings.Split(header, "; ")
	for _, line := range lines {
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return cookieName(pair) == cookieName(line) })
		pairs = append(pairs, cookiePair(line))
	}
	return strings.Join(slices.DeleteFunc(pairs, func(pair string) bool { return pair == "" }), "; ")
}
