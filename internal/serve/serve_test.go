package serve

import (
	"cmp"
	"errors"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"
)

func TestHandler(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for name, content := range map[string]string{
		"index.html": "home", "a b/index.html": "inner", "old/index.htm": "short", "bare/file.odd": "<html>",
		"film.mp4": "0123456789",
		"a.mjs":    "", "a.wasm": "", "a.svg": "", "a.css": "", ".sitekeep/ledger": "secret",
		"nested/.sitekeep/index.html": "secret",
		".git/config":                 "secret", "nested/.hg/hgrc": "secret", ".well-known/security.txt": "public",
	} {
		if err := errors.Join(
			root.MkdirAll(path.Dir(name), 0o755),
			root.WriteFile(name, []byte(content), 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	if err := root.Symlink(".sitekeep", "alias"); err != nil {
		t.Logf("no symbolic link is tried: %v", err)
	}
	for _, c := range []struct {
		method, target, ranged string
		status                 int
		header, body           string
	}{
		{target: "/?q=1", status: 200, header: "Content-Type: text/html", body: "home"},
		{target: "/a%20b", status: 301, header: "Location: ./a%20b/"},
		{target: "/a%20b?q=1", status: 301, header: "Location: ./a%20b/?q=1"},
		{target: "/a%20b/", status: 200, body: "inner"},
		{target: "/a%20b/index.html", status: 200, body: "inner"},
		{target: "/old/", status: 200, body: "short"},
		{target: "/bare/", status: 404},
		{target: "/bare/file.odd", status: 200, header: "Content-Type: application/octet-stream"},
		{target: "/a.mjs", status: 200, header: "Content-Type: text/javascript"},
		{target: "/a.wasm", status: 200, header: "Content-Type: application/wasm"},
		{target: "/a.svg", status: 200, header: "Content-Type: image/svg+xml"},
		{target: "/a.css", status: 200, header: "Content-Type: text/css"},
		{target: "/film.mp4", ranged: "bytes=2-4", status: 206, header: "Content-Range: bytes 2-4/10", body: "234"},
		{target: "/film.mp4", ranged: "bytes=-2", status: 206, body: "89"},
		{target: "/film.mp4", ranged: "bytes=10-", status: 416},
		{method: "HEAD", target: "/film.mp4", status: 200, header: "Content-Length: 10"},
		{method: "POST", target: "/", status: 405, header: "Allow: GET, HEAD"},
		{target: "/.sitekeep", status: 404},
		{target: "/.sitekeep/ledger", status: 404},
		{target: "/.SiteKeep/ledger", status: 404},
		{target: "/%2esitekeep%2fledger", status: 404},
		{target: "/old/..//.sitekeep/./ledger", status: 404},
		{target: "/nested/.sitekeep/", status: 404},
		{target: "/.git", status: 404},
		{target: "/.git/config", status: 404},
		{target: "/nested/.hg/hgrc", status: 404},
		{target: "/.well-known/security.txt", status: 200, body: "public"},
		{target: "/alias/ledger", status: 404},
	} {
		request, answer := httptest.NewRequest(cmp.Or(c.method, "GET"), c.target, nil), httptest.NewRecorder()
		request.Header.Set("Range", c.ranged)
		Handler(root).ServeHTTP(answer, request)
		name, value, _ := strings.Cut(c.header, ": ")
		if body := answer.Body.String(); answer.Code != c.status || answer.Header().Get(name) != value ||
			c.body != "" && body != c.body {
			t.Errorf("%+v: got %d, %v and %q", c, answer.Code, answer.Header(), body)
		}
	}
}
