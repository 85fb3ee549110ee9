// Package sitetest gives tests a site on the loopback interface, and a way to look at its copy in Chrome.
package sitetest

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// Files is a site by path. A value is a handler, or a string whose type follows from the path's extension and is HTML
// without one.
type Files map[string]any

// Site is a running server. Besides its files it has /pics/N.png, a picture N pixels wide, for every N up to 2000.
type Site struct {
	*httptest.Server

	mu       sync.Mutex
	requests []string
}

// Serve starts a site, which stops when the test ends.
func Serve(t testing.TB, files Files) *Site {
	s := &Site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (f Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch file := f[r.URL.Path].(type) {
	case string:
		w.Header().Set("Content-Type", cmp.Or(mediatype.ByExtension(path.Ext(r.URL.Path)), mediatype.HTML))
		_, _ = io.WriteString(w, file)
	case func(http.ResponseWriter, *http.Request):
		file(w, r)
	case http.Handler:
		file.ServeHTTP(w, r)
	case nil:
		var width int
		if _, err := fmt.Sscanf(r.URL.Path, "/pics/%d.png", &width); err != nil || width < 1 || width > 2000 {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write(PNG(width))
	default:
		panic(fmt.Sprintf("%s is a %T, which is neither a string nor a handler", r.URL.Path, file))
	}
}

// Requests returns what has been asked for so far, in order, each like "GET /path".
func (s *Site) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how often a request, written like "GET /path", was made.
func (s *Site) Count(request string) int {
	return len(slices.DeleteFunc(s.Requests(), func(made string) bool { return made != request }))
}

// Redirect answers with a redirect.
func Redirect(to string) http.Handler { return http.RedirectHandler(to, http.StatusFound) }

// Status answers with a status, an error page and headers, given as name and value in turn.
func Status(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediatype.HTML)
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<p>"+ErrorPage)
	}
}

// ErrorPage is the text of the pages that [Status] sends.
const ErrorPage = "Something went amiss"

// PNG returns a picture that can be told from others by its width.
func PNG(width int) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, 4)))
	return out.Bytes()
}

// Tree returns the files of a copy, without its store, by path with slashes.
func Tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree, root := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".sitekeep/") {
			return err
		}
		content, err := fs.ReadFile(root, name)
		tree[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
