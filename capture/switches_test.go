package capture_test

import (
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

const chapters = 30

// serveAll serves a site whose every page comes from one function.
func serveAll(t *testing.T, answer http.HandlerFunc) *sitetest.Live {
	site := sitetest.ServeLive(t, sitetest.Files{})
	site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, ".txt") || strings.HasSuffix(r.URL.Path, ".xml") {
			return false
		}
		w.Header().Set("Content-Type", "text/html")
		answer(w, r)
		return true
	})
	return site
}

func cookieOf(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func filesWith(t *testing.T, dir, text string) (count int) {
	for name, content := range sitetest.Tree(t, dir) {
		if !strings.HasPrefix(name, "_offline/") && strings.Contains(content, text) {
			count++
		}
	}
	return count
}

// switchingBook has chapters behind a wall, and three kinds of link that make them German. The seed places the links.
func switchingBook(seed uint64) http.HandlerFunc {
	var german, agreed sync.Map
	return func(w http.ResponseWriter, r *http.Request) {
		id := cookieOf(r, "id")
		if id == "" {
			id = cryptorand.Text()
			http.SetCookie(w, &http.Cookie{Name: "id", Value: id, Path: "/"})
		}
		var n int
		_, _ = fmt.Sscanf(r.URL.Path, "/chapter/%d", &n)
		_, isGerman := german.Load(id)
		_, hasAgreed := agreed.Load(id)
		switch path := r.URL.Path; {
		case path == "/agree":
			agreed.Store(id, true)
			http.Redirect(w, r, "/chapter/0", http.StatusFound)
		case !hasAgreed:
			fmt.Fprint(w, `<a href=/agree>Come in</a>`)
		case strings.HasPrefix(path, "/session/"):
			german.Store(id, true)
			time.Sleep(20 * time.Millisecond) // other pages are answered meanwhile
			http.Redirect(w, r, r.Referer(), http.StatusFound)
		case strings.HasPrefix(path, "/cookie/"):
			http.SetCookie(w, &http.Cookie{Name: "lang", Value: "de", Path: "/"})
			http.Redirect(w, r, r.Referer(), http.StatusFound)
		case strings.HasPrefix(path, "/page/"):
			http.SetCookie(w, &http.Cookie{Name: "lang", Value: "de", Path: "/"})
			fmt.Fprint(w, "Gespeichert")
		case isGerman || cookieOf(r, "lang") == "de":
			fmt.Fprint(w, `<h1>Kapitel</h1>`)
		default:
			kind := []string{"session", "cookie", "page"}[rand.New(rand.NewPCG(seed, uint64(n))).IntN(3)]
			fmt.Fprintf(w, `<h1>Chapter %d</h1><a href=/%s/%[1]d>Deutsch</a>`, n, kind)
			for next := 3*n + 1; next <= 3*n+3 && next < chapters; next++ {
				fmt.Fprintf(w, ` <a href=/chapter/%d>Part %[1]d</a>`, next)
			}
		}
	}
}

func TestLinksDoNotChangeWhatOtherPagesShow(t *testing.T) {
	for seed := range uint64(4) {
		site := serveAll(t, switchingBook(seed))
		r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
		english, german := filesWith(t, r.Output, "<h1>Chapter"), filesWith(t, r.Output, "Kapitel")
		if english != chapters || german > 0 {
			t.Errorf("seed %d: %d of %d chapters are English, and %d German", seed, english, chapters, german)
		}
	}
}

func TestALongerListIsNoWayThroughAWall(t *testing.T) {
	var long sync.Map
	site := serveAll(t, func(w http.ResponseWriter, r *http.Request) {
		id := cookieOf(r, "id")
		if id == "" {
			id = cryptorand.Text()
			http.SetCookie(w, &http.Cookie{Name: "id", Value: id, Path: "/"})
		}
		if r.URL.Path == "/per-page" {
			long.Store(id, true)
			http.Redirect(w, r, "/", http.StatusFound)
			return
		}
		var page int
		_, _ = fmt.Sscanf(r.URL.Path, "/page/%d", &page)
		size := 5
		if _, isLong := long.Load(id); isLong {
			size = chapters
		}
		fmt.Fprint(w, `<a href=/per-page>All on one page</a>`)
		for n := page * size; n < min((page+1)*size, chapters); n++ {
			fmt.Fprintf(w, `<p id=n%d><a href=#n%[1]d>Note %[1]d</a>`, n)
		}
		if (page+1)*size < chapters {
			fmt.Fprintf(w, `<a href=/page/%d>Older</a>`, page+1)
		}
	})
	r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	if got := filesWith(t, r.Output, "<p id=n"); got != chapters/5 {
		t.Errorf("%d pages have notes", got)
	}
}

func TestSwitchOfASignedInSessionIsAFinding(t *testing.T) {
	var german sync.Map
	site := serveAll(t, func(w http.ResponseWriter, r *http.Request) {
		_, isGerman := german.Load(cookieOf(r, "id"))
		switch {
		case r.URL.Path == "/de":
			german.Store(cookieOf(r, "id"), true)
			http.Redirect(w, r, "/", http.StatusFound)
		case isGerman:
			fmt.Fprint(w, `Willkommen <a href=/de>Deutsch</a>`)
		default:
			fmt.Fprint(w, `Welcome <a href=/de>Deutsch</a>`)
		}
	})
	network := mirror.Network{Header: http.Header{"Cookie": {"id=k7q2m9x4w8z1p5t3"}}}
	r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser, Network: network})
	copytest.WantListed(t, "switched", r.Of(report.Switched), site.URL+"/de")
}

func TestForumWithSessionIDsIsCopiedOnce(t *testing.T) {
	constant := cryptorand.Text()
	for name, idOf := range map[string]func(http.ResponseWriter) string{
		"a cookie's": func(w http.ResponseWriter) string {
			http.SetCookie(w, &http.Cookie{Name: "forum_sid", Value: constant})
			return constant
		},
		"new in each answer": func(http.ResponseWriter) string { return cryptorand.Text() },
	} {
		site := serveAll(t, func(w http.ResponseWriter, r *http.Request) {
			id := idOf(w)
			fmt.Fprintf(w, `<h1>Topic %s</h1><a href="/?sid=%s">Home</a>`, r.URL.Query().Get("t"), id)
			for n := range 10 {
				fmt.Fprintf(w, ` <a href="/topic?t=%d&amp;sid=%s">Thread %[1]d</a>`, n, id)
			}
		})
		r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
		copytest.WantVerdict(t, r, report.Complete)
		pages, lost := filesWith(t, r.Output, "<h1>Topic"), filesWith(t, r.Output, "sid=")
		if pages != 11 || lost > 0 {
			t.Errorf("%s: %d pages of 11, and %d with links that lead out of the copy", name, pages, lost)
		}
	}
}
