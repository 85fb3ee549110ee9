package rewrite

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// A region is a piece of the document in one language, with the quoting of the
// languages around it undone: a script in an attribute in a srcdoc, say.
type region struct {
	text   []byte
	offset int                 // of text within the nearest unquoted region
	outer  func(int) int       // maps from that region into the document; nil at the top
	escape func(string) string // redoes the quoting
	depth  int
}

// maxNesting bounds srcdoc within srcdoc, each level of which is scanned again.
const maxNesting = 8

func wholeOf(t text) region {
	return region{text: t.decoded, escape: func(s string) string { return s }}
}

// place returns where r.text[i] lies in the document.
func (r region) place(i int) int {
	if r.outer == nil {
		return r.offset + i
	}
	return r.outer(r.offset + i)
}

// slice caps the capacity too: the lexers write a NUL after their input if there is room.
func (r region) slice(start, end int) region {
	r.text = r.text[start:end:end]
	r.offset += start
	return r
}

// quotedBy adds an inner layer of quoting for new text.
func (r region) quotedBy(escape func(string) string) region {
	outer := r.escape
	r.escape = func(s string) string { return outer(escape(s)) }
	return r
}

// unquoted decodes the escapes that begin with marker. decode returns the meaning
// and length of the one at the start of its argument, or length 0 if there is none.
func (r region) unquoted(marker byte, decode func([]byte) (string, int)) region {
	if bytes.IndexByte(r.text, marker) < 0 {
		return r
	}
	type shift struct{ inner, outer int }
	shifts := []shift{{0, 0}}
	out := make([]byte, 0, len(r.text))
	for i := 0; i < len(r.text); {
		if r.text[i] == marker {
			if meaning, n := decode(r.text[i:]); n > 0 {
				out = append(out, meaning...)
				i += n
				shifts = append(shifts, shift{len(out), i})
				continue
			}
		}
		out = append(out, r.text[i])
		i++
	}
	return region{text: out[:len(out):len(out)], escape: r.escape, depth: r.depth, outer: func(i int) int {
		last := shifts[sort.Search(len(shifts), func(k int) bool { return shifts[k].inner > i })-1]
		return r.place(last.outer + i - last.inner)
	}}
}

// withoutEntities decodes character references by the rules for attribute values,
// in which "&copy=3" is not one.
func (r region) withoutEntities() region {
	return r.unquoted('&', func(b []byte) (string, int) {
		n := 1
		for n < len(b) && n < 40 && (isAlphanumeric(b[n]) || n == 1 && b[n] == '#') {
			n++
		}
		if n == 1 {
			return "", 0
		}
		numeric, closed := b[1] == '#', n < len(b) && b[n] == ';'
		if closed {
			n++
		}
		entity := string(b[:n])
		meaning := html.UnescapeString(entity)
		whole := utf8.RuneCountInString(meaning) == 1 || closed && !strings.HasSuffix(meaning, ";")
		if meaning == entity || !numeric && (!whole || !closed && n < len(b) && b[n] == '=') {
			return "", 0
		}
		return meaning, n
	})
}

var (
	escapeAttribute = strings.NewReplacer("&", "&amp;", `"`, "&quot;", "'", "&#39;", "<", "&lt;", ">", "&gt;").Replace
	escapeUnquoted  = strings.NewReplacer(" ", "&#32;", "\t", "&#9;", "\n", "&#10;").Replace
)

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }
