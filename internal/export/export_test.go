package export_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func exported(t *testing.T, dir, format, name, page string) (string, *export.Report) {
	t.Helper()
	output := filepath.Join(t.TempDir(), name)
	report, err := mirror.Export(t.Context(), dir, mirror.ExportOptions{Format: format, Output: output, Page: page})
	if err != nil {
		t.Fatal(err)
	}
	return output, report
}

func exportedBytes(t *testing.T, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func unzipped(t *testing.T, file string) map[string]string {
	t.Helper()
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	files := map[string]string{}
	for _, f := range archive.File {
		entry, _ := f.Open()
		content, err := io.ReadAll(entry)
		if err != nil || filepath.Ext(file) == ".wacz" && f.Method != zip.Store {
			t.Fatalf("%s: method %d, %v", f.Name, f.Method, err)
		}
		files[f.Name] = string(content)
	}
	return files
}

// warcRecords reads plain records, checks their digests, and returns their blocks by type and address.
func warcRecords(t *testing.T, from io.Reader) map[string]string {
	t.Helper()
	records, in := map[string]string{}, textproto.NewReader(bufio.NewReader(from))
	for line, err := in.ReadLine(); !errors.Is(err, io.EOF); line, err = in.ReadLine() {
		header, err := in.ReadMIMEHeader()
		size, _ := strconv.Atoi(header.Get("Content-Length"))
		block := make([]byte, size+4)
		_, readErr := io.ReadFull(in.R, block)
		if line != "WARC/1.1" || err != nil || readErr != nil || string(block[size:]) != "\r\n\r\n" {
			t.Fatalf("a malformed record: %q %v", line, header)
		}
		name := header.Get("WARC-Type") + " " + header.Get("WARC-Target-URI")
		_, payload, isMessage := bytes.Cut(block[:size], []byte("\r\n\r\n"))
		if header.Get("WARC-Block-Digest") != fmt.Sprintf("sha256:%x", sha256.Sum256(block[:size])) ||
			isMessage && header.Get("WARC-Payload-Digest") != fmt.Sprintf("sha256:%x", sha256.Sum256(payload)) {
			t.Errorf("%s does not match its digests", name)
		}
		records[name] = string(block[:size])
	}
	return records
}

func TestExportFormats(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<!doctype html><title>Home</title><link rel=stylesheet href=a.css><link rel=preconnect href=/hint>
			<p id=p>caf&eacute;</p><img id=i src=/pics/7.png><img src=gone.png><iframe src=frame.html></iframe>
			<svg><use id=u href="icons.svg#dot"/></svg><a id=a href=old>old</a> <a href=packed.txt>text</a>
			<script>fetch('/api', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{"q":["a ` +
			`b",2]}'})
				.then(r => r.text()).then(text => p.append(text)); window.open('').document.write('<p>Written ` +
			`popup')</script>`,
		"/a.css": `@import "b.css"; p { background: url(/pics/9.png) }`,
		"/b.css": `@import "a.css"; p { color: rgb(1, 2, 3) }`,
		"/icons.svg": `<svg xmlns="http://www.w3.org/2000/svg"><symbol id="dot"><rect width="11" height="5"/>` +
			`</symbol></svg>`,
		"/frame.html": `<p>Framed</p><img src=/pics/8.png><iframe src=frame.html></iframe>`,
		"/old":        sitetest.Redirect("/new.html"),
		"/new.html":   "<meta charset=windows-1252><meta http-equiv=refresh content='0;url=/'><p>na\xefve",
		"/api":        http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, " answered") }),
		"/packed.txt": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Set-Cookie", "session=hush-hush")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, "unpacked")
			_ = packed.Close()
		}),
	})
	dir := copytest.Of(t, site.URL, mirror.Options{Verify: "none", Browser: mirror.Browser{Explore: new(false)}}).Output
	site.Close()

	t.Run("zip", func(t *testing.T) {
		tree := sitetest.Tree(t, dir)
		first, _ := exported(t, dir, "zip", "a.zip", "")
		want := map[string]string{}
		for name, content := range tree {
			want[filepath.Base(dir)+"/"+name] = content
		}
		if !maps.Equal(unzipped(t, first), want) {
			t.Error("the zip differs from the copy")
		}
		err := errors.Join(
			os.WriteFile(filepath.Join(dir, "cookies.txt"), nil, 0o600),
			os.Remove(filepath.Join(dir, "a.css")),
		)
		if err != nil {
			t.Fatal(err)
		}
		_, err = mirror.Export(t.Context(), dir, mirror.ExportOptions{Format: "zip", Output: first})
		copytest.WantText(t, "the error", fmt.Sprint(err), "a.css is missing", "rebuild")
		if _, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Verify: "none"}); err != nil {
			t.Fatal(err)
		}
		second, _ := exported(t, dir, "zip", "b.zip", "")
		if !bytes.Equal(exportedBytes(t, first), exportedBytes(t, second)) {
			t.Error("the same store gave other bytes")
		}
	})

	t.Run("warc", func(t *testing.T) {
		file, _ := exported(t, dir, "warc", "a.warc", "")
		content := exportedBytes(t, file)
		records := warcRecords(t, bytes.NewReader(content))
		copytest.WantText(t, "warcinfo", records["warcinfo "], "software: sitekeep")
		copytest.WantText(t, "the POST", records["request "+site.URL+"/api"],
			"POST /api HTTP/1.1\r\n", "application/json", "\r\n\r\n"+`{"q":["a b",2]}`)
		copytest.WantText(
			t,
			"the redirect",
			records["response "+site.URL+"/old"],
			"HTTP/1.1 30",
			"Location: "+site.URL+"/new.html",
		)
		copytest.WantText(
			t,
			"the packed body",
			records["response "+site.URL+"/packed.txt"],
			"Content-Length: 8\r\n",
			"\r\n\r\nunpacked",
		)
		if bytes.Contains(content, []byte("hush")) || bytes.Contains(content, []byte("Content-Encoding")) {
			t.Error("the archive has a cookie, or a coding that its body lacks")
		}
		for name := range records {
			if strings.Contains(name, "?") {
				t.Errorf("%s was made up", name)
			}
		}
	})

	t.Run("wacz", func(t *testing.T) {
		file, report := exported(t, dir, "wacz", "a.wacz", "")
		files := unzipped(t, file)
		lines := strings.Split(strings.TrimSpace(files["indexes/index.cdxj"]), "\n")
		if len(lines) != report.Count || !slices.IsSorted(lines) {
			t.Errorf("the index of %d answers is %q", report.Count, lines)
		}
		for _, line := range lines {
			var place struct {
				URL            string
				Offset, Length int `json:",string"`
			}
			_ = json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &place)
			member, err := gzip.NewReader(
				strings.NewReader(files["archive/data.warc.gz"][place.Offset:][:place.Length]),
			)
			if err != nil {
				t.Fatal(line, err)
			}
			if records := warcRecords(t, member); len(records) != 1 || records["response "+place.URL] == "" {
				t.Errorf("%s leads to %q", line, records)
			}
		}
		copytest.WantText(t, "the index", files["indexes/index.cdxj"], ")/api?__wb_method=post&q.2_=2&q=a+b ")
		copytest.WantText(t, "the pages", files["pages/pages.jsonl"], `"title":"Home"`, "/new.html")
		copytest.WantText(t, "the manifest", files["datapackage.json"],
			fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(files["archive/data.warc.gz"]))))
	})

	t.Run("html", func(t *testing.T) {
		file, report := exported(t, dir, "html", "alone.html", site.URL)
		copytest.WantListed(t, "omitted", report.Omitted, site.URL+"/gone.png")
		if !report.IsWhole() {
			t.Errorf("a picture that the site itself lacks spoilt the export: %+v", report)
		}
		reader := sitetest.NewReader(t)
		reader.Check(
			t,
			sitetest.FromDisk,
			filepath.Dir(file),
			"alone.html",
			sitetest.Check{Name: "text", Get: "p.textContent", Want: "café answered"},
			sitetest.Check{Name: "picture", Get: "i.naturalWidth", Want: "7"},
			sitetest.Check{Name: "imported style", Get: "getComputedStyle(p).color", Want: "rgb(1, 2, 3)"},
			sitetest.Check{Name: "sprite", Get: "u.getBBox().width", Want: "11"},
			sitetest.Check{Name: "link", Get: "a.href", Want: site.URL + "/old"},
			sitetest.Check{
				Name: "frame",
				Get:  "atob(document.querySelector('iframe').src.split(',')[1]).includes('data:image/png')",
				Want: "true",
			},
			sitetest.Check{
				Name: "nothing active",
				Get:  "document.querySelectorAll('script,[rel=preconnect]').length",
				Want: "0",
			},
		)
		folder, report := exported(t, dir, "html", "pages", "")
		if report.Count != 3 {
			t.Errorf("exported %d pages, want two and the popup", report.Count)
		}
		reader.Check(t, sitetest.FromDisk, folder, "new.html",
			sitetest.Check{Name: "charset, and no refresh", Get: "document.body.innerText", Want: "naïve"})
	})

	t.Run("text", func(t *testing.T) {
		folder, _ := exported(t, dir, "text", "texts", "")
		tree := sitetest.Tree(t, folder)
		copytest.WantText(t, "index.txt", tree["index.txt"], "café answered", "Framed")
		copytest.WantText(t, "the texts", fmt.Sprint(tree), "naïve", "Written popup")
	})

	t.Run("pdf", func(t *testing.T) {
		file, _ := exported(t, dir, "pdf", "a.pdf", strings.TrimPrefix(site.URL, "http://"))
		copytest.WantText(t, "the PDF", string(exportedBytes(t, file)), "%PDF-", "/Title (Home)", "%%EOF")
	})
}

func TestAPageWithoutAFileThatIsTooLargeIsNotWhole(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/":          `<!doctype html><iframe src="long.html"></iframe>`,
		"/long.html": "<!doctype html><!--" + strings.Repeat(" ", 2<<20) + "-->",
	})
	dir := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}).Output
	_, report := exported(t, dir, "html", "alone.html", site.URL)
	copytest.WantListed(t, "over the limit", report.OverLimit, site.URL+"/long.html")
	if report.IsWhole() {
		t.Error("it counts as whole")
	}
}
