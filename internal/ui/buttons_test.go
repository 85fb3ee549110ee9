package ui

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

const prose = "The harbour is open from dawn to dusk, and the master is in his office by the slip on all days but " +
	"Sunday."

func TestHistoryAndHeadlines(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{
		"/": "<a href=a.html>a</a> <a href=b.html>b</a> <a href=c.html>c</a>", "/a.html": "<p>" + prose + " Ten coins.",
		"/b.html": "B", "/c.html": "C",
	})
	dir := t.TempDir()
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.FillsIn(site.URL, dir)
		p.Clicks("Copy the site")
		p.Clicks("Update")
		p.Do("$('stop').dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true}))")
		p.Sees("Nothing has changed on the site.")

		site.Change(sitetest.Files{"/": "<a href=a.html>a</a> <a href=c.html>c</a>", "/a.html": "<p>" + prose +
			" Two coins."})
		p.Clicks("Update")
		p.Sees("It takes back the update of")
		p.Do("$('versions').open = true; $('version-list').querySelector('details').open = true")
		p.Sees("Two coins.")
		p.Clicks("Addresses")
		p.Sees("Gone from the site")
		p.Sees("Start page, always copied")
		p.Clicks("Overview")

		site.Change(sitetest.Files{"/c.html": nil})
		before := site.Counts()["/"]
		p.Do("for (const list of document.querySelectorAll('#sections details')) list.open = true")
		p.Clicks("Remove them")
		p.Sees("The files that had gone are removed.")
		wantFiles(t, dir, map[string]bool{"b.html": false, "c.html": true})
		if site.Counts()["/"] != before {
			t.Error("removing files asked the site")
		}
		p.Clicks("Undo")
		p.Sees("The change is undone.")
		p.Do("[...$('version-list').querySelectorAll('button')].pop().click()")
		p.Sees("That version is back.")
		wantContent(t, filepath.Join(dir, "a.html"), "Ten coins")

		site.Change(sitetest.Files{"/a.html": "<p>Down for maintenance", "/c.html": "C"})
		p.Clicks("Update")
		p.Sees("It now gives")
		p.Until("$('sections').innerText.includes('harbour is open') && !$('next').innerText.includes('Sign in')")
	})
}

func TestTryingAgainDoesWhatFailedAndNoMore(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{
		"/": "<a href=a.html>a</a> <a href=b.html>b</a>", "/a.html": "A",
		"/b.html": sitetest.Status(http.StatusRequestTimeout),
	})
	dir := t.TempDir()
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.FillsIn(site.URL, dir)
		p.Clicks("Copy the site")
		p.Sees("Trying again fetches only those")
		site.Change(sitetest.Files{"/b.html": "B"})
		p.Clicks("Try again")
		p.Sees("passed verification")
		if n := site.Counts()["/a.html"]; n != 1 {
			t.Errorf("a good page was asked for %d times", n)
		}

		site.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "7200")(w, nil)
			return true
		})
		p.Clicks("Addresses")
		p.Marks(site.URL+"/a.html", "Keep remote")
		p.Clicks("Apply")
		p.Sees("could not be updated")
		site.Intercept(nil)
		p.Clicks("Try again")
		p.Sees("Your marks are applied.")
	})
	wantFiles(t, dir, map[string]bool{"a.html": false, "b.html": true})
}

func newDesk(t *testing.T) *desk {
	return &desk{lifetime: t.Context(), copies: copyList{filepath.Join(t.TempDir(), "copies.json")}}
}

func TestTheFormKeepsAnEarlierCopysOptionsAndName(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<a href=1.html>1</a>", "/1.html": "<a href=2.html>2</a>",
		"/2.html": "2"})
	s, dir := newDesk(t), t.TempDir()
	must := finished(t, s)
	must(s.start(t.Context(), form{URL: site.URL, Folder: dir, Depth: "1"}))
	must(s.start(t.Context(), form{URL: site.URL, Folder: dir}))
	wantFiles(t, dir, map[string]bool{"1.html": true, "2.html": false})
	_, err := s.start(t.Context(), form{URL: site.URL + "/typo", Folder: dir, Confirmed: true})
	s.running.Wait()
	urls := s.options.URLs
	if err != nil || s.err == nil || len(urls) != 1 || s.copies.list()[0].URL != site.URL+"/" {
		t.Errorf("a mistyped address gave %v and %v, and left %v", err, s.err, urls)
	}
}

func TestAnswersCoverWhatTheySay(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/":       "<a href=/latest>latest</a> <a href=/may.html>May</a> <a href=/blog>blog</a>",
		"/latest": sitetest.Redirect("/may.html"), "/may.html": "May", "/blog": "<a href=/blog/1.html>1</a>",
		"/blog/1.html": "<a href=/other.html>other</a>", "/other.html": "Other",
	})
	// Nobody is asked about May once the accepted redirect has brought it.
	dir, wasRefused := t.TempDir(), false
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		p.FillsIn(site.URL, dir)
		p.Do("$('form').ask.checked = true")
		p.Clicks("Copy the site")
		p.Until("$('question').checkVisibility()")
		p.Clicks("Addresses")
		p.Sees("A question is waiting")
		p.Clicks("Overview")
		answers := map[string]string{"/latest": "Copy", "/blog": "Copy", "/may.html": "Keep remote",
			"/other.html": "Keep remote"}
		for asked := ""; ; {
			const question = "$('question').checkVisibility() ? $('question-url').textContent : ''"
			p.Until(fmt.Sprintf("$('finish').checkVisibility() || ![%q, ''].includes(%s)", asked, question))
			p.Reads(question, &asked)
			if asked == "" {
				break
			}
			wasRefused = wasRefused || asked == site.URL+"/may.html"
			if asked == site.URL+"/blog" {
				p.Sees("The same for all in /blog/")
				p.Do("$('question').same.value = 'folder'")
			}
			p.Answers(answers[strings.TrimPrefix(asked, site.URL)])
		}
		p.Sees("passed verification")
	})
	wantFiles(t, dir, map[string]bool{"blog/1.html": true, "other.html": false, "may.html": !wasRefused})
}

func TestAFolderOfPagesIsExportedAgainAndSeenInAnotherTab(t *testing.T) {
	t.Chdir(t.TempDir())
	s, copied := startServer(t), copytest.Of(t, sitetest.Serve(t, sitetest.Files{"/": "Boats"}).URL, mirror.Options{})
	exports := func(p person, folder string) {
		p.Until("$('export').checkVisibility()")
		p.Do("$('export').format.value = 'text'; $('export').output.value = %q", folder)
		p.Clicks("Export")
	}
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Opens(copied.Output)
		exports(p, "pages")
	})
	visit(t, s.URL(), &relay{}, func(p person) {
		p.Sees("Exported 1 page")
		write(t, "mine/notes.txt", "Mine")
		exports(p, "mine")
		p.Sees("holds other files: name a new folder")
		exports(p, "pages")
		p.Sees("Exported 1 page")
	})
}

func TestWhatCannotBeFoundIsNamed(t *testing.T) {
	system := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("there is no name server in this test")
	}}
	t.Cleanup(func() { net.DefaultResolver = system })
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		for typed, want := range map[string]string{
			"http://nowhere.invalid/": "found no address for nowhere.invalid", "/no/such/crawl.warc": "no such file",
		} {
			p.FillsIn(typed, filepath.Join(t.TempDir(), "copy"))
			p.Clicks("Copy the site")
			p.Sees(want)
			p.Clicks("New copy")
		}
	})
}

func TestAnArchiveHasOneFolderAndNoBrowsing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "site.har", `{"log": {"entries": [{"request": {"method": "GET", "url": "http://club.test/"},
		"response": {"status": 200, "content": {"mimeType": "text/html", "text": "Boats"}}}]}}`)
	visit(t, startServer(t).URL(), &relay{}, func(p person) {
		for range 2 {
			p.FillsIn("site.har", "")
			p.Clicks("Copy the site")
			p.Sees("passed verification")
			p.Until("$('record').hidden && $('sign-in').hidden")
			p.Clicks("New copy")
		}
	})
	if _, err := os.Stat("site-copy-2"); err == nil {
		t.Error("the same archive got a second folder")
	}
}

func TestAHiddenPasswordFieldMakesNoWall(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<form id=f><input name=user><input type=password></form><p>Your boats</p><script>f.hidden = ` +
			`true</script>`,
	})
	if r := copytest.Of(t, site.URL, mirror.Options{}); !r.Verdict.Passed() {
		t.Error(copytest.Troubles(r))
	}
}
