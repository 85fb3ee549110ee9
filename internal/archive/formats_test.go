package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/dict"
	"github.com/klauspost/compress/zstd"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// withDictionary compresses each record by itself, after a frame that holds the dictionary.
func withDictionary(t testing.TB, parts ...string) string {
	var samples [][]byte
	for n := range 50 {
		samples = append(samples, []byte(warc("response", fmt.Sprint(site, "/", n*n), ok(fmt.Sprint("page ", n)))))
	}
	words, err := dict.BuildZstdDict(samples, dict.Options{MaxDictSize: 1 << 10, HashBytes: 6, ZstdDictID: 7})
	if err != nil {
		t.Fatal(err)
	}
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderDict(words))
	file := append(binary.LittleEndian.AppendUint32([]byte(dictionaryMagic), uint32(len(words))), words...)
	for _, part := range parts {
		file = encoder.EncodeAll([]byte(part), file)
	}
	return string(file)
}

// zipOf takes names and contents in turn.
func zipOf(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: files[i]})
		_, _ = io.WriteString(entry, files[i+1])
	}
	_ = w.Close()
	return out.String()
}

func arc(address, block string) string {
	return fmt.Sprintf("%s 10.0.0.1 20010203040506 text/html %d\n%s\n", address, len(block), block)
}

func harOf(pages string, entries ...string) string {
	return `{"log": {"pages": [` + pages + `], "entries": [` + strings.Join(entries, ",") + `]}}`
}

func harPage(address, use, content string) string {
	const format = `{"request": {"method": "GET", "url": %q, "headers": [{"name": "Sec-Fetch-Dest", "value": %q}]},
		"response": {"status": 200, "content": {"mimeType": "text/html", %s}}}`
	return fmt.Sprintf(format, address, use, content)
}

func otherFormats(t testing.TB) map[string]string {
	first, second := warc("response", site+"/1", ok("one")), warc("response", site+"/Two/?a=b%2Cc", ok("two"))
	old := []string{arc("filedesc://a.arc", "1 0 Alexa"), arc(site+"/1", ok("one")),
		arc(site+"/Two/?a=b%2Cc", ok("two"))}
	hash := strings.Repeat("a", 40) + ".html"
	return map[string]string{
		"Zstandard":      withDictionary(t, first, second[:50], second[50:]),
		"ARC":            strings.Join(old, ""),
		"compressed ARC": zipped(old...),
		"several WACZs":  zipOf("a.wacz", zipOf("archive/a.warc", first), "b.wacz", zipOf("archive/b.warc", second)),
		"Playwright's HAR": zipOf(hash, "one", "har.har", harOf("", harPage(site+"/1", "", `"_file": "`+hash+`"`),
			harPage(site+"/Two/?a=b%2Cc", "", `"text": "two"`))),
	}
}

func TestOtherFormats(t *testing.T) {
	for name, file := range otherFormats(t) {
		a := open(t, file)
		if got := ask(t, a, "/1", 0) + ask(t, a, "/Two/?a=b%2Cc", 0); got != "onetwo" || a.Damage() != nil {
			t.Errorf("%s gives %q, and the damage is %v", name, got, a.Damage())
		}
		answer, _, err := a.Answer(t.Context(), crawl.Request{URL: site + "/two?a=b,c"})
		if err != nil || answer.Header.Get("Location") != site+"/Two/?a=b%2Cc" || answer.Body.Close() != nil {
			t.Errorf("%s: another spelling gives %v, %v", name, answer, err)
		}
	}
}

func TestWhatAHARLacks(t *testing.T) {
	a := open(t, harOf("", harPage(site+"/cut", "", `"text": "The", "size": 900`),
		harPage(site+"/other", "", `"_file": "archive.go"`)))
	for path, want := range map[string]string{"/cut": "only 3 of its 900 bytes", "/other": "not beside it"} {
		if got := ask(t, a, path, 0); !strings.Contains(got, want) {
			t.Errorf("%s gives %.80q", path, got)
		}
	}
	bare := harOf("", harPage(site, "", `"size": 9`))
	err := New(time.Now()).addData(t.Context(), "a.har", io.NewSectionReader(strings.NewReader(bare), 0, 1<<20))
	if err == nil || !strings.Contains(err.Error(), "none of their content") {
		t.Errorf("a file without bodies gives %v", err)
	}
}

func TestStartIsThePageAndNotItsFrame(t *testing.T) {
	const text, html = `"text": "x"`, "Content-Type: text/html"
	frame := warc("response", "http://widget.test/", ok("x", html))
	page := warc("response", site+"/story", ok("x", html))
	for name, file := range map[string]string{
		"listed in a HAR": harOf(`{"title": "`+site+`/story"}`, harPage("http://ads.test/", "", text),
			harPage(site+"/story", "", text)),
		"framed in a HAR": harOf("", harPage("http://ads.test/", "iframe", text),
			harPage(site+"/story", "document", text)),
		"listed in a WARC": warc("warcinfo", "", `json-metadata: {"pages": [{"url": "`+site+`/story"}]}`) + frame +
			page,
		"framed in a WARC": frame + warc("request", "http://widget.test/",
			"GET / HTTP/1.1\r\nReferer: "+site+"/\r\n\r\n") + page,
	} {
		if starts, _, err := open(t, file).Starts(); fmt.Sprint(starts) != "["+site+"/story]" {
			t.Errorf("%s: it starts at %v, %v", name, starts, err)
		}
	}
}
