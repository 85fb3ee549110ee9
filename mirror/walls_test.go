package mirror_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

const tales = 40

// serveTales serves a list of tales. wall answers for a tale while blocks says so, given how many were asked for.
func serveTales(t *testing.T, wall http.Handler, blocks func(asked int64, path string) bool) *sitetest.Live {
	files := sitetest.Files{"/login": `<form method=post><input name=user><input type=password name=secret></form>`}
	var list strings.Builder
	for n := range tales {
		fmt.Fprintf(&list, `<a href="/tale/%d">Story %[1]d</a> `, n)
		files[fmt.Sprint("/tale/", n)] = fmt.Sprintf("<!doctype html><h1>Tale %d</h1>", n)
	}
	files["/"] = "<!doctype html>" + list.String()
	site := sitetest.ServeLive(t, files)
	var asked atomic.Int64
	site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/tale/") || !blocks(asked.Add(1), r.URL.Path) {
			return false
		}
		wall.ServeHTTP(w, r)
		return true
	})
	return site
}

func noticePage(text string) http.HandlerFunc {
	var id atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><h1>%s</h1><p>%s ray-%06d", text, r.URL.Path, id.Add(1))
	}
}

func TestAWallIsNoticedAndOnlyItsPagesAreFetchedLater(t *testing.T) {
	for name, wall := range map[string]struct {
		answer http.Handler
		kind   report.Kind
	}{
		"a session's end":   {sitetest.Redirect("/login"), report.SignIn},
		"a firewall":        {sitetest.Status(http.StatusForbidden), report.ShutOut},
		"a challenge":       {sitetest.Status(http.StatusAccepted, "X-Amzn-Waf-Action", "challenge"), report.ShutOut},
		"404s":              {sitetest.Status(http.StatusNotFound), report.Down},
		"an unknown tongue": {noticePage("Sivusto on suljettu"), report.Down},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var hasLifted atomic.Bool
			site := serveTales(
				t,
				wall.answer,
				func(asked int64, _ string) bool { return asked > 30 && !hasLifted.Load() },
			)
			options := mirror.Options{Browser: copytest.NoBrowser}
			first := copytest.Of(t, site.URL, options)
			if got := first.Of(wall.kind).Count; got != tales-30 || first.Verdict != report.Incomplete {
				t.Fatalf("%d pages are behind the wall:\n%s", got, copytest.Troubles(first))
			}
			for file, content := range sitetest.Tree(t, first.Output) {
				if strings.Contains(content, "<h1>Sivusto") {
					t.Errorf("%s holds the wall", file)
				}
			}
			hasLifted.Store(true)
			before := site.Counts()
			second := runAgain(t, first, options)
			copytest.WantVerdict(t, second, report.Complete)
			var again int
			for request, count := range site.Counts() {
				if strings.Contains(request, "/tale/") {
					again += count - before[request]
				}
			}
			if again != tales-30 || second.Pages < tales {
				t.Errorf("%d tales were asked for again, and the copy has %d pages", again, second.Pages)
			}
		})
	}
}

func TestAWallThatLiftsDuringTheRunCostsNothing(t *testing.T) {
	site := serveTales(
		t,
		sitetest.Status(http.StatusNotFound),
		func(n int64, _ string) bool { return n > 10 && n < 20 },
	)
	r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	if r.Verdict != report.Complete || r.Pages != tales+1 {
		t.Error(copytest.Troubles(r))
	}
}

func TestOneAnswerForGoodIsAWallOnlyIfItSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		answer  http.Handler
		verdict report.Verdict
	}{
		"dead":        {sitetest.Status(http.StatusNotFound), report.Complete},
		"private":     {sitetest.Status(http.StatusForbidden), report.Complete},
		"for members": {sitetest.Redirect("/login"), report.Complete},
		"unwritten":   {noticePage("Nobody has written this yet"), report.Complete},
		"maintenance": {noticePage("Down for maintenance"), report.Incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			site := serveTales(
				t,
				c.answer,
				func(_ int64, path string) bool { return strings.HasPrefix(path, "/tale/2") },
			)
			copytest.WantVerdict(t, copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}), c.verdict)
		})
	}
}

func TestAStartPageThatIsOnlyANoticeIsNoCompleteCopy(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<!doctype html><h1>We will be back soon</h1>"})
	r := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser})
	if r.Of(report.Down).Count != 1 {
		t.Error(copytest.Troubles(r))
	}
}

func TestAPageThatTellsHowLongItTookIsNoWallThatHasLifted(t *testing.T) {
	var asked atomic.Int64
	timed := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><h1>Nobody has written this yet</h1><p>Made in %dms", asked.Add(1)/12)
	})
	site := serveTales(t, timed, func(_ int64, path string) bool { return strings.HasPrefix(path, "/tale/2") })
	copytest.WantVerdict(t, copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}), report.Complete)
	if asked.Load() > 12 {
		t.Errorf("11 pages were asked for %d times", asked.Load())
	}
}
