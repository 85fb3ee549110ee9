package mirror_test

import (
	"fmt"
	"net/http"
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

type (
	files = sitetest.Files
	check = sitetest.Check
)

// Short names for what nearly every test of this package uses.
var (
	noBrowser   = copytest.NoBrowser
	copyOf      = copytest.Of
	mustDo      = copytest.Must
	wantVerdict = copytest.WantVerdict
	wantListed  = copytest.WantListed
	wantText    = copytest.WantText
	wantCounts  = copytest.WantCounts
)

func TestNarrowScopeNamesTheWayToWidenIt(t *testing.T) {
	site := sitetest.Serve(t, files{"/en/": `<a href=/a>a</a> <a href=/b>b</a> <a href=/c>c</a>`})
	r := copyOf(t, site.URL+"/en/", mirror.Options{Browser: noBrowser})
	wantText(t, "the notices", strings.Join(r.Notices, "\n"), "--scope host")
}

func TestRobots(t *testing.T) {
	content := files{
		"/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: SiteKeep\nDisallow: /staff/\nDisallow: /*.png$\n" +
			"Allow: /staff/hours\n",
		"/": `<img src=/pics/5.png> <a href=/staff/>staff</a> <a href=/staff/hours>hours</a>
			<script>const unused = "/pics/6.png"</script>`,
		"/staff/":        "staff",
		"/staff/hours":   "hours",
		"/staff/unknown": "unlinked",
	}
	for name, c := range map[string]struct {
		network       mirror.Network
		fetched, left []string
	}{
		"default": {mirror.Network{}, []string{"/robots.txt", "/staff/hours", "/pics/5.png"},
			[]string{"/staff/", "/pics/6.png"}},
		"strict": {mirror.Network{StrictRobots: true}, []string{"/staff/hours"},
			[]string{"/staff/", "/pics/5.png", "/pics/6.png"}},
		"ignored": {mirror.Network{NoRobots: true}, []string{"/staff/", "/pics/5.png", "/pics/6.png"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.Serve(t, content)
			wantVerdict(t, copyOf(t, site.URL, mirror.Options{Browser: noBrowser, Network: c.network}), report.Complete)
			wantCounts(t, site, 1, c.fetched...)
			wantCounts(t, site, 0, c.left...)
		})
	}
	t.Run("disallowed start", func(t *testing.T) {
		site, dir := sitetest.Serve(t, content), filepath.Join(t.TempDir(), "copy")
		_, err := mirror.Run(
			t.Context(),
			mirror.Options{URLs: []string{site.URL + "/staff/"}, Output: dir, Browser: noBrowser},
		)
		if err == nil || !strings.Contains(err.Error(), "--no-robots") {
			t.Errorf("got %v, want an error that names --no-robots", err)
		}
		wantCounts(t, site, 0, "/staff/")
		if _, err := os.Stat(dir); err == nil {
			t.Error("an empty folder was left behind")
		}
	})
}

func TestDeadLinksAreKeptApartFromFailures(t *testing.T) {
	down := sitetest.Serve(
		t,
		files{"/logo.png": sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400")},
	)
	site := sitetest.Serve(t, files{
		"/good/":          `<a href=gone>1</a> <a href=zope>2</a> <img src="` + down.URL + `/logo.png">`,
		"/good/gone":      sitetest.Status(http.StatusGone),
		"/good/zope":      sitetest.Status(http.StatusOK, "Bobo-Exception-Type", "NotFound"),
		"/bad/":           `<a href=first.html>1</a> <a href=absent>2</a>`,
		"/bad/first.html": `<a href=busy>after the dead link, since the site is then asked no more</a>`,
		"/bad/busy":       sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400"),
	})
	good := copyOf(t, site.URL+"/good/", mirror.Options{Browser: noBrowser})
	wantVerdict(t, good, report.Complete)
	wantListed(t, "Dead", good.Of(report.Dead), site.URL+"/good/gone", site.URL+"/good/zope")
	wantListed(t, "Unreachable", good.Of(report.Unreachable), down.URL+"/logo.png")
	bad := copyOf(t, site.URL+"/bad/", mirror.Options{Browser: noBrowser})
	wantVerdict(t, bad, report.Incomplete)
	wantListed(t, "Dead", bad.Of(report.Dead), site.URL+"/bad/absent")
	wantListed(t, "Failed", bad.Of(report.Failed), site.URL+"/bad/busy")
	for _, r := range []*mirror.Report{good, bad} {
		for name, content := range sitetest.Tree(t, r.Output) {
			if strings.Contains(content, sitetest.ErrorPage) {
				t.Errorf("%s is an error page", name)
			}
		}
	}
}

func TestGoesOnWithoutABrowser(t *testing.T) {
	site := sitetest.Serve(t, files{
		"/":          `<body onload="preloadImages('/pics/7.png')"><a href=next.html>next</a>`,
		"/next.html": "<script>1</script>",
	})
	r := copyOf(t, site.URL, mirror.Options{Browser: mirror.Browser{Path: "go"}}) // a program, but no browser
	wantStanding(t, r, report.Incomplete, "unrendered")
	wantListed(t, "Unrendered", r.Of(report.Unrendered), site.URL+"/", site.URL+"/next.html")
	wantText(t, "what a reader cannot do", fmt.Sprint(r.Cannot), "without the browser", "starting go")
	if len(r.Findings) != 1 || r.Notes.Count != 0 {
		t.Errorf("it has the findings %v and the notes %v, want it said once", r.Findings, r.Notes)
	}
	wantCounts(t, site, 1, "/pics/7.png", "/next.html")
}

func TestBareHostFallsBackToHTTPAndNamesTheFolder(t *testing.T) {
	site := sitetest.Serve(t, files{"/": "plain"})
	host := strings.TrimPrefix(site.URL, "http://")
	t.Chdir(t.TempDir())
	r, err := mirror.Run(t.Context(), mirror.Options{URLs: []string{host}})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(r.URLs, []string{site.URL + "/"}) || r.Rendered != 0 {
		t.Errorf("copied %q and rendered %d pages, want %s/ and none", r.URLs, r.Rendered, site.URL)
	}
	wantText(t, "the entry", sitetest.Tree(t, strings.ReplaceAll(host, ":", "_"))["index.html"], "plain")
}
