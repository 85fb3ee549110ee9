package weburl

import (
	"net"
	"slices"
	"strings"
)

// Names are all the names of one site: with and without www, by http and https, and any former hosts.
// The zero Names changes no address.
type Names struct {
	// Origins gives, for each host, the origin at which the site is asked.
	Origins map[string]string `json:"origins,omitempty"`
	// Former are those of the hosts that are never asked, since they may now belong to a stranger.
	Former []string `json:"former,omitempty"`
}

// NewNames takes the addresses at which the start pages answered. Former hosts belong to the first of those.
// A host that has a start page of its own stands for no other.
func NewNames(starts, former []string) Names {
	names := Names{Origins: map[string]string{}}
	add := func(host, origin string) bool {
		isNew := host != "" && names.Origins[host] == ""
		if isNew {
			names.Origins[host] = origin
		}
		return isNew
	}
	starts = slices.DeleteFunc(
		slices.Clone(starts),
		func(start string) bool { return !strings.HasPrefix(start, "http") },
	)
	if len(starts) == 0 {
		return Names{}
	}
	for _, start := range starts {
		add(Split(start).Host, Split(start).Origin())
	}
	for _, start := range starts {
		add(OtherSpelling(Split(start).Host), Split(start).Origin())
	}
	for _, typed := range former {
		host := HostIn(typed)
		for _, spelling := range []string{host, OtherSpelling(host)} {
			if add(spelling, Split(starts[0]).Origin()) {
				names.Former = append(names.Former, spelling)
			}
		}
	}
	return names
}

// HostIn returns the host in what a user typed, such as "Old.example" or "https://old.example/", or else "".
func HostIn(typed string) string {
	if !strings.Contains(typed, "://") {
		typed = "http://" + typed
	}
	address, ok := Resolve(typed, typed)
	if !ok {
		return ""
	}
	return Split(address).Host
}

// OtherSpelling returns example.com for www.example.com and the reverse, or "" for a host such as 10.0.0.1.
func OtherSpelling(host string) string {
	name := Parts{Host: host}.Hostname()
	if net.ParseIP(name) != nil || !strings.Contains(name, ".") {
		return ""
	}
	if bare, hasWWW := strings.CutPrefix(host, "www."); hasWWW {
		return bare
	}
	return "www." + host
}

// Own returns an address, or a key, under the name at which the site is asked. Another site's stays as it is.
func (n Names) Own(address string) string {
	p := Split(address)
	origin := n.Origins[p.Host]
	if origin == "" || p.Scheme != "http" && p.Scheme != "https" || origin == p.Origin() {
		return address
	}
	return origin + address[len(p.Origin()):]
}

// IsFormer reports whether an address is on a former host.
func (n Names) IsFormer(address string) bool { return slices.Contains(n.Former, Split(address).Host) }
