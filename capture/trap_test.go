package capture_test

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

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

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
		"silence":   {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, impatient, "--timeout"},
		"slow drip": {endlessly(".", 20*time.Millisecond), impatient, "--timeout"},
		"endless":   {endlessly(sitetest.Noise(1, 64<<10), 0), mirror.Network{MaxSize: 1 << 20}, "--max-size"},
		"event stream": {endlessly("data: 1\n\n", time.Millisecond, "Content-Type", "text/event-stream"),
			mirror.Network{}, "live stream"},
		"radio": {
			endlessly("sound", time.Millisecond, "Content-Type", "audio/mpeg", "Icy-Name", "Tides"), mirror.Network{},
			"live stream",
		},
		"redirect loop": {sitetest.Status(http.StatusFound, "Location", "/trap/"), mirror.Network{},
			"redirects never end"},
		"endless redirects": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/trap/?"+r.URL.RawQuery+"x", http.StatusFound)
		}, mirror.Network{}, "redirects never end"},
		"repeating path": {page(`<a href=more/>more</a>`), mirror.Network{}, "--max-repeats"},
		"calendar": {counting("month", `No events <a href="?month=%d">next</a>`), mirror.Network{},
			"--max-chain"},
		"frame in itself": {counting("n", `<iframe src="?n=%d"></iframe>`), mirror.Network{}, "--max-nesting"},
		"long address": {page(`<a href="?` + strings.Repeat("x", 9000) + `">long</a>`), mirror.Network{},
			"--max-url-length"},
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
			site := sitetest.ServeLive(
				t,
				sitetest.Files{"/": `<a href=trap/>trap</a> <a href=good.html>good</a>`, "/good.html": "good"},
			)
			site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				trapped := strings.HasPrefix(r.URL.Path, "/trap/")
				if trapped {
					c.answer(w, r)
				}
				return trapped
			})
			uncut, limits := crawl.Scope{NoCut: true}, crawl.Limits{MaxChain: 40}
			r := copytest.Of(
				t,
				site.URL,
				mirror.Options{Browser: copytest.NoBrowser, Network: c.network, Scope: uncut, Limits: limits},
			)
			copytest.WantText(t, "the report", copytest.Troubles(r), "/trap/", c.named)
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
	site := sitetest.Serve(t, sitetest.Files{"/": links, "/a": links})
	copytest.WantVerdict(t, copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}), report.Complete)
	copytest.WantCounts(t, site, 1, "/a")
	copytest.WantCounts(t, site, 4, "/") // three of them test the parameter
}

func TestDocumentTooLargeToParseIsKeptAndNamed(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": strings.Repeat("long ", 100)})
	options := mirror.Options{Browser: copytest.NoBrowser}
	options.Limits.MaxParseSize = 100
	r := copytest.Of(t, site.URL, options)
	copytest.WantText(t, "the report", copytest.Troubles(r), "--max-parse-size")
	copytest.WantText(t, "the page", sitetest.Tree(t, r.Output)["index.html"], "long")
}
