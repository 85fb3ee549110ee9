package mirror_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestAReopenedCopyKeepsItsManners(t *testing.T) {
	site := sitetest.Serve(t, files{"/@ann": "<p>Ann"})
	t.Chdir(t.TempDir())
	mustDo(t, os.WriteFile("cookies.txt", []byte("127.0.0.1\tFALSE\t/\tFALSE\t0\ta\tb\n"), 0o600))
	network := mirror.Network{
		Parallel:     1,
		StrictRobots: true,
		CookieFile:   "cookies.txt",
		Header:       http.Header{"Accept-Language": {"de"}},
	}
	copied, err := mirror.Reopen(
		copyOf(t, site.URL+"/@ann", mirror.Options{Browser: noBrowser, Network: network}).Output,
	)
	mustDo(t, err)
	network.CookieFile, _ = filepath.Abs("cookies.txt")
	if copied.NeedsCredentials || !reflect.DeepEqual(copied.Options.Network, network) {
		t.Errorf("got %+v", copied)
	}

	network.Header.Set("Authorization", "sesame")
	copied, err = mirror.Reopen(
		copyOf(t, site.URL+"/@ann", mirror.Options{Browser: noBrowser, Network: network}).Output,
	)
	mustDo(t, err)
	if !copied.NeedsCredentials || copied.Options.Network.Header.Get("Authorization") != "" {
		t.Errorf("got %+v", copied)
	}
}

func TestABadMarkIsRefusedBeforeAnyRequest(t *testing.T) {
	site := sitetest.Serve(t, files{"/": "<p>home"})
	options := mirror.Options{URLs: []string{site.URL}, Output: t.TempDir(), Browser: noBrowser}
	_, err := mirror.RunSteered(t.Context(), options, session.Steering{Marks: []crawl.Mark{{URL: "nowhere"}}})
	if !errors.Is(err, mirror.ErrUsage) || len(site.Requests()) > 0 {
		t.Errorf("got %v after %v", err, site.Requests())
	}
}
