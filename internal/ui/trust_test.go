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
		p.fillsIn(site.URL+"/docs/", first)
		p.clicks("Copy the site")
		p.sees("in the way")
		p.until("$('open').href.endsWith('/docs/index.html')")
		p.clicks("Replace those files")
		p.sees("passed verification")
		p.until("!$('totals').innerText.includes('tried')")

		p.clicks("Export")
		p.sees("is there already")
		wantContent(t, first+".zip", "Mine")
		p.clicks("Replace it")
		p.sees("Exported")
		p.do("$('send').elements.target.value = 'public'")
		p.clicks("Send")
		p.sees("would replace 1 other file, such as docs/index.html")
		wantContent(t, "public/docs/index.html", "Mine")
		wantFiles(t, "public", map[string]bool{"index.html": false})
		p.clicks("Replace")
		p.sees("Sent 2 files")
		wantContent(t, "public/docs/index.html", "Docs")

		p.clicks("New copy")
		p.until("$('form').checkVisibility() && $('form').folder.value === ''")
		p.fillsIn(site.URL+"/blog/", first)
		p.clicks("Copy the site")
		p.sees("holds a copy of " + site.URL + "/docs/")
		p.fillsIn(site.URL+"/blog/", "")
		p.clicks("Copy the site")
		p.sees("passed verification")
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
		p.opens(options.Output)
		p.clicks("Addresses")
		p.marks(site.URL+"/a.html", "Keep remote")
		p.sees("The site no longer has 1 of these")
	})
	visit(t, s.URL(), &relay{}, func(p person) {
		p.clicks("Addresses")
		p.sees("1 change to apply")
		copytest.Must(t, os.Rename(options.Output+"/.sitekeep/lock", options.Output+"/.sitekeep/aside"))
		copytest.Must(t, os.Symlink("aside", options.Output+"/.sitekeep/lock"))
		p.clicks("Apply")
		p.sees("could not be updated")
		copytest.Must(t, os.Remove(options.Output+"/.sitekeep/lock"))
		p.clicks("Addresses")
		p.clicks("Apply")
		p.sees("passed verification")
		wantFiles(t, options.Output, map[string]bool{"a.html": false})
		p.clicks("Addresses")
		p.sees("you marked it")
		p.marks(site.URL+"/a.html", "Keep remote")
		p.clicks("Apply")
		p.sees("passed verification")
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
		p.do("document.body.style.height = '300vh'; scrollTo(0, 1e4)")
		p.opens("/no/copy")
		p.until("$('alert').innerText.startsWith('/no/copy') && $('alert').getBoundingClientRect().top > 0")
		for path, advice := range map[string]string{"/locked": "wants to know who " +
			"you are", "/nothing": "Check the address. "} {
			p.fillsIn(withPassword+path, filepath.Join(t.TempDir(), "copy"))
			p.sees("--user ann " + site.URL + path)
			p.clicks("Copy the site")
			p.sees(advice)
			p.until("!document.body.innerText.includes('sesame')")
			p.clicks("New copy")
		}
	})
	if text, _ := os.ReadFile(s.history.file); strings.Contains(string(text), "sesame") {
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
			p.clicks(site.URL)
			p.sees(want)
			p.until("$('verdict').className === 'warn'")
			p.clicks("New copy")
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
			p.do("for (const list of document.querySelectorAll('#sections details')) list.open = " +
				"true")
		}
		p.fillsIn(site.URL, dir)
		p.clicks("Copy the site")
		p.sees("a sample of them brought nothing")
		opensAll()
		p.until("!$('sections').innerText.includes('--allow-post')")
		p.clicks("It only reads")
		p.until("$('finish').checkVisibility() && !$('sections').textContent.includes('It only reads')")
		opensAll()
		p.clicks("Copy these")
		p.until("$('finish').checkVisibility() && !$('sections').innerText.includes('a sample of them')")

		for name := range files {
			if strings.HasPrefix(name, "/shelf") || name == "/day" {
				site.Change(sitetest.Files{name: nil})
			}
		}
		p.clicks("Update")
		p.sees("The update was held")
		p.clicks("Accept the changes")
		p.sees("Gone from the site")
		opensAll()
		p.clicks("Remove them")
		p.until("$('finish').checkVisibility() && $('sections').textContent.includes('taken out of the copy')")
		wantFiles(t, dir, map[string]bool{"shelf1/book1.html": false})
		p.clicks("Undo")
		p.until("$('finish').checkVisibility() && $('sections').textContent.includes('They stay in the copy')")
		p.until("$('undo').checkVisibility()") // earlier changes can be undone too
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
			"/": copytest.Head + "<p>Boats and their owners<script>if (innerWidth !== 1280) load(7)</script>",
		},
	)
	report, via := copytest.Of(t, site.URL, mirror.Options{}), &relay{}
	copytest.WantText(t, "the advice", report.Next, "sitekeep record -o '"+report.Output+"' "+site.URL+"/")
	s := startServer(t)
	visit(t, s.URL(), via, func(p person) {
		p.opens(report.Output)
		p.until(
			"$('next').querySelector('.primary')?.textContent === 'Record' && $('sections').querySelector('iframe')",
		)
	})
	if status, _ := via.statuses.Load("/report/" + s.desk.snapshot().copySecret); status != http.StatusOK {
		t.Errorf("the report came with status %v", status)
	}
}

func TestAnArchiveIsTakenInPlaceOfAnAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "my site.har", `{"log": {"entries": [{"request": {"method": "GET", "url": "http://club.test/"},
		"response": {"status": 200, "content": {"mimeType": "text/html", "text": "Boats"}}}]}}`)
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.fillsIn(`"my site.har"`, "")
		p.clicks("Copy the site")
		p.sees("first page")
	})
	wantContent(t, "my site-copy/index.html", "Boats")
}
