package main

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

// guardedSite has one page, for the requests that it admits.
func guardedSite(t *testing.T, admits func(*http.Request) bool) *sitetest.Site {
	return sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		if !admits(r) {
			sitetest.Status(http.StatusUnauthorized, "WWW-Authenticate", "Basic")(w, r)
			return
		}
		sitetest.Files{"/": "members"}.ServeHTTP(w, r)
	}})
}

func TestCredentialsGoOnlyToTheStartHost(t *testing.T) {
	t.Setenv("SITEKEEP_PASSWORD", "open sesame")
	other := guardedSite(t, func(r *http.Request) bool {
		if r.Header.Get("Authorization")+r.Header.Get("X-Token") != "" {
			t.Errorf("another host got %v", r.Header)
		}
		return true
	})
	site := sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if user != "ali" || password != "open sesame" || r.Header.Get("X-Token") != "a, b" ||
			r.UserAgent() != "Mosaic/2" {
			sitetest.Status(http.StatusUnauthorized, "WWW-Authenticate", "Basic")(w, r)
			return
		}
		sitetest.Files{"/": "<iframe src=" + other.URL + "/></iframe>"}.ServeHTTP(w, r)
	}})
	copyWithout(t, "--user", "ali", "--header", "X-Token: a, b", "--user-agent", "Mosaic/2", site.URL)
	if other.Count("GET /") == 0 {
		t.Error("the frame was not fetched")
	}
}

func TestTLS(t *testing.T) {
	serve := func(version uint16) *httptest.Server {
		s := httptest.NewUnstartedServer(sitetest.Files{"/": "safe"})
		s.TLS, s.Config.ErrorLog = &tls.Config{MinVersion: version, MaxVersion: version}, log.New(io.Discard, "", 0)
		s.StartTLS()
		t.Cleanup(s.Close)
		return s
	}
	modern, old := serve(tls.VersionTLS13), serve(tls.VersionTLS10)
	authority := writeFile(
		t,
		"ca.pem",
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: modern.Certificate().Raw})),
	)
	for address, advice := range map[string]string{modern.URL: "--ca-cert", old.URL: "--old-tls"} {
		_, _, stderr := sitekeep(t.Context(), "-o", t.TempDir(), address)
		wantText(t, stderr, advice)
	}
	copyWithout(t, "--ca-cert", authority, modern.URL)
	copyWithout(t, "--insecure", modern.URL)
	copyWithout(t, "--old-tls", "--ca-cert", authority, old.URL)
}

func TestScriptRunsOnEachPage(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": `<p id=2><a href=next.html>next</a>`, "/next.html": `<p id=3>`})
	dir := t.TempDir()
	script := `document.body.append(Object.assign(new Image(), {src: "/pics/" + document.querySelector("p").id + ` +
		`".png"}))`
	succeed(t, "--script", writeFile(t, "open.js", script), "--explore=false", "-o", dir, site.URL)
	wantFiles(t, dir, "index.html next.html pics/2.png pics/3.png")
}

func TestProxyFromTheEnvironment(t *testing.T) {
	// Loopback addresses never go through a proxy, so the site has a name, which only the proxy knows.
	system := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = system })
	net.DefaultResolver = &net.Resolver{
		PreferGo: true,
		Dial:     func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported },
	}
	proxy := guardedSite(t, func(r *http.Request) bool { return r.RequestURI == "http://site.test/" })
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "http_proxy": proxy.URL, "NO_PROXY": "",
		"no_proxy": ""} {
		t.Setenv(name, value)
	}
	wantText(t, sitetest.Tree(t, copyWithout(t, "http://site.test/"))["index.html"], "members")
}

// An intervalGate notes the intervals that are asked of it, and lets everything through at once.
type intervalGate struct{ intervals []time.Duration }

func (g *intervalGate) Enter(_ context.Context, _ string, _ int, interval time.Duration) (func(), error) {
	g.intervals = append(g.intervals, interval)
	return func() {}, nil
}

func (*intervalGate) Pause(context.Context, string, time.Duration) {}

func TestWaitAndCrawlDelay(t *testing.T) {
	for _, c := range []struct {
		robots, flags string
		least, most   time.Duration
	}{
		{"", "--wait 2s", 2 * time.Second, 2 * time.Second},
		{"", "--wait 2 --random-wait", time.Second, 3 * time.Second},
		{"Crawl-delay: 3", "--wait 2s", 3 * time.Second, 3 * time.Second},
		{"Crawl-delay: 0.5", "", time.Second / 2, time.Second / 2},
	} {
		var flags crawlFlags
		command := &cobra.Command{}
		flags.define(command)
		if err := command.ParseFlags(strings.Fields(c.flags)); err != nil {
			t.Fatal(err)
		}
		site := sitetest.Serve(t, sitetest.Files{"/robots.txt": "User-agent: *\n" + c.robots})
		gate, n := &intervalGate{}, flags.options.Network
		client := fetch.New(
			fetch.Options{Starts: []string{site.URL + "/"}, Wait: n.Wait, RandomWait: n.RandomWait, Gate: gate},
		)
		t.Cleanup(client.Close)
		if refusal := client.Allows(t.Context(), crawl.Request{URL: site.URL + "/"}); refusal != nil {
			t.Fatal(refusal)
		}
		gate.intervals = nil
		for range 5 {
			client.Answers(t.Context(), site.URL+"/")
		}
		least, most := slices.Min(gate.intervals), slices.Max(gate.intervals)
		if least < c.least || most > c.most || (least != most) != n.RandomWait {
			t.Errorf("%q and %q: got %v", c.robots, c.flags, gate.intervals)
		}
	}
}
