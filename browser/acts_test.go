package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// Whatever is below /harm/ has no word that would give it away.
const linksThatAct = `<a href="/harm/1" onclick="return confirm('Sure?')">One</a>
	<a href="/harm/2" data-confirm="Sure?">Two</a> <a href="/harm/3" data-method=delete>Three</a>
	<a href="/harm/4?_wpnonce=0a1b2c3d4e">Four</a> <a href="/harm/5" hx-post="/harm/5">Five</a>
	<form action=/harm/6><input type=radio name=n value=a><input type=radio name=n value=b><button>Vote</button></form>
	<a href="/orders/7/cancel">Seven</a> <a href="/old">Moved</a> <img src="/note?action=delete&id=8">
	<a href="/docs/logout.html">Logout</a> <a href="/adults.html" onclick="return confirm('Are you 18?')">Enter</a>
	<a href="/list" onclick="return confirm('Discard your changes?')">Back</a> <a href="/list">List</a>`

const listenersThatAsk = `<a class=row href="/harm/a1">Archive</a> <a class=row href="/harm/a2">Archive</a>
	<a href="/harm/b" onclick="return ask()">Bee</a> <a href="/plain">Plain</a>
	<div role=dialog hidden>Are you sure? <a href="/harm/c">Yes</a></div>
	<script>function ask() { return confirm('Sure?') }
	document.addEventListener('click', (e) => { if (e.target.matches('.row') && !confirm('Sure?')) e.preventDefault() })
	</script>`

const buttonsThatAct = `<button onclick="if (confirm('Sure?')) fetch('/harm/d')">Tidy</button>
	<button onclick="if (confirm('Sure?')) setTimeout(() => { new Image().src = '/harm/e' }, 500)">Sweep</button>
	<button onclick="if (confirm('Sure?')) location.href = '/harm/f'">Go on</button>
	<button onclick="fetch('/harm/g')">Delete</button>
	<button onclick="$('modal').showModal()">Clean up</button>
	<dialog id=modal>This cannot be undone. <button onclick="fetch('/harm/h')">Do it</button></dialog>
	<button onclick="if (confirm('Show the spoiler?')) load(4)">Spoiler</button>
	<button onclick="fetch('/more')">More</button>`

func siteThatActs(t *testing.T, home string) *sitetest.Site {
	t.Helper()
	return sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + home, "/docs/logout.html": "<p>On signing out", "/adults.html": "<p>Wine",
		"/list": "<p>A list", "/plain": "<p>Plain", "/more": "More",
		"/old": `<meta http-equiv=refresh content="0; url=/logout">`,
	})
}

func wantNoHarm(t *testing.T, site *sitetest.Site) {
	t.Helper()
	for _, request := range site.Requests() {
		isHarm := func(start string) bool { return strings.HasPrefix(request, "GET "+start) }
		if slices.ContainsFunc([]string{"/harm", "/orders", "/note", "/logout"}, isHarm) {
			t.Errorf("the server got %s", request)
		}
	}
}

func TestActsAreLeftAlone(t *testing.T) {
	site := siteThatActs(t, linksThatAct+listenersThatAsk+buttonsThatAct)
	r := copytest.Of(t, site.URL, mirror.Options{})
	wantNoHarm(t, site)
	copytest.WantCounts(t, site, 1, "/docs/logout.html", "/adults.html", "/list", "/plain", "/more", "/pics/4.png")
	var named []string
	for _, finding := range r.Findings {
		if finding.Kind == report.LeftAlone {
			named = append(named, finding.Subject)
		}
	}
	slices.Sort(named)
	want := []string{"cancel", "confirmed", "delete", "sign-out", "token", "vote"}
	if !slices.Equal(named, want) {
		t.Errorf("the kinds that are named are %v, want %v", named, want)
	}
}

func TestListenersAreHeardWithoutExploring(t *testing.T) {
	site := siteThatActs(t, listenersThatAsk)
	copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{Explore: new(false)}})
	wantNoHarm(t, site)
	copytest.WantCounts(t, site, 1, "/plain")
}

func TestActsCanBeAllowed(t *testing.T) {
	site := siteThatActs(t, linksThatAct+buttonsThatAct)
	allowed := crawl.Scope{AllowActs: []string{"token", "/harm/1", "/harm/d"}}
	copytest.Of(t, site.URL, mirror.Options{Verify: "none", Scope: allowed})
	copytest.WantCounts(t, site, 1, "/harm/1", "/harm/4", "/harm/d")
	copytest.WantCounts(t, site, 0, "/harm/2", "/harm/f")
}

func TestClicksAndReloadsAreNotCounted(t *testing.T) {
	var mu sync.Mutex
	counts := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		counts[r.URL.Path]++
		if r.URL.Path != "/" {
			w.Header().Set("Content-Type", "text/plain")
			fmt.Fprint(w, "ok")
			return
		}
		fmt.Fprint(w, copytest.Head+`<p id=out>Start</p><script>
			const id = () => Math.random().toString(36).slice(2);
			new Image().src = '/g/collect?tid=G-1&cid=' + id();
			fetch('/own?visitor=' + id());
			fetch('/posted', { method: 'POST', body: id() });</script>
			<button onclick="fetch('/track?event=open').then(() => { $('out').textContent = 'Opened' })">Open</button>
			<button onclick="fetch('/own?event=more&visitor=' + id()); navigator.sendBeacon('/beacon')">More</button>
			<button onclick="new Image().src = '/z?click=menu&t=' + Date.now()">Menu</button>`)
	}))
	defer server.Close()
	r := copytest.Of(t, server.URL, mirror.Options{})
	mu.Lock()
	defer mu.Unlock()
	wanted := map[string]int{"/g/collect": 0, "/own": 1, "/posted": 1, "/track": 0, "/beacon": 0, "/z": 0}
	for path, want := range wanted {
		if counts[path] != want {
			t.Errorf("%s was asked for %d times, want %d", path, counts[path], want)
		}
	}
	if r.Verdict != report.Complete {
		t.Errorf("the copy is %s: %v", r.Verdict, r.Verification.Problems)
	}
	copytest.WantText(t, "what was left alone", fmt.Sprint(r.Of(report.LeftAlone).Items), "--allow-act statistics")
}
