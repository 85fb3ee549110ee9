package fetch

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestUnavailableRobotsFileMeansTheSiteIsDown(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/robots.txt": sitetest.Status(503, "Retry-After", "86400")})
	got := newRig(t, site.URL, Options{}).Allows(t.Context(), crawl.Request{URL: site.URL + "/page"})
	if got == nil || !strings.Contains(got.Reason, "the site is down") || strings.Contains(got.Reason, "--no-robots") {
		t.Errorf("got %+v, want a site that is down", got)
	}
}

func TestChallengeIsNamed(t *testing.T) {
	challenge := statusFault(403, http.Header{"Cf-Mitigated": {"challenge"}})
	if !strings.Contains(challenge.Reason, "a challenge from Cloudflare") {
		t.Errorf("a challenge reads %q", challenge.Reason)
	}
	plain := statusFault(403, http.Header{"Server": {"cloudflare"}})
	if plain.Reason != "403 Forbidden" {
		t.Errorf("a plain refusal reads %q", plain.Reason)
	}
}
