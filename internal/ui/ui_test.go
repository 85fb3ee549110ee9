package ui

import (
	"archive/zip"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/pagetest"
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

type (
	person = pagetest.Person
	relay  = pagetest.Relay
)

var visit = pagetest.Visit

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
		p.Clicks("Copy the site")
		p.Sees("ype the address")
		p.Do(
			"$('form').url.value = %q; $('form').folder.value = %q; $('form').dispatchEvent(new Event('input'))",
			site.URL+"/docs/",
			dir,
		)
		p.Sees("sitekeep --output '" + dir + "' " + site.URL + "/docs/")
		p.Clicks("Copy the site")
		p.Until("$('counts').innerText.includes('Pages\\n3')")
	})
	visit(t, s.URL(), &relay{}, func(p person) { // the first tab has gone, and the run has not
		p.Sees("slow.html")
		p.Clicks("Stop")
		p.Sees("Stopped.")
		wantFiles(t, dir, map[string]bool{"docs/a.html": true, "docs/slow.html": false})
		close(release)
		p.Clicks("Resume")
		p.Sees("complete and passed")
		wantFiles(t, dir, map[string]bool{"docs/slow.html": true, "docs/old/1.html": true, "shop/cart.html": false})

		p.Clicks("Addresses")
		p.Clicks("docs/")
		p.Sees(markup)
		p.Until("document.title === 'sitekeep' && !document.querySelector('#tree img')")
		p.Marks(site.URL+"/docs/old/", "Keep remote")
		p.Marks(site.URL+"/shop/", "Copy")
		p.Clicks("Apply")
		p.Sees("complete and passed")
		wantFiles(t, dir, map[string]bool{"docs/old/1.html": false, "shop/cart.html": true})

		p.Clicks("Export")
		p.Sees("files to")
		p.Do("$('send').elements.target.value = %q", dir+"-sent")
		p.Clicks("Send")
		p.Sees("Sent ")
		p.Clicks("New copy")
		p.Clicks(site.URL)
		p.Sees("complete and passed")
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
		p.Do("$('form').url.value = %q; $('form').folder.value = %q; $('form').ask.checked = true", site.URL, dir)
		p.Clicks("Copy the site")
		p.Until("$('question-url').textContent.endsWith('/yes/1.html') && $('picture').firstChild.naturalWidth > 0")
		p.Do("$('question').same.value = 'folder'")
		p.Answers("Copy")
		p.Until("$('question-url').textContent.endsWith('/no.html')")
		// too soon to have been read
		p.Do("$('answer-copy').click()")
		// the rest of a double click
		p.Do("now += 1000; $('answer-copy').dispatchEvent(new MouseEvent('click', %s))", second)
		p.Clicks("Stop")
		p.Sees("Stopped.")
	})
	visit(t, startServer(t).URL(), &relay{}, func(p person) { // the program has been quit, and started again
		p.Opens(dir)
		p.Clicks("Resume")
		p.Until("$('question-url').textContent.endsWith('/no.html')")
		p.Answers("Keep remote")
		p.Sees("complete and passed")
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
	if status, _ := via.Statuses.Load("/api/close"); status != http.StatusForbidden ||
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
