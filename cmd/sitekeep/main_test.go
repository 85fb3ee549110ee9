package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/version"
	"github.com/sitekeep/sitekeep/mirror"
)

func sitekeep(ctx context.Context, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(ctx, append([]string{}, args...), &out, &errs) // given nil, cobra reads os.Args
	return code, out.String(), errs.String()
}

func sampleSite(t *testing.T) *sitetest.Site {
	return sitetest.Serve(t, sitetest.Files{
		"/robots.txt": "User-agent: *\nDisallow: /staff/",
		"/good/":      `<img src=/pics/1.png> <a href=absent>absent</a>`,
		"/bad/":       `<a href=busy>busy</a>`,
		"/bad/busy":   sitetest.Status(http.StatusServiceUnavailable, "Retry-After", "86400"),
	})
}

func TestExitCodesAndWhatIsPrinted(t *testing.T) {
	site := sampleSite(t)
	const nothing = "(nothing)"
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"-o copy SITE/good/", 0, filepath.Join("copy", "index.html"), "capturing"},
		{"SITE/good/", 0, "/good/absent: 404", ""},
		{"--verbose SITE/good/", 0, "", "/pics/1.png"},
		{"-q SITE/good/", 0, nothing, nothing},
		{"--version", 0, "sitekeep " + version.Long() + "\n", nothing},
		{"version", 0, "sitekeep " + version.Long() + "\n", nothing},
		{"flags", 0, "\n  --old-tls ", nothing},
		{"verfy copy", 2, nothing, "did you mean `sitekeep verify`?"},
		{"--exclude /old SITE/good/", 0, "--exclude /old matched no address", ""},
		{"--help", 0, "Examples:", nothing},
		{"-h", 0, "130  interrupted", nothing},
		{"serve --help", 0, "--listen", nothing},
		{"completion bash", 0, "complete", nothing},
		{"SITE/staff/", 1, nothing, "--no-robots"},
		{"SITE/absent", 1, nothing, "404"},
		{"verify absent", 1, nothing, "absent"},
		{"serve absent", 1, nothing, "absent"},
		{"", 2, nothing, "Usage:"},
		{"-q", 2, nothing, "no address"},
		{"--ouptut x SITE", 2, nothing, "did you mean --output?"},
		{"--browser sometimes SITE", 2, nothing, "auto, always, never"},
		{"--parallel -1 SITE", 2, nothing, "--parallel"},
		{"-S show SITE", 2, nothing, "--parse-js"},
		{"--chrome ./absent SITE", 2, nothing, "--chrome"},
		{"--save frozen --browser never SITE", 2, nothing, "needs a browser"},
		{"-q --verbose SITE", 2, nothing, "contradict"},
		{"./page.html", 2, nothing, "not a web address"},
		{"verify", 2, nothing, "sitekeep verify --help"},
		{"SITE/bad/", 3, "incomplete", "/bad/busy"},
		{"-q SITE/bad/", 3, nothing, "/bad/busy"},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Chdir(t.TempDir())
			asked := len(site.Requests())
			code, stdout, stderr := sitekeep(
				t.Context(),
				strings.Fields(strings.ReplaceAll(c.args, "SITE", site.URL))...)
			fits := func(got, want string) bool { return strings.Contains(got, want) || want == nothing && got == "" }
			if code != c.code || !fits(stdout, c.stdout) || !fits(stderr, c.stderr) {
				t.Errorf("got %d, %q and %q; want %d, %q and %q", code, stdout, stderr, c.code, c.stdout, c.stderr)
			}
			if left, _ := os.ReadDir("."); code == exitUsage && (len(left) > 0 || len(site.Requests()) > asked) {
				t.Errorf("wrong usage made the files %v and the requests %q", left, site.Requests()[asked:])
			}
		})
	}
}

func TestJSONThenVerify(t *testing.T) {
	site, dir := sampleSite(t), t.TempDir()
	code, stdout, _ := sitekeep(t.Context(), "--json", "-o", dir, site.URL+"/good/")
	var r mirror.Report
	err := json.Unmarshal([]byte(stdout), &r)
	if err != nil || code != 0 || r.Verdict != report.Complete || r.Pages != 1 || r.Files != 2 ||
		r.Of(report.Dead).Count != 1 {
		t.Fatalf("got %d, %v and %s", code, err, stdout)
	}
	site.Close()
	if code, stdout, _ := sitekeep(t.Context(), "verify", dir); code != 0 {
		t.Errorf("a good copy exits %d: %s", code, stdout)
	}
	if err := os.Remove(filepath.Join(dir, "pics", "1.png")); err != nil {
		t.Fatal(err)
	}
	if code, stdout, _ := sitekeep(t.Context(), "verify", dir); code != exitIncomplete ||
		!strings.Contains(stdout, "pics/1.png") {
		t.Errorf("a copy that lacks a picture exits %d: %s", code, stdout)
	}
}

func TestInterruptionLeavesACopyThatOpens(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	site, dir := sitetest.Serve(t, sitetest.Files{
		"/": `<a href=slow>So far</a>`,
		"/slow": func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		},
	}), t.TempDir()
	code, stdout, stderr := sitekeep(ctx, "-o", dir, site.URL)
	if code != exitInterrupted || !strings.Contains(stdout, "Interrupted") {
		t.Errorf("got %d, %q and %q", code, stdout, stderr)
	}
	if entry := sitetest.Tree(t, dir)["index.html"]; !strings.Contains(entry, "So far") {
		t.Errorf("the entry is %q", entry)
	}
}

func TestASiteCannotSteerTheTerminal(t *testing.T) {
	const inHeader = "odd\u009b31m\u202ename"
	site := sitetest.Serve(t, sitetest.Files{
		"/":     "<meta charset=utf-8><a href=zope>1</a> <a href='a\x1b[2J\a" + inHeader + "'>2</a> <a href=away>3</a>",
		"/zope": sitetest.Status(http.StatusOK, "Bobo-Exception-Type", inHeader),
		"/away": sitetest.Status(http.StatusFound, "Location", "odd:"+inHeader),
	})
	for _, args := range [][]string{{"--verbose", site.URL}, {"--json", site.URL}, {site.URL + "/zope"}} {
		_, stdout, stderr := sitekeep(t.Context(), append(args, "-o", t.TempDir())...)
		printed := stdout + stderr
		if !strings.Contains(printed, "Zope reports odd") || strings.ContainsFunc(printed, func(r rune) bool {
			return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
		}) {
			t.Errorf("%q printed %q", args, printed)
		}
	}
}

func TestTheHelpIsShort(t *testing.T) {
	_, help, _ := sitekeep(t.Context(), "--help")
	if strings.Count(help, "\n") > 60 || strings.Contains(help, "[=") {
		t.Error(help)
	}
}

func TestAFolderAloneIsUpdatedAsItWasMade(t *testing.T) {
	site := sitetest.ServeLive(
		t,
		sitetest.Files{"/": `<a href=a>a</a><a href=private>p</a>`, "/a": "first", "/private": "secret"},
	)
	dir := t.TempDir()
	sitekeep(t.Context(), "-o", dir, "--exclude", "/private", "--browser", "never", site.URL)
	site.Change(sitetest.Files{"/a": "second"})
	code, _, stderr := sitekeep(t.Context(), "-o", dir, "--verify", "none")
	if tree := sitetest.Tree(t, dir); code != 0 || tree["a.html"] != "second" || tree["private.html"] != "" {
		t.Errorf("exit code %d: %s%q", code, stderr, tree)
	}
}
