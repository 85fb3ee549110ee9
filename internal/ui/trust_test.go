package ui

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	copytest.Must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	copytest.Must(t, os.WriteFile(name, []byte(content), 0o666))
}

func wantContent(t *testing.T, name, part string) {
	t.Helper()
	content, _ := os.ReadFile(name)
	copytest.WantText(t, name, string(content), part)
}

func TestNothingIsOverwrittenOrMergedUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	site := sitetest.Serve(t, sitetest.Files{"/docs/": "Docs", "/blog/": "Blog"})
	first, _ := config.FolderFor(site.URL)
	write(t, "public/docs/index.html", "Mine")
	write(t, first+".zip", "Mine")
	write(t, first+"/index.html", "Mine")
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.FillsIn(site.URL+"/docs/", first)
		p.Clicks("Copy the site")
		p.Sees("in the way")
		p.Until("$('open').href.endsWith('/docs/index.html')")
		p.Clicks("Replace those files")
		p.Sees("passed verification")
		p.Until("!$('totals').innerText.includes('tried')")

		p.Clicks("Export")
		p.Sees("is there already")
		wantContent(t, first+".zip", "Mine")
		p.Clicks("Replace it")
		p.Sees("Exported")
		p.Do("$('send').elements.target.value = 'public'")
		p.Clicks("Send")
		p.Sees("would replace 1 other file, such as docs/index.html")
		wantContent(t, "public/docs/index.html", "Mine")
		wantFiles(t, "public", map[string]bool{"index.html": false})
		p.Clicks("Replace")
		p.Sees("Sent 2 files")
		wantContent(t, "public/docs/index.html", "Docs")

		p.Clicks("New copy")
		p.Until("$('form').checkVisibility() && $('form').folder.value === ''")
		p.FillsIn(site.URL+"/blog/", first)
		p.Clicks("Copy the site")
		p.Sees("holds a copy of " + site.URL + "/docs/")
		p.FillsIn(site.URL+"/blog/", "")
		p.Clicks("Copy the site")
		p.Sees("passed verification")
	})
	wantFiles(t, ".", map[string]bool{first + "/blog": false, first + "-2/blog/index.html": true})
}

func TestMarksOutlastAReloadAndAFailureAndCanBeRemoved(t *testing.T) {
	site := sitetest.ServeLive(
		t,
		sitetest.Files{"/": "<a href=a.html>a</a> <a href=b.html>b</a>", "/a.html": "A", "/b.html": "B"},
	)
	s, options := startServer(t), mirror.Options{URLs: []string{site.URL}, Output: t.TempDir(), AcceptChanges: true}
	for range 2 {
		_, err := mirror.Run(t.Context(), options)
		copytest.Must(t, err)
		site.Change(sitetest.Files{"/a.html": nil})
	}
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Opens(options.Output)
		p.Clicks("Addresses")
		p.Marks(site.URL+"/a.html", "Keep remote")
		p.Sees("The site no longer has 1 of these")
	})
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Clicks("Addresses")
		p.Sees("1 change to apply")
		copytest.Must(t, os.Rename(options.Output+"/.sitekeep/lock", options.Output+"/.sitekeep/aside"))
		copytest.Must(t, os.Symlink("aside", options.Output+"/.sitekeep/lock"))
		p.Clicks("Apply")
		p.Sees("could not be updated")
		copytest.Must(t, os.Remove(options.Output+"/.sitekeep/lock"))
		p.Clicks("Addresses")
		p.Clicks("Apply")
		p.Sees("passed verification")
		wantFiles(t, options.Output, map[string]bool{"a.html": false})
		p.Clicks("Addresses")
		p.Sees("you marked it")
		p.Marks(site.URL+"/a.html", "Keep remote")
		p.Clicks("Apply")
		p.Sees("passed verification")
	})
	if copied, err := mirror.Reopen(options.Output); err != nil || len(copied.Marks) > 0 {
		t.Errorf("the copy has %+v, %v", copied, err)
	}
	wantFiles(t, options.Output, map[string]bool{"a.html": true})
}

func TestErrorsAreInViewAndGetTheirOwnAdvice(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/locked": sitetest.Status(http.StatusUnauthorized)})
	withPassword := strings.Replace(site.URL, "//", "//ann:sesame@", 1)
	s := startServer(t)
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Do("document.body.style.height = '300vh'; scrollTo(0, 1e4)")
		p.Opens("/no/copy")
		p.Until("$('alert').innerText.startsWith('/no/copy') && $('alert').getBoundingClientRect().top > 0")
		for path, advice := range map[string]string{"/locked": "wants to know who " +
			"you are", "/nothing": "Check the address. "} {
			p.FillsIn(withPassword+path, filepath.Join(t.TempDir(), "copy"))
			p.Sees("--user ann " + site.URL + path)
			p.Clicks("Copy the site")
			p.Sees(advice)
			p.Until("!document.body.innerText.includes('sesame')")
			p.Clicks("New copy")
		}
	})
	if text, _ := os.ReadFile(s.copies.file); strings.Contains(string(text), "sesame") {
		t.Errorf("the list of copies has the password: %s", text)
	}
}

func TestARunThatIsCutOffIsListedAndNotGreen(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{"/": "<a href=a.html>a</a>", "/a.html": "A"})
	reached, release := make(chan struct{}), make(chan struct{})
	site.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/a.html" {
			reached <- struct{}{}
			<-release
		}
		return false
	})
	s, dir := startServer(t), t.TempDir()
	other := startServerWith(t, s.desk.settings) // sees what a kill would leave
	for _, want := range []string{"never finished", "did not finish"} {
		request := strings.NewReader(fmt.Sprintf(`{"url": %q, "folder": %q}`, site.URL, dir))
		answer, err := http.Post(strings.Replace(s.URL(), "/?", "/api/start?", 1), "application/json", request)
		copytest.Must(t, err)
		_ = answer.Body.Close()
		<-reached
		visit(t, other.URL(), &relay{}, func(p person) {
			p.Clicks(site.URL)
			p.Sees(want)
			p.Until("$('verdict').className === 'warn'")
			p.Clicks("New copy")
		})
		release <- struct{}{}
		s.desk.wait()
	}
}

func TestEachStepOfAnUpdateHasAButton(t *testing.T) {
	files := sitetest.Library(1)
	files["/"] = files["/"].(string) + copytest.Head + `<a href=/day?n=1>next</a><p id=out></p>
		<button onclick="text('/list', {method: 'POST', body: 'x'}).then((t) => $('out').textContent = ` +
		`t)">List</button>`
	files["/list"] = "Ketch and yawl"
	files["/day"] = func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html><meta name=robots content=noindex>Nothing happens")
		for n := 0; n < 200 && r.URL.RawQuery == "n=1"; n++ {
			fmt.Fprintf(w, "<a rel=nofollow href=/day?n=1&sort=%d>sort</a>", n)
		}
	}
	site, dir := sitetest.ServeLive(t, files), t.TempDir()
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		opensAll := func() {
			p.Do("for (const list of document.querySelectorAll('#sections details')) list.open = " +
				"true")
		}
		p.FillsIn(site.URL, dir)
		p.Clicks("Copy the site")
		p.Sees("a sample of them brought nothing")
		opensAll()
		p.Until("!$('sections').innerText.includes('--allow-post')")
		p.Clicks("It only reads")
		p.Until("$('finish').checkVisibility() && !$('sections').textContent.includes('It only reads')")
		opensAll()
		p.Clicks("Copy these")
		p.Until("$('finish').checkVisibility() && !$('sections').innerText.includes('a sample of them')")

		for name := range files {
			if strings.HasPrefix(name, "/shelf") || name == "/day" {
				site.Change(sitetest.Files{name: nil})
			}
		}
		p.Clicks("Update")
		p.Sees("The update was held")
		p.Clicks("Accept the changes")
		p.Sees("Gone from the site")
		opensAll()
		p.Clicks("Remove them")
		p.Until("$('finish').checkVisibility() && $('sections').textContent.includes('taken out of the copy')")
		wantFiles(t, dir, map[string]bool{"shelf1/book1.html": false})
		p.Clicks("Undo")
		p.Until("$('finish').checkVisibility() && $('sections').textContent.includes('They stay in the copy')")
		p.Until("$('undo').checkVisibility()") // earlier changes can be undone too
		wantFiles(t, dir, map[string]bool{"shelf1/book1.html": true})
	})
	if site.Counts()["/list"] == 0 {
		t.Error("the POST was never allowed")
	}
}

func TestAFaultIsShownWithItsPictures(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{
			"/": copytest.Head + "<p>Boats and their owners<script>if (innerWidth === 1360 && window.__sk) " +
				"fail()</script>",
		},
	)
	report, via := copytest.Of(t, site.URL, mirror.Options{}), &relay{}
	copytest.WantText(t, "the advice", report.Next, "sitekeep record -o '"+report.Output+"' "+site.URL+"/")
	s := startServer(t)
	visit(t, s.URL(), via, func(p person) {
		p.Opens(report.Output)
		p.Until(
			"$('next').querySelector('.primary')?.textContent === 'Record' && $('sections').querySelector('iframe')",
		)
	})
	if status, _ := via.Statuses.Load("/report/" + s.desk.snapshot().copySecret); status != http.StatusOK {
		t.Errorf("the report came with status %v", status)
	}
}

func TestAnArchiveIsTakenInPlaceOfAnAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "my site.har", `{"log": {"entries": [{"request": {"method": "GET", "url": "http://club.test/"},
		"response": {"status": 200, "content": {"mimeType": "text/html", "text": "Boats"}}}]}}`)
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.FillsIn(`"my site.har"`, "")
		p.Clicks("Copy the site")
		p.Sees("the archive's first page")
	})
	wantContent(t, "my site-copy/index.html", "Boats")
}
