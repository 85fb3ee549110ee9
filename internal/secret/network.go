package secret

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Network lies between the crawl and the client.
// The crawl and its browser see only stand-ins, and the site sees only the real secrets.
type Network struct {
	crawl.Network
	Secrets *Set
	Jar     Jar
	// Starts are the addresses that the user gave. What the user gave with them goes to their sites only.
	Starts []string
	// IsArchive says that the answers come from files. Their secrets are all known, and no request leaves the machine.
	IsArchive bool

	tried sync.Map // of triedLink, by its address with stand-ins
}

// A triedLink is the answer to a link that may work only once.
type triedLink struct {
	response *crawl.Response
	body     []byte
}

// TryLink takes a start address, and returns it with a stand-in for its token if it has one. Where only the site's
// answer can tell, it asks, and keeps that answer for the crawl.
func (n *Network) TryLink(ctx context.Context, address string, mayAsk func() bool) string {
	if n.Secrets.AddLink(address) && mayAsk() {
		req, spool := crawl.Request{URL: address, Role: crawl.Start}, &memorySpool{}
		response, err := n.Network.Do(ctx, req, nil, spool)
		if err == nil && response.Failure == nil { // or else the crawl asks again, and reports it
			n.Secrets.Learn(Exchange{Request: req, Header: response.Header, SetsCookie: response.SetsCookie,
				Body: spool.Bytes()})
			n.learnCookies()
			n.tried.Store(weburl.WithoutFragment(n.Secrets.HideAddress(address)), triedLink{response, spool.Bytes()})
		}
	}
	return n.Secrets.HideAddress(address)
}

func (n *Network) learnCookies() {
	if n.Secrets.SignedIn() {
		n.Secrets.LearnCookies(n.Jar, false)
	}
}

// Do implements [crawl.Network].
func (n *Network) Do(
	ctx context.Context, req crawl.Request, previous *crawl.Response, spool crawl.Spool,
) (*crawl.Response, error) {
	if kept, wasTried := n.tried.LoadAndDelete(weburl.WithoutFragment(req.URL)); wasTried {
		link := kept.(triedLink)
		n.Secrets.HideResponse(link.response)
		if err := spool.Restart(""); err != nil {
			return nil, err
		}
		_, err := spool.Write(n.Secrets.HideBody(link.body))
		return link.response, err
	}
	if n.Secrets.isEmpty() {
		return n.Network.Do(ctx, req, previous, spool)
	}
	if previous != nil && previous.GaveToken { // "not modified" would not tell us the token
		previous = nil
	}
	n.Secrets.Visit(req.URL)
	sent := n.Secrets.revealRequest(req, n.maySend(req))
	body := newHidingSpool(n.Secrets, spool)
	body.learn = n.learnCookies
	response, err := n.Network.Do(ctx, sent, previous, body)
	if err != nil {
		return nil, err
	}
	if n.Secrets.SignedIn() && !n.IsArchive {
		n.learnCookies()
		response.GaveToken = n.Secrets.Learn(Exchange{Request: sent, Header: response.Header, Body: body.held})
	}
	n.Secrets.HideResponse(response)
	return response, body.flush(len(body.held))
}

// maySend keeps a page that has got hold of a stand-in from having the secret sent to another site. A script could read
// a cookie or a token on the live site too, and may need to send it to a service elsewhere.
func (n *Network) maySend(req crawl.Request) func(kind) bool {
	site := weburl.Split(req.URL).Domain()
	isHome := slices.ContainsFunc(n.Starts, func(start string) bool { return weburl.Split(start).Domain() == site })
	return func(k kind) bool {
		return n.IsArchive || isHome || k == token || k == cookie && req.Header != nil
	}
}

// Set takes a cookie that a script has set.
// With Changes, it makes n the jar of a browser that is to see only stand-ins.
func (n *Network) Set(address, line string) {
	n.Jar.Set(address, n.Secrets.reveal(line, n.maySend(crawl.Request{URL: address}), asItIs))
}

// SetCookie implements [crawl.CookieJar].
func (n *Network) SetCookie(address, line string) { n.Set(address, line) }

// Changes implements [Jar].
func (n *Network) Changes(after int, each func(address string, cookie *http.Cookie)) int {
	var addresses []string
	var cookies []http.Cookie
	version := n.Jar.Changes(after, func(address string, c *http.Cookie) {
		addresses = append(addresses, address)
		cookies = append(cookies, *c)
	})
	n.learnCookies()
	for i, c := range cookies {
		// Only a run is sure to come back in the spelling that it had, and no script sees an HttpOnly cookie.
		hidden := n.Secrets.HideField(c.Name, c.Value)
		if !c.HttpOnly && n.Secrets.reveal(hidden, func(kind) bool { return true }, asItIs) == c.Value {
			c.Value = hidden
		}
		each(addresses[i], &c)
	}
	return version
}

// maxHeld is the most of a text that is held back from the store at a time.
const maxHeld = 32 << 20

// A hidingSpool holds a text back until the secrets that it brings are known. Any other body goes straight on.
type hidingSpool struct {
	crawl.Spool
	secrets *Set
	learn   func()
	held    []byte
	// isPassing says that the body is no text, and hasBegun that this has been decided.
	isPassing, hasBegun bool
}

// sniffSize is how much of a body tells whether it is text.
const sniffSize = 512

func newHidingSpool(secrets *Set, spool crawl.Spool) *hidingSpool {
	size, _ := spool.Partial() // no text is ever left to be resumed
	return &hidingSpool{Spool: spool, secrets: secrets, isPassing: size > 0, hasBegun: size > 0}
}

func (h *hidingSpool) Write(chunk []byte) (int, error) {
	if h.isPassing {
		return h.Spool.Write(chunk)
	}
	h.held = append(h.held, chunk...)
	if !h.hasBegun && len(h.held) >= sniffSize {
		h.hasBegun, h.isPassing = true, !IsText(h.held)
		if h.isPassing {
			return len(chunk), h.flush(len(h.held))
		} else if err := h.Spool.Restart(""); err != nil { // with stand-ins in it, its length is not the server's
			return 0, err
		}
	}
	if len(h.held) < maxHeld {
		return len(chunk), nil
	}
	h.learn()
	if end := bytes.LastIndexAny(h.held, "\n<>,"); end > 0 { // so that no token is cut in two
		return len(chunk), h.flush(end)
	}
	return len(chunk), h.flush(len(h.held))
}

// flush hands on the first bytes of what is held.
func (h *hidingSpool) flush(size int) error {
	text := h.held[:size]
	h.held = h.held[size:]
	if !h.isPassing && (h.hasBegun || IsText(text)) {
		text = h.secrets.Hide(text)
	}
	_, err := h.Spool.Write(text)
	return err
}

func (h *hidingSpool) Partial() (int64, string) {
	size, validator := h.Spool.Partial()
	if !h.isPassing {
		validator = ""
	}
	return size + int64(len(h.held)), validator
}

func (h *hidingSpool) Restart(validator string) error {
	h.held, h.isPassing, h.hasBegun = nil, false, false
	return h.Spool.Restart(validator)
}

// A memorySpool takes a small body, and stores nothing.
type memorySpool struct {
	crawl.Spool
	bytes.Buffer
}

func (m *memorySpool) Write(chunk []byte) (int, error) {
	if m.Len()+len(chunk) > maxHeld {
		return 0, errors.New("it is too large for the answer to a sign-in")
	}
	return m.Buffer.Write(chunk)
}

func (m *memorySpool) Partial() (int64, string) { return int64(m.Len()), "" }

func (m *memorySpool) Restart(string) error {
	m.Reset()
	return nil
}
