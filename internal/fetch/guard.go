package fetch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Dialer resolves names and opens connections.
type Dialer interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

type systemDialer struct {
	*net.Resolver
	*net.Dialer
}

// A zone is a kind of address.
type zone string

const (
	public    zone = "public"
	private   zone = "private"
	loopback  zone = "loopback"
	linkLocal zone = "link-local"
)

var (
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

func zoneOf(ip netip.Addr) zone {
	ip = ip.Unmap().WithZone("")
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLoopback() || ip.IsUnspecified() || thisNetwork.Contains(ip):
		return loopback
	case ip.IsLinkLocalUnicast() || ip.IsMulticast():
		return linkLocal
	case ip.IsPrivate() || sharedSpace.Contains(ip):
		return private
	}
	return public
}

// The guard keeps a site from steering us into the user's own network. It connects
// to the very address that it checked, so a name that changes its answer gains nothing.
type guard struct {
	dialer   Dialer
	off      bool
	proxyFor func(*url.URL) (*url.URL, error)

	mu      sync.Mutex
	starts  map[string]bool // host names
	zones   map[string]zone // by host name, as first reached
	granted map[zone]bool   // those of the start hosts
	proxies map[string]bool // addresses
}

func newGuard(options Options) *guard {
	g := &guard{
		dialer:   options.Dialer,
		off:      options.AllowPrivate,
		proxyFor: httpproxy.FromEnvironment().ProxyFunc(),
		starts:   map[string]bool{},
		zones:    map[string]zone{},
		granted:  map[zone]bool{public: true},
		proxies:  map[string]bool{},
	}
	if g.dialer == nil {
		g.dialer = systemDialer{net.DefaultResolver, &net.Dialer{Timeout: 15 * time.Second}}
	}
	for _, start := range options.Starts {
		name := weburl.Split(start).Hostname()
		g.starts[name] = true
		if ip, err := netip.ParseAddr(name); err == nil {
			g.reached(name, zoneOf(ip))
		}
	}
	return g
}

type askerKey struct{}

// onBehalfOf tells dial, which the transport calls with nothing but a context, whose request it serves.
func (g *guard) onBehalfOf(ctx context.Context, req crawl.Request) context.Context {
	return context.WithValue(ctx, askerKey{}, weburl.Split(req.From).Hostname())
}

// permit checks a request to a host that has been reached before, which may need no new connection.
func (g *guard) permit(req crawl.Request) error {
	name := weburl.Split(req.URL).Hostname()
	g.mu.Lock()
	known, ok := g.zones[name]
	g.mu.Unlock()
	if !ok {
		return nil
	}
	return g.check(weburl.Split(req.From).Hostname(), name, known)
}

func (g *guard) check(asker, name string, z zone) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	first, met := g.zones[name]
	switch {
	case g.off || z == public:
		return nil
	case z == linkLocal || g.zones[asker] == public || met && first == public:
	case g.granted[z] || g.starts[name] && !met:
		return nil
	}
	const format = "%s is a %s address (--allow-private lifts this rule)"
	return newFault(crawl.LeftOut, crawl.RulePrivate, 1, format, name, z)
}

func (g *guard) reached(name string, z zone) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, met := g.zones[name]; !met {
		g.zones[name] = z
		g.granted[z] = g.granted[z] || g.starts[name]
	}
}

func (g *guard) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{ip}, nil
	}
	return g.dialer.LookupNetIP(ctx, "ip", name)
}

func (g *guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	isProxy := g.proxies[address]
	g.mu.Unlock()
	if isProxy {
		return g.dialer.DialContext(ctx, network, address)
	}
	ips, err := g.resolve(ctx, name)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Err: err}
	}
	asker, _ := ctx.Value(askerKey{}).(string)
	err = errors.New("the name has no address")
	ips = slices.DeleteFunc(ips, func(ip netip.Addr) bool {
		refusal := g.check(asker, name, zoneOf(ip))
		err = cmp.Or(refusal, err)
		return refusal != nil
	})
	if len(ips) == 0 {
		return nil, err
	}
	conn, ip, err := g.dialFirst(ctx, network, ips, port)
	if err == nil {
		g.reached(name, zoneOf(ip))
	}
	return conn, err
}

// headStart is how long an address is waited for before the next is tried beside it, as in RFC 8305.
const headStart = 250 * time.Millisecond

// dialFirst returns the first connection that any of some addresses gives, so that dead IPv6 costs next to nothing.
func (g *guard) dialFirst(
	ctx context.Context,
	network string,
	ips []netip.Addr,
	port string,
) (net.Conn, netip.Addr, error) {
	type attempt struct {
		conn net.Conn
		ip   netip.Addr
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// One of the other family goes second.
	i := slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() != ips[0].Unmap().Is4() })
	if i > 1 {
		ips[1], ips[i] = ips[i], ips[1]
	}
	ended, won := make(chan attempt), make(chan struct{})
	defer close(won)
	for begun, failed := 0, 0; ; {
		var next <-chan time.Time
		if begun < len(ips) {
			go func(ip netip.Addr) {
				conn, err := g.dialer.DialContext(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
				select {
				case ended <- attempt{conn, ip, err}:
				case <-won:
					if err == nil {
						_ = conn.Close()
					}
				}
			}(ips[begun])
			begun++
			next = time.After(headStart)
		}
		select {
		case a := <-ended:
			failed++
			if a.err == nil || failed == len(ips) {
				return a.conn, a.ip, a.err
			}
		case <-next:
		}
	}
}

// proxy picks a request's proxy from the environment. The proxy resolves the
// name itself, so the target is checked here by what our own resolver says, if it knows it.
func (g *guard) proxy(request *http.Request) (*url.URL, error) {
	ctx, name := request.Context(), request.URL.Hostname()
	asker, _ := ctx.Value(askerKey{}).(string)
	proxy, err := g.proxyFor(request.URL)
	if err != nil {
		return nil, newFault(crawl.Failed, "", 1, "the proxy in the environment is not a valid address")
	}
	if proxy == nil {
		g.mu.Lock()
		isProxy := g.proxies[request.URL.Host]
		g.mu.Unlock()
		if isProxy && !g.off { // dial would let it through unchecked
			const reason = "it is the proxy's own address (--allow-private lifts this rule)"
			return nil, newFault(crawl.LeftOut, crawl.RulePrivate, 1, reason)
		}
		return nil, nil
	}
	ips, _ := g.resolve(ctx, name)
	z := public
	for _, ip := range ips {
		z = zoneOf(ip)
		if err := g.check(asker, name, z); err != nil {
			return nil, err
		}
	}
	g.reached(name, z)
	port := proxy.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[proxy.Scheme]
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.proxies[net.JoinHostPort(proxy.Hostname(), port)] = true
	return proxy, nil
}
