package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
)

func TestASiteComesBackFromItsArchive(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<a href=old>old</a> <a href=left-out.html>left out</a> <a href=both>both</a>` +
			`<p id=out></p><script>
			Promise.all([text('api', {method: 'POST', body: 'page=1'}), text('both', {headers: ` +
			`{'X-Requested-With': 'me'}})])
				.then((texts) => $('out').textContent = texts)</script>`,
		"/old": sitetest.Redirect(
			"/new.html",
		),
		"/new.html":      "New",
		"/api":           "Posted",
		"/left-out.html": "Later",
		"/unlinked.html": "Alone",
		"/both": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "<html>For "+r.Header.Get("X-Requested-With"))
		},
	})
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	expectExit(t, 0, "-o", in("live"), "--exclude", "/left-out.html", site.URL, site.URL+"/unlinked.html")
	reader := sitetest.NewReader(t)
	for _, file := range []string{"site.wacz", "site.warc.gz"} {
		expectExit(t, 0, "export", in("live"), "--format", strings.Split(file, ".")[1], "-o", in(file))
		before, back := len(site.Requests()), in(file+".copy")
		out := expectExit(t, 0, "--from", in(file), "-o", back)
		copytest.WantText(t, file, out, "Started at "+site.URL+"/,", "Not in the archive: 1 address",
			site.URL+"/left-out.html: the archive does not have it")
		copytest.WantText(t, "the unlinked page", sitetest.Tree(t, back)["unlinked.html"], "Alone")
		reader.Check(
			t,
			sitetest.FromDisk,
			back,
			"index.html",
			sitetest.Check{Get: "$('out').textContent", Want: "Posted,<html>For me"},
		)
		copytest.WantText(t, "an update", expectExit(t, 0, "-o", back, "--verify", "none"), "0 new, 0 changed, 0 gone")
		if asked := site.Requests()[before:]; len(asked) > 0 {
			t.Errorf("the site was asked for %v", asked)
		}
	}
	expectExit(t, 0, in("site.wacz"), "-o", in("filled"), "--fill-gaps", "--browser", "never")
	copytest.WantText(t, "the gap", sitetest.Tree(t, in("filled"))["left-out.html"], "Later")

	whole, _ := os.ReadFile(in("site.wacz"))
	copytest.Must(t, os.WriteFile(in("cut.wacz"), whole[:len(whole)/3], 0o666))
	copytest.WantText(
		t,
		"a cut file",
		expectExit(t, 3, in("cut.wacz"), "-o", in("cut"), "--browser", "never"),
		"is damaged at offset",
	)
	copytest.WantText(t, "what was left", sitetest.Tree(t, in("cut"))["index.html"], "left out")
	copytest.WantText(
		t,
		"another file",
		expectExit(t, 1, "--from", in("live/new.html"), "-o", in("none")),
		"no WARC, ARC, WACZ or HAR",
	)
}

func TestAnArchivesPOSTsNeitherGoOutNorLeakPasswords(t *testing.T) {
	site, dir := sitetest.Serve(t, sitetest.Files{}), t.TempDir()
	entry := func(method, path, body, content string) string {
		return fmt.Sprintf(
			`{"request": {"method": %q, "url": %q, "postData": {"text": %q}}, "response": {"status": 200, `+
				`"content": %s}}`,
			method,
			site.URL+path,
			body,
			content,
		)
	}
	har := `{"log": {"entries": [` + entry("GET", "/", "", `{"mimeType": "text/html", "text": "Shop"}`) + "," +
		entry(
			"POST",
			"/order",
			"boat=1",
			`{"size": 2}`,
		) + "," + entry("POST", "/login", "password=sesame", `{"text": "ok"}`) + "]}}"
	copytest.Must(t, os.WriteFile(filepath.Join(dir, "shop.har"), []byte(har), 0o666))
	expectExit(t, 0, "--from", dir, "-o", filepath.Join(dir, "copy"), "--fill-gaps")
	if site.Count("POST /order")+site.Count("POST /login") > 0 {
		t.Errorf("the site got %v", site.Requests())
	}
	wantNoSecrets(t, filepath.Join(dir, "copy"), "", "sesame")
}
