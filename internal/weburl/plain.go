package weburl

import (
	"net/netip"
	"strconv"
	"strings"
)

// resolvePlain resolves the references that need no parser, which is most of them, many times faster.
func (b Base) resolvePlain(ref string) (string, bool) {
	origin, folder := b.origin, b.parts.Folder()
	if other, path, ok := cutOrigin(ref); ok && (other == origin || isPlainOrigin(other)) {
		origin, ref = other, path
	} else if b.address == "" || ref == "" {
		return "", false
	}
	switch {
	case ref[0] == '#':
		folder = b.parts.Path + b.parts.Query
	case ref[0] == '/':
		folder = ""
	case strings.HasPrefix(ref, "./"):
		ref = ref[len("./"):]
	}
	for ; strings.HasPrefix(ref, "../") && len(folder) > 1; ref = ref[len("../"):] {
		folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
	}
	if !isPlainPath(ref) {
		return "", false
	}
	return origin + folder + ref, true
}

func cutOrigin(ref string) (origin, path string, ok bool) {
	if !strings.HasPrefix(ref, "http://") && !strings.HasPrefix(ref, "https://") {
		return "", "", false
	}
	host := strings.IndexByte(ref, '/') + len("//")
	length := strings.IndexByte(ref[host:], '/')
	return ref[:host+length], ref[host+length:], length > 0
}

// isPlainOrigin reports whether the parser would leave an origin as it is: its host is an IPv4 address in the
// usual form, or a name in lower-case ASCII that is neither a number nor Punycode, and any port is not a scheme's own.
func isPlainOrigin(origin string) bool {
	_, host, _ := strings.Cut(origin, "://")
	host, port, hasPort := strings.Cut(host, ":")
	n, err := strconv.ParseUint(port, 10, 16)
	if hasPort && (err != nil || port[0] == '0' || n == 80 || n == 443) {
		return false
	}
	if last := host[strings.LastIndexByte(host, '.')+1:]; last < "a" {
		address, _ := netip.ParseAddr(host)
		return address.Is4()
	}
	return !strings.Contains(host, "--") && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

// isPlainPath reports whether a reference has no scheme, host or dot segment, and nothing to escape.
func isPlainPath(ref string) bool {
	if strings.HasPrefix(ref, ".") || strings.HasPrefix(ref, "?") || strings.HasPrefix(ref, "//") ||
		strings.Contains(ref, "/.") {
		return false
	}
	for i := range len(ref) {
		if c := ref[i]; !isUnreserved(c) && strings.IndexByte("/#?=&@+,;", c) < 0 {
			return false
		}
	}
	return true
}
