//go:build unix

package browser

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func fakeBrowser(t *testing.T, name, script string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestABrowserWithoutASandboxIsNamedAndPassedOver(t *testing.T) {
	broken := fakeBrowser(
		t,
		shellNames[0],
		`echo "FATAL: No usable sandbox! `+strings.Repeat("And so on. ", 60)+`" >&2; exit 1`,
	)
	show := func(options Options) error {
		b := New(options)
		defer b.Close()
		return b.Show(t.Context(), View{URL: "about:blank"}, func(*Window) error { return nil })
	}
	if err := show(Options{Path: broken}); !errors.Is(err, crawl.ErrNoBrowser) ||
		!strings.Contains(err.Error(), NoSandboxVariable) {
		t.Errorf("got %v", err)
	}
	working, err := Find(false)
	if err == nil {
		err = os.Symlink(
			fakeBrowser(t, "next", `exec "`+working+`" "$@"`),
			filepath.Join(filepath.Dir(broken), shellNames[1]),
		)
	}
	t.Setenv("PATH", filepath.Dir(broken)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if err := errors.Join(err, show(Options{})); err != nil {
		t.Error(err)
	}
}

func TestASnapReadsOnlyTheHomeFolder(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	snap := fakeBrowser(t, "chromium-browser", `exec /snap/bin/chromium "$@"`)
	for address, want := range map[string]bool{
		"file:///home/me/copy/a.html": true, "file:///home/me/.copy/a.html": false, "file:///srv/a.html": false,
		"http://a.test/": true,
	} {
		if err := canRead(snap, address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestHowToInstall(t *testing.T) {
	for release, want := range map[string]string{
		"ID=ubuntu\nID_LIKE=debian": ".deb", "ID=linuxmint\nID_LIKE=\"ubuntu debian\"": ".deb", "ID=debian": "apt-get",
		"VERSION_ID=9\nID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"": "dnf", "ID=arch": "pacman", "": "your system",
	} {
		if got := howToInstall("linux", release); !strings.Contains(got, want) {
			t.Errorf("%q gives %q", release, got)
		}
	}
}
