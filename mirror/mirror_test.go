package mirror_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

type (
	files = sitetest.Files
	check = sitetest.Check
)

var noBrowser = mirror.Browser{Mode: "never"}

// copyOf copies a site into a new folder.
func copyOf(t *testing.T, address string, options mirror.Options) *mirror.Report {
	t.Helper()
	options.URLs, options.Output = []string{address}, filepath.Join(t.TempDir(), "my copy")
	report, err := mirror.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wantVerdict(t *testing.T, r *mirror.Report, want mirror.Verdict) {
	t.Helper()
	if r.Verdict != want {
		t.Errorf("the verdict is %s, want %s; failed: %v; verification: %+v", r.Verdict, want, r.Failed.Items, r.Verification)
	}
}

func wantListed(t *testing.T, name string, list mirror.List, want ...string) {
	t.Helper()
	var got []string
	for _, item := range list.Items {
		got = append(got, item.URL)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s lists %q, want %q", name, got, want)
	}
}

func wantText(t *testing.T, name, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", name, part, text)
		}
	}
}

func wantCounts(t *testing.T, site *sitetest.Site, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := site.Count("GET " + path); got != want {
			t.Errorf("%s was asked for %d times, want %d", path, got, want)
		}
	}
}

func TestDefaultScope(t *testing.T) {
	other := sitetest.Serve(t, files{"/": "elsewhere"})
	site := sitetest.Serve(t, files{
		"/guide": `<link rel=stylesheet href=/look.css><iframe src=/banner.html></iframe><img src="` + other.URL + `/pics/3.png">
			<a href=/guide/a.html>a</a> <a href="/guide/%61.html#part">a again</a> <a href=/guidebook.html>beside</a>
			<a href="` + other.URL + `/">other</a> <form action=/guide/send></form> <form action=/guide/a.html></form>`,
		"/guide/a.html":   `<a href=../guide>up</a> <a href="../?q=1#top">home</a>`,
		"/look.css":       `p { background: url(/pics/2.png) }`,
		"/banner.html":    "banner",
		"/guidebook.html": "outside",
	})
	r := copyOf(t, site.URL+"/guide", mirror.Options{Browser: noBrowser})
	wantVerdict(t, r, mirror.Complete)
	wantCounts(t, site, 1, "/guide", "/guide/a.html", "/look.css", "/banner.html", "/pics/2.png")
	wantCounts(t, site, 0, "/guidebook.html", "/", "/guide/send")
	wantCounts(t, other, 0, "/")
	tree := sitetest.Tree(t, r.Output)
	wantText(t, "the entry", tree["index.html"], "guide/index.html")
	wantText(t, "the start page", tree["guide/index.html"],
		"../look.css", "../banner.html", "../_hosts/", `"a.html#part"`, site.URL+"/guidebook.html", `"`+other.URL+`/"`, site.URL+"/guide/send")
	wantText(t, "the inner page", tree["guide/a.html"], "index.html", site.URL+"/?q=1#top")
	wantText(t, "the style sheet", tree["look.css"], "pics/2.png")
	if strings.Contains(tree["guide/index.html"], "/guide/a.html") {
		t.Error("a form does not point at the page that was copied")
	}
}

func TestNarrowScopeNamesTheWayToWidenIt(t *testing.T) {
	site := sitetest.Serve(t, files{"/en/": `<a href=/a>a</a> <a href=/b>b</a> <a href=/c>c</a>`})
	r := copyOf(t, site.URL+"/en/", mirror.Options{Browser: noBrowser})
	wantText(t, "the notices", strings.Join(r.Notices, "\n"), "--scope host")
}

func TestRedirects(t *testing.T) {
	site := sitetest.Serve(t, files{
		"/latest/":       sitetest.Redirect("/v2/intro.html"),
		"/v2/intro.html": `<a href=old.html>1</a> <a href=older.html>2</a> <a href=away.html>3</a> <a href=loop.html>4</a>`,
		"/v2/older.html": sitetest.Redirect("old.html"),
		"/v2/old.html":   sitetest.Redirect("new.html"),
		"/v2/new.html":   "the one target",
		"/v2/away.html":  sitetest.Redirect("/shop/"),
		"/v2/loop.html":  sitetest.Redirect("loop.html"),
		"/shop/":         "outside",
	})
	r := copyOf(t, site.URL+"/latest/", mirror.Options{Browser: noBrowser})
	wantText(t, "the notices", strings.Join(r.Notices, "\n"), "redirects to "+site.URL+"/v2/intro.html")
	wantCounts(t, site, 1, "/v2/new.html")
	wantCounts(t, site, 0, "/shop/")
	tree := sitetest.Tree(t, r.Output)
	wantText(t, "the entry", tree["index.html"], "v2/intro.html")
	wantText(t, "the first stub", tree["v2/old.html"], "refresh", "new.html")
	wantText(t, "the second stub", tree["v2/older.html"], "refresh", "new.html")
	for name, content := range tree {
		if strings.Contains(content, "the one target") != (name == "v2/new.html") {
			t.Errorf("the target should be in v2/new.html alone, and %s is %q", name, content)
		}
	}
}

func TestRobots(t *testing.T) {
	content := files{
		"/robots.txt":    "User-agent: *\nDisallow: /\n\nUser-agent: SiteKeep\nDisallow: /staff/\nDisallow: /*.png$\nAllow: /staff/hours\n",
		"/":              `<img src=/pics/5.png> <a href=/staff/>staff</a> <a href=/staff/hours>hours</a> <script>const unused = "/pics/6.png"</script>`,
		"/staff/":        "staff",
		"/staff/hours":   "hours",
		"/staff/unknown": "unlinked",
	}
	for name, c := range map[string]struct {
		network       mirror.Network
		fetched, left []string
	}{
		"default": {mirror.Network{}, []string{"/robots.txt", "/staff/hours", "/pics/5.png"}, []string{"/staff/", "/pics/6.png"}},
		"strict":  {mirror.Network{StrictRobots: true}, []string{"/staff/hours"}, []string{"/staff/", "/pics/5.png", "/pics/6.png"}},
		"ignored": {mirror.Network{NoRobots: true}, []string{"/staff/", "/pics/5.png", "/pics/6.png"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			site := sitetest.Serve(t, content)
			wantVerdict(t, copyOf(t, site.URL, mirror.Options{Browser: noBrowser, Network: c.network}), mirror.Complete)
			wantCounts(t, site, 1, c.fetched...)
			wantCounts(t, site, 0, c.left...)
		})
	}
	t.Run("disallowed start", func(t *testing.T) {
		site, dir := sitetest.Serve(t, content), filepath.Join(t.TempDir(), "copy")
		_, err := mirror.Run(t.Context(), mirror.Options{URLs: []string{site.URL + "/staff/"}, Output: dir, Browser: noBrowser})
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
	down := sitetest.Serve(t, files{"/logo.png": sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400")})
	site := sitetest.Serve(t, files{
		"/good/":     `<a href=gone>1</a> <a href=zope>2</a> <img src="` + down.URL + `/logo.png">`,
		"/good/gone": sitetest.Status(http.StatusGone),
		"/good/zope": sitetest.Status(http.StatusOK, "Bobo-Exception-Type", "NotFound"),
		"/bad/":      `<a href=busy>1</a> <a href=absent>2</a>`,
		"/bad/busy":  sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400"),
	})
	good := copyOf(t, site.URL+"/good/", mirror.Options{Browser: noBrowser})
	wantVerdict(t, good, mirror.Complete)
	wantListed(t, "Dead", good.Dead, site.URL+"/good/gone", site.URL+"/good/zope")
	wantListed(t, "Unreachable", good.Unreachable, down.URL+"/logo.png")
	bad := copyOf(t, site.URL+"/bad/", mirror.Options{Browser: noBrowser})
	wantVerdict(t, bad, mirror.Incomplete)
	wantListed(t, "Dead", bad.Dead, site.URL+"/bad/absent")
	wantListed(t, "Failed", bad.Failed, site.URL+"/bad/busy")
	for _, r := range []*mirror.Report{good, bad} {
		for name, content := range sitetest.Tree(t, r.Output) {
			if strings.Contains(content, sitetest.ErrorPage) {
				t.Errorf("%s is an error page", name)
			}
		}
	}
}

func TestGoesOnWithoutABrowser(t *testing.T) {
	site := sitetest.Serve(t, files{"/": `<body onload="preloadImages('/pics/7.png')"><a href=next.html>next</a>`, "/next.html": "<script>1</script>"})
	r := copyOf(t, site.URL, mirror.Options{Browser: mirror.Browser{Path: "go"}}) // a program, but no browser
	wantVerdict(t, r, mirror.Complete)
	wantText(t, "the notices", strings.Join(r.Notices, "\n"), "without a browser")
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
