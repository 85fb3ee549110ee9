package imagemap_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// wantFiles checks that a copy has the home page, its picture and some further pages, and returns the home page.
func wantFiles(t *testing.T, dir string, pages ...string) string {
	t.Helper()
	tree := sitetest.Tree(t, dir)
	maps.DeleteFunc(tree, func(name, _ string) bool { return strings.HasPrefix(name, "_offline/") })
	got, want := slices.Sorted(maps.Keys(tree)), append(pages, "index.html", "pics/40.png")
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
	return tree["index.html"]
}

func TestMapFiles(t *testing.T) {
	site := sitetest.ServeImageMap(t)
	for name, text := range map[string]string{
		"NCSA": "# menu\ndefault /else.html\nrect /left.html 0,0 20,4\ncircle ../right.html 30,2 30,7",
		"CERN": "default /else.html\nrectangle ( 0 , 0 ) (20, 4) /left.html\ncirc (30,2) 5 /right.html",
		"Apache": "base referer\ndefault else.html\nrect left.html \"To the left\" 0,0 20,4\n" +
			"base /cgi/x/\ncircle ../../right.html 30,2 30,7",
	} {
		t.Run(name, func(t *testing.T) {
			options := mirror.Options{Browser: copytest.NoBrowser, MapsDir: t.TempDir()}
			copytest.Must(t, os.WriteFile(filepath.Join(options.MapsDir, "NAV.MAP"), []byte(text), 0o600))
			r := copytest.Of(t, site.URL, options)
			copytest.WantVerdict(t, r, report.Complete)
			copytest.WantText(t, "the page", wantFiles(t, r.Output, "left.html", "right.html", "else.html"),
				"usemap=",
				`"rect" coords="0,0,20,4" href="left.html"`,
				`"circle" coords="30,2,5" href="right.html" alt=""/><area shape="default"`)
		})
	}
}

func TestUnconvertedMapIsReportedAndNotAsked(t *testing.T) {
	site := sitetest.ServeImageMap(t)
	r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	copytest.WantVerdict(t, r, report.Complete)
	copytest.WantText(t, "the report", copytest.Troubles(r), "/cgi/nav.map", "--probe-maps")
	copytest.WantCounts(t, site, 0, "/cgi/nav.map")
}

func TestProbedMapWithABrowser(t *testing.T) {
	r := copytest.Of(
		t,
		sitetest.ServeImageMap(t).URL,
		mirror.Options{Browser: mirror.Browser{Mode: "always"}, ProbeMaps: true},
	)
	copytest.WantVerdict(t, r, report.Complete)
	if troubles := copytest.Troubles(r); strings.Contains(troubles, "nav.map") {
		t.Errorf("a converted map was reported: %s", troubles)
	}
	wantFiles(t, r.Output, "left.html", "right.html")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, r.Output, "index.html", sitetest.Check{
		Name: "what lies under each half",
		Want: "left.html,right.html",
		Get: "[5, 35].map(x => document.elementFromPoint(document.images[0].x + x, document.images[0].y + " +
			"2).getAttribute('href'))",
	})
}
