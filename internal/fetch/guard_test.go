package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

// A fakeNetwork makes up the addresses of names, and leads every connection to one test server.
type fakeNetwork struct {
	server string

	mu     sync.Mutex
	names  map[string]string
	dialed []string
}

func (n *fakeNetwork) LookupNetIP(_ context.Context, _, host string) (ips []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for text := range strings.FieldsSeq(n.names[host]) {
		ips = append(ips, netip.MustParseAddr(text))
	}
	return ips, nil
}

func (n *fakeNetwork) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialed = append(n.dialed, address)
	n.mu.Unlock()
	return new(net.Dialer).DialContext(ctx, network, n.server)
}

func newFakeNetwork(t *testing.T) *fakeNetwork {
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"} {
		t.Setenv(name, "")
	}
	site := sitetest.Serve(t, sitetest.Files{"/": send("reached", "Connection", "close")})
	return &fakeNetwork{server: site.Listener.Addr().String(), names: map[string]string{
		"site.test": "203.0.113.1", "other.test": "203.0.113.2",
		"office.test": "10.1.2.3", "self.test": "127.0.0.1", "mixed.test": "10.1.2.3 203.0.113.3",
	}}
}

func TestAddressGuard(t *testing.T) {
	for _, c := range []struct {
		start, from      string
		allowed, refused string
		allowPrivate     bool
	}{
		{"site.test", "site.test", "other.test 203.0.113.9", "office.test self.test 127.0.0.1 0.0.0.0 " +
			"10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 " +
			"169.254.1.1 [::1] [::] [fd00::1] [fe80::1] [::ffff:7f00:1] [64:ff9b::a00:1]", false},
		{"site.test", "", "other.test", "office.test self.test", false},
		{"site.test", "site.test", "office.test self.test 169.254.1.1", "", true},
		{"self.test", "self.test", "127.0.0.2 [::1] site.test", "office.test 169.254.1.1", false},
		{"office.test", "office.test", "192.168.0.1 site.test", "self.test 169.254.1.1", false},
		{"self.test", "site.test", "other.test", "self.test 127.0.0.2", false},
		{"169.254.1.1", "", "", "169.254.1.1", false},
	} {
		network, from := newFakeNetwork(t), ""
		client := newRig(t, "http://"+c.start+"/", Options{Dialer: network, AllowPrivate: c.allowPrivate})
		client.get(crawl.Request{URL: "http://" + c.start + "/"})
		if c.from != "" {
			from = "http://" + c.from + "/"
			client.get(crawl.Request{URL: from})
		}
		for want, hosts := range map[string]string{"reached": c.allowed, string(crawl.LeftOut): c.refused} {
			for host := range strings.FieldsSeq(hosts) {
				before := len(network.dialed)
				got := client.get(crawl.Request{URL: "http://" + host + "/", From: from})
				if connected := len(network.dialed) > before; got != want || connected != (want == "reached") {
					t.Errorf(
						"starting at %s, %s from %q: got %q, want %q; connected: %v",
						c.start,
						host,
						c.from,
						got,
						want,
						connected,
					)
				}
			}
		}
	}
}

func TestNamesCannotLeadPastTheGuard(t *testing.T) {
	network, start := newFakeNetwork(t), "http://site.test/"
	client := newRig(t, start, Options{Dialer: network})
	client.get(crawl.Request{URL: start})
	client.get(crawl.Request{URL: "http://mixed.test/", From: start})
	network.names["site.test"] = "127.0.0.1"
	for _, address := range []string{start, "ftp://office.test/"} {
		if got := client.get(crawl.Request{URL: address}); got != string(crawl.LeftOut) {
			t.Errorf("%s: got %q", address, got)
		}
	}
	if !slices.Equal(network.dialed, []string{"203.0.113.1:80", "203.0.113.3:80"}) {
		t.Errorf("connected to %q", network.dialed)
	}
}

func TestPublicPageCannotLeadInwards(t *testing.T) {
	var reached atomic.Bool
	local := httptest.NewUnstartedServer(nil)
	local.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store(true) }
	local.Start()
	defer local.Close()
	site := sitetest.Serve(t, sitetest.Files{
		"/": fmt.Sprintf(
			`<a href=http://office.test/link>1</a> <img src=away.png> <link rel=preconnect href=%q> <script>
			fetch("http://office" + ".test/script", {referrerPolicy: "no-referrer"});
			fetch(%[1]q); new WebSocket(%[1]q.replace("http", "ws"))</script>`,
			local.URL,
		),
		"/away.png": sitetest.Redirect("http://self.test/redirect"),
	})
	network, start := newFakeNetwork(t), "http://site.test/"
	network.server = site.Listener.Addr().String()
	client, chrome := newRig(t, start, Options{Dialer: network}), browser.New(browser.Options{})
	defer chrome.Close()
	parts := crawl.Parts{
		Network: client, Ledger: client.bodies, Bodies: client.bodies,
		Static: fallback.Loader{}, Browser: chrome, Meter: &crawl.Meter{},
	}
	policy := crawl.Policy{Scope: crawl.Scope{Reach: "any"}, Epoch: crawl.Epoch{Run: 1, Pass: 1}}
	resolved, err := capture.Resolve(t.Context(), policy, parts, start)
	policy.Roots = resolved.Roots
	crawler := capture.New(policy, parts)
	refused := map[string]bool{}
	seeds := crawler.Seeds(t.Context(), []string{start})
	err = cmp.Or(err, crawler.Run(t.Context(), seeds, capture.Schedule{Ended: func(r capture.Result, _ int) {
		refused[r.Visit.URL] = refused[r.Visit.URL] || r.Visit.Rule == crawl.RulePrivate
	}}))
	for _, address := range []string{"http://office.test/link", "http://office.test/script",
		"http://self.test/redirect", local.URL + "/"} {
		if !refused[address] {
			t.Errorf("%s was not refused", address)
		}
	}
	dialed := slices.Compact(network.dialed)
	if err != nil || reached.Load() || !slices.Equal(dialed, []string{"203.0.113.1:80"}) {
		t.Errorf("got %v after connecting to %q; Chrome connected by itself: %v", err, dialed, reached.Load())
	}
}

// An intervalGate notes the intervals that are asked of it, and lets everything through at once.
type intervalGate struct {
	noteGate
	intervals []time.Duration
}

func (g *intervalGate) Enter(_ context.Context, _ string, _ int, interval time.Duration) (func(), error) {
	g.intervals = append(g.intervals, interval)
	return func() {}, nil
}

func TestBusyServerSlowsUsDown(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": inTurn(
			sitetest.Status(http.StatusTooManyRequests),
			sitetest.Status(http.StatusServiceUnavailable),
			send(""),
		),
	})
	gate := &intervalGate{}
	client := newRig(t, site.URL, Options{Gate: gate})
	for range 2 {
		client.get(crawl.Request{URL: site.URL + "/"})
	}
	if got := fmt.Sprint(gate.intervals); got != "[0s 50ms 100ms 50ms]" {
		t.Errorf("the intervals are %s", got)
	}
}

func TestBroadcastEnds(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		for ; r.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
			fmt.Fprint(w, sample)
		}
	}})
	client := newRig(t, site.URL, Options{Timeout: 50 * time.Millisecond})
	response, err := client.Do(t.Context(), crawl.Request{URL: site.URL + "/"}, nil, &headSpool{})
	if err != nil || response.Failure == nil || !strings.Contains(response.Failure.Reason, "--timeout") {
		t.Errorf("got %+v and %v", response, err)
	}
}
