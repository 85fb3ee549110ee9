package browser_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestPagesCannotReadLocalFiles(t *testing.T) {
	const private = "for-my-eyes-only"
	file := filepath.Join(t.TempDir(), "diary.txt")
	copytest.Must(t, os.WriteFile(file, []byte(private), 0o666))
	address := "file://" + filepath.ToSlash(file)
	site := sitetest.Serve(t, sitetest.Files{
		"/": fmt.Sprintf(`<a href=%q>1</a> <iframe src=%[1]q></iframe> <img src=%[1]q> <iframe src=away></iframe>
			<script>open(%[1]q);
			for (const a of [%[1]q, "away"]) fetch(a).then(r => r.text()).then(text => `+
			`document.body.append(text))</script>`, address),
		"/away": sitetest.Status(http.StatusFound, "Location", address),
	})
	r := copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{Explore: new(false)}})
	all := fmt.Sprint(sitetest.Tree(t, r.Output), sitetest.Tree(t, filepath.Join(r.Output, ".sitekeep")))
	if r.Rendered == 0 || strings.Contains(all, private) {
		t.Errorf("%d pages were rendered, and the file may have been read", r.Rendered)
	}
}

func TestUnrulyPagesCostOnlyThemselves(t *testing.T) {
	for name, c := range map[string]struct {
		script  string
		timeout time.Duration
		named   string
	}{
		"hung": {`for (;;);`, 3 * time.Second, "unrendered: 1 "},
		"memory-hungry": {`for (const all = [];;) all.push(new ` +
			`Array(4e6).fill(0.5))`, 5 * time.Second, "unrendered: 1 "},
		"dialog storm": {`for (let i = 0; i < 1000; i++) { alert(i); confirm(i); ` +
			`prompt(i) } onbeforeunload = () => "stay"`, 0, ""},
		// It is named for its popups or, if they are slow, as hung.
		"popup storm": {`for (let i = 0; i < 300; i++) open("/pics/1.png")`, 5 * time.Second, "http"},
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.Serve(t, sitetest.Files{
				"/":          `Unruly <a href=good.html>good</a> <script>` + c.script + `</script>`,
				"/good.html": `<script>new Image().src = ["/pics/", 7, ".p", "ng"].join("")</script>`,
			})
			settings := mirror.Browser{PageTimeout: c.timeout, Explore: new(false)}
			r := copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: settings})
			said := fmt.Sprint(
				"unrendered: ",
				r.Of(report.Unrendered).Count,
				" ",
				r.Of(report.Unrendered).Items,
				r.Notes.Items,
			)
			copytest.WantText(t, "the report", said, c.named)
			if c.named == "" && r.Of(report.Unrendered).Count+r.Notes.Count > 0 {
				t.Errorf("it should cost nothing, and the report says %s", said)
			}
			if r.Of(report.Unrendered).Count == 0 {
				copytest.WantVerdict(t, r, report.Complete)
			} else {
				copytest.WantVerdict(t, r, report.Incomplete)
				copytest.WantListed(t, "Unrendered", r.Of(report.Unrendered), site.URL+"/")
			}
			copytest.WantText(t, "the page", sitetest.Tree(t, r.Output)["index.html"], "Unruly")
			copytest.WantCounts(t, site, 1, "/pics/7.png")
		})
	}
}

func TestAFrameWithoutScriptsHoldsNothingUp(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{
			"/":      copytest.Head + `<iframe sandbox src=/inner></iframe><script>load(3)</script>`,
			"/inner": "Inner",
		},
	)
	copytest.WantVerdict(t, copytest.Of(t, site.URL, mirror.Options{}), report.Complete)
}
