package ui

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// serveAccounts signs a guest in as whoever is next, and greets each by name.
func serveAccounts(t *testing.T, next *atomic.Value) *sitetest.Site {
	return sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		name := next.Load().(string)
		if cookie, err := r.Cookie("session"); err == nil {
			name = strings.TrimPrefix(cookie.Value, "token-of-")
		} else {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "token-of-" + name, HttpOnly: true})
		}
		fmt.Fprintf(w, "<html><h1>The letters of %s</h1>", name)
	}})
}

// finished waits for the run that a route has begun.
func finished(t *testing.T, s *desk) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		s.running.Wait()
		if err := cmp.Or(err, s.snapshot().err); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachCopyKeepsItsOwnAccount(t *testing.T) {
	var next atomic.Value
	site, member, dir := serveAccounts(t, &next), sitetest.NewPerson(t), t.TempDir()
	s := &desk{
		lifetime: t.Context(), settings: Settings{Chrome: member.Chrome},
		copies: copyList{filepath.Join(dir, "copies.json")},
	}
	must, first, moved := finished(t, s), filepath.Join(dir, "first"), filepath.Join(dir, "moved")
	signIn := func(name string) {
		next.Store(name)
		_, err := s.start(t.Context(), form{URL: site.URL + "/", Folder: first, Way: bySigningIn})
		member.TurnTo("/")
		member.Sees("The letters of " + name)
		if err != nil {
			t.Fatal(err)
		}
		must(s.finishBrowsing(t.Context(), struct{}{}))
		member.Leaves()
		next.Store("a guest")
	}
	signIn("Ann")
	if err := os.Rename(first, moved); err != nil {
		t.Fatal(err)
	}
	signIn("Bob")
	signIn("Bob") // which replaces his first
	for folder, name := range map[string]string{moved: "Ann", first: "Bob"} {
		must(s.open(t.Context(), struct{ Folder string }{folder}))
		must(s.again(t.Context(), againRequest{AcceptChanges: true}))
		wantContent(t, filepath.Join(folder, "index.html"), name)
		must(s.start(t.Context(), form{URL: site.URL + "/", Folder: folder}))
		wantContent(t, filepath.Join(folder, "index.html"), name)
	}
	if files, err := os.ReadDir(string(s.cookies())); err != nil || len(files) != 2 {
		t.Errorf("two copies have the sessions %v: %v", files, err)
	}
	if _, err := s.cookies().newFile(dir); err == nil {
		t.Error("a session may lie in its copy")
	}
}

func TestACopyWithoutItsOwnSessionAsksForASignIn(t *testing.T) {
	var next atomic.Value
	next.Store("a guest")
	site, dir := serveAccounts(t, &next), t.TempDir()
	s := &desk{lifetime: t.Context(), copies: copyList{filepath.Join(dir, "sitekeep", "copies.json")}}
	if err := os.MkdirAll(string(s.cookies()), 0o700); err != nil {
		t.Fatal(err)
	}
	file, folder := filepath.Join(string(s.cookies()), "signed-out.cookies"), t.TempDir()
	write(t, file, "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ttoken-of-Ann\n")
	_, err := mirror.Run(t.Context(), mirror.Options{
		URLs: []string{site.URL + "/"}, Output: folder, Network: mirror.Network{CookieFile: file},
	})
	finished(t, s)(nil, cmp.Or(err, os.Remove(file)))
	finished(t, s)(s.open(t.Context(), struct{ Folder string }{folder}))
	_, againErr := s.again(t.Context(), againRequest{})
	_, startErr := s.start(t.Context(), form{URL: site.URL + "/", Folder: folder})
	if !errors.Is(againErr, errSignedOut) || !errors.Is(startErr, errSignedOut) {
		t.Errorf("an update gives %v, and the form %v", againErr, startErr)
	}
}
