// Package pagetest uses sitekeep's own web page in Chrome, for tests.
package pagetest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Relay passes Chrome's requests on to loopback as they are, and remembers each answer's status.
type Relay struct{ Statuses sync.Map }

// Fetch implements [crawl.Fetcher].
func (r *Relay) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	request, err := http.NewRequestWithContext(ctx, req.Method, req.URL, strings.NewReader(string(req.Body)))
	if err != nil {
		return nil, err
	}
	request.Header = req.Header
	answer, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	r.Statuses.Store(request.URL.Path, answer.StatusCode)
	mediaType, _, _ := strings.Cut(answer.Header.Get("Content-Type"), ";")
	return &crawl.Response{
		URL: req.URL, Status: answer.StatusCode, Header: answer.Header, Type: mediaType, Digest: "body:" + string(body),
	}, err
}

// Open implements [crawl.Fetcher].
func (r *Relay) Open(_ context.Context, digest string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(strings.TrimPrefix(digest, "body:"))), nil
}

// A Person uses the page in Chrome.
type Person struct {
	t *testing.T
	w *browser.Window
}

// Visit opens the page in a browser of its own.
func Visit(t *testing.T, address string, via *Relay, use func(Person)) {
	t.Helper()
	b := browser.New(browser.Options{Tabs: 1})
	defer b.Close()
	err := b.Show(t.Context(), browser.View{URL: address, Fetcher: via}, func(w *browser.Window) error {
		p := Person{t, w}
		p.Do("window.$ = (id) => document.getElementById(id)")
		// Polling is stopped, or the fast-forward clock would have every step wait through a minute of it.
		p.Do("window.setTimeout = () => 0")
		p.Do("window.now = 0; performance.now = () => now")
		// The browser answers a request that keeps coming with its last answer, so each is given a number.
		p.Do(`let n = 0; const plain = fetch;
			window.fetch = (address, init) => plain(address + (address.includes('?') ? '&' : '?') + 'n=' + n++, init)`)
		use(p)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Until waits for a condition. It refreshes the page's state in place of the page's own polling.
func (p Person) Until(condition string) {
	p.t.Helper()
	for range 600 {
		var holds bool
		p.Do("dispatchEvent(new Event('hashchange'))")
		if err := p.w.Evaluate("Boolean("+condition+")", &holds); err != nil {
			p.t.Fatalf("%s: %v", condition, err)
		}
		if holds {
			return
		}
		<-time.After(100 * time.Millisecond)
	}
	var text string
	_ = p.w.Evaluate("document.body.innerText", &text)
	p.t.Fatalf("never held: %s\n%s", condition, text)
}

// Sees waits for a text.
func (p Person) Sees(text string) {
	p.t.Helper()
	p.Until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// Do runs a script, given as a format.
func (p Person) Do(format string, args ...any) {
	p.t.Helper()
	if err := p.w.Evaluate("{"+fmt.Sprintf(format, args...)+"}; undefined", nil); err != nil {
		p.t.Fatal(err)
	}
}

// Reads decodes the value of an expression.
func (p Person) Reads(expression string, value any) {
	p.t.Helper()
	if err := p.w.Evaluate(expression, value); err != nil {
		p.t.Fatal(err)
	}
}

// Clicks waits for a button whose label begins so, and clicks it.
func (p Person) Clicks(label string) {
	p.t.Helper()
	button := fmt.Sprintf("[...document.querySelectorAll('button,nav a')]"+
		".find((b) => b.checkVisibility() && !b.disabled && b.textContent.startsWith(%q))", label)
	p.Until(button)
	p.Do("%s.click()", button)
}

// Marks presses one of the marks of an address.
func (p Person) Marks(address, label string) {
	p.t.Helper()
	group := fmt.Sprintf("[...document.querySelectorAll('.marks')].find((g) => g.ariaLabel === %q)", address)
	p.Until(group)
	p.Do("[...%s.children].find((b) => b.textContent === %q).click()", group, label)
}

// Answers reads a question, and answers it.
func (p Person) Answers(label string) {
	p.t.Helper()
	p.Do("now += 1000") // time to read the question
	p.Clicks(label)
}

// FillsIn fills in the form for a new copy.
func (p Person) FillsIn(address, folder string) {
	p.t.Helper()
	p.Until("$('form').checkVisibility()")
	p.Do(
		"$('form').url.value = %q; $('form').folder.value = %q; $('form').dispatchEvent(new Event('input'))",
		address,
		folder,
	)
}

// Opens opens an earlier copy.
func (p Person) Opens(folder string) {
	p.t.Helper()
	p.Do("$('reopen').folder.value = %q", folder)
	p.Clicks("Open")
}
