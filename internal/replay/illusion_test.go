package replay_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

type feature = copytest.Feature

// checkFeatures copies a site whose page /shop/ has the features, and checks them with the site gone.
func checkFeatures(t *testing.T, files sitetest.Files, features []feature) {
	t.Helper()
	html, checks := copytest.Compose(features)
	files["/shop/"] = html
	dir := copyOf(t, files, "/shop/", mirror.Options{})
	reader := sitetest.NewReader(t)
	for _, way := range bothWays {
		reader.Check(t, way, dir, "shop/index.html", checks...)
	}
}

// copyOf serves some files just long enough to copy them, and returns the folder of the copy.
func copyOf(t *testing.T, files sitetest.Files, start string, options mirror.Options) string {
	t.Helper()
	site := sitetest.Serve(t, files)
	defer site.Close()
	options.Verify = "none"
	return copytest.Of(t, site.URL+start, options).Output
}

// evaluates is a feature whose own script works out an expression, so that the expression is rewritten as a site's
// would be.
func evaluates(name, expression, want string) feature {
	result := "window['got " + name + "']"
	return feature{Name: name, HTML: "<script>" + result + " = " + expression + "</script>", Get: result, Want: want}
}

func TestLocationHoweverItIsSpelled(t *testing.T) {
	const here = "/shop/"
	const odd = "#!/bin/js\nvar caf\xe9 = 4, half = (caf\xe9) / 2 / 1; var afterOddities = location.pathname"
	checkFeatures(t, sitetest.Files{"/odd.js": odd}, []feature{
		evaluates("destructured", `(() => { const { location: l } = window; return l.pathname })()`, here),
		evaluates("parts destructured", `(() => { const { pathname } = location; return pathname })()`, here),
		evaluates("as a value", `new URL('cart', location).pathname`, here+"cart"),
		evaluates("optional chain", `window?.location?.pathname`, here),
		evaluates("brackets", `document['location']['pathname']`, here),
		evaluates("computed name", `window['loca' + 'tion'].pathname`, here),
		evaluates("through an alias", `((w) => w.location.pathname)(document.defaultView)`, here),
		evaluates("in a template", "`${location}`.endsWith('/shop/')", "true"),
		evaluates("own variable", `((location) => { location = location + '!'; return location })('Oslo')`, "Oslo!"),
		evaluates(
			"own property",
			`JSON.stringify((({ location }) => ({ location }))({ location: 'Oslo' }))`,
			`{"location":"Oslo"}`,
		),
		evaluates("one origin", `location.origin === origin && origin === new URL(document.URL).origin`, "true"),
		evaluates("direct eval", `((tail) => eval('location.pathname + tail'))('x')`, here+"x"),
		evaluates("indirect eval", `[(0, eval)('location.pathname'), window.eval('location.pathname')]`, here+","+here),
		evaluates("Function", `new Function('a', 'return a + location.pathname')('at ')`, "at "+here),
		evaluates(
			"timer with text",
			`new Promise((done) => { window.timed = done; setTimeout('timed(location.pathname)') })`,
			here,
		),
		evaluates("text of a function", `String(function (a) { return a.href + location.host })`,
			"function (a) { return a.href + location.host }"),
		{
			Name: "after what the lexer rejects",
			HTML: `<script src=/odd.js charset=latin1></script>`,
			Get:  `afterOddities`,
			Want: here,
		},
	})
}

func TestEveryRealmHasTheRuntime(t *testing.T) {
	const tools = `<script>
		const reply = (w) => new Promise((done) => { (w.port ?? w).onmessage = (e) => done(e.data); ` +
		`w.onerror = (e) => done(e.message) });
		const blob = (code, type = 'text/javascript') => URL.createObjectURL(new Blob([code], { type }));
		const reporter = (name) => '<script>fetch("' + location.origin + '/word?" + "' + name + '").then((r) => ` +
		`r.text())' +
			'.then((word) => parent.postMessage(["' + name + '", word], "*"))<\/script>';
		const framed = (name, setUp) => new Promise((done) => {
			addEventListener('message', ({ data }) => data[0] === name && done(data[1]));
			const frame = document.createElement('iframe'), after = setUp(frame, reporter(name));
			document.body.append(frame);
			if (typeof after === 'function') after();
		});</script>`
	checkFeatures(t, sitetest.Files{
		"/word": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			_, _ = w.Write([]byte("said " + r.URL.RawQuery))
		},
		"/w/sums.js": `var double = (n) => n * 2`,
		"/w/shared.js": `onconnect = ({ ports }) => fetch('/word?shared').then((r) => r.text()).then((t) => ` +
			`ports[0].postMessage(t))`,
		"/w/main.mjs": `import('./la' + 'te.mjs').then((m) => postMessage(m.default + location.pathname))`,
		"/w/late.mjs": `export default 'late at '`,
	}, []feature{
		{Name: "tools", HTML: tools, Get: `typeof reply`, Want: "function"},
		evaluates(
			"blob worker",
			`reply(new Worker(blob('importScripts("' + location.origin + '/w/sums.js"); postMessage(double(4))')))`,
			"8",
		),
		evaluates("worker from a function",
			`reply(new Worker(blob('(' + (() => self.postMessage(new URL('a://b/c').pathname)) + ')()')))`, "/c"),
		evaluates(
			"origin of a worker",
			`reply(new Worker(blob('postMessage(origin)'))).then((theirs) => theirs === origin)`,
			"true",
		),
		evaluates("shared worker", `reply(new SharedWorker('/w/shared.js'))`, "said shared"),
		evaluates("module worker", `reply(new Worker('/w/main.mjs', { type: 'module' }))`, "late at /w/main.mjs"),
		evaluates("srcdoc frame", `framed('srcdoc', (f, html) => { f.srcdoc = html })`, "said srcdoc"),
		evaluates("blob frame", `framed('blob', (f, html) => { f.src = blob(html, 'text/html') })`, "said blob"),
		evaluates(
			"data frame",
			`framed('data', (f, html) => { f.src = 'data:text/html,' + encodeURIComponent(html) })`,
			"said data",
		),
		evaluates(
			"javascript frame",
			`framed('js', (f, html) => { f.src = 'javascript:' + JSON.stringify(html) })`,
			"said js",
		),
		evaluates(
			"written frame",
			`framed('written', (f, html) => () => { f.contentDocument.write(html); f.contentDocument.close() })`,
			"said written",
		),
	})
}

func TestPageThatReplacesTheBrowsersTools(t *testing.T) {
	const replacements = `<script>
		Element.prototype.remove = function () { throw new Error('not for you') };
		Array.from = (list) => Array.prototype.slice.call(list);
		Array.prototype.entries = Array.prototype.toJSON = function () { return this.slice() };
		Object.prototype.extend = function () {};
		var URL = '/a/string', Node = function () {}, Map = function () {}, Request = {};</script>`
	checkFeatures(t, sitetest.Files{"/note.txt": "a note", "/raw.bin": "\xff\x01"}, []feature{
		{Name: "replacements", HTML: replacements, Get: `URL`, Want: "/a/string"},
		evaluates("fetch", `text('/no' + 'te.t' + 'xt')`, "a note"),
		evaluates(
			"bytes",
			`fetch('/raw.b' + 'in').then((r) => r.arrayBuffer()).then((b) => new Uint8Array(b))`,
			"255,1",
		),
		evaluates("location", `location.pathname`, "/shop/"),
		{Name: "markup", HTML: `<p id=a></p><script>$('a').innerHTML = '<img src=' + pic(3) + '>'</script>`,
			Get: `$('a').firstChild.naturalWidth`, Want: "3"},
	})
}

func TestScriptsReadBackWhatTheSiteWrote(t *testing.T) {
	const link = `<a id="a" href="/shop/plain" onclick="return location.host">plain</a>`
	checkFeatures(t, sitetest.Files{"/shop/plain": "<p>plain"}, []feature{
		{Name: "getAttribute", HTML: link, Get: `$('a').getAttribute('href')`, Want: "/shop/plain"},
		{Name: "outerHTML", Get: `$('a').outerHTML`, Want: link},
		{Name: "names of attributes", Get: `[...$('a').attributes].map((a) => a.name)`, Want: "id,href,onclick"},
		{Name: "clone", Get: `$('a').cloneNode().pathname`, Want: "/shop/plain"},
		{
			Name: "selector",
			Get:  `[document.querySelector('a[href^="/shop/"]').id, $('a').matches('[href$=".html"]')]`,
			Want: "a,false",
		},
		{Name: "style", HTML: `<p id=b style="background: url(/pics/4.png)"></p>`,
			Get: `$('b').style.backgroundImage`, Want: `url("/pics/4.png")`},
		{
			Name: "baseVal",
			HTML: `<svg><image id=c href="/pics/5.png"/><image id=d /></svg>` +
				`<script>$('d').href.baseVal = pic(6)</script>`,
			Get:  `[$('c').href.baseVal, $('d').href.baseVal, $('d').getBBox().width]`,
			Want: "/pics/5.png,/pics/6.png,6",
		},
		{Name: "text around a script", HTML: `<p id=e><script>location.host</script></p>`,
			Get: `$('e').textContent`, Want: "location.host"},
		{Name: "own scripts are unseen", Get: `[...document.scripts].filter((s) => s.src).length`, Want: "0"},
	})
}

// Firefox takes only one import map, which a cycle needs.
func TestLateCycleOfModulesIsLinkedAtTheStart(t *testing.T) {
	dir := copyOf(t, sitetest.Files{
		"/":         copytest.Head + `<script type=module src=/first.js></script>`,
		"/first.js": `window.later = import('./pi' + 'ng.js')`,
		"/ping.js":  `import './pong.js'; export default 'linked'`,
		"/pong.js":  `import './ping.js'`,
	}, "/", mirror.Options{})
	_, early, _ := strings.Cut(sitetest.Tree(t, dir)["index.html"], "__sk.modules(")
	copytest.WantText(t, "the modules that are linked at the start", early, "/ping.js", "/pong.js")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "index.html",
		check{Name: "cycle", Get: `later.then((m) => m.default)`, Want: "linked"})
}

func TestAnswersKeepWhatScriptsRead(t *testing.T) {
	checkFeatures(t, sitetest.Files{
		"/refused": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Reason", "closed")
			http.Error(w, "come back tomorrow", http.StatusForbidden)
		},
		"/letters": func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "letters.txt", time.Time{}, strings.NewReader("abcdefghij"))
		},
		"/shop/item": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Vary", "Accept")
			body := "<!doctype html><p>page"
			if r.Header.Get("Accept") == "application/json" {
				w.Header().Set("Content-Type", "application/json")
				body = `"data"`
			}
			_, _ = w.Write([]byte(body))
		},
		"/spare/tab.txt": "never shown",
		"/spare/job.js":  `postMessage('never run')`,
	}, []feature{
		evaluates("error", `fetch('/refused').then(async (r) => [r.status, r.headers.get('x-reason'), await r.text()])`,
			"403,closed,come back tomorrow\n"),
		evaluates("Range", `fetch('/letters', { headers: { Range: 'bytes=2-4' } })
			.then(async (r) => [r.status, r.headers.get('content-range'), await r.text()])`, "206,bytes 2-4/10,cde"),
		evaluates(
			"HEAD",
			`fetch('/letters', { method: 'HEAD' }).then(async (r) => [r.headers.get('content-length'), await `+
				`r.text()])`,
			"10,",
		),
		evaluates("data by Accept", `text('item', { headers: { Accept: 'application/json' } })`, `"data"`),
		evaluates("page by Accept", `text('item').then((html) => html.endsWith('<p>page'))`, "true"),
		{Name: "guessed file", HTML: `<script>var spare = ['/spare/tab.txt', '/spare/job.js']</script>`,
			Get: `text(spare[0])`, Want: "never shown"},
		{
			Name: "guessed worker",
			Want: "never run",
			Get: `new Promise((done) => { const w = new Worker(spare[1]); ` +
				`w.onmessage = w.onerror = (e) => done(e.data) })`,
		},
	})
}
