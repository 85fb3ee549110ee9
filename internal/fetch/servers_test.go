package fetch

// Old and sloppy servers that browsers cope with.

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/icholy/digest"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func gzipped(text string) string {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = io.WriteString(z, text)
	_ = z.Close()
	return out.String()
}

func rawAnswer(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, answer)
		_ = conn.Close()
	}
}

func TestSloppyAnswers(t *testing.T) {
	const ok, chunks = "HTTP/1.1 200 OK\r\n", "4\r\ntide\r\n0\r\n\r\n"
	whole := gzipped("tide")
	for name, c := range map[string]struct{ answer, want string }{
		"no colon":      {answer: ok + "Powered by a script\r\n\r\ntide"},
		"bad name":      {answer: ok + "X(1): y\r\n\r\ntide"},
		"control byte":  {answer: ok + "X: a\x01b\r\n\r\ntide"},
		"identity":      {answer: ok + "Transfer-Encoding: identity\r\n\r\ntide"},
		"chunked twice": {answer: ok + "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks},
		"blank line":    {answer: "\r\n" + ok + "\r\ntide"},
		"empty length":  {answer: ok + "Content-Length:\r\n\r\ntide"},
		"no trailer":    {answer: ok + "Content-Encoding: gzip\r\n\r\n" + whole[:len(whole)-8]},
		"stacked":       {answer: ok + "Content-Encoding: gzip\r\nContent-Encoding: gzip\r\n\r\n" + gzipped(whole)},
		"stacked bomb": {ok + "Content-Encoding: gzip, gzip\r\n" +
			"\r\n" + gzipped(gzipped(strings.Repeat("0", bombSize+1<<20))), "failed"},
		"too many":       {ok + "Content-Encoding: " + strings.Repeat("gzip,", 50) + "\r\n\r\n" + whole, "failed"},
		"cut short":      {ok + "Content-Encoding: gzip\r\n\r\n" + whole[:13], "failed"},
		"lengths differ": {ok + "No colon\r\nContent-Length: 2\r\nContent-Length: 4\r\n\r\ntide", "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
				server := start(rawAnswer(c.answer))
				defer server.Close()
				req := crawl.Request{URL: server.URL + "/", Method: http.MethodPost} // which is not tried again
				if got := newRig(t, server.URL, Options{Insecure: true}).get(req); got != cmp.Or(c.want, "tide") {
					t.Errorf("%s gives %.40q", server.URL, got)
				}
			}
		})
	}
}

func TestCookiesThatBrowsersKeep(t *testing.T) {
	for _, pair := range []string{`prefs={"a":[1, 2]}`, "user[id]=7", "a:b=c", "name=Jos\xe9", `quoted="x y"`} {
		site := sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", pair+"; Path=/")
			_, _ = io.WriteString(w, r.Header.Get("Cookie"))
		}})
		r := newRig(t, site.URL, Options{})
		r.get(crawl.Request{URL: site.URL + "/"})
		if got := r.get(crawl.Request{URL: site.URL + "/"}); got != pair {
			t.Errorf("%q came back as %q", pair, got)
		}
	}
}

func TestPicturesAreAskedForInCommonFormats(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Accept")) }
	site := sitetest.Serve(t, sitetest.Files{"/": echo})
	req := crawl.Request{
		URL:    site.URL + "/",
		Role:   crawl.Resource,
		Header: http.Header{"Accept": {"image/jxl,image/avif,image/*"}},
	}
	if got := newRig(t, site.URL, Options{}).get(req); got != "image/*" {
		t.Errorf("the server was offered %q", got)
	}
}

func TestDigest(t *testing.T) {
	challenge := &digest.Challenge{Realm: "dock", Nonce: "n", QOP: []string{"auth"}, Algorithm: "SHA-256"}
	site := sitetest.Serve(t, sitetest.Files{"/a": func(w http.ResponseWriter, r *http.Request) {
		if got, err := digest.ParseCredentials(r.Header.Get("Authorization")); err == nil {
			want, _ := digest.Digest(challenge, digest.Options{
				Method:   r.Method,
				URI:      r.RequestURI,
				Count:    got.Nc,
				Cnonce:   got.Cnonce,
				Username: "keeper",
				Password: "right",
			})
			if got.Response == want.Response {
				_, _ = io.WriteString(w, "tide")
				return
			}
		}
		w.Header().Set("WWW-Authenticate", challenge.String())
		w.WriteHeader(http.StatusUnauthorized)
	}})
	for password, want := range map[string]string{"right": "tide tide", "wrong": "failed failed"} {
		r := newRig(t, site.URL, Options{User: url.UserPassword("keeper", password)})
		got := r.get(crawl.Request{URL: site.URL + "/a?1"}) + " " + r.get(crawl.Request{URL: site.URL + "/a?2"})
		if got != want {
			t.Errorf("the %s password gives %q", password, got)
		}
	}
}

// issue signs a certificate by its parent's key, or by its own without a parent.
func issue(t *testing.T, template x509.Certificate, parent *tls.Certificate) *tls.Certificate {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template.SerialNumber = big.NewInt(0x7e7e7e)
	template.NotAfter = time.Now().Add(time.Hour)
	template.BasicConstraintsValid = true
	signer := cmp.Or(parent, &tls.Certificate{Leaf: &template, PrivateKey: private})
	der, err := x509.CreateCertificate(rand.Reader, &template, signer.Leaf, public, signer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}
}

func TestCertificates(t *testing.T) {
	named := func(name string) pkix.Name { return pkix.Name{CommonName: name} }
	root := issue(t, x509.Certificate{Subject: named("root"), IsCA: true}, nil)
	middle := issue(t, x509.Certificate{Subject: named("middle"), IsCA: true}, root)
	stranger := issue(t, x509.Certificate{Subject: named("stranger"), IsCA: true}, nil)
	issuers := sitetest.Serve(
		t,
		sitetest.Files{"/middle": string(middle.Leaf.Raw), "/stranger": string(stranger.Leaf.Raw)},
	)
	leaf := func(ip string, parent *tls.Certificate, issuer string) *tls.Certificate {
		return issue(
			t,
			x509.Certificate{IPAddresses: []net.IP{net.ParseIP(ip)}, IssuingCertificateURL: []string{issuer}},
			parent,
		)
	}
	old := issue(t, x509.Certificate{Subject: named("127.0.0.1")}, nil)
	other := issue(t, x509.Certificate{Subject: named("other.test")}, nil)
	negative := leaf("127.0.0.1", nil, "")
	negative.Certificate[0] = bytes.Replace(
		negative.Certificate[0],
		[]byte{2, 3, 0x7e, 0x7e, 0x7e},
		[]byte{2, 3, 0xfe, 0x7e, 0x7e},
		1,
	)
	roots := x509.NewCertPool()
	for _, trusted := range []*tls.Certificate{root, old, other} {
		roots.AddCert(trusted.Leaf)
	}
	for name, c := range map[string]struct {
		certificate *tls.Certificate
		want        string
	}{
		"a missing issuer":            {leaf("127.0.0.1", middle, issuers.URL+"/middle"), "tide"},
		"the same, for another host":  {leaf("127.0.0.2", middle, issuers.URL+"/middle"), "failed"},
		"an issuer that none trusts":  {leaf("127.0.0.1", stranger, issuers.URL+"/stranger"), "failed"},
		"only a common name":          {old, "tide"},
		"another common name":         {other, "failed"},
		"a negative serial, insecure": {negative, "tide"},
	} {
		server := httptest.NewUnstartedServer(send("tide"))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{*c.certificate}}
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		r := newRig(t, server.URL, Options{RootCAs: roots, Insecure: c.certificate == negative})
		if got := r.get(crawl.Request{URL: server.URL + "/"}); got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
		server.Close()
	}
}

func TestAnIssuerIsNotFetchedFromAPrivateAddress(t *testing.T) {
	network := newFakeNetwork(t)
	r := newRig(t, "http://site.test/", Options{Dialer: network})
	r.get(crawl.Request{URL: "http://site.test/"})
	issuers := []string{"http://office.test/", "http://other.test/"}
	r.issuerOf(t.Context(), "https://site.test/", &x509.Certificate{IssuingCertificateURL: issuers})
	if got := fmt.Sprint(network.dialed); got != "[203.0.113.1:80 203.0.113.2:80]" {
		t.Errorf("it dialed %s", got)
	}
}

// deadSix is a network on which IPv6 never answers.
type deadSix struct{ *fakeNetwork }

func (n deadSix) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if netip.MustParseAddrPort(address).Addr().Is6() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return n.fakeNetwork.DialContext(ctx, network, address)
}

func TestDeadIPv6IsPassedOver(t *testing.T) {
	network := newFakeNetwork(t)
	network.names["site.test"] = strings.Repeat("2001:db8::1 ", 200) + "203.0.113.1"
	r := newRig(t, "http://site.test/", Options{Dialer: deadSix{network}})
	if got := r.get(crawl.Request{URL: "http://site.test/"}); got != "reached" {
		t.Errorf("got %q", got)
	}
}

// fullAtFirst turns the first FTP client away, and counts the control connections.
type fullAtFirst struct {
	systemDialer
	control string
	full    net.Listener
	logins  atomic.Int32
}

func (d *fullAtFirst) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address != d.control || d.logins.Add(1) > 1 {
		return d.systemDialer.DialContext(ctx, network, address)
	}
	return d.systemDialer.DialContext(ctx, network, d.full.Addr().String())
}

func TestFTPWaitsForRoomAndSignsInOnce(t *testing.T) {
	address := sitetest.ServeFTP(t, fstest.MapFS{"a": {Data: []byte("1")}, "d/b": {Data: []byte("2")}}, "")
	dialer := &fullAtFirst{
		systemDialer: systemDialer{net.DefaultResolver, &net.Dialer{}},
		control:      strings.TrimPrefix(address, "ftp://"),
	}
	var err error
	if dialer.full, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	defer dialer.full.Close()
	go func() {
		if conn, err := dialer.full.Accept(); err == nil {
			_, _ = io.WriteString(conn, "530 Too many clients\r\n")
			_ = conn.Close()
		}
	}()
	r, got := newRig(t, address, Options{Dialer: dialer}), ""
	for _, path := range []string{"/a", "/d/b", "/a"} {
		got += r.get(crawl.Request{URL: address + path})
	}
	if got != "121" || dialer.logins.Load() != 2 {
		t.Errorf("got %q in %d connections", got, dialer.logins.Load())
	}
}
