package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestSendAfterARunAndByItself(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<!doctype html><a href=b.html>b</a>", "/b.html": "<p>b"})
	base := t.TempDir()
	dir, first, second := filepath.Join(base, "copy"), filepath.Join(base, "first"), filepath.Join(base, "second")
	crawl := []string{site.URL, "--browser", "never", "-o", dir, "--json", "--send"}

	for _, wrong := range []string{filepath.Join(dir, "inside"), "ftp://ann:sesame@127.0.0.1:1/"} {
		code, _, stderr := sitekeep(t.Context(), append(crawl, wrong)...)
		if code != exitUsage || len(site.Requests()) > 0 || strings.Contains(stderr, "sesame") {
			t.Fatalf("%s: exit %d after %d requests: %s", wrong, code, len(site.Requests()), stderr)
		}
	}

	code, stdout, stderr := sitekeep(t.Context(), append(crawl, first)...)
	if _, err := os.Stat(filepath.Join(first, "index.html")); err != nil || code != 0 ||
		!json.Valid([]byte(stdout)) || !strings.Contains(stderr, "Sent ") {
		t.Fatalf("exit %d, %v\n%s%s", code, err, stdout, stderr)
	}

	t.Setenv("SITEKEEP_FTP_PASSWORD", "sesame")
	refusing := strings.Replace(sitetest.ServeFTP(t, fstest.MapFS{}, "another"), "//", "//ann@", 1)
	code, stdout, stderr = sitekeep(t.Context(), "send", "--json", dir, refusing, first, second)
	var report deliver.SendReport
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || code != exitIncomplete ||
		strings.Contains(stdout+stderr, "sesame") {
		t.Fatalf("exit %d, %v\n%s%s", code, err, stdout, stderr)
	}
	r := report.Targets
	if !strings.Contains(r[0].Error, "530") || r[1].Sent != 0 || r[2].Sent == 0 || r[2].Sent != r[1].Unchanged {
		t.Errorf("got %+v", r)
	}

	code, stdout, stderr = sitekeep(t.Context(), "send", "-q", dir, second)
	if code != 0 || stdout+stderr != "" {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
	expectExit(t, exitUsage, "send", dir)
	expectExit(t, exitCannotRun, "send", second, first)
}

func TestACopyThatWasCutShortIsSentOnlyByName(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{"/": "<a href=a.html>a</a><a href=b.html>b</a>", "/a.html": "a", "/b.html": "b"},
	)
	dir, target := t.TempDir(), t.TempDir()
	wantText(
		t,
		expectExit(t, exitIncomplete, "--browser", "never", "--max-pages", "1", "-o", dir, "--send", target, site.URL),
		"Nothing was sent",
		"sitekeep send",
	)
	wantFiles(t, target, "")
	wantText(t, expectExit(t, exitIncomplete, "send", dir, target), "unfinished", "Sent ")
}

func TestTheCookieFileIsNotSent(t *testing.T) {
	site, target := sitetest.Serve(t, sitetest.Files{"/": "<p>home"}), t.TempDir()
	t.Chdir(filepath.Dir(writeFile(t, "cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tsesame\n")))
	wantText(
		t,
		expectExit(t, 0, "--browser", "never", "-o", ".", "--cookies", "cookies.txt", "--send", target, site.URL),
		"cookies.txt is not sent",
	)
	wantFiles(t, target, "index.html")
}
