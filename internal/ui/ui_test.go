package ui

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func startServer(t *testing.T) *Server {
	t.Helper()
	return startServerWith(t, Settings{HistoryFile: filepath.Join(t.TempDir(), "copies.json")})
}

func startServerWith(t *testing.T, settings Settings) *Server {
	t.Helper()
	s, err := Listen("127.0.0.1:0", settings)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(ctx) })
	t.Cleanup(func() { stop(); serving.Wait() })
	return s
}

// relay passes Chrome's requests on to loopback as they are, and remembers each answer's status.
type relay struct{ statuses sync.Map }

func (r *relay) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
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
	r.statuses.Store(request.URL.Path, answer.StatusCode)
	mediaType, _, _ := strings.Cut(answer.Header.Get("Content-Type"), ";")
	return &crawl.Response{
		URL: req.URL, Status: answer.StatusCode, Header: answer.Header, Type: mediaType, Digest: "body:" + string(body),
	}, err
}

func (r *relay) Open(_ context.Context, digest string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(strings.TrimPrefix(digest, "body:"))), nil
}

// A person uses the page in Chrome.
type person struct {
	t *testing.T
	w *browser.Window
}

func visit(t *testing.T, address string, via *relay, use func(person)) {
	t.Helper()
	b := browser.New(browser.Options{Tabs: 1})
	defer b.Close()
	err := b.Show(t.Context(), browser.View{URL: address, Fetcher: via}, func(w *browser.Window) error {
		p := person{t, w}
		p.do("window.$ = (id) => document.getElementById(id)")
		// Polling is stopped, or the fast-forward clock would have every step wait through a minute of it.
		p.do("window.setTimeout = () => 0")
		p.do("window.now = 0; performance.now = () => now")
		// The browser answers a request that keeps coming with its last answer, so each is given a number.
		p.do(`let n = 0; const plain = fetch;
			window.fetch = (address, init) => plain(address + (address.includes('?') ? '&' : '?') + 'n=' + n++, init)`)
		use(p)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// until waits for a condition. It refreshes the page's state in place of the page's own polling.
func (p person) until(condition string) {
	p.t.Helper()
	for range 600 {
		var holds bool
		p.do("dispatchEvent(new Event('hashchange'))")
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

func (p person) sees(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func (p person) do(format string, args ...any) {
	p.t.Helper()
	if err := p.w.Evaluate("{"+fmt.Sprintf(format, args...)+"}; undefined", nil); err != nil {
		p.t.Fatal(err)
	}
}

func (p person) clicks(label string) {
	p.t.Helper()
	button := fmt.Sprintf("[...document.querySelectorAll('button,nav a')]"+
		".find((b) => b.checkVisibility() && !b.disabled && b.textContent.startsWith(%q))", label)
	p.until(button)
	p.do("%s.click()", button)
}

func (p person) marks(address, label string) {
	p.t.Helper()
	group := fmt.Sprintf("[...document.querySelectorAll('.marks')].find((g) => g.ariaLabel === %q)", address)
	p.until(group)
	p.do("[...%s.children].find((b) => b.textContent === %q).click()", group, label)
}

func (p person) answers(label string) {
	p.t.Helper()
	p.do("now += 1000") // time to read the question
	p.clicks(label)
}

func (p person) fillsIn(address, folder string) {
	p.t.Helper()
	p.until("$('form').checkVisibility()")
	p.do(
		"$('form').url.value = %q; $('form').folder.value = %q; $('form').dispatchEvent(new Event('input'))",
		address,
		folder,
	)
}

func (p person) opens(folder string) {
	p.t.Helper()
	p.do("$('reopen').folder.value = %q", folder)
	p.clicks("Open")
}

func wantFiles(t *testing.T, dir string, present map[string]bool) {
	t.Helper()
	for name, want := range present {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: want it there: %v, got %v", name, want, err)
		}
	}
}

func TestStartStopResumeMarkAndExport(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'">`
	release := make(chan struct{})
	site := sitetest.Serve(t, sitetest.Files{
		"/docs/": `<a href=a.html>a</a> <a href=old/1.html>1</a> <a href=slow.html>slow</a> <a ` +
			`href=/shop/cart.html>shop</a>`,
		"/docs/a.html":     "<title>" + markup + "</title>A",
		"/docs/old/1.html": "One",
		"/shop/cart.html":  "Cart",
		"/docs/slow.html": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-release:
				fmt.Fprint(w, "<html>Slow")
			case <-r.Context().Done():
			}
		}),
	})
	s, dir := startServer(t), filepath.Join(t.TempDir(), "my copy")
	visit(t, s.URL(), &relay{}, func(p person) {
		p.clicks("Copy the site")
		p.sees("ype the address")
		p.do(
			"$('form').url.value = %q; $('form').folder.value = %q; $('form').dispatchEvent(new Event('input'))",
			site.URL+"/docs/",
			dir,
		)
		p.sees("sitekeep --output '" + dir + "' " + site.URL + "/docs/")
		p.clicks("Copy the site")
		p.until("$('counts').innerText.includes('Pages\\n3')")
	})
	visit(t, s.URL(), &relay{}, func(p person) { // the first tab has gone, and the run has not
		p.sees("slow.html")
		p.clicks("Stop")
		p.sees("Stopped.")
		wantFiles(t, dir, map[string]bool{"docs/a.html": true, "docs/slow.html": false})
		close(release)
		p.clicks("Resume")
		p.sees("complete and passed")
		wantFiles(t, dir, map[string]bool{"docs/slow.html": true, "docs/old/1.html": true, "shop/cart.html": false})

		p.clicks("Addresses")
		p.clicks("docs/")
		p.sees(markup)
		p.until("document.title === 'sitekeep' && !document.querySelector('#tree img')")
		p.marks(site.URL+"/docs/old/", "Keep remote")
		p.marks(site.URL+"/shop/", "Copy")
		p.clicks("Apply")
		p.sees("complete and passed")
		wantFiles(t, dir, map[string]bool{"docs/old/1.html": false, "shop/cart.html": true})

		p.clicks("Export")
		p.sees("files to")
		p.do("$('send').elements.target.value = %q", dir+"-sent")
		p.clicks("Send")
		p.sees("Sent ")
		p.clicks("New copy")
		p.clicks(site.URL)
		p.sees("complete and passed")
	})
	wantFiles(t, dir+"-sent", map[string]bool{"shop/cart.html": true, ".sitekeep": false})
	archive, err := zip.OpenReader(dir + ".zip")
	if err != nil ||
		!slices.ContainsFunc(
			archive.File,
			func(f *zip.File) bool { return strings.HasSuffix(f.Name, "shop/cart.html") },
		) {
		t.Fatalf("the zip lacks the marked page: %v", err)
	}
	_ = archive.Close()
	if n := site.Count("GET /docs/a.html"); n != 1 {
		t.Errorf("a.html was fetched %d times", n)
	}
	if _, err := mirror.Run(
		t.Context(),
		mirror.Options{URLs: []string{site.URL + "/docs/"}, Output: dir, Prune: true},
	); err != nil {
		t.Fatal(err)
	}
	page := sitetest.Tree(t, dir)["docs/index.html"]
	if !strings.Contains(page, site.URL+"/docs/old/1.html") || !strings.Contains(page, "../shop/cart.html") {
		t.Errorf("a later run did not honour the marks: %s", page)
	}
}

func TestLinkByLink(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/":           `<a href=/yes/1.html>1</a>`,
		"/yes/1.html": `<a href=2.html>2</a>`,
		"/yes/2.html": `<a href=/no.html>no</a>`,
		"/no.html":    "No",
	})
	const second = "{detail: 2, bubbles: true, cancelable: true}"
	s, dir := startServer(t), t.TempDir()
	visit(t, s.URL(), &relay{}, func(p person) {
		p.do("$('form').url.value = %q; $('form').folder.value = %q; $('form').ask.checked = true", site.URL, dir)
		p.clicks("Copy the site")
		p.until("$('question-url').textContent.endsWith('/yes/1.html') && $('picture').firstChild.naturalWidth > 0")
		p.do("$('question').same.value = 'folder'")
		p.answers("Copy")
		p.until("$('question-url').textContent.endsWith('/no.html')")
		// too soon to have been read
		p.do("$('answer-copy').click()")
		// the rest of a double click
		p.do("now += 1000; $('answer-copy').dispatchEvent(new MouseEvent('click', %s))", second)
		p.clicks("Stop")
		p.sees("Stopped.")
	})
	visit(t, startServer(t).URL(), &relay{}, func(p person) { // the program has been quit, and started again
		p.opens(dir)
		p.clicks("Resume")
		p.until("$('question-url').textContent.endsWith('/no.html')")
		p.answers("Keep remote")
		p.sees("complete and passed")
	})
	wantFiles(t, dir, map[string]bool{"yes/1.html": true, "yes/2.html": true, "no.html": false})
}

func TestStrangersAreRefused(t *testing.T) {
	s := startServer(t)
	own := "http://" + s.own.Addr().String()
	for name, c := range map[string]struct {
		path, host, origin string
		want               int
	}{
		"the page itself":      {"/api/state?token=" + s.token, "", own, 200},
		"no token":             {"/api/state", "", "", 403},
		"no token for the top": {"/", "", "", 403},
		"a wrong token":        {"/api/state?token=x", "", "", 403},
		"a foreign origin":     {"/api/state?token=" + s.token, "", "http://example.com", 403},
		"a foreign host name":  {"/api/state?token=" + s.token, "example.com", "", 403},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, own+c.path, nil)
		request.Host = c.host
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = answer.Body.Close()
		if answer.StatusCode != c.want {
			t.Errorf("%s: status %d, want %d", name, answer.StatusCode, c.want)
		}
	}

	// Even a copied page that has somehow learnt the token is refused.
	dir := t.TempDir()
	script := fmt.Sprintf(
		"<script>fetch('%s/api/close?token=%s', {method: 'POST', mode: 'no-cors', body: '{}'})</script>",
		own,
		s.token,
	)
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	_, _ = s.desk.change(func() error { s.desk.options.Output, s.desk.copySecret = dir, "c"; return nil })
	via := &relay{}
	visit(
		t,
		(&url.URL{Scheme: "http", Host: s.content.Addr().String(), Path: "/copy/c/"}).String(),
		via,
		func(person) {},
	)
	if status, _ := via.statuses.Load("/api/close"); status != http.StatusForbidden ||
		s.desk.snapshot().options.Output != dir {
		t.Errorf("a copied page's request got status %v", status)
	}
}

func manyRecords() []mirror.Record {
	records := make([]mirror.Record, 100_000)
	for i := range records {
		records[i] = mirror.Record{
			URL:    fmt.Sprintf("http://h/%d/%06d.html", i/50_000, i),
			Title:  fmt.Sprint("Page ", i),
			Status: crawl.Saved,
		}
	}
	return records
}

func TestTreeGivesALargeSiteInPages(t *testing.T) {
	records := manyRecords()
	for query, want := range map[treeQuery]string{
		{}:                                   "1 of 1, from http://h/",
		{Branch: "http://h/"}:                "2 of 2, from 0/",
		{Branch: "http://h/1/", Skip: 200}:   "200 of 50000, from 050200.html",
		{Search: "PAGE 9999"}:                "11 of 11, from http://h/0/009999.html",
		{Status: "saved", Skip: 100_000 - 1}: "1 of 100000, from http://h/1/099999.html",
	} {
		rows, total := query.rows(records)
		if fmt.Sprintf("%d of %d, from %s", len(rows), total, rows[0].Name) != want {
			t.Errorf("%+v: %d of %d, from %s; want %s", query, len(rows), total, rows[0].Name, want)
		}
	}
}

func BenchmarkTree(b *testing.B) {
	records := manyRecords()
	for name, query := range map[string]treeQuery{"branch": {Branch: "http://h/1/"}, "search": {Search: "page 9"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				query.rows(records)
			}
		})
	}
}
