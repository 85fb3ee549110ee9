package mirror_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestNothingIsWrittenOutsideTheCopy(t *testing.T) {
	site := sitetest.ServeLive(t, files{"/": `<a href="/a/..%2f..%2f..%2fout.txt">1</a>
		<a href="/%2e%2e%5c%2e%2e%5cout.txt">2</a> <a href=offer>3</a>
		<a href=/.sitekeep/ledger.db>4</a> <a href=linked/in.txt>5</a> <a href=link.txt>6</a> <a ` +
		`href=nowhere/in.txt>7</a>`})
	site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/" {
			sitetest.Status(http.StatusOK, "Content-Type", "text/plain",
				"Content-Disposition", `attachment; filename="../../out.txt"`)(w, r)
		}
		return r.URL.Path != "/"
	})
	top := t.TempDir()
	dir, outside := filepath.Join(top, "a", "copy"), filepath.Join(top, "outside")
	mustDo(t, os.MkdirAll(filepath.Join(dir, ".sitekeep"), 0o777))
	mustDo(t, os.Mkdir(outside, 0o777))
	links := map[string]string{
		"linked": outside, "link.txt": outside + "/1", "nowhere": "absent",
		".sitekeep/report.html": outside + "/2", ".sitekeep/tmp": outside,
	}
	for name, target := range links {
		mustDo(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	r := runAgain(
		t,
		&mirror.Report{URLs: []string{site.URL}, Output: dir},
		mirror.Options{Browser: noBrowser, Verify: "none"},
	)
	wantText(t, "the conflicts", fmt.Sprint(r.Of(report.Edited).Items), "linked/", "nowhere/")
	_, err := mirror.Why(dir, "/offer")
	mustDo(t, err)
	mustDo(t, os.RemoveAll(dir))
	sitetest.WantTree(t, top, nil)

	for _, name := range []string{".sitekeep", ".sitekeep/ledger.db", ".sitekeep/ledger.db-wal", ".sitekeep/lock"} {
		link := filepath.Join(t.TempDir(), name)
		mustDo(t, os.MkdirAll(filepath.Dir(link), 0o777))
		mustDo(t, os.Symlink(outside, link))
		output := strings.TrimSuffix(link, filepath.FromSlash(name))
		_, err := mirror.Run(t.Context(), mirror.Options{URLs: []string{site.URL}, Output: output})
		wantText(t, "the error for "+name, fmt.Sprint(err), "symbolic link")
	}
	sitetest.WantTree(t, top, nil)
}

func TestFTPListingLeadsNoWriteOutsideTheCopy(t *testing.T) {
	good := &fstest.MapFile{Data: []byte("good")}
	address := sitetest.ServeFTP(t, fstest.MapFS{
		"pub/good.txt":                           good,
		`pub/..\..\..\out.txt`:                   good,
		"pub/%2e%2e%2f%2e%2e%2f%2e%2e%2fout.txt": good,
		"pub/C:out.txt":                          good,
	}, "")
	top := t.TempDir()
	output := filepath.Join(top, "a", "b", "copy")
	r := runAgain(
		t,
		&mirror.Report{URLs: []string{address + "/pub/"}, Output: output},
		mirror.Options{Browser: noBrowser},
	)
	if tree := sitetest.Tree(t, r.Output); tree["pub/good.txt"] != "good" || r.Files < 4 {
		t.Errorf("the copy is %q", tree)
	}
	mustDo(t, os.RemoveAll(r.Output))
	sitetest.WantTree(t, top, nil)
}
