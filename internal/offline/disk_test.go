package offline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestWithHardLinksAnEditSpoilsNoOtherIconAndIsReportedUntilItIsFetchedAgain(t *testing.T) {
	picture := sitetest.Noise(1, 3000)
	site := sitetest.ServeLive(t, sitetest.Files{"/": "<img src=a.png>", "/a.png": picture, "/b.png": picture})
	dir := copytest.Of(t, site.URL, mirror.Options{Copy: mirror.Copy{HardLinks: new(true)}}).Output
	site.Change(sitetest.Files{"/": "<img src=a.png><img src=b.png>"})
	_, err := mirror.Run(t.Context(), mirror.Options{Output: dir, URLs: []string{site.URL}})
	copytest.Must(t, err)

	copytest.Must(t, os.WriteFile(filepath.Join(dir, "a.png"), []byte("edited"), 0o666))
	if sitetest.Tree(t, dir)["b.png"] != picture {
		t.Error("the edit changed another picture")
	}
	overwriting := mirror.Options{Output: dir, Copy: mirror.Copy{Overwrite: true}}
	result, err := mirror.Rebuild(t.Context(), dir, overwriting)
	copytest.Must(t, err)
	copytest.WantVerdict(t, result, report.Incomplete)
	copytest.WantListed(t, "lost", result.Of(report.Lost), "a.png")
	overwriting.URLs = []string{site.URL}
	result, err = mirror.Run(t.Context(), overwriting)
	copytest.Must(t, err)
	copytest.WantVerdict(t, result, report.Complete)
	if sitetest.Tree(t, dir)["a.png"] != picture {
		t.Error("the update did not restore the picture")
	}
}

func TestAPageThatCannotBeWrittenAgainIsReportedWithoutVerifying(t *testing.T) {
	page := fmt.Sprintf("<!doctype html><!--%x-->", sitetest.Noise(1, 1<<20))
	site := sitetest.Serve(t, sitetest.Files{"/": `<a href="long.html">Long</a>`, "/long.html": page})
	dir := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}).Output
	bodies, err := filepath.Glob(filepath.Join(dir, ".sitekeep", "bodies", "*", "*"))
	copytest.Must(t, err)
	for _, file := range append(bodies, filepath.Join(dir, "long.html")) {
		copytest.Must(t, os.Remove(file))
	}
	result, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Output: dir, Verify: "none"})
	copytest.Must(t, err)
	copytest.WantVerdict(t, result, report.Incomplete)
	copytest.WantListed(t, "lost", result.Of(report.Lost), "long.html")
}
