package sitetest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/serve"
)

// Way is how a copy is opened.
type Way string

// The ways.
const (
	FromDisk Way = "file"
	// FromHost puts the copy below a path of a static host, which exists only inside the test.
	FromHost Way = "http"
)

const (
	hostOrigin = "http://copy.test"
	hostFolder = "/some/where"
)

// A Check is something that a reader does on a page, and what comes of it.
type Check struct {
	Name string
	// Do is a script. The page settles after it.
	Do string
	// Get is an expression or a promise whose value, as a string, must be Want.
	Get, Want string
}

// Reader opens pages in Chrome, which reaches no network.
type Reader struct{ browser *browser.Browser }

// NewReader returns a Reader whose browser ends with the test.
func NewReader(t testing.TB) Reader {
	b := browser.New(browser.Options{Tabs: 1})
	t.Cleanup(b.Close)
	return Reader{b}
}

// Check opens a page of the copy in dir, which may have a query or fragment, and makes checks on it in order.
// A request for anything outside the copy fails the test.
func (r Reader) Check(t testing.TB, way Way, dir, page string, checks ...Check) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	top := hostOrigin + hostFolder
	if way == FromDisk {
		top = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
	}
	view := browser.View{URL: top + "/" + page, Fetcher: host{t, http.StripPrefix(hostFolder, serve.Handler(root))}}
	err = r.browser.Show(t.Context(), view, func(w *browser.Window) error {
		for _, c := range checks {
			var got string
			var err error
			if c.Do != "" {
				err = w.Evaluate("{"+c.Do+"\n}; undefined", nil)
			}
			if err == nil {
				err = w.Evaluate("Promise.resolve("+c.Get+").then(String)", &got)
			}
			if err != nil {
				t.Errorf("%s, by %s: %s: %v", page, way, c.Name, err)
			} else if got != c.Want {
				t.Errorf("%s, by %s: %s: got %q, want %q", page, way, c.Name, got, c.Want)
			}
		}
		return nil
	})
	if err != nil {
		t.Errorf("opening %s: %v", view.URL, err)
	}
}

// host is a [crawl.Fetcher] that answers from a copy. A body is its own digest, after a mark that keeps an empty one
// apart from none.
type host struct {
	t       testing.TB
	handler http.Handler
}

func (h host) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	if !strings.HasPrefix(req.URL, hostOrigin+hostFolder+"/") {
		if req.URL != hostOrigin+"/favicon.ico" {
			h.t.Errorf("the copy asked the network for %s", req.URL)
		}
		return nil, &crawl.Failure{Outcome: crawl.Failed, Reason: "outside the copy"}
	}
	answer := httptest.NewRecorder()
	h.handler.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, req.Method, req.URL, nil))
	declared, _ := mediatype.Parse(answer.Header().Get("Content-Type"))
	return &crawl.Response{URL: req.URL, Status: answer.Code, Type: declared, Digest: "=" + answer.Body.String()}, nil
}

func (host) Open(_ context.Context, digest string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(digest[1:])), nil
}
