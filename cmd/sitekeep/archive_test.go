package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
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
		"no WARC, WACZ or HAR",
	)
}

// An archivedCapture is one row of a web archive.
type archivedCapture struct {
	time, path string
	status     int
	body       string
}

var captures = []archivedCapture{
	{"20050301000000", "/", 200, "<html><link rel=stylesheet href=/look.css>Spring <a href=boats.html>Boats</a>"},
	{"20090301000000", "/", 200, "<html><link rel=stylesheet href=/look.css>Autumn <a href=boats.html>Boats</a>"},
	{"20150301000000", "/", 200, "<html><h1>club.test</h1>Zu verkaufen <a href=/?q=1>Angebote</a>"},
	{"20160301000000", "/", 302, "https://parking.test/"},
	{"20050302000000", "/boats.html", 200, "<html>A ketch"},
	{"20090302000000", "/boats.html", 503, "<html>Busy"},
	{"20050303000000", "/look.css", 200, "p { color: green }"},
	{"20090303000000", "/look.css", 200, "p { color: brown }"},
	{"20070101000000", "/unlinked.html", 200, "<html>Alone"},
}

// serveWebArchive answers below /web/ as the Wayback Machine does, or as pywb does, or by Memento alone. It is busy
// once.
func serveWebArchive(t *testing.T, kind string) *httptest.Server {
	var wasBusy atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		var rows [][]string
		for _, c := range captures {
			address := "http://club.test" + c.path
			if query.Has("matchType") || query.Get("url") == address || r.URL.Path == "/web/timemap/link/"+address {
				rows = append(rows, []string{c.time, "http://club.test:80" + c.path, strconv.Itoa(c.status)})
			}
			if r.URL.Path != "/web/"+c.time+"id_/http://club.test"+c.path {
				continue
			}
			if !wasBusy.Swap(true) {
				sitetest.Status(http.StatusTooManyRequests, "Retry-After", "0")(w, r)
				return
			}
			w.Header().Set("Memento-Datetime", "some day")
			if c.status == http.StatusFound {
				w.Header().Set("Location", "/web/"+c.time+"id_/"+c.body)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
			return
		}
		if page, err := strconv.Atoi(query.Get("page")); err == nil {
			rows = rows[5*page : min(len(rows), 5*page+5)]
		}
		switch endpoint := map[string]string{"wayback": "/cdx/search/cdx", "pywb": "/web/cdx"}[kind]; {
		case r.URL.Path == endpoint && query.Has("showNumPages"):
			fmt.Fprint(w, map[string]string{"wayback": "2\n", "pywb": `{"pageSize": 5, "pages": 2, "blocks": 7}`}[kind])
		case r.URL.Path == endpoint && kind == "wayback":
			_ = json.NewEncoder(w).Encode(append([][]string{{"timestamp", "original", "statuscode"}}, rows...))
		case r.URL.Path == endpoint:
			for _, row := range rows {
				_ = json.NewEncoder(w).Encode(map[string]string{"timestamp": row[0], "url": row[1], "status": row[2]})
			}
		case rows != nil:
			for _, row := range rows {
				fmt.Fprintf(
					w,
					"<http://%s/web/%s/%s>; rel=\"memento\"; datetime=\"Sun, 01 Mar\",\n",
					r.Host,
					row[0],
					row[1],
				)
			}
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAWebArchive(t *testing.T) {
	for _, kind := range []string{"wayback", "pywb", "memento"} {
		base := serveWebArchive(t, kind).URL + "/web/"
		for name, c := range map[string]struct {
			args                 []string
			season, colour, last string
		}{
			"--at":       {[]string{"--from", base, "--at", "2005-04", "http://club.test/"}, "Spring", "green", "200"},
			"pasted":     {[]string{base + "20090101000000/http://club.test/"}, "Autumn", "brown", "2009-03-03"},
			"the latest": {[]string{"--from", base, "club.test"}, "Autumn", "brown", "2009-03-03"},
		} {
			dir := t.TempDir()
			out := expectExit(t, 0, append(c.args, "-o", dir, "--wait", "1ms", "--browser", "never")...)
			tree := sitetest.Tree(t, dir)
			got := out + tree["index.html"] + tree["look.css"] + tree["boats.html"]
			copytest.WantText(
				t,
				kind+", "+name,
				got,
				c.season,
				c.colour,
				"A ketch",
				"The captures date from 2005-03-0",
				" to "+c.last,
			)
			if _, has := tree["unlinked.html"]; has != (kind != "memento") {
				t.Errorf("%s, %s: the unlinked page is there: %v", kind, name, has)
			}
		}
	}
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
