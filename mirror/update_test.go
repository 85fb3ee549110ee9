package mirror_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/history"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// failsAtOnce is a failure that is not worth a second try, which keeps a test short.
var failsAtOnce = sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400")

// runAgain repeats the run that gave a report.
func runAgain(t *testing.T, before *mirror.Report, options mirror.Options) *mirror.Report {
	t.Helper()
	options.URLs, options.Output = before.URLs, before.Output
	result, err := mirror.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func statOf(t *testing.T, dir, name string) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(filepath.Join(dir, name))
	mustDo(t, err)
	return info
}

// watchFiles returns a check that every file of a copy, but for those named, is still the very same.
func watchFiles(t *testing.T, dir string) func(except ...string) {
	infos := map[string]fs.FileInfo{}
	for name := range sitetest.Tree(t, dir) {
		infos[name] = statOf(t, dir, name)
	}
	return func(except ...string) {
		t.Helper()
		for name, before := range infos {
			now, err := os.Stat(filepath.Join(dir, name))
			same := err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime())
			if !same && !slices.Contains(except, name) {
				t.Errorf("%s was written again or removed", name)
			}
		}
	}
}

func TestUpdateFetchesAndRendersOnlyWhatChanged(t *testing.T) {
	site := sitetest.ServeLive(t, files{
		"/": `<script src=app.js></script> <script src=latest.js>` +
			`</script> <a href=b.html>b</a> <a href=all.zip>all</a>`,
		"/b.html":    `<script>fetch("b.json")</script>`,
		"/b.json":    "1",
		"/app.js":    "1",
		"/all.zip":   sitetest.Noise(1, 300<<10),
		"/latest.js": sitetest.Redirect("/v1.js"),
		"/v1.js":     "1",
		"/v2.js":     "2",
	})
	options := mirror.Options{Verify: "none", Browser: mirror.Browser{Explore: new(false)}}
	first := copyOf(t, site.URL, options)
	for _, name := range []string{"index.html", "app.js", "all.zip"} {
		if got := statOf(t, first.Output, name).ModTime(); !got.Equal(sitetest.Modified) {
			t.Errorf("%s is dated %v, and not as the server says", name, got)
		}
	}
	wantUntouched := watchFiles(t, first.Output)
	r := runAgain(t, first, options)
	if first.Rendered != 2 || !r.Updated || r.Rendered != 0 || r.Downloaded != 0 ||
		r.New.Count+r.Changed.Count+r.Gone.Count != 0 {
		t.Errorf("after %d pages rendered, an update of the same site gave %+v", first.Rendered, r)
	}
	wantUntouched()
	site.Change(files{"/b.json": "22"})
	r = runAgain(t, first, options)
	if r.Rendered != 1 || r.Downloaded != 2 {
		t.Errorf(
			"with one page's data changed, %d pages were rendered and %d bytes downloaded",
			r.Rendered,
			r.Downloaded,
		)
	}
	site.Change(files{"/latest.js": sitetest.Redirect("/v2.js")})
	r = runAgain(t, first, options)
	if r.Rendered != 1 {
		t.Errorf("with one page's script redirected elsewhere, %d pages were rendered", r.Rendered)
	}

	options.Prune, options.Browser.Path = true, "go" // a program, but no browser
	site.Change(files{"/b.html": `<script>fetch(["b", "json"].join("."))</script>`})
	r = runAgain(t, first, options)
	if r.Pruned != 0 {
		t.Errorf("what only a browser finds was pruned for want of one: %v", r.Gone.Items)
	}
}

func TestUpdateReportsChangesAndOnlyPruneRemoves(t *testing.T) {
	site := sitetest.ServeLive(t, files{
		"/": `<a href=same.html>1</a> <a href=edit.html>2</a> <a href=dead.html>3</a> ` +
			`<a href=old/lost.zip>4</a> <a href=mine.txt>5</a>`,
		"/same.html": "same", "/edit.html": "before", "/dead.html": "dead",
		"/old/lost.zip": sitetest.Noise(1, 300<<10), "/mine.txt": "theirs",
	})
	options := mirror.Options{Browser: noBrowser}
	first := copyOf(t, site.URL, options)
	wantUntouched := watchFiles(t, first.Output)
	site.Change(files{
		"/":          `<a href=same.html>1</a> <a href=edit.html>2</a> <a href=dead.html>3</a> <a href=new.html>4</a>`,
		"/edit.html": "after", "/dead.html": nil, "/new.html": "new",
	})
	r := runAgain(t, first, options)
	wantListed(t, "New", r.New, site.URL+"/new.html")
	wantListed(t, "Changed", r.Changed, site.URL+"/", site.URL+"/edit.html")
	wantListed(t, "Gone", r.Gone, site.URL+"/dead.html", site.URL+"/old/lost.zip", site.URL+"/mine.txt")
	wantUntouched("index.html", "edit.html")

	mustDo(t, os.WriteFile(filepath.Join(r.Output, "notes.txt"), []byte("added"), 0o666))
	mustDo(t, os.WriteFile(filepath.Join(r.Output, "mine.txt"), []byte("edited"), 0o666))
	want := sitetest.Tree(t, r.Output)
	runAgain(t, first, mirror.Options{Browser: noBrowser, Prune: true, MaxPages: 1})
	sitetest.WantTree(t, r.Output, want)
	options.Prune = true
	site.Change(files{"/same.html": failsAtOnce})
	wantText(t, "the notices", strings.Join(runAgain(t, first, options).Notices, "\n"), "Nothing was pruned")
	sitetest.WantTree(t, r.Output, want)

	site.Change(files{"/same.html": "same"})
	r = runAgain(t, first, options)
	wantVerdict(t, r, report.Complete)
	delete(want, "dead.html")
	delete(want, "old/lost.zip")
	want["index.html"] = sitetest.Tree(t, r.Output)["index.html"]
	sitetest.WantTree(t, r.Output, want)
	freed, err := history.Forget(r.Output, historyOf(t, r.Output).Others(0))
	mustDo(t, err)
	bodies, _ := filepath.Glob(filepath.Join(r.Output, ".sitekeep/bodies/*/*"))
	if len(bodies) != 0 || r.Pruned != 3 || freed < 300<<10 {
		t.Errorf("pruned %d, freed %d bytes, and left the bodies %q", r.Pruned, freed, bodies)
	}
	wantNothingToUndo(t, r.Output)
}

func TestFailuresReplaceNoGoodFile(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"error page": failsAtOnce,
		"vanished":   sitetest.Status(http.StatusNotFound),
		"sign-in":    sitetest.Status(http.StatusFound, "Location", "/"),
		"short body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = w.Write([]byte("short"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := sitetest.ServeLive(t, sitetest.Library(1))
			first := copyOf(t, site.URL, mirror.Options{Browser: noBrowser})
			want := sitetest.Tree(t, first.Output)
			site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				fails := r.URL.Path != "/" && r.URL.Path != "/robots.txt" &&
					(name != "sign-in" || r.URL.Path != "/old.html")
				if fails {
					answer(w, r)
				}
				return fails
			})
			runAgain(t, first, mirror.Options{Browser: noBrowser})
			sitetest.WantTree(t, first.Output, want)
		})
	}
}

func TestPruneSparesWhatLiesBehindAFailure(t *testing.T) {
	other := sitetest.ServeLive(t, files{
		"/look.css":   "p { background: url(/pics/1.png) }",
		"/latest.png": sitetest.Redirect("/pics/2.png"),
	})
	site := sitetest.ServeLive(t, files{
		"/": `<link rel=stylesheet href=` + other.URL + `/look.css><img src=` + other.URL + `/latest.png>
			<script>const a = "/pics/3.png"</script>`,
		"/listed.html": "only in the sitemap",
	})
	site.Change(files{"/sitemap.xml": "<urlset><url><loc>" + site.URL + "/listed.html</loc></url></urlset>"})
	options := mirror.Options{Browser: noBrowser, Prune: true}
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	other.Close()
	site.Change(files{"/sitemap.xml": failsAtOnce, "/pics/3.png": failsAtOnce})
	wantListed(t, "Gone", runAgain(t, first, options).Gone)
	sitetest.WantTree(t, first.Output, want)
}

func TestFilesOfTheUserAreNotOverwritten(t *testing.T) {
	large := sitetest.Noise(1, 300<<10)
	site := sitetest.ServeLive(
		t,
		files{"/": `<a href=a.html>a</a> <a href=all.zip>all</a>`, "/a.html": "theirs", "/all.zip": large},
	)
	options := mirror.Options{Browser: noBrowser}
	first := copyOf(t, site.URL, options)
	dir := first.Output
	mine := map[string]string{"a.html": "mine", "b.html": "added", "all.zip": sitetest.Noise(2, len(large))}
	for name, content := range mine {
		mustDo(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	_, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Browser: noBrowser})
	mustDo(t, err)
	site.Change(
		files{
			"/":       `<a href=a.html>a</a> <a href=b.html>b</a> <a href=all.zip>all</a>`,
			"/a.html": "newer",
			"/b.html": "new",
		},
	)
	if r := runAgain(t, first, options); fmt.Sprint(r.Of(report.Edited).Items) != "[a.html all.zip b.html]" {
		t.Errorf("the conflicts are %q", r.Of(report.Edited).Items)
	}
	tree := sitetest.Tree(t, dir)
	for name, content := range mine {
		if tree[name] != content {
			t.Errorf("%s was overwritten", name)
		}
		mustDo(t, os.Remove(filepath.Join(dir, name)))
	}
	site.Close()
	_, err = mirror.Rebuild(t.Context(), dir, mirror.Options{Browser: noBrowser})
	mustDo(t, err)
	tree = sitetest.Tree(t, dir)
	if tree["all.zip"] != large || tree["a.html"] != "newer" || tree["b.html"] != "new" {
		t.Error("the site's own files did not come back from the store")
	}
}

func TestAFileOutlivesItsBodyWhileTheServerFails(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Library(1))
	first := copyOf(t, site.URL, mirror.Options{Browser: noBrowser})
	want := sitetest.Tree(t, first.Output)
	mustDo(t, os.RemoveAll(filepath.Join(first.Output, ".sitekeep", "bodies")))
	site.Change(files{"/all.zip": failsAtOnce})
	runAgain(t, first, mirror.Options{Browser: noBrowser})
	sitetest.WantTree(t, first.Output, want)
}
