package search_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func blog(form string) sitetest.Files {
	page := func(title, text string) string {
		return `<meta charset=utf-8><title>` + title + `</title><nav>Everywhere <a href=/a>A</a><a href=/b>B</a>` +
			`<a href=/c>C</a>` +
			`<a href=/d>D</a></nav>` + form + "<p>" + text
	}
	return sitetest.Files{
		"/": page(
			"Home",
			`<iframe name=f></iframe><form id=comment method=post action=/say target=f><textarea name=t></textarea>`+
				`</form>`,
		),
		"/a": page("Weirs", "Locks, locks and more locks stand beside the Écluse."),
		"/b": page("Locks", "They lift boats &lt;img src=x onerror=alert(1)&gt;."),
		"/c": page("運河", "東京都の水門について"),
		"/d": page("Шлюзы", "ВОДА поднимает лодки"),
	}
}

func TestTheSitesOwnBoxSearchesTheCopy(t *testing.T) {
	site := sitetest.Serve(
		t,
		blog(`<form id=box action=/ target=f><input type=hidden name=in value=all><input name=was></form>`),
	)
	result := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	if result.Search == nil || result.Search.Pages != 5 {
		t.Fatalf("the search is %+v", result.Search)
	}
	copytest.WantListed(t, "what needs the server", result.Of(report.LiveOnly), site.URL+"/say")
	reader := sitetest.NewReader(t)
	const titles = `[...document.querySelectorAll('li a')].map((a) => a.textContent)`
	for query, want := range map[string]string{
		"lock": "Locks,Weirs", "ECLUSE locks": "Weirs", "京都": "運河", "門": "運河", "京水": "", "вода": "Шлюзы",
		"everywhere": "", "(*": "",
	} {
		reader.Check(t, sitetest.FromDisk, result.Output, search.ResultsPath+"?q="+url.QueryEscape(query),
			sitetest.Check{Name: "results", Get: titles, Want: want})
	}
	reader.Check(t, sitetest.FromDisk, result.Output, search.ResultsPath+"?q=boats", sitetest.Check{
		Name: "snippet", Get: `document.querySelector('li p').innerHTML`,
		Want: "They lift <mark>boats</mark> &lt;img src=x onerror=alert(1)&gt;.",
	})
	reader.Check(t, sitetest.FromHost, result.Output, "index.html",
		sitetest.Check{Name: "a link that is no search", Do: `document.links[0].href = '/?highlight=lift'`,
			Get: `document.links[0].matches('[href*=highlight]') && !document.links[0].getAttributeNode('href')` +
				`.nodeValue.includes('search.htm')`, Want: "true"},
		sitetest.Check{Name: "box", Do: `box.was.value = 'lift'; box.submit()`,
			Get: `f.document.querySelector('li a').textContent`, Want: "Locks"},
		sitetest.Check{Name: "other form", Do: `comment.submit()`,
			Get: `f.document.getElementById('sitekeep-live').href`, Want: site.URL + "/say"})
}

func TestWhichCopiesGetASearch(t *testing.T) {
	for _, c := range []struct {
		form, flag string
		want       bool
	}{
		{`<form action=/find.php><input name=q></form>`, "", true},
		{`<form action=/find.php><input name=q></form>`, "never", false},
		{`<form method=post action=/f class=searchbox><input name=k></form>`, "", true},
		{`<form action="https://engine.test/"><input name=q><input type=hidden name=site value=127.0.0.1>` +
			`</form>`, "", true},
		{`<form method=post action=/join><input name=who></form>`, "", false},
		{`<form action=/in><input name=who><input type=password name=p></form>`, "", false},
		{`<form action=/own.html><input name=q></form><a href=/own.html>Search</a>`, "", false},
		{"", "", false},
		{"", "always", true},
	} {
		files := blog(c.form)
		files["/own.html"] = func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<script>document.write(location.search)</script>")
		}
		options := mirror.Options{Browser: copytest.NoBrowser, Copy: mirror.Copy{Search: c.flag}}
		result := copytest.Of(t, sitetest.Serve(t, files).URL, options)
		if (result.Search != nil) != c.want {
			t.Errorf("with %s and --search %q, the search is %+v", c.form, c.flag, result.Search)
		}
	}
}
