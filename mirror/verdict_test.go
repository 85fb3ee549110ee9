package mirror_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestLongRetryAfterEndsTheAsking(t *testing.T) {
	const links = 200
	var index strings.Builder
	content := files{}
	for n := range links {
		fmt.Fprintf(&index, `<a href=/%d.html>%[1]d</a>`, n)
		content[fmt.Sprintf("/%d.html", n)] = sitetest.Status(http.StatusTooManyRequests, "Retry-After", "7200")
	}
	content["/"] = index.String()
	site, began := sitetest.Serve(t, content), time.Now()
	r := copyOf(t, site.URL, mirror.Options{Browser: noBrowser})
	wantStanding(t, r, report.Incomplete, "busy")
	if asked := len(site.Requests()); asked > 20 || r.Of(report.Failed).Count != links {
		t.Errorf("it made %d requests, and lacks %d pages", asked, r.Of(report.Failed).Count)
	}
	comeBack, err := time.Parse(time.RFC3339, r.ComeBack)
	if err != nil || comeBack.Before(began.Add(2*time.Hour).Truncate(time.Second)) ||
		!strings.Contains(r.Cannot[0], r.ComeBack) {
		t.Errorf("it would come back at %q, and advises %q", r.ComeBack, r.Next)
	}
}

func TestPermanentErrorIsADeadLinkOnlyAmongGoodPages(t *testing.T) {
	t.Parallel()
	erring := sitetest.Status(http.StatusInternalServerError)
	oneErring := harbour(article)
	oneErring["/fees.html"] = erring
	t.Run("one", func(t *testing.T) {
		t.Parallel()
		site := sitetest.Serve(t, oneErring)
		r := copyOf(t, site.URL, mirror.Options{Browser: noBrowser})
		wantVerdict(t, r, report.Complete)
		wantListed(t, "Dead", r.Of(report.Dead), site.URL+"/fees.html")
	})
	t.Run("most", func(t *testing.T) {
		t.Parallel()
		r := copyOf(t, sitetest.Serve(t, harbour(always(erring))).URL, mirror.Options{Browser: noBrowser})
		wantStanding(t, r, report.Incomplete, "failed")
		wantText(t, "what a reader cannot do", fmt.Sprint(r.Cannot), "Could not be fetched: 6 addresses")
	})
}
