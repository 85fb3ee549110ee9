package mirror_test

import (
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// namedIn returns all that a report says went wrong or was skipped.
func namedIn(r *mirror.Report) string {
	return fmt.Sprint(r.Failed.Items, r.Dead.Items, r.Skipped.Items, r.Notes.Items)
}

// endlessly sends a chunk again and again, with headers given as name and value in turn.
func endlessly(chunk string, pause time.Duration, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sitetest.Status(http.StatusOK, header...)(w, r)
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, chunk)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(pause)
		}
	}
}

func TestTrapsCostOnlyThemselves(t *testing.T) {
	counting := func(parameter, format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.URL.Query().Get(parameter))
			fmt.Fprintf(w, "<!doctype html>"+format, n+1)
		}
	}
	page := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", text) }
	}
	impatient := mirror.Network{Timeout: time.Second}
	for name, c := range map[string]struct {
		answer  http.HandlerFunc
		network mirror.Network
		named   string
	}{
		"silence":       {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, impatient, "--timeout"},
		"slow drip":     {endlessly(".", 20*time.Millisecond), impatient, "--timeout"},
		"endless":       {endlessly(sitetest.Noise(1, 64<<10), 0), mirror.Network{MaxSize: 1 << 20}, "--max-size"},
		"event stream":  {endlessly("data: 1\n\n", time.Millisecond, "Content-Type", "text/event-stream"), mirror.Network{}, "live stream"},
		"radio":         {endlessly("sound", time.Millisecond, "Content-Type", "audio/mpeg", "Icy-Name", "Tides"), mirror.Network{}, "live stream"},
		"redirect loop": {sitetest.Status(http.StatusFound, "Location", "/trap/"), mirror.Network{}, "redirects never end"},
		"endless redirects": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/trap/?"+r.URL.RawQuery+"x", http.StatusFound)
		}, mirror.Network{}, "redirects never end"},
		"repeating path":  {page(`<a href=more/>more</a>`), mirror.Network{}, "--max-repeats"},
		"calendar":        {counting("month", `No events <a href="?month=%d">next</a>`), mirror.Network{}, "endless calendar"},
		"frame in itself": {counting("n", `<iframe src="?n=%d"></iframe>`), mirror.Network{}, "--max-nesting"},
		"long address":    {page(`<a href="?` + strings.Repeat("x", 9000) + `">long</a>`), mirror.Network{}, "--max-url-length"},
		"compression bomb": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			for zeros := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = packer.Write(zeros)
			}
		}, mirror.Network{}, "compression bomb"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := sitetest.ServeLive(t, files{"/": `<a href=trap/>trap</a> <a href=good.html>good</a>`, "/good.html": "good"})
			site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				trapped := strings.HasPrefix(r.URL.Path, "/trap/")
				if trapped {
					c.answer(w, r)
				}
				return trapped
			})
			r := copyOf(t, site.URL, mirror.Options{Browser: noBrowser, Network: c.network})
			wantText(t, "the report", namedIn(r), "/trap/", c.named)
			if sitetest.Tree(t, r.Output)["good.html"] != "good" || r.Files > 50 {
				t.Errorf("the good page is missing, or %d files are too many", r.Files)
			}
		})
	}
}

func TestSessionIDsMakeNoNewPages(t *testing.T) {
	links := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="/a?PHPSESSID=%s">a</a> <a href="/?sid=%[1]s">home</a>`, rand.Text())
	}
	site := sitetest.Serve(t, files{"/": links, "/a": links})
	wantVerdict(t, copyOf(t, site.URL, mirror.Options{Browser: noBrowser}), mirror.Complete)
	wantCounts(t, site, 1, "/", "/a")
}

func TestDocumentTooLargeToParseIsKeptAndNamed(t *testing.T) {
	site, options := sitetest.Serve(t, files{"/": strings.Repeat("long ", 100)}), mirror.Options{Browser: noBrowser}
	options.Limits.MaxParseSize = 100
	r := copyOf(t, site.URL, options)
	wantText(t, "the report", namedIn(r), "--max-parse-size")
	wantText(t, "the page", sitetest.Tree(t, r.Output)["index.html"], "long")
}

func TestUnrulyPagesCostOnlyThemselves(t *testing.T) {
	for name, c := range map[string]struct {
		script  string
		timeout time.Duration
		named   string
	}{
		"hung":          {`for (;;);`, 3 * time.Second, "without the browser"},
		"memory-hungry": {`for (const all = [];;) all.push(new Array(4e6).fill(0.5))`, 5 * time.Second, "without the browser"},
		"dialog storm":  {`for (let i = 0; i < 1000; i++) { alert(i); confirm(i); prompt(i) } onbeforeunload = () => "stay"`, 0, ""},
		"popup storm":   {`for (let i = 0; i < 300; i++) open("/pics/1.png")`, 5 * time.Second, "http"}, // for its popups or, if they are slow, as hung
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.Serve(t, files{
				"/":          `Unruly <a href=good.html>good</a> <script>` + c.script + `</script>`,
				"/good.html": `<script>new Image().src = ["/pics/", 7, ".p", "ng"].join("")</script>`,
			})
			r := copyOf(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{PageTimeout: c.timeout, Explore: new(false)}})
			wantVerdict(t, r, mirror.Complete)
			if wantText(t, "the report", namedIn(r), c.named); c.named == "" && r.Notes.Count > 0 {
				t.Errorf("it should cost nothing, and the notes are %v", r.Notes.Items)
			}
			wantText(t, "the page", sitetest.Tree(t, r.Output)["index.html"], "Unruly")
			wantCounts(t, site, 1, "/pics/7.png")
		})
	}
}
