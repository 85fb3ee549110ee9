package archive

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func warc(kind, address, block string, fields ...string) string {
	head := strings.Join(
		append(fields, "WARC-Type: "+kind, "WARC-Target-URI: "+address, "WARC-Date: 2009-06-15T12:00:00Z"),
		"\r\n",
	)
	return fmt.Sprintf("WARC/1.0\r\n%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", head, len(block), block)
}

func ok(body string, header ...string) string {
	return strings.Join(append([]string{"HTTP/1.1 200 OK"}, header...), "\r\n") + "\r\n\r\n" + body
}

func zipped(parts ...string) string {
	var out bytes.Buffer
	for _, part := range parts {
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, part)
		_ = w.Close()
	}
	return out.String()
}

func open(t testing.TB, files ...string) *Archive {
	a := New(time.Now())
	for _, file := range files {
		err := a.addData(t.Context(), "file", io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))))
		if err != nil {
			t.Fatal(err)
		}
	}
	return a
}

// ask takes a request such as "/a" or "/a id=7", which is a POST, and returns the body or the error.
func ask(t testing.TB, a *Archive, request string, role crawl.Role) string {
	path, body, isPost := strings.Cut(request, " ")
	req := crawl.Request{URL: "http://site.test" + path, Role: role}
	if isPost {
		req.Method, req.Body = "POST", []byte(body)
	}
	answer, _, err := a.Answer(t.Context(), req)
	if err != nil {
		return err.Error()
	}
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	if err != nil {
		return err.Error()
	}
	return string(content)
}

const site = "http://site.test"

func part(first, last int, body string) string {
	return warc(
		"response",
		site+"/film",
		fmt.Sprintf("HTTP/1.1 206 Partial\r\nContent-Range: bytes %d-%d/9\r\n\r\n%s", first, last, body),
	)
}

var records = []string{
	warc("warcinfo", "", "software: test"),
	warc(
		"response",
		"<"+site+"/brackets>",
		ok("in brackets", "a line that is no field"),
		"WARC-Payload-Digest: sha1:AAAA",
	),
	warc("response", site+"/chunked", ok("3\r\nin \r\n6\r\nchunks\r\n0\r\n\r\n", "Transfer-Encoding: chunked")),
	warc("response", site+"/unchunked", ok("only said so", "Transfer-Encoding: chunked")),
	warc("resource", site+"/resource", "bare", "Content-Type: text/plain"),
	warc("resource", "urn:X-wpull:log", "a log"),
	warc("request", site+"/api", "POST /api HTTP/1.1\r\n\r\nid=1", "WARC-Record-ID: <a>"),
	warc("response", site+"/api", ok("one"), "WARC-Concurrent-To: <a>"),
	warc("response", site+"/api", ok("two"), "WARC-Record-ID: <b>"),
	warc("request", site+"/api", "POST /api HTTP/1.1\r\n\r\nid=2", "WARC-Concurrent-To: <b>"),
	warc("response", site+"/app.js?v=1", ok("script")),
	warc("response", site+"/retried", "HTTP/1.1 503 Busy\r\n\r\nbusy"),
	warc("response", site+"/retried", ok("at last")),
	warc("response", "https://www.site.test:443/spelled", ok("otherwise")),
	warc("response", site+"/short", ok("begin"), "WARC-Truncated: length"),
	part(4, 8, "efghi"),
	part(0, 5, "abcdef"),
	warc("response", site+"/large", ok(sitetest.Noise(1, 3<<20))),
	warc("response", site+"/last", ok("the end")),
}

func TestEveryFormOfWARC(t *testing.T) {
	revisits := warc("revisit", site+"/again", ok(""), "WARC-Payload-Digest: sha1:AAAA") +
		warc("revisit", site+"/lost", "", "WARC-Payload-Digest: sha1:BBBB")
	for form, file := range map[string]string{
		"plain": strings.Join(records, ""), "by record": zipped(records...), "whole": zipped(strings.Join(records, "")),
	} {
		a := open(t, revisits, file)
		for request, want := range map[string]string{
			"/brackets": "in brackets", "/chunked": "in chunks", "/unchunked": "only said so", "/resource": "bare",
			"/again":    "in brackets",
			"/api id=1": "one", "/api id=2": "two", "/app.js?v=2": "script", "/retried": "at last",
			"/spelled": "otherwise",
			"/film":    "abcdefghi", "/last": "the end", "/large": sitetest.Noise(1, 3<<20),
			"/api id=3": "the archive does not have it", "/api": "the archive does not have it",
			"/short": "the archive has only its beginning",
			"/lost": "the archive has only a revisit of http://site.test/lost, whose content is in a file that " +
				"was not given",
		} {
			if got := ask(t, a, request, crawl.Data); got != want {
				t.Errorf("%s: %s gives %.100q", form, request, got)
			}
		}
		if got := ask(t, a, "/app.js?v=2", crawl.Linked); got == "script" || a.Damage() != nil {
			t.Errorf("%s: a link with another query gives %q, and the damage is %v", form, got, a.Damage())
		}
	}
}

func TestDamageCostsOnlyItsRecord(t *testing.T) {
	three := []string{warc("response", site+"/1", ok("one")),
		warc("response", site+"/2", ok(sitetest.Noise(2, 900))), warc("response", site+"/3", ok("three"))}
	for form, parts := range map[string][]string{"plain": three,
		"by record": {zipped(three[0]), zipped(three[1]), zipped(three[2])}} {
		for harm, c := range map[string]struct{ middle, end, third string }{
			"cut":         {parts[1][:500], "", "the archive does not have it"},
			"overwritten": {strings.Repeat("x", 200) + parts[1][200:], parts[2], "three"},
		} {
			a := open(t, parts[0]+c.middle+c.end)
			got := fmt.Sprint(ask(t, a, "/1", 0), ", ", ask(t, a, "/2", 0), ", ", ask(t, a, "/3", 0), ", ", a.Damage())
			want := fmt.Sprintf("one, the archive does not have it, %s, [file is damaged at "+
				"offset %d:", c.third, len(parts[0]))
			if !strings.HasPrefix(got, want) {
				t.Errorf("%s, %s: got %.200q, want %q", form, harm, got, want)
			}
		}
	}
}

const har = "\ufeff" + `{"log": {"pages": [{"id": "1"}], "entries": [
	{"request": {"method": "GET", "url": "http://site.test/"},
		"response": {"status": 200, "content": {"mimeType": "text/html", "text": "café"}}},
	{"request": {"method": "GET", "url": "http://site.test/b"},
		"response": {"status": 200, "content": {"encoding": "base64", "text": "YmFzZQ=="}}},
	{"request": {"method": "GET", "url": "http://site.test/c"},
		"response": {"status": 200, "content": {"size": 7}}},
	{"request": {"method": "POST", "url": "http://site.test/d", "postData": {"text": "q=1"}},
		"response": {"status": 200, "content": {"text": "posted"}}}
]}}`

func TestHAR(t *testing.T) {
	a := open(t, har)
	for request, want := range map[string]string{"/": "café", "/b": "base",
		"/c": "the archive has it without its content", "/d q=1": "posted"} {
		if got := ask(t, a, request, crawl.Data); got != want || a.Damage() != nil {
			t.Errorf("%s gives %q, and the damage is %v", request, got, a.Damage())
		}
	}
	if cut := open(t, har[:300]); ask(t, cut, "/", 0) != "café" || len(cut.Damage()) != 1 {
		t.Errorf("a cut file has the damage %v", cut.Damage())
	}
}

func TestParseReplay(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.test/web/20090101000000/http://example.com/x?y=1": "https://a.test/web/ 2009-01-01 " +
			"http://example.com/x?y=1",
		"https://a.test/web/200906id_/https:/example.com": "https://a.test/web/ 2009-06-01 " +
			"https://example.com/",
		"https://a.test/web/20090101000000/example.com/": "https://a.test/web/ 2009-01-01 " +
			"http://example.com/",
		"http://a.test:8080/coll/2009/http://example.com/2010/a.html": "http://a.test:8080/coll/ 2009-01-01 " +
			"http://example.com/2010/a.html",
		"https://a.test/web/2009/example.com": "https://a.test/web/ 2009-01-01 http://example.com/",
		"https://a.test/web/*/example.com/*":  "https://a.test/web/ 0001-01-01 http://example.com/",
		"https://wayback.archive-it.org/2017/200906/http://b.test/": "https://wayback.archive-it.org/2017/ " +
			"2009-06-01 " +
			"http://b.test/",
		"https://a.test/blog/2009/hello.html": "",
		"https://a.test/web/2009/hello.html":  "",
	} {
		got := ""
		if base, at, original, ok := ParseReplay(address); ok {
			got = base + " " + at.Format(time.DateOnly) + " " + original
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	small := records[:len(records)-2]
	for _, seed := range []string{strings.Join(small, ""), zipped(small...),
		zipped(strings.Join(small, "")), har, records[1], zipped(records[2])} {
		f.Add([]byte(seed))
	}
	for _, seed := range otherFormats(f) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		a := New(time.Now())
		_ = a.addData(t.Context(), "file", io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
		_, _, _ = a.Starts()
		for _, m := range a.all {
			answer, _, err := a.Answer(t.Context(), crawl.Request{Method: m.method, URL: m.url, Body: m.requestBody()})
			if err == nil {
				_, _ = io.Copy(io.Discard, answer.Body)
				_ = answer.Body.Close()
			}
		}
	})
}

func TestAWrongChecksumIsDamageWhereAnIndexLeadsToo(t *testing.T) {
	file := []byte(zipped(warc("response", site+"/1", ok("one"))))
	file[len(file)-8]++
	a := New(time.Now())
	a.add(&memento{
		url: site + "/1",
		record: &warcRecord{
			volume: &volume{archive: a, data: io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))},
		},
	})
	if got := ask(t, a, "/1", 0); got == "one" || len(a.Damage()) != 1 {
		t.Errorf("got %q, and the damage %v", got, a.Damage())
	}
}
