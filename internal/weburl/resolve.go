// Package weburl resolves addresses as a browser does, and gives the one key
// by which two spellings of an address are the same. It does no I/O.
//
// Addresses travel through the program as strings in the form that [Base.Resolve]
// returns: absolute, ASCII, and without a user name or password.
package weburl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

// Chrome escapes two more characters in paths than the URL standard asks for.
var parser = url.NewParser(url.WithPathPercentEncodeSet(url.PathPercentEncodeSet.Set('|', '^')))

// The parser's time grows with the square of a path's length, and of the number of
// at signs before a host. Servers refuse such addresses anyway.
const (
	maxBeforeQuery = 8 << 10
	maxAtSigns     = 100
)

// Base resolves the references of one document.
type Base struct {
	address  string
	origin   string
	parts    Parts
	encoding encoding.Encoding
}

// NewBase returns the base for a document at an address that is already resolved.
// Queries are encoded in enc, as browsers do; nil means UTF-8.
func NewBase(address string, enc encoding.Encoding) Base {
	parts := Split(address)
	return Base{address: address, origin: parts.Origin(), parts: parts, encoding: enc}
}

// Parse normalises an absolute address. It reports false unless the scheme is http, https or ftp.
func Parse(address string) (string, bool) { return Base{}.Resolve(address) }

// Resolve resolves ref against base, in UTF-8.
func Resolve(base, ref string) (string, bool) { return NewBase(base, nil).Resolve(ref) }

// Resolve returns the absolute address that ref names. It reports false for
// a malformed or absurdly long one, and for every scheme but http, https and ftp.
func (b Base) Resolve(ref string) (string, bool) {
	beforeQuery, _, _ := strings.Cut(WithoutFragment(ref), "?")
	if len(beforeQuery) > maxBeforeQuery || strings.Count(beforeQuery, "@") > maxAtSigns {
		return "", false
	}
	if address, ok := b.resolvePlain(ref); ok {
		return address, true
	}
	return b.resolveFully(ref)
}

func (b Base) resolveFully(ref string) (string, bool) {
	base := b.address
	if _, _, isAbsolute := cutOrigin(ref); isAbsolute { // the parser would read the base for nothing
		base = ""
	}
	u, err := parser.ParseRef(base, b.encodeQuery(ref))
	if err != nil {
		return "", false
	}
	if scheme := u.Scheme(); scheme != "http" && scheme != "https" && scheme != "ftp" {
		return "", false
	}
	u.SetUsername("")
	u.SetPassword("")
	return u.Href(false), true
}

func (b Base) encodeQuery(ref string) string {
	rest, fragment, hasFragment := strings.Cut(ref, "#")
	path, query, hasQuery := strings.Cut(rest, "?")
	if b.encoding == nil || !hasQuery {
		return ref
	}
	var out strings.Builder
	out.WriteString(path + "?")
	for _, r := range query {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
			continue
		}
		encoded, _ := encoding.HTMLEscapeUnsupported(b.encoding.NewEncoder()).String(string(r))
		for i := range len(encoded) {
			if isUnreserved(encoded[i]) {
				out.WriteByte(encoded[i])
			} else {
				fmt.Fprintf(&out, "%%%02X", encoded[i])
			}
		}
	}
	if hasFragment {
		out.WriteString("#" + fragment)
	}
	return out.String()
}
