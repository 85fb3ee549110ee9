package fetch

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// afterSwitch deals with a request that led back. No page can show that it has changed nothing, since a filter may
// show on only some. So a guest always leaves the session, unless the request was the way through a wall.
func (c *Client) afterSwitch(ctx context.Context, req crawl.Request, response *crawl.Response, e *errand) error {
	v := e.visitor
	if !c.isGuest() {
		response.MaySwitch = e.hadCookies
		return c.tryCookies(ctx, req, response, e)
	}
	if !e.hadCookies && len(e.offered) == 0 {
		return nil
	}
	v.renewing.Lock()
	defer v.renewing.Unlock()
	if e.hadCookies && e.session != v.session() { // that session is gone already
		return nil
	}
	old := c.options.Jar.HeaderFor(response.Location)
	p := prober{ctx: ctx, client: c}
	page := crawl.Request{URL: response.Location, Role: crawl.Linked}
	p.tryDoors(v, page)
	fresh, entrances, given := p.enter(v, old)
	isWayIn := p.ask(page, withCookies(old, e.offered)).opens(p.ask(page, fresh), req.URL)
	switch {
	case p.err != nil:
		return p.err
	case isWayIn:
		c.accept(req, e.offered)
		if req.Method == "" {
			v.knowing.Lock()
			defer v.knowing.Unlock()
			v.addEntrance(req)
		}
	case e.hadCookies && len(entrances) > 0:
		response.Cookies = nil
		c.replaceSession(req.URL, entrances, given)
	default:
		response.Cookies, response.MaySwitch = nil, e.hadCookies
	}
	return nil
}

// enter makes a fresh session. It returns what a Cookie header becomes in it, and what each entrance gave.
func (p *prober) enter(v *visitor, old string) (header string, entrances []crawl.Request, given [][]string) {
	v.knowing.Lock()
	entrances = slices.Clone(v.entrances)
	isOfSession := func(pair string) bool { return v.cookies[cookieName(pair)] != nil }
	header = strings.Join(slices.DeleteFunc(strings.Split(old, "; "), isOfSession), "; ")
	v.knowing.Unlock()
	for _, entrance := range entrances {
		offered := p.ask(entrance, header).offered
		header = withCookies(header, offered)
		given = append(given, offered)
	}
	return header, entrances, given
}

// tryDoors makes an entrance of each door that opens a page for a fresh session.
func (p *prober) tryDoors(v *visitor, page crawl.Request) {
	v.knowing.Lock()
	doors := v.doors[v.triedDoors:]
	v.triedDoors = len(v.doors)
	v.knowing.Unlock()
	if len(doors) == 0 {
		return
	}
	header, _, _ := p.enter(v, p.client.options.Jar.HeaderFor(page.URL))
	before := p.ask(page, header)
	for _, door := range doors {
		header = withCookies(header, p.ask(door, header).offered)
		after := p.ask(page, header)
		if after.opens(before, door.URL) {
			v.knowing.Lock()
			v.addEntrance(door)
			v.knowing.Unlock()
		}
		before = after
	}
}

// replaceSession puts the cookies that the entrances have given anew in the place of those that they gave before.
func (c *Client) replaceSession(address string, entrances []crawl.Request, given [][]string) {
	v, jar := c.visitorAt(address), c.options.Jar
	v.knowing.Lock()
	defer v.knowing.Unlock()
	for pair := range strings.SplitSeq(jar.HeaderFor(address), "; ") {
		if cookie := v.cookies[cookieName(pair)]; cookie != nil {
			v.retired[pair] = true
			jar.Add(address, &http.Cookie{Name: cookie.Name, Domain: cookie.Domain, Path: cookie.Path, MaxAge: -1})
		}
	}
	for i, lines := range given {
		for _, line := range lines {
			jar.Set(entrances[i].URL, line)
			delete(v.retired, cookiePair(line))
		}
	}
	v.endSession()
}
