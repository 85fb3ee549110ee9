package mirror_test

import (
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestAFormerHostIsSuggestedAndNeverAsked(t *testing.T) {
	old := sitetest.Serve(t, sitetest.Files{})
	files := sitetest.Files{"/a": "Ash", "/b": "Beech", "/c": "Cedar", "/only": "Oak", "/data.txt": "sap"}
	site := sitetest.Serve(t, files)
	secure := strings.Replace(site.URL, "http:", "https:", 1)
	home := `<a id=secure href="` + secure + `/a">Secure</a><a id=only href="` + old.URL + `/only">Only</a>`
	for _, path := range []string{"/a", "/b", "/c"} {
		home += `<a href="` + path + `">New ` + path + `</a><a href="` + old.URL + path + `">Old ` + path + `</a>`
	}
	files["/"] = home + `<p id=out></p><script>fetch('` + old.URL + `/da' + 'ta.t' + 'xt').then((r) => r.text())
		.then((text) => { out.textContent = text })</script>`

	plain := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	copytest.WantText(t, "the summary", copytest.Troubles(plain), "--same-site "+old.Listener.Addr().String())
	copytest.WantCounts(t, site, 1, "/a")

	var options mirror.Options
	options.Scope.SameSite = []string{old.URL}
	result := copytest.Of(t, site.URL, options)
	copytest.WantCounts(t, site, 2, "/a", "/b")
	if asked := old.Requests(); len(asked) > 0 {
		t.Errorf("the former host was asked for %q", asked)
	}
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, result.Output, "index.html",
		sitetest.Check{Name: "script", Get: `out.textContent`, Want: "sap"})
	copytest.WantText(t, "the start page", sitetest.Tree(t, result.Output)["index.html"], `"only.html"`, `"a.html"`)
}

func TestFilesOnTheSitesFileHostAreCopied(t *testing.T) {
	own := sitetest.Serve(t, sitetest.Files{"/menu.pdf": "Soup", "/tour.html": "Tour"})
	shared := sitetest.Serve(t, sitetest.Files{"/lib.js": "", "/manual.pdf": "Manual"})
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<script src="` + shared.URL + `/lib.js"></script><a href="` + shared.URL + `/manual.pdf">Manual</a>
			<a href="` + own.URL + `/menu.pdf">Menu</a><a href="` + own.URL + `/tour.html">Tour</a>` +
			`<a href=/later>Later</a>`,
		"/later": `<img src="` + own.URL + `/pics/9.png">`,
	})
	result := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	copytest.WantCounts(t, own, 1, "/menu.pdf")
	copytest.WantCounts(t, own, 0, "/tour.html")
	copytest.WantCounts(t, shared, 0, "/manual.pdf")
	home := sitetest.Tree(t, result.Output)["index.html"]
	if strings.Contains(home, ` href="`+own.URL+"/menu.pdf") {
		t.Errorf("the link to the menu is still live:\n%s", home)
	}
}

func TestBarredLinksPreviewsAndSearchResults(t *testing.T) {
	article := "<title>Weirs</title><p>Eels " + strings.Repeat("water runs on ", 3000) + "past the sluice."
	site := sitetest.Serve(t, sitetest.Files{
		"/robots.txt": "User-agent: *\nDisallow: /private",
		"/": `<meta property=og:image content=/pics/7.png><iframe name=f></iframe>
			<a id=barred href=/private target=f>Private</a><a href=/weirs/edit>Edit</a>
			<a href=/weirs>Weirs</a><form action=/find><input name=words><input name=tags><button>Search</button>` +
			`</form>`,
		"/weirs":      article,
		"/weirs/edit": "<title>Editing eels and sluice</title><p>Eels eels sluice sluice",
	})
	result := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	tree := sitetest.Tree(t, result.Output)
	copytest.WantText(t, "the start page", tree["index.html"], search.AbsentPath+"#robots=")
	if tree["pics/7.png"] == "" {
		t.Error("the picture for previews is not in the copy")
	}
	reader := sitetest.NewReader(t)
	reader.Check(t, sitetest.FromHost, result.Output, "index.html", sitetest.Check{
		Name: "reason", Do: `barred.click()`, Get: `f.document.body.innerText.includes('robots.txt')`, Want: "true",
	})
	reader.Check(
		t,
		sitetest.FromDisk,
		result.Output,
		search.ResultsPath+"?q=sluice+eels",
		sitetest.Check{Name: "first", Get: `document.querySelector('li a').textContent`, Want: "Weirs"},
		sitetest.Check{
			Name: "words",
			Get:  `[...document.querySelectorAll('li:first-child mark')].map((m) => m.textContent)`,
			Want: "Eels,sluice",
		},
	)
}
