package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// habits are what a server has shown that it needs. The host's lock guards them.
type habits struct {
	isSloppy  bool
	leaf      *x509.Certificate // that passed only a second look
	transport *http.Transport   // for those two, if either holds
}

// maxLessons is how often one request is made again at once: for a certificate, a sloppy head,
// a challenge, and one whose nonce has gone stale.
const maxLessons = 4

// roundTrip makes a request, and makes it again if the server turns out to have a habit that we can allow for.
func (c *Client) roundTrip(request *http.Request, req crawl.Request) (*http.Response, error) {
	address := weburl.Split(req.URL)
	h, user := c.host(address), c.userFor(address)
	form, isAnswer := noPassword, false // isAnswer says that this very request has been challenged
	if user != nil && request.Header.Get("Authorization") == "" {
		form = h.challenges.formFor(address.Path)
	}
	for lessons := 0; ; lessons++ {
		h.mu.Lock()
		known := h.habits
		h.mu.Unlock()
		attempt, transport := request.Clone(request.Context()), c.transport
		if request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // it reads from memory
		}
		if known.transport != nil {
			transport = known.transport
		}
		if err := h.challenges.sign(attempt, req.Body, user, form); err != nil {
			return nil, err
		}
		answer, err := transport.RoundTrip(attempt)
		untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case lessons == maxLessons:
			return answer, err
		case isUntrusted && c.isTrustworthy(request.Context(), req.URL, address.Hostname(),
			untrusted.UnverifiedCertificates):
			c.learn(h, func(known *habits) { known.leaf = untrusted.UnverifiedCertificates[0] })
		case err != nil && !known.isSloppy && refusedHead.MatchString(err.Error()):
			c.learn(h, func(known *habits) { known.isSloppy = true })
		case err != nil || answer.StatusCode != http.StatusUnauthorized || user == nil:
			return answer, err
		default:
			asked, isStale := h.challenges.note(address.Path, answer.Header)
			if asked == noPassword {
				return answer, nil
			}
			c.wasAskedForPassword.Store(true)
			if asked == form && (form == basicForm || isAnswer && !isStale) { // the password is wrong
				return answer, nil
			}
			drain(answer)
			_ = answer.Body.Close()
			form, isAnswer = asked, true
		}
	}
}

// drain reads a short body that nobody needs, so that its connection can be used again.
func drain(answer *http.Response) {
	if answer.ContentLength > 0 && answer.ContentLength < 64<<10 {
		_, _ = io.Copy(io.Discard, answer.Body) // if it fails, a new connection is made
	}
}

// learn changes a host's habits, and gives it a transport for them.
func (c *Client) learn(h *host, change func(*habits)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.habits)
	h.closeIdle()
	t := c.newTransport()
	if h.habits.leaf != nil {
		pin(t.TLSClientConfig, h.habits.leaf)
	}
	h.habits.transport = t
	if h.habits.isSloppy {
		repairHeads(t)
	}
}

// closeIdle needs the lock.
func (h *host) closeIdle() {
	if h.habits.transport != nil {
		h.habits.transport.CloseIdleConnections()
	}
	for _, session := range h.sessions {
		session.close()
	}
	h.sessions = nil
}
