package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// The folder has a site in site/, and in copy/ the store and the files that the first release made of it with
//
//	sitekeep --page-timeout 10s -o copy http://harbour.test/
const (
	releaseFolder = "../testdata/stores/v1-release"
	releaseOrigin = "http://harbour.test"
)

// serveReleaseSite serves the site as a proxy. So it has the address that the store knows, on whichever port is free.
func serveReleaseSite(t *testing.T) *sitetest.Live {
	content := files{
		"/old.html": sitetest.Redirect("/news.html"),
		"/api/search": func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"text": %q}`, r.Method+" "+string(body))
		},
		"/api/wind": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"text": %q}`, "Wind for "+r.Header.Get("X-Requested-With"))
		},
	}
	for name, text := range sitetest.Tree(t, releaseFolder+"/site") {
		content["/"+strings.TrimSuffix(name, "index.html")] = text
	}
	site := sitetest.ServeLive(t, content)
	for name, value := range map[string]string{"HTTP_PROXY": site.URL, "http_proxy": site.URL, "NO_PROXY": "",
		"no_proxy": ""} {
		t.Setenv(name, value)
	}
	// The address guard looks a name up even behind a proxy. No name server is to be asked.
	system := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = system })
	net.DefaultResolver = &net.Resolver{
		PreferGo: true,
		Dial:     func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported },
	}
	return site
}

// releasedCopy returns a folder with the release's store and files.
func releasedCopy(t *testing.T) string {
	dir := t.TempDir()
	mustDo(t, os.CopyFS(dir, os.DirFS(releaseFolder+"/copy")))
	return dir
}

// wantReleasedFiles checks that a copy has the files of want. What holds script may be written differently
// than the release wrote it, so it is judged by what it does. All else must have the same bytes.
func wantReleasedFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	fixed := func(tree map[string]string) map[string]string {
		kept := map[string]string{}
		for name, content := range tree {
			switch {
			case strings.HasPrefix(name, "_offline/"), name == ".nojekyll":
			case strings.HasSuffix(name, ".js") || strings.Contains(want[name], "<script"):
				kept[name] = "(holds script)"
			default:
				kept[name] = content
			}
		}
		return kept
	}
	if diff := cmp.Diff(fixed(want), fixed(sitetest.Tree(t, dir))); diff != "" {
		t.Errorf("the copy differs from the release's (-want +got):\n%s", diff)
	}
	// A body may still be being read when the page has settled, so this waits until the element has text.
	text := func(id string) string {
		return fmt.Sprintf(`new Promise((done) => {
			const element = document.getElementById(%q), look = () => element.textContent && done(element.textContent);
			new MutationObserver(look).observe(element, { childList: true });
			look();
		})`, id)
	}
	reader := sitetest.NewReader(t)
	for _, way := range []sitetest.Way{sitetest.FromDisk, sitetest.FromHost} {
		reader.Check(
			t,
			way,
			dir,
			"tides.html",
			check{
				Name: "style sheet",
				Get:  "getComputedStyle(document.querySelector('h1')).color",
				Want: "rgb(1, 2, 3)",
			},
			check{Name: "GET", Get: text("got"), Want: "High water at noon"},
			check{Name: "POST", Get: text("posted"), Want: `POST {"port":"north"}`},
			check{Name: "X-Requested-With", Get: text("requested"), Want: "Wind for XMLHttpRequest"},
			check{Name: "module", Get: text("imported"), Want: "7 metres"},
			check{Name: "button", Do: "more.click()", Get: text("later"), Want: "High water at one"},
			check{Name: "the button's picture", Get: "chart.decode().then(() => chart.naturalWidth)", Want: "20"},
		)
		reader.Check(t, way, dir, "stuck.html", check{Name: "inline script", Get: text("state"), Want: "Running"})
		// A reader stays on its page, so this looks at where the stub leads.
		reader.Check(
			t,
			way,
			dir,
			"old.html",
			check{
				Name: "redirect",
				Get:  "document.querySelector('[http-equiv=refresh]').content",
				Want: "0; url=news.html",
			},
		)
	}
}

// wantReleasedNotes checks for the notes that the release stored.
func wantReleasedNotes(t *testing.T, r *mirror.Report) {
	t.Helper()
	wantListed(t, "what needs the server", r.Of(report.LiveOnly), releaseOrigin+"/api/vote")
	wantListed(t, "Unrendered", r.Of(report.Unrendered), releaseOrigin+"/stuck.html")
}

func TestReleasedStoreOpens(t *testing.T) {
	dir := releasedCopy(t)
	var got []string
	for r, err := range mirror.Records(dir) {
		mustDo(t, err)
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(r.Status, r.Method, r.URL, r.File, r.Title)), " "))
	}
	want, err := os.ReadFile(releaseFolder + "/records.txt")
	mustDo(t, err)
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(want)), "\n"), got); diff != "" {
		t.Errorf("the records differ from the release's (-want +got):\n%s", diff)
	}
	copied, err := mirror.Reopen(dir)
	mustDo(t, err)
	o := copied.Options
	if !slices.Equal(o.URLs, []string{releaseOrigin + "/"}) || o.Browser.PageTimeout != 10*time.Second ||
		copied.NeedsCredentials {
		t.Errorf("it reopens as %+v", copied)
	}
	if copied.Report == nil {
		t.Fatal("it reopens without its report")
	}
	wantVerdict(t, copied.Report, report.Complete)
	wantListed(t, "Dead", copied.Report.Of(report.Dead), releaseOrigin+"/absent.html")
	wantText(t, "the notes", fmt.Sprint(copied.Report.Notes.Items), "POST "+releaseOrigin+"/api/vote", "/stuck.html")
}

func TestReleasedStoreRebuildsAndVerifies(t *testing.T) {
	site, dir := serveReleaseSite(t), releasedCopy(t)
	site.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		t.Errorf("the site was asked for %s", r.URL)
		return true
	})
	verify := func() {
		t.Helper()
		r, err := mirror.Verify(t.Context(), dir, mirror.Options{})
		mustDo(t, err)
		wantStanding(t, r, report.Incomplete, "unrendered") // the release's browser hung on one page
		wantListed(t, "Unrendered", r.Of(report.Unrendered), releaseOrigin+"/stuck.html")
		wantReleasedNotes(t, r)
		wantText(t, "the notices", fmt.Sprint(r.Notices), "no record of actions")
		v := r.Verification
		if v.Opened == 0 || len(v.Problems)+r.Of(report.Edited).Count+r.Of(report.NeedServe).Count > 0 {
			t.Errorf("verification gave %+v", v)
		}
	}
	verify() // the files as the release wrote them
	want := sitetest.Tree(t, dir)
	for name := range want {
		mustDo(t, os.Remove(filepath.Join(dir, name)))
	}
	_, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Verify: "none"})
	mustDo(t, err)
	verify()
	wantReleasedFiles(t, dir, want)
}

func TestReleasedCopyUpdates(t *testing.T) {
	site, dir := serveReleaseSite(t), releasedCopy(t)
	want := sitetest.Tree(t, dir)
	edit := strings.NewReplacer("opens at nine", "opens at ten").Replace
	site.Change(files{"/about.html": edit(sitetest.Tree(t, releaseFolder+"/site")["about.html"])})
	want["about.html"] = edit(want["about.html"])

	copied, err := mirror.Reopen(dir)
	mustDo(t, err)
	copied.Options.Browser.PageTimeout = 0 // nothing hangs now, and the machine may be busy
	r, err := mirror.Run(t.Context(), copied.Options)
	mustDo(t, err)
	wantVerdict(t, r, report.Complete)
	wantListed(t, "Changed", r.Changed, releaseOrigin+"/about.html")
	wantListed(t, "New", r.New, releaseOrigin+"/api/wind") // its key now depends on the script's headers
	wantListed(t, "Gone", r.Gone, releaseOrigin+"/api/wind")
	wantListed(t, "Frozen", r.Of(report.Frozen))
	if asked := site.Counts(); !r.Updated || r.Of(report.Edited).Count > 0 || asked["/api/vote"] > 0 {
		t.Errorf("after asking for %q, the update gave %+v", slices.Sorted(maps.Keys(asked)), r)
	}
	wantReleasedFiles(t, dir, want)
}
