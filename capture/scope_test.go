package capture_test

import (
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestDefaultScope(t *testing.T) {
	other := sitetest.Serve(t, sitetest.Files{"/": "elsewhere"})
	site := sitetest.Serve(t, sitetest.Files{
		"/guide": `<link rel=stylesheet href=/look.css><iframe src=/banner.html></iframe>` +
			`<img src="` + other.URL + `/pics/3.png">
			<a href=/guide/a.html>a</a> <a href="/guide/%61.html#part">a again</a> <a href=/guidebook.html>beside</a>
			<a href="` + other.URL + `/">other</a> <form action=/guide/send></form> <form action=/guide/a.html></form>`,
		"/guide/a.html":   `<a href=../guide>up</a> <a href="../?q=1#top">home</a>`,
		"/look.css":       `p { background: url(/pics/2.png) }`,
		"/banner.html":    "banner",
		"/guidebook.html": "outside",
	})
	r := copytest.Of(t, site.URL+"/guide", mirror.Options{Browser: copytest.NoBrowser})
	copytest.WantVerdict(t, r, report.Complete)
	copytest.WantCounts(t, site, 1, "/guide", "/guide/a.html", "/look.css", "/banner.html", "/pics/2.png")
	copytest.WantCounts(t, site, 0, "/guidebook.html", "/", "/guide/send")
	copytest.WantCounts(t, other, 0, "/")
	tree := sitetest.Tree(t, r.Output)
	copytest.WantText(t, "the entry", tree["index.html"], "guide/index.html")
	copytest.WantText(t, "the start page", tree["guide/index.html"],
		"../look.css", "../banner.html", "../_hosts/", `"a.html#part"`,
		site.URL+"/guidebook.html", `"`+other.URL+`/"`, site.URL+"/guide/send")
	copytest.WantText(t, "the inner page", tree["guide/a.html"], "index.html", site.URL+"/?q=1#top")
	copytest.WantText(t, "the style sheet", tree["look.css"], "pics/2.png")
	if !strings.Contains(tree["guide/index.html"], " action=a.html") {
		t.Error("a form does not point at the page that was copied")
	}
}

func TestRedirects(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/latest/": sitetest.Redirect("/v2/intro.html"),
		"/v2/intro.html": `<a href=old.html>1</a> <a href=older.html>2</a> <a href=away.html>3</a> <a ` +
			`href=loop.html>4</a>`,
		"/v2/older.html": sitetest.Redirect("old.html"),
		"/v2/old.html":   sitetest.Redirect("new.html"),
		"/v2/new.html":   "the one target",
		"/v2/away.html":  sitetest.Redirect("/shop/"),
		"/v2/loop.html":  sitetest.Redirect("loop.html"),
		"/shop/":         "outside",
	})
	r := copytest.Of(t, site.URL+"/latest/", mirror.Options{Browser: copytest.NoBrowser})
	copytest.WantText(t, "the notices", strings.Join(r.Notices, "\n"), "redirects to "+site.URL+"/v2/intro.html")
	copytest.WantCounts(t, site, 1, "/v2/new.html")
	copytest.WantCounts(t, site, 0, "/shop/")
	tree := sitetest.Tree(t, r.Output)
	copytest.WantText(t, "the entry", tree["index.html"], "v2/intro.html")
	copytest.WantText(t, "the first stub", tree["v2/old.html"], "refresh", "new.html")
	copytest.WantText(t, "the second stub", tree["v2/older.html"], "refresh", "new.html")
	for name, content := range tree {
		if strings.Contains(content, "the one target") != (name == "v2/new.html") {
			t.Errorf("the target should be in v2/new.html alone, and %s is %q", name, content)
		}
	}
}
