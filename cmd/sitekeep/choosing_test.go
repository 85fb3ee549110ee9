package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func records(t *testing.T, args ...string) (list []mirror.Record) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--json")...)), &list); err != nil {
		t.Fatal(err)
	}
	return list
}

// wantSaved checks the last segments of the addresses that a copy saved.
func wantSaved(t *testing.T, dir, want string) {
	t.Helper()
	var got []string
	for _, r := range records(t, "list", dir, "--status", "saved") {
		got = append(got, r.URL[strings.LastIndexByte(r.URL, '/')+1:])
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("saved %v, want %s", got, want)
	}
}

func scopeSite(t *testing.T) (site, other *sitetest.Site) {
	other = sitetest.Serve(t, sitetest.Files{"/far.html": "far"})
	return sitetest.Serve(t, sitetest.Files{
		"/d/start.html": "<title>\n The  start </title>" + `<img src=/pics/1.png><a href=a.html>a</a>` +
			`<a href=b.html>b</a>` +
			`<a href=/up.html>up</a><a href=` + other.URL + `/far.html>far</a>`,
		"/d/a.html":    `Red <b>Herring</b> <a href=deep.html>deep</a>`,
		"/d/b.html":    `<!-- herring --><p title=herring><script type=text/plain>herring</script><a href=c.pdf>c</a>`,
		"/d/deep.html": `herring`,
		"/d/c.pdf":     `%PDF-1.4`,
		"/up.html":     `up`,
	}), other
}

func TestWhatIsCopied(t *testing.T) {
	site, other := scopeSite(t)
	const (
		page   = "start.html 1.png "
		folder = page + "a.html b.html deep.html c.pdf "
	)
	for flags, want := range map[string]string{
		"":                              folder,
		"--scope page":                  page,
		"--scope host":                  folder + "up.html",
		"--scope domain":                folder + "up.html far.html",
		"--scope any":                   folder + "up.html far.html",
		"--mirror --no-parent":          folder,
		"--span-hosts":                  folder + "up.html far.html",
		"--follow-external --no-parent": folder + "far.html",
		"--span-hosts --domains a.test": folder + "up.html",
		"--domains " + other.Listener.Addr().String(): folder + "far.html",
		"--max-depth 0":                       page,
		"--max-depth 1":                       page + "a.html b.html",
		"--include /d/a* --include deep.html": page + "a.html deep.html",
		"--exclude b.html --exclude /pics/":   "start.html a.html deep.html",
		"--accept pdf":                        "c.pdf",
		"--accept application/pdf,image/*":    "c.pdf 1.png",
		"--reject *.PDF,image/*":              "start.html a.html b.html deep.html",
		"--keyword HERRING":                   page + "a.html deep.html",
	} {
		t.Run(flags, func(t *testing.T) {
			wantSaved(t, copyWithout(t, commandLine(flags+" SITE/d/start.html", site.URL)...), want)
		})
	}
}

func TestBudgetsStopARunThatThenGoesOn(t *testing.T) {
	site, _ := scopeSite(t)
	dir := t.TempDir()
	_, stdout, _ := sitekeep(t.Context(), "--browser", "never", "-o", dir, "--max-pages", "2", site.URL+"/d/start.html")
	wantText(t, stdout, "--max-pages")
	wantSaved(t, dir, "start.html 1.png a.html")
	succeed(t, "--browser", "never", "-o", dir, site.URL+"/d/start.html")
	wantSaved(t, dir, "start.html 1.png a.html b.html deep.html c.pdf")

	stuck := sitetest.Serve(t, sitetest.Files{
		"/":      `<a href=never>n</a>`,
		"/never": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	})
	_, stdout, _ = sitekeep(t.Context(), "--browser", "never", "-o", t.TempDir(), "--max-time", "200ms", stuck.URL)
	wantText(t, stdout, "--max-time")
}

func TestSitemaps(t *testing.T) {
	files := sitetest.Files{
		"/d/start.html": "s",
		"/d/a.html":     "a",
		"/d/b.html":     "b",
		"/d/c.html":     "c",
		"/up.html":      "up",
	}
	site := sitetest.Serve(t, files)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprintf(
		w,
		"<urlset><url><loc>\n %s/d/b.html\n</loc></url><url><loc>%[1]s/up.html</loc></url></urlset>",
		site.URL,
	)
	_ = w.Close()
	files["/robots.txt"] = "Sitemap: " + site.URL + "/all.xml"
	files["/sitemap.xml"] = "\ufeff" + `<?xml version="1.0"?>` +
		`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` +
		`<url><loc>` + site.URL + `/d/a.html</loc></url></urlset>`
	files["/all.xml"] = fmt.Sprintf(
		`<sitemapindex><sitemap><loc>%s/b.xml.gz</loc></sitemap><sitemap><loc>%[1]s/c.txt</loc></sitemap>`+
			`</sitemapindex>`,
		site.URL,
	)
	files["/b.xml.gz"], files["/c.txt"] = zipped.String(), site.URL+"/d/c.html\r\n"
	wantSaved(t, copyWithout(t, site.URL+"/d/start.html"), "start.html a.html b.html c.html")
	wantSaved(t, copyWithout(t, "--no-sitemap", site.URL+"/d/start.html"), "start.html")
}

func TestPicturesAndStylesComeBeforeBulkyFiles(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<a href=big.zip>z</a><video src=big.mp4></video><link rel=stylesheet href=s.css>` +
			`<img src=pics/1.png>`,
		"/s.css":   `p { background: url(pics/2.png) }`,
		"/big.zip": "PK",
		"/big.mp4": "film",
	})
	copyWithout(t, site.URL)
	asked := site.Requests()
	last := slices.Sorted(slices.Values(asked[len(asked)-2:]))
	if !slices.Equal(last, []string{"GET /big.mp4", "GET /big.zip"}) {
		t.Errorf("the order was %q", asked)
	}
}

func TestEveryTagThatWebCDReads(t *testing.T) {
	files := sitetest.Files{"/d/start.html": `<base href=/d/x/><meta http-equiv=Refresh content="9; URL=refresh.html">
	<link rel=next href=link.html>
		<script src=script.js></script><a href=a.html>a</a><map><area href=area.html></map><iframe src=frames.html>` +
		`</iframe>
		<embed src=/embed.mid pluginspage=plugin.html><embed pluginspage=/outside.html>
		<object code=O.class codebase=java/></object><form action=form.html></form>`}
	want := "refresh.html link.html script.js a.html area.html frame.html plugin.html"
	for name := range strings.FieldsSeq(want + " java/O.class form.html") {
		files["/d/x/"+name] = "x"
	}
	files["/d/x/frames.html"], files["/embed.mid"], files["/outside.html"] = `<frameset><frame src=frame.html>`+
		`</frameset>`, "MThd", "x"
	wantSaved(
		t,
		copyWithout(t, sitetest.Serve(t, files).URL+"/d/start.html"),
		want+" start.html frames.html embed.mid O.class",
	)
}

func TestAnnotateDoesNotChangeRendering(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": `<!doctype html><p>text`})
	dir := copyWithout(t, "--annotate", site.URL)
	wantText(t, sitetest.Tree(t, dir)["index.html"], site.URL+"/", " 20")
	sitetest.NewReader(t).Check(
		t,
		sitetest.FromDisk,
		dir,
		"index.html",
		sitetest.Check{
			Name: "mode and text",
			Get:  "document.compatMode + document.body.innerText",
			Want: "CSS1Compattext",
		},
	)
}

func TestDryRunListsAndLeavesNothing(t *testing.T) {
	site, _ := scopeSite(t)
	here, scratch := t.TempDir(), t.TempDir()
	t.Chdir(here)
	t.Setenv("TMPDIR", scratch)
	args := commandLine("--mirror --dry-run --browser never --url SITE/d/start.html", site.URL)
	wantText(t, succeed(t, args...), "/d/deep.html", "/pics/1.png")
	for _, dir := range []string{here, scratch} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}

func TestListAndWhy(t *testing.T) {
	site, _ := scopeSite(t)
	dir := copyWithout(t, "--exclude", "*.pdf", site.URL+"/d/start.html")
	wantText(t, succeed(t, "list", dir),
		"saved\t"+site.URL+"/d/start.html\td/start.html\tThe start\t",
		"left-out\t"+site.URL+"/up.html\t-\t-\tit is outside the scope")
	for filter, want := range map[string]int{"--type image/*": 1, "--match /d/ --status " +
		"left-out": 1, "--status dead": 0} {
		if got := records(t, commandLine("list "+filter+" SITE", dir)...); len(got) != want {
			t.Errorf("%s: got %v", filter, got)
		}
	}
	wantText(
		t,
		succeed(t, "why", dir, "/d/c.pdf"),
		"--exclude *.pdf",
		"from    "+site.URL+"/d/b.html\n  from    "+site.URL+"/d/start.html",
	)
	chain := records(t, "why", dir, site.URL+"/pics/1.png")
	if len(chain) != 2 || chain[0].Rule != "requisite" || chain[0].File != "pics/1.png" {
		t.Errorf("got %+v", chain)
	}
	code, _, stderr := sitekeep(t.Context(), "why", dir, "/absent")
	if code != exitCannotRun || !strings.Contains(stderr, "never met") {
		t.Errorf("got %d and %s", code, stderr)
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestImageMapFlags(t *testing.T) {
	site := sitetest.ServeImageMap(t)
	const files = "index.html pics/40.png left.html "
	wantText(t, succeed(t, "--browser", "never", "-o", t.TempDir(), site.URL), "/cgi/nav.map", "--probe-maps")
	wantFiles(
		t,
		copyWithout(t, "--maps", filepath.Dir(writeFile(t, "nav.map", "rect /left.html 0,0 20,4")), site.URL),
		files,
	)
	dir := t.TempDir()
	stdout := succeed(t, "--browser", "never", "--probe-maps", "-o", dir, site.URL)
	if strings.Contains(stdout, "nav.map") {
		t.Errorf("a converted map was reported:\n%s", stdout)
	}
	wantFiles(t, dir, files+"right.html")
}

func TestFTP(t *testing.T) {
	files := fstest.MapFS{
		"pub/readme.txt": {Data: []byte("read\r\nme")}, "pub/sub/a#1%.zip": {Data: []byte("PK\x00")},
		"pub/sub/x:y.txt": {Data: []byte("colon")},
		"pub/empty.txt":   {}, "other/no.txt": {},
	}
	open := sitetest.ServeFTP(t, files, "")
	t.Run("a folder", func(t *testing.T) {
		tree := wantFiles(
			t,
			copyWithout(t, open+"/pub"),
			"index.html pub/index.html pub/readme.txt pub/empty.txt pub/sub/index.html pub/sub/a#1%.zip "+
				"pub/sub/x_y.txt",
		)
		wantText(t, tree["pub/readme.txt"], "read\r\nme")
	})
	t.Run("links from a page", func(t *testing.T) {
		site := sitetest.Serve(t, sitetest.Files{
			"/p.html": `<a href=` + open + `/pub/readme.txt>r</a><a href=` + open + `/absent.txt>a</a>`,
		})
		dir := copyWithout(t, site.URL+"/p.html")
		wantSaved(t, dir, "p.html readme.txt")
		wantText(t, succeed(t, "list", dir, "--status", "dead"), "absent.txt", "550")
	})
	t.Run("a password", func(t *testing.T) {
		locked := sitetest.ServeFTP(t, files, "sesame") + "/pub/readme.txt"
		_, _, stderr := sitekeep(t.Context(), "-o", t.TempDir(), locked)
		wantText(t, stderr, "530", "--user")
		t.Setenv("SITEKEEP_PASSWORD", "sesame")
		wantSaved(t, copyWithout(t, "--user", "ali", locked), "readme.txt")
	})
}
