package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/store"
)

func TestUpdateAgainstADeadServerChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*sitetest.Live){
		"down": func(site *sitetest.Live) { site.Close() },
		"only 500": func(site *sitetest.Live) {
			site.Intercept(func(w http.ResponseWriter,
				r *http.Request) bool {
				sitetest.Status(500)(w, r)
				return true
			})
		},
	} {
		for _, robots := range []string{"--no-robots", "--no-robots=false"} {
			t.Run(name+robots, func(t *testing.T) {
				t.Parallel()
				site, dir := sitetest.ServeLive(t, sitetest.Library(1)), t.TempDir()
				args := []string{"--browser=never", "--prune", robots, "-o", dir, site.URL}
				mustComplete(t, args...)
				want := sitetest.Tree(t, dir)
				spoil(site)
				if code, _, stderr := sitekeep(t.Context(), args...); code != exitCannotRun {
					t.Errorf("got %d and %q", code, stderr)
				}
				sitetest.WantTree(t, dir, want)
				mustComplete(t, "rebuild", dir)
				sitetest.WantTree(t, dir, want)
			})
		}
	}
}

func mustComplete(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := sitekeep(t.Context(), args...)
	if code != 0 {
		t.Fatalf("%q exits %d: %s%s", args, code, stdout, stderr)
	}
	return stdout + stderr
}

func TestSecretsStayWithTheirHostAndOffTheDisk(t *testing.T) {
	const password, token, given, set = "secret%password", "secret-token", "secret-given-cookie", "secret-set-cookie"
	basic := base64.StdEncoding.EncodeToString([]byte("ann:" + password))
	secrets := []string{password, token, given, set, basic}
	wantNone := func(where, text string) {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s", where, secret)
			}
		}
	}
	other := sitetest.ServeLive(t, nil)
	other.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		wantNone("a request to another host", fmt.Sprint(r.URL, r.Header))
		return false
	})
	elsewhere := strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
	var posted atomic.Bool
	site := sitetest.ServeLive(t, sitetest.Files{
		"/": `<img src=away.png> <img src=` + elsewhere + `/pics/2.png> <a href=back>back</a> <a href=absent>absent</a>
			<script>fetch("api", {method: "POST", body: document.cookie})</script>`,
		"/away.png": sitetest.Redirect(elsewhere + "/pics/1.png"),
		"/back": func(w http.ResponseWriter, r *http.Request) {
			sitetest.Status(http.StatusFound, "Location", "http://ann:"+password+"@"+r.Host+"/")(w, r)
		},
		"/api": func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			posted.Store(strings.Contains(string(body), given) && strings.Contains(string(body), set))
		},
	})
	site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") == "" { // a password goes only to a server that asks for it
			sitetest.Status(http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="club"`)(w, r)
			return true
		}
		sent := fmt.Sprint(r.Header)
		if !strings.Contains(sent, basic) || !strings.Contains(sent, token) || !strings.Contains(sent, given) {
			t.Errorf("%s was asked for with only %s", r.URL, sent)
		}
		w.Header().Set("Set-Cookie", "visit="+set)
		w.Header().Set("X-Echo", sent)
		return false
	})
	dir, cookies := t.TempDir(), filepath.Join(t.TempDir(), "cookies.txt")
	if err := os.WriteFile(cookies, []byte("127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\t"+given+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	start := strings.Replace(site.URL, "//", "//ann:"+password+"@", 1)
	wantNone(
		"the output",
		mustComplete(
			t,
			"-v",
			"--verify=none",
			"--annotate",
			"--header",
			"X-Token: "+token,
			"--cookies",
			cookies,
			"-o",
			dir,
			start,
		),
	)
	if !posted.Load() || other.Counts()["/pics/1.png"] != 1 {
		t.Errorf("the page posted its cookies: %v; the other host got %v", posted.Load(), other.Counts())
	}
	for _, folder := range []string{dir, filepath.Join(dir, store.Folder)} {
		for name, content := range sitetest.Tree(t, folder) {
			wantNone(name, content)
		}
	}
	s, err := store.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for entry, err := range s.Entries() {
		if err != nil {
			t.Fatal(err)
		}
		if entry.Response != nil { // the ledger has it in base64
			wantNone("the request for "+entry.Key, string(entry.Response.RequestBody))
		}
	}
	for _, mistyped := range []string{"ann:" + password + "@no such host",
		"http://ann:a/" + password + "@no such host"} {
		_, _, stderr := sitekeep(t.Context(), mistyped)
		wantNone("the complaint about an address", stderr)
	}
}
