package fetch

import (
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/store"
)

var sample = strings.Repeat("The tide comes in, and the tide goes out. ", 400)

// A rig is a client that writes to a real store.
type rig struct {
	*Client
	t      *testing.T
	bodies *store.Store
}

func newRig(t *testing.T, start string, options Options) rig {
	bodies, err := store.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	options.Starts = []string{start}
	r := rig{New(options), t, bodies}
	t.Cleanup(func() { r.Close(); _ = bodies.Close() })
	return r
}

// get returns the body of a good answer, or else the outcome.
func (r rig) get(req crawl.Request) string {
	spool := r.bodies.Spool(req.Key())
	defer spool.Close()
	response, err := r.Do(r.t.Context(), req, nil, spool)
	if err != nil {
		return err.Error()
	} else if response.Failure != nil {
		return string(response.Failure.Outcome)
	}
	digest, _, err := spool.Commit(r.t.Context())
	body, readErr := crawl.ReadBody(r.t.Context(), r.bodies, digest)
	if err := cmp.Or(err, readErr); err != nil {
		return err.Error()
	}
	return string(body)
}

func pack[W io.WriteCloser](newWriter func(io.Writer) W) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, sample)
	_ = w.Close()
	return out.String()
}

// send answers with a body and headers, given as name and value in turn.
func send(body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		fmt.Fprint(w, body)
	}
}

// cut breaks the connection where a handler ends.
func cut(h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h(w, r)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

// inTurn answers with one handler after another, and stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var turn atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(turn.Add(1)), len(handlers))-1](w, r) }
}

func TestContentCodings(t *testing.T) {
	zipped := pack(gzip.NewWriter)
	for _, c := range []struct{ path, coding, sent, want string }{
		{"/gzip", "gzip", zipped, sample},
		{"/old-name", "X-GZip", zipped, sample},
		{"/zlib", "deflate", pack(zlib.NewWriter), sample},
		{"/bare-deflate", "deflate", pack(func(w io.Writer) *flate.Writer { z, _ := flate.NewWriter(w, 6); return z }),
			sample},
		{"/brotli", "br", pack(brotli.NewWriter), sample},
		{"/zstd", "zstd", pack(func(w io.Writer) *zstd.Encoder { z, _ := zstd.NewWriter(w); return z }), sample},
		{"/unknown", "utf-8", sample, sample},
		{"/empty", "gzip", "", ""},
		{"/padded", "gzip", zipped + "\n<!-- served in 2 ms -->\n", sample},
		{"/two-members", "gzip", zipped + zipped + "\n", sample + sample},
		{"/archive.tar.gz", "gzip", zipped, zipped},
	} {
		site := sitetest.Serve(t, sitetest.Files{
			c.path: send(c.sent, "Content-Encoding", c.coding, "Content-Type", "application/octet-stream"),
		})
		if got := newRig(t, site.URL, Options{}).get(crawl.Request{URL: site.URL + c.path}); got != c.want {
			t.Errorf("%s: got %.40q, want %.40q", c.path, got, c.want)
		}
	}
}

// A noteGate notes the pauses that are asked of it, and lets everything through at once.
type noteGate struct{ pauses []time.Duration }

func (*noteGate) Enter(context.Context, string, int, time.Duration) (func(), error) {
	return func() {}, nil
}

func (g *noteGate) Pause(_ context.Context, _ string, d time.Duration) {
	g.pauses = append(g.pauses, d)
}

func TestRetries(t *testing.T) {
	good, length, zipped := send(sample), strconv.Itoa(len(sample)), pack(gzip.NewWriter)
	large := strings.Repeat(sample, 100) // a small body is not worth resuming
	ranged := func(tag, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Range") != "bytes=1500000-" {
				t.Errorf("the range asked for is %q", r.Header.Get("Range"))
			}
			w.Header().Set("Etag", tag)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
		}
	}
	half := cut(send(large[:1500000], "Content-Length", strconv.Itoa(len(large)), "Etag", `"1"`))
	failed, dead := string(crawl.Failed), string(crawl.Dead)
	for _, c := range []struct {
		name, method string
		answer       http.HandlerFunc
		want         string
		requests     int
		pauses       []time.Duration
	}{
		{"server errors", "", inTurn(sitetest.Status(500), sitetest.Status(502), good), sample, 3, nil},
		{"Retry-After", "", inTurn(sitetest.Status(429, "Retry-After", "7"), good), sample, 2,
			[]time.Duration{7 * time.Second}},
		{"Retry-After in the past", "", inTurn(sitetest.Status(503, "Retry-After", "Sat, 01 Jan 2000 "+
			"00:00:00 GMT"), good), sample, 2, nil},
		{"Retry-After too far off", "", sitetest.Status(503, "Retry-After", "Fri, 01 Jan 2100 "+
			"00:00:00 GMT"), failed, 1, nil},
		{"Retry-After of a century", "", inTurn(sitetest.Status(503, "Retry-After", "3155760000"), good), failed, 1,
			nil},
		{"not found", "", sitetest.Status(404), dead, 1, nil},
		{"POST", "POST", inTurn(sitetest.Status(500), good), failed, 1, nil},
		{"cut short of its length", "", inTurn(cut(send(sample[:99], "Content-Length", length)), good), sample, 2, nil},
		{"cut between chunks", "", inTurn(cut(send(sample[:99])), good), sample, 2, nil},
		{"cut inside gzip", "", inTurn(send(zipped[:len(zipped)/2], "Content-Encoding", "gzip"), good), sample, 2, nil},
		{"cut and resumed", "", inTurn(half, ranged(`"1"`, large)), large, 2, nil},
		{"cut and changed", "", inTurn(half, ranged(`"2"`, "new "+large)), "new " + large, 2, nil},
	} {
		site, gate := sitetest.Serve(t, sitetest.Files{"/": c.answer}), &noteGate{}
		got := newRig(t, site.URL, Options{Gate: gate}).get(crawl.Request{Method: c.method, URL: site.URL + "/"})
		if requests := len(site.Requests()); got != c.want || requests != c.requests ||
			!slices.Equal(gate.pauses, c.pauses) {
			t.Errorf("%s: got %.20q after %d requests and pauses %v, want %.20q, %d and %v",
				c.name, got, requests, gate.pauses, c.want, c.requests, c.pauses)
		}
	}
}

func TestConnectionsPerHost(t *testing.T) {
	for parallel, want := range map[int]int{0: 6, 2: 2} {
		var mu sync.Mutex
		connections, full := map[string]bool{}, make(chan struct{})
		fill := sync.OnceFunc(func() { close(full) })
		site := sitetest.Serve(t, sitetest.Files{"/": func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			connections[r.RemoteAddr] = true
			if len(connections) == want {
				fill()
			}
			mu.Unlock()
			<-full
		}})
		client := newRig(t, site.URL, Options{Parallel: parallel})
		var requests sync.WaitGroup
		for n := range 30 {
			requests.Go(func() { client.get(crawl.Request{URL: fmt.Sprint(site.URL, "/?", n)}) })
		}
		requests.Wait()
		if len(connections) != want {
			t.Errorf("Parallel %d made %d connections, want %d", parallel, len(connections), want)
		}
	}
}

func TestCookiesAndReferer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s|%s|%s", r.UserAgent(), r.Header.Get("Cookie"), r.Referer())
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/echo": echo, "/shop/echo": echo,
		"/shop/enter": sitetest.Status(302, "Location", "/", "Set-Cookie", "basket=1"),
		"/hello":      send("", "Set-Cookie", `seen="yes"; Path=/`),
		"/forget":     send("", "Set-Cookie", "seen=; Path=/; Max-Age=0"),
	})
	other := sitetest.Serve(t, nil)
	client := newRig(t, site.URL, Options{UserAgent: "honest"})
	for _, c := range []struct{ path, from, want string }{
		{"/echo", site.URL + "/a?b#c", "honest||" + site.URL + "/a?b"},
		{"/echo", other.URL + "/private?b", "honest||" + other.URL + "/"},
		{"/echo", strings.Replace(other.URL, "http", "https", 1) + "/", "honest||"},
		{"/shop/enter", "", ""},
		{"/hello", "", ""},
		{"/shop/echo", "", `honest|basket=1; seen="yes"|`},
		{"/echo", "", `honest|seen="yes"|`},
		{"/forget", "", ""},
		{"/echo", "", "honest||"},
	} {
		if got := client.get(crawl.Request{URL: site.URL + c.path, From: c.from}); got != c.want {
			t.Errorf("%s from %q: got %q, want %q", c.path, c.from, got, c.want)
		}
	}
}

func TestHTTP2AndCertificates(t *testing.T) {
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto, " ", r.RequestURI)
	}))
	site.EnableHTTP2 = true
	site.StartTLS()
	defer site.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(site.Certificate())
	const target = "/a%2Fb/[c]?d=%"
	for want, options := range map[string]Options{"HTTP/2.0 " + target: {RootCAs: trusted}, string(crawl.Failed): {}} {
		if got := newRig(t, site.URL, options).get(crawl.Request{URL: site.URL + target}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRobotsFileByStatus(t *testing.T) {
	const rules = "User-agent: *\nDisallow: /page"
	for name, c := range map[string]struct {
		answer any
		want   crawl.Outcome
	}{
		"present":          {rules, crawl.LeftOut},
		"moved":            {sitetest.Redirect("/rules.txt"), crawl.LeftOut},
		"failing once":     {inTurn(sitetest.Status(500), send(rules)), crawl.LeftOut},
		"absent":           {nil, ""},
		"unauthorized":     {sitetest.Status(401), ""},
		"forbidden":        {sitetest.Status(403), ""},
		"moving in a ring": {sitetest.Redirect("/robots.txt"), ""},
		"unavailable":      {sitetest.Status(503, "Retry-After", "86400"), crawl.Failed},
	} {
		site := sitetest.Serve(t, sitetest.Files{"/robots.txt": c.answer, "/rules.txt": rules})
		client, req := newRig(t, site.URL, Options{}), crawl.Request{URL: site.URL + "/page"}
		if got := cmp.Or(client.Allows(t.Context(), req), &crawl.Failure{}); got.Outcome != c.want {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
		asked := len(site.Requests())
		_ = client.Allows(t.Context(), req)
		if len(site.Requests()) > asked {
			t.Errorf("%s: the file was asked for again", name)
		}
	}
}
