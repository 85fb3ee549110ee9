package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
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

func TestLoginLeavesAFileThatItCannotAddTo(t *testing.T) {
	for _, content := range []string{"my notes", `[{"name": "id", "value": "1", "domain": "other.test"}]`} {
		file := writeFile(t, "cookies.txt", content)
		wantText(t, expectExit(t, exitUsage, "login", "-o", file, "http://127.0.0.1:1/"), "another --output")
		if after, err := os.ReadFile(file); err != nil || string(after) != content {
			t.Errorf("%q became %q: %v", content, after, err)
		}
	}
}

func TestTheUsersCookiesAreNotServed(t *testing.T) {
	const netscape = "# Netscape HTTP Cookie File\nother.test\tFALSE\t/\tFALSE\t0\tid\tsesame\n"
	site := sitetest.Serve(t, sitetest.Files{"/": "<a href=example.txt>An example</a>", "/example.txt": netscape})
	dir := copyWithout(t, site.URL)
	for name, content := range map[string]string{
		"cookies.txt": netscape, "notes.txt": "# Mine",
		"state.json": `{"cookies": [{"name": "id", "value": "sesame", "domain": "other.test"}]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() {
		defer out.Close()
		run(ctx, []string{"serve", dir, "--listen", "127.0.0.1:0"}, out, io.Discard)
	})
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address := strings.TrimSpace(line[strings.LastIndex(line, "http://"):])
	for name, want := range map[string]int{"cookies.txt": 404, "state.json": 404, "notes.txt": 200,
		"example.txt": 200} {
		answer, err := http.Get(address + name)
		if err != nil {
			t.Fatal(err)
		}
		_ = answer.Body.Close()
		if answer.StatusCode != want {
			t.Errorf("%s: status %d, want %d", name, answer.StatusCode, want)
		}
	}
}
