package replay_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

type check = sitetest.Check

// The reader's browser keeps its top window where it is. So these tests load new documents in frames, and go Back by
// the prototype.
const (
	goBack = `History.prototype.back.call(history)`
	listen = `window.heard = ''; onmessage = (e) => { heard = e.data };`
)

// shows is a check that waits until an expression has a value, through any loading of frames.
func shows(name, do, expression, want string) check {
	const wait = `new Promise((done) => {
		const { port1, port2 } = new MessageChannel(), deadline = AbortSignal.timeout(10000);
		(port1.onmessage = () => {
			let value;
			try { value = String(%s) } catch (error) { value = error }
			if (value === %q || deadline.aborted) done(value); else port2.postMessage(0);
		})() })`
	return check{Name: name, Do: do, Get: fmt.Sprintf(wait, expression, want), Want: want}
}

func TestRouteIsAPlace(t *testing.T) {
	app := func(name string) string {
		return copytest.Head + `<a href=/tides>tides</a><iframe id=view></iframe><script>
			var state = () => '` + name + ` at ' + location.pathname + location.search;
			parent.postMessage(state(), '*')</script>`
	}
	dir := copyOf(t, sitetest.Files{"/": app("home"), "/tides": app("tides")}, "/", mirror.Options{})
	const loadAnew = listen + `$('view').src = location.href`
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(
			t,
			way,
			dir,
			"index.html",
			check{Name: "pushed", Do: `history.pushState(0, '', '/tides')`, Get: `state()`, Want: "home at /tides"},
			shows("Back", goBack, `state()`, "home at /"),
			shows("route with a document", `history.pushState(0, '', '/tides');`+loadAnew, `heard`, "tides at /tides"),
			shows(
				"route without one",
				`history.pushState(0, '', '/moon?day=2');`+loadAnew,
				`heard`,
				"home at /moon?day=2",
			),
			shows("a file with a new query", listen+`$('view').src = '/?receiver'`, `heard`, "home at /?receiver"),
		)
	}
}

func TestWindowsTalk(t *testing.T) {
	chapter := func(name string) string {
		return copytest.Head + `<script>const title = '` + name + `'; parent.menu.mark(title + ' at ' + ` +
			`location.pathname)</script>`
	}
	elsewhere := sitetest.Serve(
		t,
		sitetest.Files{"/": `<script>onmessage = (e) => e.source.postMessage(e.origin, e.origin)</script>`},
	)
	dir := copyOf(t, sitetest.Files{
		"/": `<frameset cols="50%,*"><frame name=menu src=menu.html><frame name=main src=start.html></frameset>`,
		"/menu.html": copytest.Head + `<a id=one href=one.html target=main>one</a> <a id=two href=two.html ` +
			`target=main>two</a>
			<form name=trip><input name=day></form>
			<button id=pick onclick="picker = window.open('picker.html')">Pick</button>
			<iframe id=far src=` + elsewhere.URL + `/></iframe>
			<script>var marked, picker, origins; function mark(name) { marked = name }
			onmessage = (e) => { origins = [e.data === location.origin, e.origin] };
			function ask() { $('far').contentWindow.postMessage(0, '` + elsewhere.URL + `') }</script>`,
		"/start.html":  "<p>Choose a chapter",
		"/one.html":    chapter("one"),
		"/two.html":    chapter("two"),
		"/picker.html": `<script>opener.document.trip.day.value = 'Friday'</script>`,
	}, "/", mirror.Options{})
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, dir, "index.html",
			shows("frames load", "", `[typeof menu.ask, main.document.body.textContent]`, "function,Choose a chapter"),
			shows("first page", `menu.document.getElementById('one').click()`, `menu.marked`, "one at /one.html"),
			shows("second page", `menu.document.getElementById('two').click()`, `menu.marked`, "two at /two.html"),
			shows("Back", goBack, `menu.marked`, "one at /one.html"),
			shows("origins of messages", `menu.ask()`, `menu.origins`, "true,"+elsewhere.URL),
			shows("popup", `menu.document.getElementById('pick').click()`, `menu.document.trip.day.value`, "Friday"))
	}
}

func TestPageWithoutScripts(t *testing.T) {
	for name, pictures := range map[string]int{"small site": 0, "split table": 200} {
		t.Run(name, func(t *testing.T) {
			var gallery strings.Builder
			for n := 1; n <= pictures; n++ {
				fmt.Fprintf(&gallery, "<img src=/%s?%s>", copytest.Picture(n), strings.Repeat("long", 150))
			}
			dir := copyOf(t, sitetest.Files{
				"/": `<form action=/find target=view><input name=q value="neap tide"></form>
					<iframe name=view></iframe> <a href=/more>more</a>`,
				"/more": `<link rel=stylesheet href=/marks.css><a href="/find?q=neap+tide">neap</a> <a ` +
					`href="/find?q=ebb">ebb</a>` +
					gallery.String(),
				"/marks.css": `a { order: 1 } a[href^="/find?q=e"] { order: 2 }`,
				"/find": func(w http.ResponseWriter, r *http.Request) {
					fmt.Fprintf(w, "<script>parent.postMessage(%q, '*')</script>", "Found "+r.FormValue("q"))
				},
			}, "/", mirror.Options{})
			if _, isSplit := sitetest.Tree(t, dir)["_offline/index/0.js"]; isSplit != (pictures > 0) {
				t.Errorf("the table is split: %v", isSplit)
			}
			reader := sitetest.NewReader(t)
			for _, way := range bothWays {
				reader.Check(t, way, dir, "index.html",
					shows("GET form", listen+`document.forms[0].submit()`, `heard`, "Found neap tide"))
				reader.Check(
					t,
					way,
					dir,
					"more.html",
					check{
						Name: "selector in a sheet",
						Get:  `[...document.links].map((a) => getComputedStyle(a).order)`,
						Want: "1,2",
					},
				)
			}
		})
	}
}

func TestServersCookies(t *testing.T) {
	files := sitetest.Files{"/": func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{"region=north", "ticket=for-the-server; HttpOnly"}
		fmt.Fprint(w, copytest.Head)
	}}
	signedIn := mirror.Options{Network: mirror.Network{Header: http.Header{"Authorization": {"Bearer of-good-news"}}}}
	for _, options := range []mirror.Options{{}, signedIn} {
		dir := copyOf(t, files, "/", options)
		sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "index.html",
			check{Name: "cookies", Get: `document.cookie`, Want: "region=north"})
	}
}

func TestXSLTIsWrittenAsHTML(t *testing.T) {
	xml := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/xml")
			fmt.Fprint(w, text)
		}
	}
	sheet := func(rules string) http.HandlerFunc {
		return xml(
			`<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">` +
				rules + `</xsl:stylesheet>`,
		)
	}
	dir := copyOf(t, sitetest.Files{
		"/":          `<a href=birds.xml>birds</a>`,
		"/birds.xml": xml(`<?xml-stylesheet type="text/xsl" href="page.xsl"?><birds><bird>Wren</bird></birds>`),
		"/page.xsl": sheet(`<xsl:import href="bird.xsl"/><xsl:template match="/"><html><body>
			<h1><xsl:value-of select="document('title.xml')/title"/></h1><xsl:apply-templates/></body></html>` +
			`</xsl:template>`),
		"/bird.xsl": sheet(
			`<xsl:template match="bird"><p><xsl:value-of select="."/><img src="/pics/9.png"/></p></xsl:template>`,
		),
		"/title.xml": xml(`<title>Garden</title>`),
	}, "/", mirror.Options{})
	files := sitetest.Tree(t, dir)
	copytest.WantText(t, "the XML", files["birds.xml"], "<bird>Wren</bird>")
	copytest.WantText(t, "the link", files["index.html"], "birds.xml.html")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "birds.xml.html",
		check{
			Name: "result",
			Get: `[document.querySelector('h1').textContent, document.querySelector('p').textContent, ` +
				`document.images[0].naturalWidth]`,
			Want: "Garden,Wren,9",
		})
}
