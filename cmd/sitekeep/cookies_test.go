package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestCookiesThatCannotSignInLeaveTheCopyAsItWas(t *testing.T) {
	site, dir := sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<html><p>Member: %v", r.Header.Get("Cookie") == "id=sesame-street")
	}}), t.TempDir()
	with := func(fields string) []string {
		file := writeFile(t, "cookies.json", `[{"name": "id", "value": "sesame-street", `+fields+`}]`)
		return []string{"--browser", "never", "-o", dir, "--cookies", file, site.URL}
	}
	expectExit(t, 0, with(`"domain": "127.0.0.1"`)...)
	for fields, cause := range map[string]string{
		`"domain": "127.0.0.1", "expirationDate": 1600000000`: "has expired",
		`"domain": "other.test"`:                              "no cookie for 127.0.0.1",
	} {
		wantText(t, expectExit(t, exitUsage, with(fields)...), cause)
		wantText(t, sitetest.Tree(t, dir)["index.html"], "Member: true")
	}
	expectExit(t, 0, "rebuild", dir)
	wantText(t, sitetest.Tree(t, dir)["index.html"], "Member: true")
}

func TestAPasswordThatNobodyAskedForIsMentioned(t *testing.T) {
	t.Setenv("SITEKEEP_PASSWORD", "open sesame")
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>Welcome, guest"})
	wantText(t, expectExit(t, 0, "--browser", "never", "-o", t.TempDir(), "--user", "ann", site.URL), "never asked")
}
