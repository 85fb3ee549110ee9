package replay_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

var bothWays = []sitetest.Way{sitetest.FromDisk, sitetest.FromHost}

func TestScriptsRunOffline(t *testing.T) {
	html, checks := copytest.Compose([]copytest.Feature{
		{
			Name: "property",
			HTML: `<img id=a><script>$('a').src = pic(1)</script>`,
			Get:  `$('a').naturalWidth`,
			Want: "1",
		},
		{Name: "property read back", Get: `$('a').getAttribute('src')`, Want: "/pics/1.png"},
		{
			Name: "setAttribute",
			HTML: `<img id=b><script>$('b').setAttribute('SRC', '../..' + pic(2))</script>`,
			Get:  `$('b').naturalWidth`, Want: "2",
		},
		{
			Name: "style switcher",
			HTML: `<link id=skin rel="alternate stylesheet"><script>$('skin').setAttribute('title', 'Night')</script>`,
			Get:  `$('skin').title`, Want: "Night",
		},
		{
			Name: "srcset",
			HTML: `<img id=c><script>$('c').srcset = pic(3) + ' 1x'</script>`,
			Get:  `$('c').naturalWidth`,
			Want: "3",
		},
		{
			Name: "document.write in pieces",
			HTML: `<script>document.write('<img id=d sr'); document.write('c="' + pic(4) + '">')</script>`,
			Get:  `$('d').naturalWidth`, Want: "4",
		},
		{
			Name: "innerHTML",
			HTML: `<p id=e></p><script>$('e').innerHTML = '<img src=' + location.origin + pic(5) + '>'</script>`,
			Get:  `$('e').firstChild.naturalWidth`, Want: "5",
		},
		{
			Name: "insertAdjacentHTML",
			HTML: `<p id=f></p><script>$('f').insertAdjacentHTML('beforeend', '<img src=' + pic(6) + '>')</script>`,
			Get:  `$('f').firstChild.naturalWidth`, Want: "6",
		},
		{
			Name: "template",
			HTML: `<p id=g></p><script>{ const t = document.createElement('template');
				t.innerHTML = '<img src=' + pic(7) + '>'; $('g').append(t.content.cloneNode(true)) }</script>`,
			Get: `$('g').firstChild.naturalWidth`, Want: "7",
		},
		{
			Name: "style property",
			HTML: `<p id=h style="float:left"></p><script>$('h').style.content = 'url(' + pic(8) + ')'</script>`,
			Get:  `$('h').offsetWidth`, Want: "8",
		},
		{
			Name: "inserted rule",
			HTML: `<style id=sheet></style><p id=i style="float:left"></p>
				<script>$('sheet').sheet.insertRule('#i { content: url(' + pic(9) + ') }')</script>`,
			Get: `$('i').offsetWidth`, Want: "9",
		},
		{
			Name: "style element",
			HTML: `<p id=j style="float:left"></p><script>{ const s = document.createElement('style');
				s.textContent = '#j { content: url("' + pic(10) + '") }'; document.head.append(s) }</script>`,
			Get: `$('j').offsetWidth`, Want: "10",
		},
		{
			Name: "fetch",
			HTML: `<script>var fetched = fetch('/api/' + 'list?page=2').then((r) => r.json())</script>`,
			Get:  `fetched.then((v) => v.page)`, Want: "2",
		},
		{
			Name: "cache-buster",
			HTML: `<script>var busted = text('/api/list?page=3&_=' + Date.now() + '&r=' + Math.random())</script>`,
			Get:  `busted`, Want: `{"page":"3"}`,
		},
		{
			Name: "POST by body",
			HTML: `<script>var posted = Promise.all(['one', 'twö'].map((body) => text('/api/echo', { method: ` +
				`'POST', body })))</script>`,
			Get:  `posted`,
			Want: "POST one,POST twö",
		},
		{
			Name: "XHR",
			HTML: `<script>var sent = new Promise((done) => {
				const x = new XMLHttpRequest(); x.open('GET', '/api/list?page=4'); x.responseType = 'json';
				x.onloadend = () => done([x.status, x.response?.page]); x.send() })</script>`,
			Get: `sent`, Want: "200,4",
		},
		{
			Name: "blocking XHR",
			HTML: `<script>var blocking = new XMLHttpRequest(); blocking.open('GET', '/api/list?page=5', false); ` +
				`blocking.send()</script>`,
			Get:  `blocking.responseText`,
			Want: `{"page":"5"}`,
		},
		{
			Name: "JSONP",
			HTML: `<script>{ const name = 'cb' + String(Math.random()).slice(2), s = document.createElement('script');
				window[name] = (v) => { window.padded = v };
				s.src = '/api/padded?callback=' + name; document.head.append(s) }</script>`,
			Get: `window.padded`, Want: "padded",
		},
		{Name: "no saved answer", Get: `fetch('/api/never').then((r) => r.ok, () => false)`, Want: "false"},
		{
			Name: "import map and cycle",
			HTML: `<script type=importmap>{"imports": {"lib/": "/lib/"}}</script>
				<script type=module>import { even } from 'lib/even.js'; window.parity = [even(4), even(7)]</script>`,
			Get: `window.parity`, Want: "true,false",
		},
		{
			Name: "dynamic import",
			HTML: `<script>var imported = import('/lib/' + 'meta' + '.mjs')</script>`,
			Get:  `imported.then((m) => m.beside)`, Want: "beside",
		},
		{
			Name: "classic worker",
			HTML: `<script>const reply = (w) => new Promise((done) => { w.onmessage = (e) => done(e.data);
				w.onerror = (e) => done(e.message) });
				var classic = reply(new Worker('/lib/classic.js'))</script>`,
			Get: `classic`, Want: "helper beside",
		},
		{
			Name: "module worker",
			HTML: `<script>var modular = reply(new Worker('/lib/modular.js', { type: 'module' }))</script>`,
			Get:  `modular`, Want: "beside",
		},
		{
			Name: "rules of a linked sheet",
			HTML: `<link rel=stylesheet href=/lib/read.css id=rs><p id=rp>p</p>
				<script>$('rs').sheet.cssRules[0].style.width = '7px'</script>`,
			Get: `getComputedStyle($('rp')).width`, Want: "7px",
		},
		{
			Name: "WebAssembly",
			HTML: `<script>var wasm = WebAssembly.instantiateStreaming(fetch('/lib/empty.wasm'))</script>`,
			Get:  `wasm.then((w) => w.instance instanceof WebAssembly.Instance)`, Want: "true",
		},
		{
			Name: "location",
			HTML: `<script>var where = [location.protocol, window.location.hostname, document.location.pathname,
				new URL(document.baseURI).pathname]</script>`,
			Get: `where`, Want: "http:,127.0.0.1,/app/main/,/app/main/",
		},
		{
			Name: "frame-busting comparison",
			HTML: `<script>var framed = [top.location != self.location, top.location !== location,
				top.location.href != document.location.href]</script>`,
			Get: `framed`, Want: "false,false,false",
		},
		{
			Name: "link made by a script",
			HTML: `<a id=k>k</a><script>$('k').href = page('plain')</script>`,
			Get: `$('k').attributes.href.value.endsWith('plain.html') &&
				!$('k').attributes.href.value.includes('127.0.0.1')`, Want: "true",
		},
	})
	site := sitetest.Serve(t, sitetest.Files{
		"/app/main/":           html + `<img id=late><button id=show onclick="$('late').src = pic(11)">Show</button>`,
		"/app/main/plain.html": "<p>No script here",
		"/api/list": func(w http.ResponseWriter,
			r *http.Request) {
			fmt.Fprintf(w, `{"page":%q}`, r.FormValue("page"))
		},
		"/api/echo": func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s", r.Method, body)
		},
		"/api/padded": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintf(w, `%s("padded")`, r.FormValue("callback"))
		},
		"/lib/even.js": `import { odd } from './odd.js'; export function even(n) { return n === 0 || odd(n - 1) }`,
		"/lib/odd.js":  `import { even } from './even.js'; export function odd(n) { return n !== 0 && even(n - 1) }`,
		"/lib/meta.mjs": `export const beside = await (await fetch(new URL('beside' + '.t' + 'xt', ` +
			`import.meta.url))).text()`,
		"/lib/beside.txt": "beside",
		"/lib/classic.js": `importScripts('help' + 'er.j' + 's');
			fetch('beside.txt').then((r) => r.text()).then((t) => postMessage(helper + ' ' + t))`,
		"/lib/helper.js":  `var helper = 'helper'`,
		"/lib/modular.js": `import { beside } from './meta.mjs'; postMessage(beside)`,
		"/lib/read.css":   "#rp { width: 5px }",
		"/lib/empty.wasm": "\x00asm\x01\x00\x00\x00",
	})
	r := copytest.Of(t, site.URL+"/app/main/", mirror.Options{Copy: mirror.Copy{Save: "live"}})
	site.Close()
	copytest.WantVerdict(t, r, report.Complete)
	if plain := sitetest.Tree(t, r.Output)["app/main/plain.html"]; plain == "" || strings.Contains(plain, "<script") {
		t.Errorf("a page without scripts is %q", plain)
	}
	checks = append(checks, sitetest.Check{
		Name: "click", Do: `$('show').click()`,
		Get: `$('late').decode().then(() => $('late').naturalWidth)`, Want: "11",
	})
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, r.Output, "app/main/index.html", checks...)
	}
}

func TestLargeSiteIsIndexedInShards(t *testing.T) {
	var gallery strings.Builder
	for n := 1; n <= 2000; n++ {
		fmt.Fprintf(&gallery, "<img src=/%s>", copytest.Picture(n))
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<a href=gallery>gallery</a> <img id=shown> <iframe id=frame></iframe>
			<a id=link target=view>link</a> <iframe id=view name=view></iframe>`,
		"/gallery":  gallery.String() + `<a href=/deep/end>end</a> <a href=/deep/far>far</a>`,
		"/deep/end": `<script>parent.postMessage('end', '*')</script>`,
		"/deep/far": `<script>parent.postMessage('far', '*')</script>`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	site.Close()
	copytest.WantVerdict(t, r, report.Complete)
	for name, content := range sitetest.Tree(t, r.Output) {
		if n := strings.Count(content, site.URL+"/pics/"); n >= 2000 {
			t.Errorf("%s lists %d pictures", name, n)
		}
	}
	const hear = `window.heard = new Promise((done) => { onmessage = (e) => done(e.data) });`
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(
			t,
			way,
			r.Output,
			"index.html",
			sitetest.Check{
				Name: "picture",
				Get: `new Promise((done) => {
				const i = $('shown'); i.onload = i.onerror = () => done(i.naturalWidth);
				i.src = pic(1077) })`, Want: "1077",
			},
			sitetest.Check{Name: "frame", Do: hear + `$('frame').src = '/deep/end'`, Get: `heard`, Want: "end"},
			sitetest.Check{
				Name: "link",
				Do:   hear + `$('link').href = '/deep/far'`,
				Get:  `($('link').click(), heard)`,
				Want: "far",
			},
		)
	}
}

func TestSearchReadsPagesThatItDidNotAtCapture(t *testing.T) {
	for name, form := range map[string]string{"form with an action": "<form action=search.html>",
		"form without one": "<form>"} {
		t.Run(name, func(t *testing.T) { checkSnippets(t, form) })
	}
}

func checkSnippets(t *testing.T, form string) {
	site := sitetest.Serve(t, sitetest.Files{
		"/":            copytest.Head + `<a href=ebb>ebb</a> <a href=flood>flood</a> <a href=search.html>search</a>`,
		"/search.html": copytest.Head + `<script src=search.js></script>` + form + `<input name=q></form>`,
		"/search.js": `const word = new URLSearchParams(location.search).get('q');
			var snippet = word && fetch(word).then((r) => r.text())
				.then((html) => new DOMParser().parseFromString(html, 'text/html').querySelector('main').textContent)`,
		"/ebb":   "<main>The water falls</main>",
		"/flood": "<meta charset=utf-8><main>The water rises – fast</main>" + strings.Repeat("<p>and rises", 500),
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	site.Close()
	if r.AnswerBytes == 0 {
		t.Error("the report does not state the room that answers take")
	}
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(
			t,
			way,
			r.Output,
			"search.html?q=ebb",
			sitetest.Check{Name: "short page", Get: `snippet`, Want: "The water falls"},
		)
		reader.Check(t, way, r.Output, "search.html?q=flood",
			sitetest.Check{Name: "long page", Get: `snippet`, Want: "The water rises – fast"})
	}
}
