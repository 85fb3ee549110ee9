package mirror_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// It is not parallel, since it counts what the whole process allocates.
func TestHugeFilesAreNeverHeldInMemory(t *testing.T) {
	const megabytes = 40
	var edition atomic.Int32
	huge := func(contentType, line string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			text := fmt.Sprintf("%-128s", fmt.Sprintf(line, edition.Load()))
			chunk := []byte(strings.Repeat(text, 256))
			for range megabytes * 32 {
				_, _ = w.Write(chunk)
			}
		}
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<link rel=stylesheet href=a.css><h1>Logs</h1><a href=log.html>Log</a>
			<script src=a.js></script><script>fetch("a.json").catch(() => {})</script>`,
		"/log.html": huge("text/html", "<p>entry %d"), "/a.css": huge("text/css", "/* %d */"),
		"/a.js": huge("text/javascript", "w%d is no script"), "/a.json": huge("application/json", "[%d]"),
	})
	options := mirror.Options{
		URLs: []string{site.URL + "/", site.URL + "/log.html"}, Output: t.TempDir(),
		Limits: crawl.Limits{MaxParseSize: 1 << 20}, AcceptChanges: true,
	}
	for _, stage := range []string{"copy", "update"} {
		edition.Add(1)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := mirror.Run(t.Context(), options); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated >= megabytes {
			t.Errorf("the %s allocated %d MiB for files of %d MiB", stage, allocated, megabytes)
		}
	}
	if page := sitetest.Tree(t, options.Output)["log.html"]; len(page) != megabytes<<20 || page[9] != '2' {
		t.Errorf("the page has %d bytes: %.20q", len(page), page)
	}
}
