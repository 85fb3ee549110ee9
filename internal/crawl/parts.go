// Package crawl holds the words that every stage shares: what a crawl asks for, what it records, and the interfaces
// of the parts that it works with. It does no I/O.
package crawl

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// MethodSocket is the method of a request that stands for a WebSocket: its body has what the page sent, and its answer
// the first replies.
const MethodSocket = "SOCKET"

// Request is one request, without its redirects.
type Request struct {
	// Method is empty for GET.
	Method string
	URL    string
	Body   []byte
	// Header holds what a browser sent, cookies included. It is nil for the crawl's own requests.
	Header http.Header
	// Cookies are sent besides those of the jar, each like "consent=yes".
	Cookies []string
	// Role says what the answer is wanted for.
	Role Role
	// From is the address of the document or redirect that caused the request.
	From string
	// ByAction says that one of our clicks or keys caused it, and not the loading of its page.
	ByAction bool
	// OnlyStored forbids asking the server: the request could change something,
	// and may only get an answer that was recorded.
	OnlyStored bool
	// IsCount says that it would only count one of our actions or reloads in visitor statistics.
	// The server is not asked.
	IsCount bool
	// Receipt is, for such a request, the empty answer that its counter gave to the page's first load, or nil.
	Receipt *Response
}

// Parts are what a crawl works with.
type Parts struct {
	Network Network
	Ledger  Ledger
	Bodies  Bodies
	// Static reads every document. Browser, if not nil, also renders the pages that can run something.
	Static, Browser Loader
	// Ask, if not nil, decides about each link that is new and has no mark, while the link waits.
	Ask func(ctx context.Context, link Task) (Mark, error)
	// Recording is what people have shown the crawl. The crawl keeps it if it is given its Tasks.
	Recording Recording
	Meter     *Meter
}

// A Fetcher answers a page's requests. It is safe for concurrent use.
type Fetcher interface {
	// Fetch returns the answer to a request, which may be a failure. An error means
	// that there is none: the request was refused or cancelled, or could not be recorded.
	Fetch(ctx context.Context, req Request) (*Response, error)
	// Open returns the body with a digest.
	Open(ctx context.Context, digest string) (io.ReadCloser, error)
}

// A Loader finds what a document refers to. It is safe for concurrent use.
type Loader interface {
	// Load reads a document, and asks fetcher for anything else that it needs.
	// With an error it may still return a page, which then has only the links that were found so far.
	Load(ctx context.Context, doc Document, fetcher Fetcher) (*Page, error)
}

// A Network makes requests. It is safe for concurrent use.
type Network interface {
	// Do makes a request, with retries, and writes a good answer's body to spool.
	// With a previous answer it may ask conditionally, and return status 304.
	// It returns an error only when ctx ends or spool fails.
	Do(ctx context.Context, req Request, previous *Response, spool Spool) (*Response, error)
	// Allows returns nil if robots.txt lets us make a request, and otherwise why not.
	Allows(ctx context.Context, req Request) *Failure
	// Sitemaps returns the sitemaps that an origin's robots.txt names.
	Sitemaps(ctx context.Context, origin string) []string
}

// Bodies keeps response bodies by their SHA-256 digest. It is safe for concurrent use.
type Bodies interface {
	// Spool starts a body. It may hold what an interrupted transfer of the same key left.
	Spool(key string) Spool
	// Open returns the body with a digest.
	Open(ctx context.Context, digest string) (io.ReadCloser, error)
	// Intact reports whether a body is still there as it was stored.
	Intact(ctx context.Context, digest string) bool
}

// A Spool receives one body.
type Spool interface {
	io.Writer
	// Partial returns how much is held already, and the ETag or Last-Modified to send as If-Range.
	Partial() (size int64, validator string)
	// Restart drops what is held. With a validator, what follows may be resumed later.
	Restart(validator string) error
	// Commit stores the body, so that it outlives any record that refers to it.
	Commit(ctx context.Context) (digest string, size int64, err error)
	// Close releases the spool, keeping only what can be resumed.
	Close() error
}

// A Ledger records a crawl. It is safe for concurrent use.
type Ledger interface {
	// Entry returns what is known about a key; its parts are nil where nothing is.
	Entry(ctx context.Context, key string) (Entry, error)
	// PutResponse records the latest answer for a key.
	PutResponse(ctx context.Context, key string, response *Response) error
	// PutRendering records what a browser made of a page.
	PutRendering(ctx context.Context, key string, rendering *Rendering) error
	// Record merges a visit, if not nil, into its entry with [Visit.Merge], and in the same
	// transaction notes the tasks found. It returns those that this pass has not met
	// in the same role at the same depth or less.
	Record(ctx context.Context, visit *Visit, found []Task) ([]Task, error)
}

// Entry is all that a ledger knows about one key.
type Entry struct {
	Key       string
	Response  *Response
	Visit     *Visit
	Rendering *Rendering
}

// ReadBody returns a whole body, which others may hold too and which must not be changed.
func ReadBody(ctx context.Context, from interface {
	Open(context.Context, string) (io.ReadCloser, error)
}, digest string) ([]byte, error) {
	body, err := from.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if held, ok := body.(interface{ Bytes() []byte }); ok {
		return held.Bytes(), nil
	}
	return io.ReadAll(body)
}

// PutBody stores a whole body and returns its digest.
func PutBody(ctx context.Context, bodies Bodies, body []byte) (string, error) {
	spool := bodies.Spool("")
	defer spool.Close()
	if _, err := spool.Write(body); err != nil {
		return "", err
	}
	digest, _, err := spool.Commit(ctx)
	return digest, err
}

// A CookieJar is a [Network] that can be given a cookie, for the requests that follow.
type CookieJar interface {
	// SetCookie takes a Set-Cookie value from an address.
	SetCookie(address, line string)
}

// ErrNoBrowser is what a browser's Load wraps when it cannot start at all.
var ErrNoBrowser = errors.New("no browser")

// ReadScript returns what a page's request got if that was a script that the browser could run, and otherwise nil.
func ReadScript(ctx context.Context, ledger Ledger, bodies Bodies, link Link) ([]byte, error) {
	entry, err := ledger.Entry(ctx, link.Key)
	if err != nil {
		return nil, err
	}
	good := entry.Response.Good()
	if good == nil || good.Type != mediatype.Script || good.Size > MaxBrowserBody || !bodies.Intact(ctx, link.Digest) {
		return nil, nil
	}
	return ReadBodyStart(ctx, bodies, link.Digest, MaxBrowserBody)
}
