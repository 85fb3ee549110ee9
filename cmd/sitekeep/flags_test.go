package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestFlagsThatCannotBeHonoured(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	dir := copyWithout(t, site.URL)
	folder, _ := config.FolderFor(site.URL)
	asked := len(site.Requests())
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"verify COPY --chrome ./absent":              "--chrome",
		"rebuild COPY --page-timeout -1s":            "negative",
		"snapshot COPY -o shots --chrome ./absent":   "--chrome",
		"snapshot COPY -o shots --user ann":          "is a copy",
		"worker --cluster x --cookies absent.txt":    "--cookies",
		"--dry-run --send there SITE":                "--dry-run",
		"--resend SITE":                              "only for --send",
		"--explore=false --max-actions 5 SITE":       "--max-actions",
		"SITE --send ./" + folder + "/www":           "inside the copy",
		"compare --approve /docs/* baseline shots":   "--approve=GLOB",
		"compare baseline shots --approve --junit .": "not a regular file",
		"login SITE -o .":                            "not a regular file",
		"login ann:sesame@[":                         "not a web address",
	} {
		args := commandLine(line, site.URL)
		if i := slices.Index(args, "COPY"); i >= 0 {
			args[i] = dir
		}
		code, _, stderr := sitekeep(t.Context(), args...)
		if code != exitUsage || !strings.Contains(stderr, want) || strings.Contains(stderr, "sesame") {
			t.Errorf("%s: exit %d, want %d and %q: %s", line, code, exitUsage, want, stderr)
		}
	}
	if made := site.Requests()[asked:]; len(made) > 0 {
		t.Errorf("requests were made: %v", made)
	}
}

func TestFlagsOfHabitAreAccepted(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	config := writeFile(t, "shared.toml", "resend = true\nmax-actions = 5")
	wantText(t, expectExit(t, 0, "--config", config, "--browser", "never", "--chrome", "./absent",
		"--page-timeout", "5", "--timeout", "0", "-o", t.TempDir(), site.URL),
		"--timeout 0 means the default")
}

func TestOneNamingFlagLeavesTheOthers(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/a/b/page.html": "<img src=/pics/1.png>"})
	dir := copyWithout(t, "--names", "8.3", "-R", "pics:img", site.URL+"/a/b/page.html")
	succeed(t, "rebuild", dir, "--verify", "none", "--cut-dirs", "1")
	wantFiles(t, dir, "index.html b/page.htm img/1.png")
	succeed(t, "rebuild", dir, "--verify", "none", "--cut-dirs", "0", "--redirect", "none")
	wantFiles(t, dir, "index.html a/b/page.htm pics/1.png")
}

func TestOneConfigFileServesSeveralCommands(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	t.Chdir(t.TempDir())
	config := writeFile(t, "shared.toml",
		"output = 'manual'\nbrowser = 'never'\nverify = 'none'\nformat = 'text'\n[export]\noutput = 'texts'")
	succeed(t, "--config", config, site.URL)
	succeed(t, "verify", "--config", config, "manual")
	succeed(t, "export", "--config", config, "manual")
	wantFiles(t, "texts", "index.txt")
	wantText(t, expectExit(t, exitUsage, "snapshot", "--config", config, "manual"), "needs --output")
}

func TestAnErrorAfterAnInterruptionIsShown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	code, _, stderr := sitekeep(ctx, "rebuild", t.TempDir())
	if code != exitInterrupted || !strings.Contains(stderr, "not a copy") {
		t.Errorf("exit %d: %q", code, stderr)
	}
}

func TestTheLeadingPageIsPrivate(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	page, err := writeLeadingPage("http://127.0.0.1:1/?token=T")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Remove(page) }()
	content, _ := os.ReadFile(page)
	wantText(t, string(content), "url=http://127.0.0.1:1/?token=T")
	if info, _ := os.Stat(page); os.PathSeparator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}
