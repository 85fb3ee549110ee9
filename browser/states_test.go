package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// A diary is a handler that keeps the bodies of its requests, and echoes them.
type diary struct {
	mu     sync.Mutex
	bodies []string
}

func (d *diary) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	d.note(string(body))
	w.Header().Set("Content-Type", "text/plain")
	_, _ = w.Write(body)
}

func (d *diary) note(body string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bodies = append(d.bodies, body)
}

func (d *diary) want(t *testing.T, bodies ...string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	got := slices.Compact(slices.Sorted(slices.Values(d.bodies)))
	if !slices.Equal(got, slices.Sorted(slices.Values(bodies))) {
		t.Errorf("the server got %q, want %q", got, bodies)
	}
}

func TestReadingByPOST(t *testing.T) {
	var got diary
	form := func(field string) string {
		return `<form onsubmit="post('/api', new FormData(this))">` + field + `<button>Send</button></form>
			<form method=post action=/named/form>` + field + `<button onclick="this.form.submit()">Post</button></form>`
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<p id=out></p><script>
			const post = (to, body) => text(to, { method: 'POST', body }).then((answer) => { $('out').textContent ` +
			`= answer }, () => {});
			post('/api', 'page=1')</script>
			<button id=two onclick="post('/api', 'page=2')">2</button>
			<button onclick="post('/api', 'page=2&drop=yes')">Tidy</button>
			<button onclick="post('/api', JSON.stringify({ query: '{ boats }' }))">Boats</button>
			<button onclick="post('/api', JSON.stringify({ query: 'mutation { sink }' }))">Sink</button>
			<button id=sort onclick="post('/named/list', 'sort=name')">Sort</button>` +
			form(
				`<input type=password name=key>`,
			) + form(`<textarea name=say>hi</textarea>`) + form(`<input type=file name=f>`),
		"/api": &got, "/named/list": &got, "/named/form": &got,
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none", AllowPost: []string{"/named/*"}})
	got.want(t, "page=1", "page=2", `{"query":"{ boats }"}`, "sort=name")
	copytest.WantText(
		t,
		"what needs the server",
		fmt.Sprint(r.Of(report.LiveOnly).Items),
		site.URL+"/api",
		"--allow-post",
	)
	site.Close()
	sitetest.NewReader(t).Check(
		t,
		sitetest.FromDisk,
		r.Output,
		"index.html",
		sitetest.Check{Name: "paging", Do: `$('two').click()`, Get: `$('out').textContent`, Want: "page=2"},
		sitetest.Check{
			Name: "what was allowed",
			Do:   `$('sort').click()`,
			Get:  `$('out').textContent`,
			Want: "sort=name",
		},
	)
}

func TestTheSiteBehindAWallIsCopied(t *testing.T) {
	const pass = `document.cookie = 'consent=yes'; location.reload()`
	for name, wall := range map[string]string{
		"consent":   `<button onclick="` + pass + `">Accept</button>`,
		"challenge": `<script>` + pass + `</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			behind := func(content string) http.HandlerFunc {
				return func(w http.ResponseWriter, r *http.Request) {
					if _, err := r.Cookie("consent"); err != nil {
						_, _ = io.WriteString(w, "<!doctype html>"+wall)
					} else {
						_, _ = io.WriteString(w, "<!doctype html>"+content)
					}
				}
			}
			site := sitetest.Serve(
				t,
				sitetest.Files{"/": behind(`Front <a href=inner.html>inner</a>`), "/inner.html": behind("Story")},
			)
			tree := sitetest.Tree(t, copytest.Of(t, site.URL, mirror.Options{Verify: "none"}).Output)
			copytest.WantText(t, "the start page", tree["index.html"], "Front")
			copytest.WantText(t, "the inner page", tree["inner.html"], "Story")
		})
	}
}

func TestFirstMessagesOfStreamsArePlayedBack(t *testing.T) {
	var got diary
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<p id=events></p><p id=talk></p><button onclick="socket.send('buy')">Buy</button><script>
			const source = new EventSource('/events'), socket = new WebSocket(origin.replace('http', 'ws') + '/socket');
			source.onmessage = (e) => $('events').append(e.data);
			source.addEventListener('tide', (e) => $('events').append(' tide ' + e.data));
			socket.onopen = () => socket.send('prices');
			socket.onmessage = (e) => $('talk').append(e.data + ';')</script>`,
		"/events": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "data: calm\n\nevent: tide\ndata: high\n\ndata: unfini")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
		"/socket": func(w http.ResponseWriter, r *http.Request) {
			socket, err := websocket.Accept(w, r, nil)
			if err != nil {
				return
			}
			defer func() { _ = socket.CloseNow() }()
			for said := []byte("hello"); socket.Write(r.Context(), websocket.MessageText, said) == nil; {
				if _, said, err = socket.Read(r.Context()); err != nil {
					return
				}
				got.note(string(said))
			}
		},
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	got.want(t, "prices")
	site.Close()
	reader := sitetest.NewReader(t)
	for _, way := range []sitetest.Way{sitetest.FromDisk, sitetest.FromHost} {
		reader.Check(t, way, r.Output, "index.html",
			sitetest.Check{Name: "events", Get: `$('events').textContent`, Want: "calm tide high"},
			sitetest.Check{Name: "socket", Get: `$('talk').textContent + socket.readyState`, Want: "hello;prices;1"})
	}
}

func TestChoicesMakePagesAndTypingDoesNot(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<p id=hits></p><input type=search oninput="history.replaceState(0, '', '?search=' + ` +
			`this.value);
			$('hits').innerHTML = '<a href=' + page('found') + '?mark=' + this.value + '>hit</a>'">
			<input type=search onkeydown="if (event.key === 'Enter') {
				if (this.name) location = page('found') + '?by=' + this.name; this.name = this.value }">
			<form action=year.html><select id=year name=y onchange="this.form.submit()"></select></form>
			<script>$('year').append(new Option(1), new Option(2))</script>`,
		"/found.html": "Found",
		"/year.html":  "Year",
	})
	var pages []string
	for name := range sitetest.Tree(t, copytest.Of(t, site.URL, mirror.Options{Verify: "none"}).Output) {
		if strings.HasSuffix(name, ".html") && !strings.HasPrefix(name, "_offline/") && name != "year.html" {
			pages = append(pages, name)
		}
	}
	slices.Sort(pages)
	if strings.Join(pages, " ") != "found.html index.html year@y=1.html year@y=2.html" {
		t.Errorf("the pages are %q", pages)
	}
}

func TestEveryRowOfAPagedTableIsReached(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": copytest.Head + `<div id=grid></div><script>
		function draw(at) {
			const id = () => 'gen' + ++draw.ids, rows = [1, 2, 3].map((i) => '<tr id=' + id() + '><td>' + (3 * at + i));
			$('grid').innerHTML = '<table>' + rows.join('') + '</table><button id=' + id() + '>Next</button>';
			$('grid').lastChild.onclick = () => at < 2 && draw(at + 1);
		}
		draw.ids = 0;
		draw(0);
		$('grid').addEventListener('click', (e) => e.target.matches('td') && load(e.target.textContent))</script>`})
	tree := sitetest.Tree(t, copytest.Of(t, site.URL, mirror.Options{Verify: "none"}).Output)
	for row := 1; row <= 9; row++ {
		if tree[copytest.Picture(row)] == "" {
			t.Errorf("the copy lacks the picture of row %d", row)
		}
	}
}

func TestTheOrderOfAPagesRequestsDoesNotMakeAParameterCount(t *testing.T) {
	files := sitetest.Files{"/pics/1.png": "one", "/pics/2.png": "two"}
	list := copytest.Head
	for n := range 12 {
		files[fmt.Sprint("/item/", n)] = fmt.Sprintf(`<!doctype html><p>Item %s<script>
			for (const n of location.search ? [1, 2] : [2, 1]) new Image().src = '/pics/' + n + '.png'</script>`,
			strings.Repeat("i", n+1))
		list += fmt.Sprintf(`<a href=/item/%d>Item</a> <a href="/item/%[1]d?from=list">Item</a>`, n)
	}
	files["/"] = list
	r := copytest.Of(t, sitetest.Serve(t, files).URL, mirror.Options{Verify: "none"})
	if r.Of(report.Merged).Count == 0 {
		t.Errorf("no link was joined to its page:\n%s", copytest.Troubles(r))
	}
}
