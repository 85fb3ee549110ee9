package export_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// noise does not compress, so a file's size shows how often it holds it.
func noise(size int) string {
	random, letters := rand.New(rand.NewPCG(1, 2)), make([]byte, size/2)
	for i := range letters {
		letters[i] = byte(random.Uint32())
	}
	return fmt.Sprintf("%x", letters)
}

func copyClub(t *testing.T) (dir string) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<html lang=de><title>Club</title><link rel=stylesheet href=a.css><h1>Harbour club</h1>
			<a id=z href="zoo/fees.html#late">Fees</a> <a id=a href=app.html?boat=7>Boats</a> <img src=gone.png>
			<a href=README>r</a>
			<form action=/find role=search><input name=q type=search></form><iframe src=frame.html></iframe>`,
		"/a.css": `@import "b.css";`, "/b.css": `h1 { color: rgb(1, 2, 3) }`, "/frame.html": "<p>Framed",
		"/zoo/fees.html": `<title>Fees</title><h2>Dues</h2><img src=../dot.svg alt=Dot><a href=../>Home</a>
			<div><button role=tab>Adults</button><button role=tab>Children</button></div>
			<ul><li>Year<ul><li>Ten coins</ul></ul><table><tr><th>Berth<tr><td>Two</table>
			<p style="margin:2000px 0" id=late>Lateness costs, as in &lt;a href="late.html"&gt;`,
		"/dot.svg":  `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`,
		"/app.html": `<title>Boats</title><a id=o href=frame.html></a><script src=app.js></script>`,
		"/app.js": `const weight = '` + noise(200_000) + `';
			fetch('boats.json').then((r) => r.json()).then((d) => { o.textContent = d.name + location.search })`,
		"/README":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Read me") },
		"/boats.json": `{"name": "Ketch"}`,
	})
	defer site.Close()
	return copytest.Of(t, site.URL, mirror.Options{Verify: "none"}).Output
}

func TestAWholeSiteInOneFile(t *testing.T) {
	dir := copyClub(t)
	t.Run("single", func(t *testing.T) { checkSingle(t, dir) })
	t.Run("zim", func(t *testing.T) { checkZIM(t, dir) })

	t.Run("pdf", func(t *testing.T) {
		file, _ := exported(t, dir, "pdf", "club.pdf", "")
		content := bytes.NewReader(exportedBytes(t, file))
		outline, err := api.Bookmarks(t.Context(), content, model.NewStatelessConfiguration())
		copytest.Must(t, err)
		parts := outline[0].Kids
		if outline[0].Title != "Club" || parts[0].Title != "Fees" || parts[1].Title != "Boats" {
			t.Errorf("the outline is %+v", outline)
		}
		copytest.WantText(t, "the book's links", linksIn(t, file), "Fit")
		folder, _ := exported(t, dir, "pdf", "printed", "")
		copytest.WantText(t, "a page's links", linksIn(t, filepath.Join(folder, "zoo", "fees.pdf")),
			fmt.Sprintf("%X", "../index.pdf"))
	})

	for format, wants := range map[string]map[string][]string{
		"html": {"index.html": {`"zoo/fees.html#late"`}},
		"text": {"zoo/fees.txt": {"Adults Children", "- Year\n  - Ten coins"}},
		"markdown": {
			"zoo/fees.md": {"## Dues", "![Dot](../dot.svg)", "[Home](../index.md)", "  - Ten coins", "| Berth |"},
			"dot.svg":     {"<svg"},
		},
	} {
		folder, _ := exported(t, dir, format, format, "")
		for name, texts := range wants {
			copytest.WantText(t, name, sitetest.Tree(t, folder)[name], texts...)
		}
	}
}

func linksIn(t *testing.T, file string) (links string) {
	document, err := api.ReadAndValidate(t.Context(), bytes.NewReader(exportedBytes(t, file)),
		model.NewStatelessConfiguration())
	copytest.Must(t, err)
	for _, entry := range document.Table {
		if entry.Object != nil && strings.Contains(entry.Object.PDFString(), "/Subtype/Link") {
			links += entry.Object.PDFString()
		}
	}
	return links
}

func checkSingle(t *testing.T, dir string) {
	file, report := exported(t, dir, "single", "club.html", "")
	if size := len(exportedBytes(t, file)); report.Faults.Count > 0 || report.Unverified || size > 280_000 {
		t.Errorf("%d bytes, which would hold the script twice, or %+v", size, report)
	}
	reader := sitetest.NewReader(t)
	check := func(query string, checks ...sitetest.Check) {
		t.Helper()
		reader.Check(t, sitetest.FromDisk, filepath.Dir(file), "club.html"+query, checks...)
	}
	check("",
		sitetest.Check{Name: "imported style", Get: "getComputedStyle(document.querySelector('h1')).color",
			Want: "rgb(1, 2, 3)"},
		sitetest.Check{Name: "title", Get: "document.title", Want: "Club"},
	)
	check("?sitekeep-file=zoo/fees.html#late",
		sitetest.Check{Name: "picture", Get: "document.images[0].naturalWidth", Want: "9"})
	check("?sitekeep-file=app@boat%3D7.html&boat=7",
		sitetest.Check{Name: "script", Get: "o.textContent + o.pathname", Want: "Ketch?boat=7/frame.html"})
	check("?sitekeep-file=_offline/search.htm&q=lateness",
		sitetest.Check{Name: "search", Get: "document.querySelector('li a').search",
			Want: "?sitekeep-file=zoo/fees.html"})

	check("?sitekeep-file=README", sitetest.Check{Name: "text", Get: "frames.length", Want: "1"})

	copytest.Must(t, os.WriteFile(filepath.Join(dir, "app.js"), []byte("throw 1"), 0o666))
	_, report = exported(t, dir, "single", "broken.html", "")
	if report.Faults.Count == 0 {
		t.Error("a file whose script is broken passed")
	}
}

func checkZIM(t *testing.T, dir string) {
	file, _ := exported(t, dir, "zim", "club.zim", "")
	if out, err := exec.Command("zimcheck", file).CombinedOutput(); err != nil {
		t.Fatalf("zimcheck, which `make test` installs: %v\n%s", err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	copytest.Must(t, err)
	address := listener.Addr().String()
	copytest.Must(t, listener.Close())
	_, port, _ := net.SplitHostPort(address)
	server := exec.Command("kiwix-serve", "--address", "127.0.0.1", "--port", port, file)
	copytest.Must(t, server.Start())
	t.Cleanup(func() { _ = errors.Join(server.Process.Kill(), server.Wait()) })
	get := func(path string) string {
		for range 600 {
			if answer, err := http.Get("http://" + address + path); err == nil {
				defer answer.Body.Close()
				body, _ := io.ReadAll(answer.Body)
				return string(body)
			}
			<-time.After(50 * time.Millisecond) // it does not say when it listens
		}
		return ""
	}
	for path, want := range map[string]string{
		"/club/": "Harbour club", "/club/zoo/fees.html": "Lateness", "/club/_offline/search.htm": "Search this copy",
		"/suggest?content=club&term=Fe": "zoo/fees.html", "/raw/club/meta/Language": "deu",
	} {
		copytest.WantText(t, path, get(path), want)
	}
}
