//go:build linux

package main

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	linksPerPage = 5
	menuItems    = 4
	pagesInDir   = 1000
	photoSize    = 3000

	// One transparent pixel.
	picture = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff" +
		"!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
)

//go:embed testdata/site.js
var script string

var modified = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// A site is a tree of pages that are made as they are asked for.
type site struct {
	folder   string // if set, it is served in their place, and pages says how many it has
	pages    int
	scripted bool
	lines    int
	pictures int // on the first page
	delay    time.Duration
	asked    sync.Map // the size of the answer, by path
}

func (s *site) name() string {
	return cmp.Or(s.folder, fmt.Sprintf("%d pages, scripted: %v", s.pages, s.scripted))
}

func pagePath(n int) string {
	if n == 0 {
		return "/"
	}
	return fmt.Sprintf("/part%d/page%d.html", n/pagesInDir, n)
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(s.delay)
	mediaType, content := s.file(r.URL.Path)
	s.asked.Store(r.URL.Path, len(content))
	if content == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mediaType)
	http.ServeContent(w, r, "", modified, strings.NewReader(content))
}

func (s *site) file(path string) (mediaType, content string) {
	if s.folder != "" {
		name := filepath.Join(s.folder, cmp.Or(path[1:], "index.html"))
		body, _ := os.ReadFile(name) // what is not there is empty, and answered with 404
		return mime.TypeByExtension(filepath.Ext(name)), string(body)
	}
	var part, n int
	_, _ = fmt.Sscanf(path, "/part%d/page%d.html", &part, &n)
	switch {
	case path == pagePath(n) && n < s.pages:
		return "text/html; charset=utf-8", s.page(n)
	case path == "/site.js":
		return "text/javascript", script
	case strings.HasSuffix(path, ".gif"):
		return "image/gif", picture
	case strings.HasSuffix(path, ".jpg"):
		noise := make([]byte, photoSize)
		_, _ = rand.NewChaCha8(sha256.Sum256([]byte(path))).Read(noise)
		return "image/jpeg", string(noise)
	}
	return "", ""
}

// size adds up the files that were asked for.
func (s *site) size() (total int) {
	for _, size := range s.asked.Range {
		total += size.(int)
	}
	return total
}

func (s *site) page(n int) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!doctype html><title>Page %d</title>", n)
	handler := ""
	if s.scripted {
		fmt.Fprintf(&page, `<script src="/site.js"></script><body><script>figure(%d)</script>`, n)
		handler = ` onmouseover="light(this)"`
	}
	for item := range menuItems {
		fmt.Fprintf(&page, `<a href="%s"><img src="/menu/%d-dim.gif"%s></a>`, pagePath(item), item, handler)
	}
	for line := range s.lines {
		fmt.Fprintf(&page, "<p>Line %d of page %d has enough words in it to be worth laying out.</p>\n", line, n)
	}
	for photo := 0; n == 0 && photo < s.pictures; photo++ {
		fmt.Fprintf(&page, `<img src="/photos/%d.jpg">`, photo)
	}
	for child := linksPerPage*n + 1; child <= linksPerPage*(n+1) && child < s.pages; child++ {
		fmt.Fprintf(&page, `<a href="%s">Page %d</a> `, pagePath(child), child)
	}
	return page.String()
}

// missed counts the files that a reader needs and that were never asked for.
func (s *site) missed() (count int) {
	if s.folder != "" {
		chapters, _ := filepath.Glob(filepath.Join(s.folder, "*.md"))
		return len(slices.DeleteFunc(chapters, func(name string) bool {
			_, wasAsked := s.asked.Load("/" + filepath.Base(name))
			return wasAsked
		}))
	}
	need := func(path string) {
		if _, ok := s.asked.Load(path); !ok {
			count++
		}
	}
	for n := range s.pages {
		need(pagePath(n))
		if s.scripted {
			need(fmt.Sprintf("/figures/%x.gif", n*31))
		}
	}
	for item := 0; s.scripted && item < menuItems; item++ {
		need(fmt.Sprintf("/menu/%d-lit.gif", item))
	}
	return count
}
