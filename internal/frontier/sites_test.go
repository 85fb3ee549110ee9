package frontier_test

// Whole copies of sites that a server makes, without a browser.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// word returns a different word for each number.
func word(n int) string {
	return "w" + strings.Map(func(digit rune) rune { return 'a' + digit - '0' }, strconv.Itoa(n))
}

func made(page func(q url.Values, path string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, page(r.URL.Query(), r.URL.Path))
	}
}

func links(n int, link func(i int) (address, label string)) (html string) {
	for i := range n {
		address, label := link(i)
		html += fmt.Sprintf(`<p><a href="%s">%s</a>`, address, label)
	}
	return html
}

func number(q url.Values, name string) int {
	n, _ := strconv.Atoi(q.Get(name))
	return n
}

// wiki has 60 articles, each with views that differ from it only in the value of one parameter.
func wiki(q url.Values, _ string) string {
	n := number(q, "id")
	view := func(do string) string { return fmt.Sprintf(`<a href="/?do=%s&id=%d">%[1]s</a> `, do, n) }
	tools := view("edit") + view("history") + view("print")
	switch q.Get("do") {
	case "":
		return links(60, func(i int) (string, string) { return fmt.Sprint("/?do=show&id=", i), "Read on" })
	case "show":
		return tools + "<h1>Kept " + word(n) + "</h1>"
	case "edit":
		return tools + "Editing " + word(n) + "<textarea>[[" + word(n+1000) + "]]</textarea>"
	case "history":
		return tools + links(
			9,
			func(i int) (string, string) { return fmt.Sprintf("/?do=diff&id=%d&rev=%d", n, i), "diff" },
		)
	}
	return tools + word(n)
}

// shop has 90 products, and filters that can be combined in the path in any order.
func shop(_ url.Values, path string) string {
	if n, isItem := strings.CutPrefix(path, "/item/"); isItem {
		return "<h1>Kept " + n + "</h1>"
	}
	return "<h1>Showing " + path + "</h1>" +
		links(12, func(i int) (string, string) { return fmt.Sprintf("%sf%d/", path, i), fmt.Sprint("Filter ", i) }) +
		links(90, func(i int) (string, string) { return fmt.Sprint("/item/", i), "" })
}

// calendar has one event, a year and a half back.
func calendar(q url.Values, _ string) string {
	n := number(q, "m")
	page := fmt.Sprintf(
		`<h1>%d-%d</h1><a href="?m=%d">Earlier</a><a href="?m=%d">Later</a>`,
		(24300+n)/12,
		(24300+n)%12,
		n-1,
		n+1,
	)
	if n == -18 {
		page += "Kept regatta"
	}
	return page
}

// catalogue has 600 records that differ only in a number, behind links that all say the same.
func catalogue(q url.Values, _ string) string {
	if q.Has("id") {
		return fmt.Sprintf("<h1>Kept</h1><p>Weight %d g", 7*number(q, "id"))
	}
	at := number(q, "from")
	list := links(20, func(i int) (string, string) { return fmt.Sprint("/?id=", at+i), "Details" })
	if at+20 < 600 {
		list += fmt.Sprintf(`<a href="/?from=%d">Next</a>`, at+20)
	}
	return list
}

// tree has 700 pages that differ only in their numbers, the first one too, and each leads to three more.
func tree(_ url.Values, path string) string {
	n, _ := strconv.Atoi(strings.TrimPrefix(path, "/plate/"))
	return fmt.Sprintf("<h1>Kept plate %d</h1>", n) + links(min(3, 699-3*n), func(i int) (string, string) {
		return fmt.Sprint("/plate/", 3*n+i+1), fmt.Sprint("Plate ", 3*n+i+1)
	})
}

// pager has no last page, and nothing on any but the first.
func pager(_ url.Values, path string) string {
	n, _ := strconv.Atoi(strings.TrimPrefix(path, "/page/"))
	page := fmt.Sprintf(`<h1>Page %d</h1><a href="/page/%d">Next</a>`, n, n+1)
	if n == 0 {
		page += "Kept news"
	}
	return page
}

// jumpingPager is a pager that also leads 10 and 100 pages on.
func jumpingPager(q url.Values, path string) string {
	n, _ := strconv.Atoi(strings.TrimPrefix(path, "/page/"))
	return pager(q, path) + fmt.Sprintf(`<a href="/page/%d">+10</a> <a href="/page/%d">+100</a>`, n+10, n+100)
}

func softNotFound(_ url.Values, path string) string {
	if path == "/" {
		return `Kept <a href="gone/">Old page</a>`
	}
	return `Sorry. <a href="help/">Help</a> <a href="shop/">Shop</a> <a href="news/">News</a>`
}

func serve(t *testing.T, handler http.Handler) *sitetest.Live {
	site := sitetest.ServeLive(t, sitetest.Files{})
	site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/robots.txt" || r.URL.Path == "/sitemap.xml" {
			return false
		}
		handler.ServeHTTP(w, r)
		return true
	})
	return site
}

func copyOf(
	t *testing.T,
	address string,
	options mirror.Options,
) (result *mirror.Report, tree map[string]string, kept int) {
	options.Browser = copytest.NoBrowser
	result = copytest.Of(t, address, options)
	tree = sitetest.Tree(t, result.Output)
	for _, content := range tree {
		kept += min(1, strings.Count(content, "Kept"))
	}
	return result, tree, kept
}

func TestContentIsWholeAndJunkIsCut(t *testing.T) {
	for name, c := range map[string]struct {
		page            func(url.Values, string) string
		kept, mostPages int
		cut             string
	}{
		"wiki":      {wiki, 60, 200, "/?do&id"},
		"shop":      {shop, 90, 400, "/*"},
		"calendar":  {calendar, 1, 150, "/?m"},
		"catalogue": {catalogue, 600, 630, ""},
		"tree":      {tree, 700, 700, ""},
		"pager":     {pager, 1, 120, "/page/*"},
		"jumps":     {jumpingPager, 1, 120, "/page/*"},
		"soft 404":  {softNotFound, 1, 120, "/gone/*"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _, kept := copyOf(t, serve(t, made(c.page)).URL, mirror.Options{MaxPages: 2000})
			copytest.WantVerdict(t, result, report.Complete)
			if kept != c.kept || result.Pages > c.mostPages {
				t.Errorf("kept %d in %d pages, want %d in at most %d", kept, result.Pages, c.kept, c.mostPages)
			}
			isNamed := slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
				return f.Kind == report.Cut && f.Subject == c.cut
			})
			if isNamed != (c.cut != "") || c.cut == "" && result.Of(report.Cut).Count > 0 {
				t.Errorf("found %v, want %q cut", result.Findings, c.cut)
			}
		})
	}
}

func TestTheTreeDoesNotDependOnTimingOrStops(t *testing.T) {
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(rand.N(3 * time.Millisecond))
		made(wiki)(w, r)
	}))
	_, want, _ := copyOf(t, site.URL, mirror.Options{Network: mirror.Network{Parallel: 1}})
	result, _, kept := copyOf(t, site.URL, mirror.Options{MaxPages: 40})
	if kept < 30 {
		t.Errorf("a run of 40 pages has only %d articles", kept)
	}
	for result.Stopped != "" {
		var err error
		again := mirror.Options{URLs: result.URLs, Output: result.Output, Browser: copytest.NoBrowser, MaxPages: 25}
		result, err = mirror.Run(t.Context(), again)
		copytest.Must(t, err)
	}
	if got := sitetest.Tree(t, result.Output); !maps.Equal(got, want) {
		t.Errorf("the resumed copy has %q, want %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

func TestACutIsExplainedAndCanBeTakenBack(t *testing.T) {
	site := serve(t, made(wiki))
	result, tree, _ := copyOf(t, site.URL, mirror.Options{})
	copytest.WantText(t, "an article", tree["index@do=show&id=59.html"], "_offline/absent.htm#page=http")
	chain, err := mirror.Why(result.Output, site.URL+"/?do=edit&id=59")
	copytest.Must(t, err)
	copytest.WantText(t, "why", chain[0].Reason, "--keep-shape '/?do&id'")

	_, tree, _ = copyOf(t, site.URL, mirror.Options{Scope: crawl.Scope{KeepShapes: []string{"/?do&id"}}})
	if tree["index@do=edit&id=59.html"] == "" || tree["index@do=diff&id=59&rev=8.html"] != "" {
		t.Error("--keep-shape did not take back just its own shape")
	}
}

func TestAnUpdatePrunesNothingForBeingJunk(t *testing.T) {
	site := serve(t, made(wiki))
	whole, want, _ := copyOf(t, site.URL, mirror.Options{Scope: crawl.Scope{NoCut: true}})
	result, err := mirror.Run(
		t.Context(),
		mirror.Options{URLs: whole.URLs, Output: whole.Output, Browser: copytest.NoBrowser, Prune: true},
	)
	copytest.Must(t, err)
	if got := sitetest.Tree(t, result.Output); whole.Pages != 781 || !maps.Equal(got, want) {
		t.Errorf("%d pages became %d", whole.Pages, result.Pages)
	}
}

func TestOnlyParametersThatChangeNothingAreDropped(t *testing.T) {
	site := serve(t, made(func(q url.Values, path string) string {
		if n, err := strconv.Atoi(strings.TrimPrefix(path, "/item/")); err == nil {
			return fmt.Sprintf(`<link rel=canonical href=%s><h1>%s</h1>Kept for %d coins <a href="%[1]s?size=9">L</a>`+
				`<a href="/item/%[4]d?utm=%[5]d">Also</a>`, path, word(n), 500+20*n+number(q, "size"), (n+1)%30, n)
		}
		return `<a href="/list?a=1&b=2">List</a><a href="/list?b=2&a=1">List</a>` +
			links(30, func(i int) (string, string) { return fmt.Sprint("/item/", i), word(i) })
	}))
	result, tree, _ := copyOf(t, site.URL, mirror.Options{})
	for n := range 30 {
		copytest.WantText(t, "a size", tree[fmt.Sprintf("item/%d@size=9.html", n)], fmt.Sprint(509+20*n, " coins"))
		page := tree[fmt.Sprintf("item/%d.html", n)]
		if strings.Contains(page, "absent") || strings.Contains(page, site.URL) {
			t.Errorf("a link leads out of the copy: %s", page)
		}
	}
	if merged := result.Of(report.Merged).Count; merged < 15 || site.Counts()["/list"] != 1 {
		t.Errorf("%d links were joined to saved pages, after %v", merged, site.Counts())
	}
}

func TestAStartAtAWikisPageCopiesTheWiki(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/wiki/Home":     `<a href="Locks">Locks</a><a href="/shop">Shop</a><a href="README">Notes</a>`,
		"/wiki/Locks":    "Kept",
		"/shop":          "Kept",
		"/wiki/README":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Plain text") },
		"/docs/v2":       `<a href="v2/intro">Intro</a><a href="v1">Older</a>`,
		"/docs/v2/intro": "Kept",
		"/docs/v1":       "Kept",
	})
	for _, start := range []string{"/docs/v2", "/wiki/Home"} {
		_, tree, kept := copyOf(t, site.URL+start, mirror.Options{})
		if kept != 1 || (start == "/wiki/Home") != (tree["wiki/README"] != "") {
			t.Errorf("from %s, the copy has %q", start, slices.Sorted(maps.Keys(tree)))
		}
	}
}

func TestALanguageLinkDoesNotChangeLaterPages(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<a href="/lang?to=de">Deutsch</a><a href="/a">On</a>`, "/a": `<a href="/b">Further</a>`,
		"/lang": sitetest.Status(http.StatusOK, "Set-Cookie", "language=de"),
		"/b":    func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<p>Cookies: ", len(r.Cookies())) },
	})
	_, tree, _ := copyOf(t, site.URL, mirror.Options{})
	copytest.WantText(t, "the last page", tree["b.html"], "Cookies: 0")
}

func TestAStartAtAListCopiesItsRows(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/list":     `<!doctype html><a href="?page=2">More</a><a href="/record/1">First</a>`,
		"/record/1": "<!doctype html>Kept",
	})
	if _, _, kept := copyOf(t, site.URL+"/list", mirror.Options{}); kept != 1 {
		t.Errorf("the copy has %d records", kept)
	}
}

func TestOnePageForEveryAddressComesToAnEnd(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{})
	site.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, `<!doctype html><a href="help/">Help</a><a href="shop/">Shop</a><img src="img/logo.gif">`)
		return true
	})
	copyOf(t, site.URL, mirror.Options{})
	if asked := len(site.Counts()); asked > 500 {
		t.Errorf("%d addresses were asked for", asked)
	}
}
