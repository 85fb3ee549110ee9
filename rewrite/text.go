package rewrite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

const utf8Mark = "\xef\xbb\xbf"

// text is a document's bytes together with their reading as UTF-8. Scanners see
// only the reading, since in Shift-JIS half a character can look like a backslash.
type text struct {
	source   []byte
	decoded  []byte
	encoding encoding.Encoding // nil if decoded is source
	name     string

	fromHeader bool // only the Content-Type header is known to name the encoding
	certain    bool // a declaration in the document cannot overrule it
	needsMark  bool // the language cannot declare the encoding, so a detached copy needs a byte order mark
}

// decode reads body in the encoding that a browser would pick.
func decode(body []byte, mediaType, headerCharset, declared string) text {
	t := text{source: body, decoded: body[:len(body):len(body)]}
	enc, name, marked := charset.DetermineEncoding(body, "")
	if header, headerName := charset.Lookup(headerCharset); header != nil && !marked {
		enc, name, t.fromHeader = header, headerName, true
	} else if own, ownName := charset.Lookup(declared); own != nil && !marked {
		enc, name = own, ownName
	} else if mediaType != mediatype.HTML && !marked {
		name = "utf-8"
	}
	t.name, t.certain = name, marked || t.fromHeader
	ascii := !slices.ContainsFunc(body, func(c byte) bool { return c >= utf8.RuneSelf || c == 0x1b || c == 0 })
	t.needsMark = t.fromHeader && !ascii && (mediaType == mediatype.Script || t.isWide())
	if name != "utf-8" {
		t.encoding = enc
		if !ascii || t.isWide() {
			t.decoded, _ = enc.NewDecoder().Bytes(body) // malformed input becomes U+FFFD, not an error
		}
	}
	return t
}

func (t text) isWide() bool { return strings.HasPrefix(t.name, "utf-16") }

func (t text) isOverruledBy(declared string) bool {
	enc, name := charset.Lookup(declared)
	return !t.certain && enc != nil && name != t.name && !strings.HasPrefix(name, "utf-16")
}

// queryEncoding returns the encoding of the queries in this document's links.
func (t text) queryEncoding() encoding.Encoding {
	if t.isWide() {
		return nil
	}
	return t.encoding
}

// encode returns ASCII text as the source spells it.
func (t text) encode(s string) string {
	if t.isWide() {
		s, _ = t.encoding.NewEncoder().String(s)
	}
	return s
}

func (t text) markedUTF8(body []byte) []byte {
	if t.encoding != nil {
		body, _ = t.encoding.NewDecoder().Bytes(body)
	}
	return append([]byte(utf8Mark), body...)
}

// moveToSource turns the edits' offsets in the decoded text into offsets in the source.
func (t text) moveToSource(edits []edit) {
	if t.encoding == nil || bytes.Equal(t.source, t.decoded) {
		return
	}
	offsets := make([]*int, 0, 2*len(edits))
	for i := range edits {
		offsets = append(offsets, &edits[i].start, &edits[i].end)
	}
	slices.SortFunc(offsets, func(a, b *int) int { return *a - *b })
	// A decoder stops when its output is full, and says how much input that took.
	decoder, scratch := t.encoding.NewDecoder(), make([]byte, len(t.decoded))
	written, read := 0, 0
	for _, offset := range offsets {
		if *offset > written {
			w, r, _ := decoder.Transform(scratch[written:*offset], t.source[read:], true)
			written, read = written+w, read+r
		}
		*offset = read
	}
}

// needsHeader reports whether, without its header, the document would be read in another
// encoding: the one that it declares, or else the one that its language assumes.
func (t text) needsHeader(declared, assumed string) bool {
	_, name := charset.Lookup(cmp.Or(declared, assumed))
	return name != t.name
}
