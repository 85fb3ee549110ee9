package fetch

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

const (
	// enoughTrials is how many values of a cookie must do no harm before it is taken for a counter or a rotating ID.
	enoughTrials = 3
	// shortestID is the length from which a signed-in visitor's cookie is taken with no trial. A trial sends the former
	// value again, and a server that rotates its IDs takes that for theft.
	shortestID = 16
	// maxProbe is how much of a page a trial reads.
	maxProbe = 4 << 20
)

// A trial is what is known of a cookie that some kind of link sets.
type trial struct {
	passed   int
	isChoice bool
}

// trialID tells links apart by the names of their parameters: a cookie that every page renews may also hold the choice
// that ?locale= makes.
func trialID(req crawl.Request, line string) string {
	query, _ := url.ParseQuery(strings.TrimPrefix(weburl.Split(req.URL).Query, "?")) // what can be read of it will do
	return cookieName(line) + "?" + strings.Join(slices.Sorted(maps.Keys(query)), "&")
}

// tryCookies gives other pages the cookies that a link or an action has brought, unless they make a choice.
func (c *Client) tryCookies(ctx context.Context, req crawl.Request, response *crawl.Response, e *errand) error {
	if len(e.offered) == 0 {
		return nil
	}
	v, p := e.visitor, prober{ctx: ctx, client: c}
	witness := v.witness(req)
	if witness == "" || response.Location != "" && weburl.Key(response.Location) == weburl.Key(req.URL) {
		c.accept(req, e.offered)
		return nil
	}
	if !c.isGuest() { // at once, since other requests need a rotated ID
		isID := func(line string) bool { return len(cookiePair(line)) > len(cookieName(line))+shortestID }
		for _, line := range e.offered {
			if isID(line) {
				c.accept(req, []string{line})
			}
		}
		e.offered = slices.DeleteFunc(e.offered, isID)
	}
	target := response.Location
	if !c.mayProbe(ctx, target, witness) {
		target = ""
	}
	v.trying.Lock()
	defer v.trying.Unlock()
	for _, line := range e.offered {
		session := v.session()
		if e.hadCookies && e.session != session {
			return nil
		}
		id := trialID(req, line)
		header := c.options.Jar.HeaderFor(witness)
		t := v.trials[id]
		isNew := !slices.Contains(strings.Split(c.options.Jar.HeaderFor(req.URL), "; "), cookiePair(line))
		if isNew && !t.isChoice && t.passed < enoughTrials {
			t.isChoice = p.makesChoice(req, line, header, witness, target)
			t.passed++
			// In a session that another link has just made German, a cookie for German changes nothing.
			if isSound, err := v.isSound(ctx, session); !isSound || p.err != nil {
				return cmp.Or(p.err, err)
			}
			v.trials[id] = t
		}
		if t.isChoice {
			isIt := func(pair string) bool { return pair == cookiePair(line) }
			response.Cookies = slices.DeleteFunc(response.Cookies, isIt)
		} else {
			c.accept(req, []string{line})
		}
	}
	return nil
}

// namesValue reports whether a link spells out the value that it sets, as /lang/de does. "1" or "true" only says that
// we have been there.
func namesValue(req crawl.Request, line string) bool {
	_, value, _ := strings.Cut(cookiePair(line), "=")
	if _, err := strconv.ParseBool(value); err == nil || len(value) >= shortestID {
		return false
	}
	p := weburl.Split(req.URL)
	parts := strings.FieldsFunc(p.Path+p.Query, func(r rune) bool { return strings.ContainsRune("/?&=;.", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, value) })
}

// A prober asks for pages to see what cookies do to them. It stores nothing, and keeps its first error.
type prober struct {
	ctx    context.Context
	client *Client
	err    error
}

// A sight is what a probe saw.
type sight struct {
	isPage  bool
	words   plaintext.Words
	links   []string // the keys of all that it refers to
	size    int
	offered []string
}

// opens reports whether a page is what lies behind the wall that another one is, once a door has been asked for.
// A translation has as many links. A list with "100 per page" has more, but still has that link.
func (s sight) opens(wall sight, door string) bool {
	hasMore := 2*len(s.links) > 3*len(wall.links) || s.size >= 2*wall.size
	return s.isPage && (!wall.isPage || hasMore && !slices.Contains(s.links, weburl.Key(door)))
}

// makesChoice reports whether a cookie that a request has set changes a known page, and is not needed to get in.
// before is the Cookie header without it, and target is where the request redirects, or "".
func (p *prober) makesChoice(req crawl.Request, line, before, witness, target string) bool {
	page := crawl.Request{URL: witness, Role: crawl.Linked}
	after := withCookies(before, []string{line})
	isNamed := namesValue(req, line) // such a choice may show only on other pages
	without, with := p.ask(page, before), p.ask(page, after)
	if with.opens(without, req.URL) || !isNamed && maps.Equal(with.words, without.words) {
		return false
	}
	if !isNamed && !with.words.Differ(without.words, p.ask(page, before).words) {
		return false
	}
	behind := crawl.Request{URL: target, Role: crawl.Linked}
	if target == "" || weburl.Key(target) == weburl.Key(witness) {
		return true
	}
	closed := p.ask(behind, before)
	isWall := !closed.isPage || maps.Equal(closed.words, without.words)
	return !isWall || !p.ask(behind, after).isPage
}

// mayProbe reports whether an address that the crawl has yet to judge is safe to ask for.
func (c *Client) mayProbe(ctx context.Context, address, witness string) bool {
	if address == "" || weburl.Split(address).Origin() != weburl.Split(witness).Origin() {
		return false
	}
	return acts.OfRequest(address) == "" &&
		(c.options.IgnoresRobots || c.Allows(ctx, crawl.Request{URL: address}) == nil)
}

func (p *prober) ask(req crawl.Request, cookies string) sight {
	if p.err != nil {
		return sight{}
	}
	e := &errand{isProbe: true, cookies: cookies, endDoubt: func() {}}
	spool := &crawl.MemorySpool{Limit: maxProbe}
	response, err := p.client.withRetries(p.ctx, transfer{req: req, spool: spool, errand: e})
	if err != nil {
		p.err = err
		return sight{}
	}
	s := sight{isPage: response.Failure == nil && response.Location == "", offered: e.offered}
	if s.isPage {
		s.words = plaintext.WordsOf(spool.Content, response.ContentType())
		s.size = len(spool.Content)
		for _, ref := range rewrite.Parse(spool.Content, response.Source(nil)).Refs {
			s.links = append(s.links, weburl.Key(ref.URL))
		}
	}
	return s
}
