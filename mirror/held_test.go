package mirror_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

var articles = map[string]string{
	"tides":   "High water comes twice daily and floods the lower quay",
	"ferries": "Boats leave hourly for both islands except during storms",
	"fish":    "Herring mackerel and cod are auctioned before dawn",
	"lights":  "Two beacons guide pilots past the northern reef",
	"history": "Monks built a wooden pier here eight centuries ago",
	"fees":    "Yachts pay by length while dinghies moor free",
}

// harbour returns a site whose pages share a menu and have each their own text, as render makes it from an article.
func harbour(render func(name, text string) any) files {
	site := files{
		"/look.css": "p { color: navy }",
		"/":         `<link rel=stylesheet href=/look.css><h1>Welcome, sailors and visitors</h1>`,
	}
	for name, text := range articles {
		site["/"] = fmt.Sprintf("%s <a href=/%s.html>%[2]s</a>", site["/"], name)
		site["/"+name+".html"] = render(name, text)
	}
	return site
}

func article(_, text string) any { return "<nav>Harbour office home contact</nav><p>" + text }

func always(answer any) func(string, string) any { return func(string, string) any { return answer } }

const (
	maintenance = "<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder da"
	signInForm  = "<form>Kirjaudu sisään <input name=user><input type=password></form>"
)

func wantStanding(t *testing.T, r *mirror.Report, verdict report.Verdict, kind string) {
	t.Helper()
	if got, headline := r.Standing(); got != kind || r.Verdict != verdict {
		t.Errorf("the copy is %s and %s, want %s and %s: %s %q", r.Verdict, got, verdict, kind, headline, r.Cannot)
	}
}

func TestCutOffUpdateSaysSo(t *testing.T) {
	site, options := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser}
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	site.Change(sitetest.Library(2))
	dir := cutOff(t, first.Output, progress.Verifying, func(onEvent func(mirror.Event)) {
		runAgain(t, first, mirror.Options{Browser: noBrowser, OnEvent: onEvent})
	})
	r, err := mirror.Verify(t.Context(), dir, options)
	mustDo(t, err)
	wantStanding(t, r, report.Incomplete, "unfinished")
	copied, err := mirror.Reopen(dir)
	mustDo(t, err)
	wantStanding(t, copied.Report, report.Incomplete, "unfinished")
	_, err = mirror.Rebuild(t.Context(), dir, options)
	wantText(t, "rebuilding", fmt.Sprint(err), "cut off", "sitekeep undo")

	mustDo(t, os.Remove(filepath.Join(dir, "look.css")))
	r, err = mirror.Verify(t.Context(), dir, options)
	mustDo(t, err)
	if !slices.ContainsFunc(r.Cannot, func(s string) bool { return strings.Contains(s, "did not finish") }) {
		t.Errorf("beside a graver fault, it says only %q", r.Cannot)
	}
	wantStanding(t, undo(t, dir), report.Complete, "passed")
	sitetest.WantTree(t, dir, want)
}

// cutOff returns a folder as a kill would leave it when work reaches a phase.
func cutOff(t *testing.T, dir string, at progress.Phase, work func(onEvent func(mirror.Event))) (left string) {
	t.Helper()
	work(func(e mirror.Event) {
		if e.Phase == at && left == "" {
			left = t.TempDir()
			mustDo(t, os.CopyFS(left, os.DirFS(dir)))
		}
	})
	return left
}
