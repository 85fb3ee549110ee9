package mirror_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestCopyPlaysAsTheSiteDid(t *testing.T) {
	t.Parallel()
	page, checks := copytest.Compose([]copytest.Feature{
		{
			Name: "a picture is read back",
			HTML: `<script>const read = new Promise((done) => Object.assign(new Image(), { src: pic(9), onload() {
				const c = document.createElement('canvas').getContext('2d');
				c.drawImage(this, 0, 0); done(c.getImageData(0, 0, 1, 1).data.length) } }))</script>`,
			Get: "read", Want: "4",
		},
		{
			Name: "a file that only data names",
			HTML: `<script>const names = fetch('/data/' + 'rooms.json').then((r) => r.json())</script>`,
			Get:  `names.then((all) => text('/data/' + all.attic))`, Want: "dust",
		},
		{
			Name: "no other thing's data", HTML: `<script>text('/part?id=' + 7)</script>`,
			Get: `text('/part?id=9').catch(() => 'none')`, Want: "none",
		},
		{
			Name: "Cache Storage",
			Get: `caches.open('a').then(async (c) => { await c.add('/part?id=7'); return (await ` +
				`c.match('/part?id=7')).text() })`,
			Want: "part 7",
		},
		{
			Name: "a dark, dense screen",
			HTML: `<script>load(devicePixelRatio > 1 ? 22 : 11); matchMedia('(prefers-color-scheme: ` +
				`dark)').matches && load(33)</script>`,
			Get: `Promise.all([22, 33].map((n) => Object.assign(new Image(), { src: pic(n) }).decode())).then(() ` +
				`=> 'both')`,
			Want: "both",
		},
		{Name: "a hidden element", HTML: `<p id=offer>Subscribe</p>`, Get: `$('offer').checkVisibility()`,
			Want: "false"},
	})
	site := sitetest.Serve(t, files{
		"/": page, "/part": "part 7", "/data/rooms.json": `{"attic": "top floor (2).txt"}`,
		"/data/top floor (2).txt": "dust",
	})
	r := copyOf(t, site.URL, mirror.Options{Copy: mirror.Copy{Hide: []string{"#offer"}}})
	wantVerdict(t, r, report.Complete)
	reader := sitetest.NewReader(t)
	for _, way := range []sitetest.Way{sitetest.FromDisk, sitetest.FromHost} {
		reader.Check(t, way, r.Output, "index.html", checks...)
	}
}

func TestConsentIsRefusedOnceAndTrackersAreLeft(t *testing.T) {
	t.Parallel()
	const banner = `<script src="https://www.google-analytics.com/analytics.js"></script>
		<div id=ask style="position:fixed">We use cookies.
		<button onclick="localStorage.consent = 'all'; ask.remove()">Accept all</button>
		<button onclick="localStorage.consent = 'none'; ask.remove()">Reject all</button></div>
		<script>if (localStorage.consent) ask.remove()</script>`
	site := sitetest.Serve(t, files{"/": "<h1>Tides</h1><a href=b.html>b</a>" + banner, "/b.html": "Fees" + banner})
	r := copyOf(t, site.URL, mirror.Options{})
	wantListed(t, "Trackers", r.Of(report.Trackers), "https://www.google-analytics.com/analytics.js")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, r.Output, "b.html",
		sitetest.Check{Name: "consent", Get: `[localStorage.consent, !document.getElementById('ask')]`,
			Want: "none,true"})
}

func TestVerificationNamesWhatWordsMiss(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, files{
		"/": `<link rel=stylesheet href=a.css><h1>Harbour</h1><div class=hero></div>
			<canvas id=c width=600 height=300></canvas><script src=paint.js></script>`,
		"/a.css":    `h1 { background: navy; height: 150px } .hero { height: 200px; background: url(sea.svg) }`,
		"/sea.svg":  `<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="teal"/></svg>`,
		"/paint.js": `c.getContext('2d').fillRect(0, 0, 600, 300)`,
	})
	dir := copyOf(t, site.URL, mirror.Options{}).Output
	for name, spoilt := range map[string]string{
		"paint.js": " ", "a.css": " ", "sea.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`,
	} {
		file := filepath.Join(dir, name)
		whole, err := os.ReadFile(file)
		copytest.Must(t, err)
		copytest.Must(t, os.WriteFile(file, []byte(spoilt), 0o600))
		r, err := mirror.Verify(t.Context(), dir, mirror.Options{})
		copytest.Must(t, err)
		if r.Verdict != report.Broken || !strings.Contains(copytest.Troubles(r), "looks different") {
			t.Errorf("with %s emptied: %s", name, copytest.Troubles(r))
		}
		copytest.Must(t, os.WriteFile(file, whole, 0o600))
	}
}

func TestWhatTheCopyLacksIsFetched(t *testing.T) {
	t.Parallel()
	isCopy := `document.documentElement.getBoundingClientRect().width > 1300` // verification has a wider window
	site := sitetest.Serve(t, files{
		"/": copytest.Head + `<script>if (` + isCopy +
			`) text('/wide' + '-menu').then((t) => document.body.append(t))</script>`,
		"/wide-menu": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_,
				_ = w.Write([]byte("Berths"))
		}),
	})
	r := copyOf(t, site.URL, mirror.Options{})
	wantVerdict(t, r, report.Complete)
	copytest.WantCounts(t, site, 1, "/wide-menu")
}
