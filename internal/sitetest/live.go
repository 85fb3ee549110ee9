package sitetest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// Modified is when every file of a [Live] site says that it last changed.
var Modified = time.Date(2020, time.March, 4, 5, 6, 7, 0, time.UTC)

// Live is a site that can change between runs. Its strings are served with validators and ranges.
type Live struct {
	*httptest.Server

	mu        sync.Mutex
	files     Files
	counts    map[string]int
	intercept func(http.ResponseWriter, *http.Request) bool
}

// ServeLive starts a site, which stops when the test ends.
func ServeLive(t testing.TB, files Files) *Live {
	l := &Live{files: maps.Clone(files), counts: map[string]int{}}
	l.Server = httptest.NewServer(l)
	t.Cleanup(l.Close)
	return l
}

// Change replaces some files. A nil one is removed.
func (l *Live) Change(files Files) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.files, files)
}

// Intercept shows each request to a function first, which reports whether it has answered. Nil ends that.
func (l *Live) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.intercept = intercept
}

// Counts returns how often each path has been asked for.
func (l *Live) Counts() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.counts)
}

func (l *Live) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	file, intercept := l.files[r.URL.Path], l.intercept
	l.counts[r.URL.Path]++
	l.mu.Unlock()
	if intercept != nil && intercept(w, r) {
		return
	}
	text, ok := file.(string)
	if !ok {
		Files{r.URL.Path: file}.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", cmp.Or(mediatype.ByExtension(path.Ext(r.URL.Path)), mediatype.HTML))
	w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))))
	http.ServeContent(w, r, "", Modified, strings.NewReader(text))
}

// Noise returns bytes that do not compress, the same for the same seed.
func Noise(seed byte, size int) string {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise)
	return string(noise)
}

// Library returns a site of a dozen pages with pictures, a style sheet, a redirect and a large download.
// Each edition changes half of the pages and the download, and adds a page.
func Library(edition int) Files {
	files := Files{
		"/look.css": "body { background: url(/pics/99.png) }",
		"/old.html": Redirect("/shelf0/book0.html"),
		"/all.zip":  Noise(byte(edition), 600<<10),
	}
	index := `<a href=old.html>old</a> <a href=all.zip>all</a>`
	for n := range 11 + edition {
		name := fmt.Sprintf("/shelf%d/book%d.html", n%3, n)
		files[name] = fmt.Sprintf(
			`<link rel=stylesheet href=/look.css><img src=/pics/%d.png><a href=/>home</a> Edition %d`,
			n+1,
			n%2*edition,
		)
		index += fmt.Sprintf(` <a href=%s>%d</a>`, name, n)
	}
	files["/"] = index
	return files
}

// WantTree checks that a copy holds exactly some files, given as [Tree] returns them.
func WantTree(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	got := Tree(t, dir)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if content, ok := got[name]; !ok {
			t.Errorf("%s is missing", name)
		} else if content != want[name] {
			t.Errorf("%s is %.300q, want %.300q", name, content, want[name])
		}
		delete(got, name)
	}
	for name := range got {
		t.Errorf("%s should not be there", name)
	}
}
