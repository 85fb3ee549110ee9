package weburl

import (
	"net"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Parts are the pieces of a resolved address, still percent-encoded.
type Parts struct {
	Scheme   string
	Host     string // with the port, unless that is the scheme's own
	Path     string
	Query    string // with its "?", or empty
	Fragment string // with its "#", or empty
}

// Split takes a resolved address apart.
func Split(address string) Parts {
	var p Parts
	if i := strings.IndexByte(address, '#'); i >= 0 {
		address, p.Fragment = address[:i], address[i:]
	}
	if i := strings.IndexByte(address, '?'); i >= 0 {
		address, p.Query = address[:i], address[i:]
	}
	p.Scheme, p.Host, _ = strings.Cut(address, "://")
	p.Path = "/"
	if i := strings.IndexByte(p.Host, '/'); i >= 0 {
		p.Host, p.Path = p.Host[:i], p.Host[i:]
	}
	return p
}

// WithoutFragment returns the part of an address that is sent to a server.
func WithoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

// Origin returns the scheme and host.
func (p Parts) Origin() string { return p.Scheme + "://" + p.Host }

// Folder returns the path up to and including its last slash.
func (p Parts) Folder() string { return p.Path[:strings.LastIndexByte(p.Path, '/')+1] }

// Name returns the last segment of the path, decoded.
func (p Parts) Name() string { return Unescape(p.Path[len(p.Folder()):]) }

// Ext returns the extension of the last segment, in lower case and with its dot.
func (p Parts) Ext() string { return strings.ToLower(path.Ext(p.Name())) }

// Hostname returns the host without its port or brackets.
func (p Parts) Hostname() string {
	if name, _, err := net.SplitHostPort(p.Host); err == nil {
		return name
	}
	return strings.Trim(p.Host, "[]")
}

// Domain returns the registered domain, such as example.co.uk, or the host name if it has none.
func (p Parts) Domain() string {
	name := p.Hostname()
	if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil && net.ParseIP(name) == nil {
		return domain
	}
	return name
}

// Unescape decodes percent escapes. A stray percent sign stays, as it does in a browser.
func Unescape(s string) string { return foldEscapes(s, func(byte) bool { return true }) }

// EscapePath turns a file's path into a reference that is safe in any markup, style or script.
// It has no bare +, which S3 reads as a space.
func EscapePath(file string) string {
	var out strings.Builder
	for i := range len(file) {
		if c := file[i]; isUnreserved(c) || strings.IndexByte("/@=", c) >= 0 {
			out.WriteByte(c)
		} else {
			writeEscape(&out, c)
		}
	}
	return out.String()
}

// FoldEscapes decodes the escapes of unreserved characters and of those in also, and puts the others in upper case.
func FoldEscapes(s, also string) string {
	return foldEscapes(s, func(c byte) bool { return isUnreserved(c) || strings.IndexByte(also, c) >= 0 })
}

// foldEscapes decodes the escapes that decode accepts and puts the others in upper case.
func foldEscapes(s string, decode func(byte) bool) string {
	if !strings.Contains(s, "%") {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				if decode(byte(n)) {
					out.WriteByte(byte(n))
				} else {
					writeEscape(&out, byte(n))
				}
				i += 2
				continue
			}
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func writeEscape(out *strings.Builder, c byte) {
	const digits = "0123456789ABCDEF"
	out.Write([]byte{'%', digits[c>>4], digits[c&15]})
}

func isUnreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' ||
		c == '~'
}
