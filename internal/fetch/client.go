// Package fetch is the only way to the network: HTTP and FTP, with cookies,
// robots.txt, pacing, retries and limits. It implements [crawl.Network].
package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Defaults for the fields of [Options].
const (
	DefaultParallel = 6
	DefaultTimeout  = 30 * time.Second
	defaultMaxSize  = 64 << 30
	// defaultMaxUnannounced bounds a body that comes with no length, and so may have no end.
	defaultMaxUnannounced = 512 << 20
)

const (
	maxTries = 8
	// After this many failures in a row a host counts as down, and each request to it gets one try.
	failuresOfDeadHost = 40
	maxRetryAfter      = 5 * time.Minute
)

// Options set up a Client.
type Options struct {
	// Starts are the addresses that the user gave. They decide who gets the
	// credentials, and whether loopback or private addresses may be reached.
	Starts    []string
	UserAgent string
	// Language is asked for where no browser makes the request; by default en-US.
	Language string
	Header   http.Header
	// User is a name and password for HTTP Basic, HTTP Digest or FTP.
	User *url.Userinfo
	// Users are those that came inside start addresses, by host. They go before User.
	Users map[string]*url.Userinfo
	Jar   *Jar
	// CookieFile is the file that the Jar was filled from, or nil.
	CookieFile *CookieFile
	// KeepCookies records in each response the cookies that scripts may read. It is for a visitor who is not signed in.
	KeepCookies bool

	Parallel int // connections per host
	// ExtraConnections are for answers of [Client.Get] that are still being read.
	ExtraConnections int
	Wait             time.Duration
	RandomWait       bool
	Timeout          time.Duration
	MaxSize          int64
	// Unconditional asks for every body, even one that is held already.
	Unconditional bool

	RootCAs      *x509.CertPool
	Insecure     bool
	OldTLS       bool
	AllowPrivate bool

	// Archive, if not nil, answers in place of the network. With FillGaps, what it lacks is asked for after all.
	Archive  Archive
	FillGaps bool
	// Spare, if not nil, is asked for the files that are gone from the network.
	Spare Archive
	// IgnoresRobots is for those gaps, and for trials of cookies. Other requests are checked by whoever calls Allows.
	IgnoresRobots bool

	// Dialer and Gate replace the network, and the pacing of one process.
	Dialer Dialer
	Gate   Gate
}

// Client makes requests. It is safe for concurrent use.
type Client struct {
	options   Options
	guard     *guard
	transport *http.Transport
	hosts     sync.Map // of *host, by origin
	visitors  sync.Map // of *visitor, by host
	readers   sync.Pool

	wasAskedForPassword atomic.Bool
}

// New returns a client. Call Close to release its connections.
func New(options Options) *Client {
	options.Parallel = cmp.Or(options.Parallel, DefaultParallel)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	if options.Jar == nil {
		options.Jar = NewJar()
	}
	if options.Gate == nil {
		options.Gate = NewGate()
	}
	c := &Client{options: options, guard: newGuard(options)}
	c.readers.New = func() any { return bufio.NewReaderSize(nil, 128<<10) }
	c.transport = c.newTransport()
	return c
}

func (c *Client) newTransport() *http.Transport {
	options := c.options
	return &http.Transport{
		Proxy:               c.guard.proxy,
		DialContext:         c.guard.dial,
		TLSClientConfig:     tlsConfig(options),
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxConnsPerHost:     options.Parallel + options.ExtraConnections,
		MaxIdleConnsPerHost: options.Parallel,
		MaxIdleConns:        256,
		IdleConnTimeout:     time.Minute,
		ReadBufferSize:      32 << 10,

		MaxResponseHeaderBytes: maxHead,
	}
}

func tlsConfig(options Options) *tls.Config {
	config := &tls.Config{RootCAs: options.RootCAs, InsecureSkipVerify: options.Insecure}
	if options.OldTLS {
		config.MinVersion, config.Renegotiation = tls.VersionTLS10, tls.RenegotiateFreelyAsClient
		for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	return config
}

// SetCookie implements [crawl.CookieJar].
func (c *Client) SetCookie(address, line string) { c.options.Jar.Set(address, line) }

// KeepNoCookies turns [Options.KeepCookies] off. No request may be under way.
func (c *Client) KeepNoCookies() { c.options.KeepCookies = false }

// Close releases idle connections.
func (c *Client) Close() {
	c.transport.CloseIdleConnections()
	for _, known := range c.hosts.Range {
		h := known.(*host)
		h.mu.Lock()
		h.closeIdle()
		h.mu.Unlock()
	}
}

// Do implements [crawl.Network].
func (c *Client) Do(
	ctx context.Context,
	req crawl.Request,
	previous *crawl.Response,
	spool crawl.Spool,
) (*crawl.Response, error) {
	if c.options.Archive != nil {
		return c.fromArchive(ctx, req, spool)
	}
	response, err := c.fromNetwork(ctx, req, previous, spool)
	if err != nil || response.Failure == nil || c.options.Spare == nil {
		return response, err
	}
	return c.orFromSpare(ctx, req, response, spool)
}

func newResponse(req crawl.Request) *crawl.Response {
	return &crawl.Response{
		URL: weburl.WithoutFragment(req.URL), Method: req.Method, Time: time.Now().UTC().Truncate(time.Second),
		RequestType: req.Header.Get("Content-Type"), RequestBody: req.Body,
	}
}

func newPauses() backoff.ExponentialBackOff {
	return backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond,
		Multiplier: 2, RandomizationFactor: 0.3, MaxInterval: 2 * time.Second}
}

// withRetries makes as many attempts as a failure is worth.
func (c *Client) withRetries(ctx context.Context, t transfer) (*crawl.Response, error) {
	req := t.req
	address := weburl.Split(req.URL)
	if c.options.Unconditional {
		t.previous = nil
	}
	h, pauses := c.host(address), newPauses()
	for try := 1; ; try++ {
		response := newResponse(req)
		t.response = response
		err := c.try(ctx, h, t)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		}
		if local, ok := errors.AsType[localError](err); ok {
			return nil, local.error
		}
		if err == nil {
			h.succeeded()
			return response, nil
		}
		fault := classify(err)
		tries := h.failed(fault)
		if try >= tries || req.Method != "" && req.Method != http.MethodHead {
			response.Failure = &fault.Failure
			return response, nil
		}
		if fault.retryAfter > 0 {
			c.options.Gate.Pause(ctx, address.Host, fault.retryAfter)
		}
		if err := sleep(ctx, pauses.NextBackOff()); err != nil {
			return nil, err
		}
	}
}

// try makes one attempt, in its turn at the host.
func (c *Client) try(ctx context.Context, h *host, t transfer) error {
	if err := cmp.Or(c.guard.permit(t.req), h.closed()); err != nil {
		return err
	}
	leave, err := c.options.Gate.Enter(ctx, weburl.Split(t.req.URL).Host, c.options.Parallel, h.interval(c.options))
	if err != nil {
		return localError{err}
	}
	defer leave()
	if err := h.closed(); err != nil {
		return err
	}
	ctx, t.watch = startWatch(c.guard.onBehalfOf(ctx, t.req), c.options.Timeout)
	defer t.watch.stop()
	t.maxSize, t.readers = c.options.MaxSize, &c.readers
	if strings.HasPrefix(t.req.URL, "ftp:") {
		err = c.overFTP(ctx, t)
	} else if t.req.Method == crawl.MethodSocket {
		err = c.overWebSocket(ctx, t)
	} else {
		err = c.overHTTP(ctx, t)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// trusts reports whether an address is on a host that the user's credentials were given for.
// They may move from http to https, but not back.
func (c *Client) trusts(address weburl.Parts) bool {
	for _, start := range c.options.Starts {
		s := weburl.Split(start)
		if s.Host == address.Host && (s.Scheme == address.Scheme || s.Scheme == "http" && address.Scheme == "https") {
			return true
		}
	}
	return false
}

// userFor returns the name and password to give at an address, or nil.
func (c *Client) userFor(address weburl.Parts) *url.Userinfo {
	if !c.trusts(address) {
		return nil
	}
	return cmp.Or(c.options.Users[address.Host], c.options.User)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Answers reports whether a server can be spoken to at an address, whatever it says.
// One whose certificate is bad counts: falling back from it to plain HTTP would hide that.
func (c *Client) Answers(ctx context.Context, address string) bool {
	t := transfer{
		req:      crawl.Request{Method: http.MethodHead, URL: address},
		response: &crawl.Response{},
		spool:    &headSpool{},
	}
	err := c.try(ctx, c.host(weburl.Split(address)), t)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return t.response.Status != 0 || untrusted
}
