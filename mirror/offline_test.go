package mirror_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

var (
	bothWays = []sitetest.Way{sitetest.FromDisk, sitetest.FromHost}
	live     = mirror.Copy{Save: "live"}
)

// feature is a piece of a page, and an expression whose value in the copy shows that the piece works.
type feature struct{ name, html, get, want string }

func compose(features []feature) (html string, checks []check) {
	html = head
	for _, f := range features {
		html += "<div>" + f.html + "</div>\n"
		checks = append(checks, check{Name: f.name, Get: f.get, Want: f.want})
	}
	return html, checks
}

func TestScriptsRunOffline(t *testing.T) {
	html, checks := compose([]feature{
		{"property", `<img id=a><script>$('a').src = pic(1)</script>`, `$('a').naturalWidth`, "1"},
		{"property read back", ``, `$('a').getAttribute('src')`, "/pics/1.png"},
		{"setAttribute", `<img id=b><script>$('b').setAttribute('SRC', '../..' + pic(2))</script>`, `$('b').naturalWidth`, "2"},
		{"style switcher", `<link id=skin rel="alternate stylesheet"><script>$('skin').setAttribute('title', 'Night')</script>`, `$('skin').title`, "Night"},
		{"srcset", `<img id=c><script>$('c').srcset = pic(3) + ' 1x'</script>`, `$('c').naturalWidth`, "3"},
		{"document.write in pieces", `<script>document.write('<img id=d sr'); document.write('c="' + pic(4) + '">')</script>`, `$('d').naturalWidth`, "4"},
		{"innerHTML", `<p id=e></p><script>$('e').innerHTML = '<img src=' + location.origin + pic(5) + '>'</script>`, `$('e').firstChild.naturalWidth`, "5"},
		{"insertAdjacentHTML", `<p id=f></p><script>$('f').insertAdjacentHTML('beforeend', '<img src=' + pic(6) + '>')</script>`, `$('f').firstChild.naturalWidth`, "6"},
		{"template", `<p id=g></p><script>{ const t = document.createElement('template'); t.innerHTML = '<img src=' + pic(7) + '>'; $('g').append(t.content.cloneNode(true)) }</script>`, `$('g').firstChild.naturalWidth`, "7"},
		{"style property", `<p id=h style="float:left"></p><script>$('h').style.content = 'url(' + pic(8) + ')'</script>`, `$('h').offsetWidth`, "8"},
		{"inserted rule", `<style id=sheet></style><p id=i style="float:left"></p><script>$('sheet').sheet.insertRule('#i { content: url(' + pic(9) + ') }')</script>`, `$('i').offsetWidth`, "9"},
		{"style element", `<p id=j style="float:left"></p><script>{ const s = document.createElement('style'); s.textContent = '#j { content: url("' + pic(10) + '") }'; document.head.append(s) }</script>`, `$('j').offsetWidth`, "10"},
		{"fetch", `<script>var fetched = fetch('/api/' + 'list?page=2').then((r) => r.json())</script>`, `fetched.then((v) => v.page)`, "2"},
		{"cache-buster", `<script>var busted = text('/api/list?page=3&_=' + Date.now() + '&r=' + Math.random())</script>`, `busted`, `{"page":"3"}`},
		{"POST by body", `<script>var posted = Promise.all(['one', 'twö'].map((body) => text('/api/echo', { method: 'POST', body })))</script>`, `posted`, "POST one,POST twö"},
		{"XHR", `<script>var sent = new Promise((done) => { const x = new XMLHttpRequest(); x.open('GET', '/api/list?page=4'); x.responseType = 'json'; x.onloadend = () => done([x.status, x.response?.page]); x.send() })</script>`, `sent`, "200,4"},
		{"blocking XHR", `<script>var blocking = new XMLHttpRequest(); blocking.open('GET', '/api/list?page=5', false); blocking.send()</script>`, `blocking.responseText`, `{"page":"5"}`},
		{"JSONP", `<script>{ const name = 'cb' + String(Math.random()).slice(2), s = document.createElement('script'); window[name] = (v) => { window.padded = v }; s.src = '/api/padded?callback=' + name; document.head.append(s) }</script>`, `window.padded`, "padded"},
		{"no saved answer", ``, `fetch('/api/never').then((r) => r.ok, () => false)`, "false"},
		{"import map and cycle", `<script type=importmap>{"imports": {"lib/": "/lib/"}}</script><script type=module>import { even } from 'lib/even.js'; window.parity = [even(4), even(7)]</script>`, `window.parity`, "true,false"},
		{"dynamic import", `<script>var imported = import('/lib/' + 'meta' + '.mjs')</script>`, `imported.then((m) => m.beside)`, "beside"},
		{"classic worker", `<script>const reply = (w) => new Promise((done) => { w.onmessage = (e) => done(e.data); w.onerror = (e) => done(e.message) }); var classic = reply(new Worker('/lib/classic.js'))</script>`, `classic`, "helper beside"},
		{"module worker", `<script>var modular = reply(new Worker('/lib/modular.js', { type: 'module' }))</script>`, `modular`, "beside"},
		{"rules of a linked sheet", `<link rel=stylesheet href=/lib/read.css id=rs><p id=rp>p</p><script>$('rs').sheet.cssRules[0].style.width = '7px'</script>`, `getComputedStyle($('rp')).width`, "7px"},
		{"WebAssembly", `<script>var wasm = WebAssembly.instantiateStreaming(fetch('/lib/empty.wasm'))</script>`, `wasm.then((w) => w.instance instanceof WebAssembly.Instance)`, "true"},
		{"location", `<script>var where = [location.protocol, window.location.hostname, document.location.pathname, new URL(document.baseURI).pathname]</script>`, `where`, "http:,127.0.0.1,/app/main/,/app/main/"},
		{"frame-busting comparison", `<script>var framed = [top.location != self.location, top.location !== location, top.location.href != document.location.href]</script>`, `framed`, "false,false,false"},
		{"link made by a script", `<a id=k>k</a><script>$('k').href = page('plain')</script>`, `$('k').attributes.href.value.endsWith('plain.html') && !$('k').attributes.href.value.includes('127.0.0.1')`, "true"},
	})
	site := sitetest.Serve(t, files{
		"/app/main/":           html + `<img id=late><button id=show onclick="$('late').src = pic(11)">Show</button>`,
		"/app/main/plain.html": "<p>No script here",
		"/api/list":            func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"page":%q}`, r.FormValue("page")) },
		"/api/echo": func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s", r.Method, body)
		},
		"/api/padded": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintf(w, `%s("padded")`, r.FormValue("callback"))
		},
		"/lib/even.js":    `import { odd } from './odd.js'; export function even(n) { return n === 0 || odd(n - 1) }`,
		"/lib/odd.js":     `import { even } from './even.js'; export function odd(n) { return n !== 0 && even(n - 1) }`,
		"/lib/meta.mjs":   `export const beside = await (await fetch(new URL('beside' + '.t' + 'xt', import.meta.url))).text()`,
		"/lib/beside.txt": "beside",
		"/lib/classic.js": `importScripts('help' + 'er.j' + 's'); fetch('beside.txt').then((r) => r.text()).then((t) => postMessage(helper + ' ' + t))`,
		"/lib/helper.js":  `var helper = 'helper'`,
		"/lib/modular.js": `import { beside } from './meta.mjs'; postMessage(beside)`,
		"/lib/read.css":   "#rp { width: 5px }",
		"/lib/empty.wasm": "\x00asm\x01\x00\x00\x00",
	})
	r := copyOf(t, site.URL+"/app/main/", mirror.Options{Copy: live})
	site.Close()
	wantVerdict(t, r, mirror.Complete)
	if plain := sitetest.Tree(t, r.Output)["app/main/plain.html"]; plain == "" || strings.Contains(plain, "<script") {
		t.Errorf("a page without scripts is %q", plain)
	}
	checks = append(checks, check{Name: "click", Do: `$('show').click()`, Get: `$('late').decode().then(() => $('late').naturalWidth)`, Want: "11"})
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, r.Output, "app/main/index.html", checks...)
	}
}

func TestLargeSiteIsIndexedInShards(t *testing.T) {
	var gallery strings.Builder
	for n := 1; n <= 1100; n++ {
		fmt.Fprintf(&gallery, "<img src=/%s>", picture(n))
	}
	site := sitetest.Serve(t, files{
		"/":         head + `<a href=gallery>gallery</a> <img id=shown> <iframe id=frame></iframe> <a id=link target=view>link</a> <iframe id=view name=view></iframe>`,
		"/gallery":  gallery.String() + `<a href=/deep/end>end</a> <a href=/deep/far>far</a>`,
		"/deep/end": `<script>parent.postMessage('end', '*')</script>`,
		"/deep/far": `<script>parent.postMessage('far', '*')</script>`,
	})
	r := copyOf(t, site.URL, mirror.Options{Verify: "none"})
	site.Close()
	wantVerdict(t, r, mirror.Complete)
	for name, content := range sitetest.Tree(t, r.Output) {
		if n := strings.Count(content, site.URL+"/pics/"); n >= 1000 {
			t.Errorf("%s lists %d pictures", name, n)
		}
	}
	const listen = `window.heard = new Promise((done) => { onmessage = (e) => done(e.data) });`
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, r.Output, "index.html",
			check{Name: "picture", Get: `new Promise((done) => { const i = $('shown'); i.onload = i.onerror = () => done(i.naturalWidth); i.src = pic(1077) })`, Want: "1077"},
			check{Name: "frame", Do: listen + `$('frame').src = '/deep/end'`, Get: `heard`, Want: "end"},
			check{Name: "link", Do: listen + `$('link').href = '/deep/far'`, Get: `($('link').click(), heard)`, Want: "far"})
	}
}

func TestSearchReadsPagesThatItDidNotAtCapture(t *testing.T) {
	for name, form := range map[string]string{"form with an action": "<form action=search.html>", "form without one": "<form>"} {
		t.Run(name, func(t *testing.T) { checkSnippets(t, form) })
	}
}

func checkSnippets(t *testing.T, form string) {
	site := sitetest.Serve(t, files{
		"/":            head + `<a href=ebb>ebb</a> <a href=flood>flood</a> <a href=search.html>search</a>`,
		"/search.html": head + `<script src=search.js></script>` + form + `<input name=q></form>`,
		"/search.js": `const word = new URLSearchParams(location.search).get('q');
			var snippet = word && fetch(word).then((r) => r.text()).then((html) => new DOMParser().parseFromString(html, 'text/html').querySelector('main').textContent)`,
		"/ebb":   "<main>The water falls</main>",
		"/flood": "<meta charset=utf-8><main>The water rises – fast</main>" + strings.Repeat("<p>and rises", 500),
	})
	r := copyOf(t, site.URL, mirror.Options{Verify: "none"})
	site.Close()
	if r.AnswerBytes == 0 {
		t.Error("the report does not state the room that answers take")
	}
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, r.Output, "search.html?q=ebb", check{Name: "short page", Get: `snippet`, Want: "The water falls"})
		reader.Check(t, way, r.Output, "search.html?q=flood", check{Name: "long page", Get: `snippet`, Want: "The water rises – fast"})
	}
}
