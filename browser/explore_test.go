package browser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// triggers load pictures when a reader does something.
var triggers = []struct {
	name, html string
	pictures   []int
}{
	{"late timer", `<script>setTimeout(() => setTimeout(load, 4000, 1), 4000)</script>`, []int{1}},
	{
		"endless clock",
		`<p id=clock></p><script>setInterval(() => { $('clock').textContent = Date.now() }, 50); load(2)</script>`,
		[]int{2},
	},
	{"dialogs", `<script>alert('a'); prompt('b'); load(3)</script>
		<button onclick="if (confirm('Show?')) load(4)">Show</button>`, []int{3, 4}},
	{"inner scroller", `<div style="height:60px;overflow:auto" onscroll="if (this.scrollTop > 800) load(5)">
		<p style="height:1000px"></div>`, []int{5}},
	{"sideways scroller", `<div style="width:99px;overflow:auto" onscroll="if (this.scrollLeft > 800) load(6)">
		<p style="width:1000px">wide</div>`, []int{6}},
	{"delegated click", `<ul id=list><li data-n=7>a<li data-n=8>b</ul>
		<script>$('list').addEventListener('click', (e) => load(e.target.dataset.n ?? 7))</script>`, []int{7, 8}},
	{"hover delegated to the document", `<span class=tip>tip</span>
		<script>document.addEventListener('mouseover', (e) => e.target.matches?.('.tip') && ` +
		`load(9))</script>`, []int{9}},
	{
		"context menu",
		`<p id=context>menu</p><script>$('context').addEventListener('contextmenu', () => load(10))</script>`,
		[]int{10},
	},
	{
		"mouse down and focus",
		`<b onmousedown="load(11)">down</b><textarea onfocus="load(12)"></textarea>`,
		[]int{11, 12},
	},
	{"select", `<select onchange="load(this.value)"><option>13
		<optgroup label=more><option>14<option>15</optgroup></select>`, []int{14, 15}},
	{"slide show", `<script>let slide = 0</script>
		<button onclick="load(20 + ++slide % 7)">Next</button>`, []int{20, 21, 22, 23, 24, 25, 26}},
	{"what an action adds", `<button onclick="this.onclick = null; const b = document.createElement('button');
		b.textContent = 'Inner'; b.onclick = () => load(30); this.after(b)">Outer</button>`, []int{30}},
	{
		"search box",
		`<input type=search oninput="const n = { k: 31, z: 32, 7: 33 }[this.value[0]]; if (n) load(n)">`,
		[]int{31, 32, 33},
	},
	{
		"search box that is polled",
		`<input type=search id=polled onkeydown="window.last ??= ''"><script>setInterval(() => {
		if ($('polled').value === 'm' && last !== (last = 'm')) setTimeout(load, 100, 41) }, 50)</script>`,
		[]int{41},
	},
	{"hash route", `<a href="#/34">route</a>
		<script>addEventListener('hashchange', () => location.hash === '#/34' && load(34))</script>`, []int{34}},
	{"search box that a click retunes", `<button onclick="window.other = true">Other</button>
		<input type=search oninput="if (this.value === 'q' && !window.other) load(77)">`, []int{77}},
	{"page with a URL of its own", `<script>function URL() {} function Node() {}</script>
		<button onclick="const x = new XMLHttpRequest(); x.open('GET', '/', false); load(78)">Own</button>`, []int{78}},
	{
		"history route",
		`<button onclick="history.pushState(0, '', '?view=35'); load(location.search.slice(6))">View</button>`,
		[]int{35},
	},
	{"after an action that navigates", `<button onclick="location.href = page('onward')">Go</button>
		<button onclick="load(36)">Stay</button>`, []int{36, 37}},
	{"shadow root", `<div id=host></div>
		<script>$('host').attachShadow({ mode: 'open' }).innerHTML = '<button ` +
		`onclick="load(38)">In</button>'</script>`, []int{38}},
	{"guess in a data attribute", `<i data-zoom="/pics/39.png" data-other="/absent.png"></i>`, []int{39}},
	{"scrolling", `<p style="height:6000px"><p id=foot>foot</p>
		<script>new IntersectionObserver(([e]) => e.isIntersecting && ` +
		`load(40)).observe($('foot'))</script>`, []int{40}},
}

func TestExploringFindsWhatAReaderWouldLoad(t *testing.T) {
	html := copytest.Head
	for _, trigger := range triggers {
		html += "<div>" + trigger.html + "</div>\n"
	}
	site := sitetest.Serve(t, sitetest.Files{"/": html, "/onward.html": `<img src=/pics/37.png>`})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	copytest.WantVerdict(t, r, report.Complete)
	copytest.WantListed(t, "Dead", r.Of(report.Dead))
	tree := sitetest.Tree(t, r.Output)
	for _, trigger := range triggers {
		for _, n := range trigger.pictures {
			if tree[copytest.Picture(n)] != string(sitetest.PNG(n)) {
				t.Errorf("%s: the copy lacks %s; notes: %v", trigger.name, copytest.Picture(n), r.Notes.Items)
			}
		}
	}
}

func TestExploringCanBeTurnedOffOrRunOut(t *testing.T) {
	content := sitetest.Files{
		"/": copytest.Head + `<script>let n = 1; load(n)</script><button onclick="load(++n)">More</button>`,
	}
	site := sitetest.Serve(t, content)
	copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{Explore: new(false)}})
	copytest.WantCounts(t, site, 1, "/pics/1.png")
	copytest.WantCounts(t, site, 0, "/pics/2.png")
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{MaxActions: 5}})
	copytest.WantText(t, "the unexplored pages", fmt.Sprint(r.Of(report.Unexplored).Items), "--max-actions")
}

// Each click closes the menu. Trying each of its controls after that, only to find it gone, would use up the budget.
func TestAMenuThatClosesIsExploredToItsEnd(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{"/": copytest.Head + `<button id=opener>Languages</button><ul id=menu></ul><script>
		$('opener').onclick = () => $('menu').replaceChildren(...Array.from({ length: 16 }, (_, n) => {
			const item = Object.assign(document.createElement('li'), { textContent: 'Language ' + ` +
			`String.fromCharCode(65 + n) });
			item.onclick = () => { load(n + 1); $('menu').replaceChildren() };
			for (let k = 0; k < 12; k++) item.append(Object.assign(document.createElement('i'), { className: 'k' + ` +
			`'abcdefghijkl'[k] }));
			for (const part of item.children) part.onmouseover = part.ondblclick = part.onmouseout = () => {};
			return item;
		}))</script>`},
	)
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{MaxActions: 100}})
	copytest.WantVerdict(t, r, report.Complete)
	for n := range 16 {
		copytest.WantCounts(t, site, 1, "/"+copytest.Picture(n+1))
	}
}

func TestPopupsArePages(t *testing.T) {
	other := sitetest.Serve(t, sitetest.Files{"/ad.html": "elsewhere"})
	site := sitetest.Serve(t, sitetest.Files{
		"/tour/": copytest.Head + `<a href=unrelated.html>link</a>
			<script>open(page('greeting'), 'greeting')</script>
			<button onclick="window.open(page('/help/topic' + 2 * 3))">Computed</button>
			<button onclick="window.open(page('shy'), 'shy', 'width=200')">Shy</button>
			<button onclick="const w = window.open('', 'note');
				w.document.write('<h1>Written note</h1><img src=' + pic(4) + '>'); w.document.close()">Written</button>
			<button onclick="window.open().location = page('steered')">Steered</button>
			<button onclick="window.open(page('` + other.URL + `/ad'))">Elsewhere</button>`,
		"/tour/greeting.html": copytest.Head + `<script>load(1)</script>`,
		"/help/topic6.html":   copytest.Head + `<button onclick="window.open(page('inner'))">Inner</button>`,
		"/help/inner.html":    copytest.Head + `<script>load(2)</script>`,
		"/tour/shy.html":      copytest.Head + `<script>if (opener) load(3); else location.replace('./')</script>`,
		"/tour/steered.html":  copytest.Head + `<script>load(5)</script>`,
	})
	r := copytest.Of(t, site.URL+"/tour/", mirror.Options{Verify: "none", Scope: crawl.Scope{Reach: "page"}})
	copytest.WantVerdict(t, r, report.Complete)
	copytest.WantText(t, "the popups", fmt.Sprint(r.Popups.Items),
		"/greeting.html", "/topic6.html", "/inner.html", "/shy.html", "/steered.html", other.URL+"/ad.html")
	copytest.WantCounts(t, site, 0, "/tour/unrelated.html")
	copytest.WantCounts(t, other, 0, "/ad.html")
	tree := sitetest.Tree(t, r.Output)
	for n, kind := range []string{
		"opened on load", "opened by a popup", "that needs its opener", "written by its opener",
		"steered after opening",
	} {
		if tree[copytest.Picture(n+1)] == "" {
			t.Errorf("the copy lacks the picture of the popup %s", kind)
		}
	}
	for name, content := range tree {
		if name != "tour/index.html" && strings.Contains(content, "<h1>Written note</h1>") {
			return
		}
	}
	t.Error("the written popup has no file of its own")
}

func TestExploringChangesNothingOnTheServer(t *testing.T) {
	other := sitetest.Serve(t, sitetest.Files{"/widget": copytest.Head + `<button onclick="load(9)">Like</button>`})
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<script>fetch('/hello', { method: 'POST', body: 'hi' }); ` +
			`navigator.sendBeacon('/beacon')</script>
			<button onclick="fetch('/vote', { method: 'POST' }).catch(() => {})">Vote</button>
			<button onclick="setTimeout(() => fetch('/later', { method: 'PUT' }).catch(() => {}), 3000)">Later</button>
			<button onclick="const x = new XMLHttpRequest(); x.open('DELETE', '/item'); x.send()">Item</button>
			<button onclick="new Worker(URL.createObjectURL(new Blob(
				['fetch(\'' + origin + '/work\', { method: \'POST\' })'])))">Work</button>
			<button onclick="fetch('/peek', { method: 'HEAD' })">Peek</button>
			<form action=/order method=post><button onclick="load(1)">Order</button></form>
			<form action=/find><select name=in onchange="this.form.submit()"><option>a<option>b</select></form>
			<form action=/set method=post><select name=in onchange="this.form.submit()"><option>a<option>b</select>` +
			`</form>
			<form action=/say><textarea name=it></textarea><select name=in onchange="this.form.submit()">` +
			`<option>a<option>b</select></form>
			<a href=/account/logout>Leave</a> <a href=/bye>Sign out</a>
			<button onclick="fetch('/api/sign' + 'out').catch(() => {})">Done</button>
			<iframe src="` + other.URL + `/widget"></iframe>`,
		"/hello": "hello",
		"/peek":  "peek",
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	required := []string{"GET /", "POST /hello", "HEAD /peek"}
	for _, request := range site.Requests() {
		harmless := []string{"GET /robots.txt", "GET /sitemap.xml", "GET /favicon.ico", "GET /pics/1.png", "GET /find"}
		if !slices.Contains(required, request) && !slices.Contains(harmless, request) {
			t.Errorf("the server got %s", request)
		}
	}
	for _, request := range required {
		if n := site.Count(request); n != 1 {
			t.Errorf("the server got %s %d times, want once", request, n)
		}
	}
	copytest.WantCounts(t, site, 2, "/find")        // once for each choice
	copytest.WantCounts(t, other, 1, "/pics/9.png") // an embed is explored by the same rules
	copytest.WantText(t, "what needs the server", fmt.Sprint(r.Of(report.LiveOnly).Items),
		site.URL+"/vote: a POST", site.URL+"/item: a DELETE")
}

func TestRefreshedPictureIsNoProgress(t *testing.T) {
	server := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<img id=cam><script>setInterval(() => { $('cam').src = pic(1) + '?t=' + Date.now() ` +
			`}, 1000)</script>`,
	})
	result := copytest.Of(t, server.URL, mirror.Options{Verify: "none"})
	copytest.WantListed(t, "notes", result.Notes)
	if server.Count("GET /"+copytest.Picture(1)) > 100 {
		t.Errorf("the picture was asked for %d times", server.Count("GET /"+copytest.Picture(1)))
	}
}

func TestWhatAnotherSitesFrameTellsItsParentToLoadIsCopied(t *testing.T) {
	vendor := sitetest.Serve(t, sitetest.Files{
		"/notice": `<!doctype html><button onclick="parent.postMessage('agreed', '*')">Accept all</button>`,
	})
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<!doctype html><iframe src="` + strings.Replace(vendor.URL, "127.0.0.1", "localhost", 1) + `/notice">` +
			`</iframe><script>onmessage = (event) => fetch('/heard/' + event.data)</script>`,
		"/heard/agreed": "The story",
	})
	copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	copytest.WantCounts(t, site, 1, "/heard/agreed")
	copytest.WantCounts(t, site, 0, "/heard/__sitekeepPing")
}
