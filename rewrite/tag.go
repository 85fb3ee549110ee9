package rewrite

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
)

// A tag is a start tag with the position of each attribute, which the library's tokenizer does not give.
type tag struct {
	region
	name        string
	attributes  []attribute
	selfClosing bool
}

type attribute struct {
	name                 string
	start, end           int // from the name to the closing quote
	valueStart, valueEnd int
	quoted               bool
}

// parse reads the tag or XML directive that r begins with, as the HTML standard's tokenizer does,
// and reports whether it ends within r. It reuses the space of the attributes.
func (t *tag) parse(r region) (ends bool) {
	b := r.text
	i := 1
	for i < len(b) && !endsName(b[i]) {
		i++
	}
	t.region, t.name, t.attributes = r, lowerName(b[1:i]), t.attributes[:0]
	for {
		gap := i
		for i < len(b) && (isSpace(b[i]) || b[i] == '/') {
			i++
		}
		if i == len(b) {
			return false
		}
		if b[i] == '>' {
			t.text, t.selfClosing = b[:i+1:i+1], i > gap && b[i-1] == '/'
			return true
		}
		a := attributeAt(b, i)
		t.attributes, i = append(t.attributes, a), a.end
	}
}

func attributeAt(b []byte, start int) attribute {
	i := start + 1
	for i < len(b) && !endsName(b[i]) && b[i] != '=' {
		i++
	}
	a := attribute{name: lowerName(b[start:i]), start: start, end: i, valueStart: i, valueEnd: i}
	i = skipSpace(b, i)
	if i == len(b) || b[i] != '=' {
		return a
	}
	i = skipSpace(b, i+1)
	a.quoted = i < len(b) && (b[i] == '"' || b[i] == '\'')
	if a.quoted {
		a.valueStart, a.valueEnd, a.end = i+1, len(b), len(b)
		if length := bytes.IndexByte(b[i+1:], b[i]); length >= 0 {
			a.valueEnd, a.end = i+1+length, i+2+length
		}
		return a
	}
	for a.valueStart = i; i < len(b) && !isSpace(b[i]) && b[i] != '>'; {
		i++
	}
	a.valueEnd, a.end = i, i
	return a
}

func endsName(c byte) bool { return c <= '>' && (isSpace(c) || c == '/' || c == '>') }

func skipSpace(b []byte, i int) int {
	for i < len(b) && isSpace(b[i]) {
		i++
	}
	return i
}

// lowerName allocates nothing for the names that HTML knows.
func lowerName(name []byte) string {
	if known := atom.Lookup(name); known != 0 {
		return known.String()
	}
	return strings.ToLower(string(name))
}

// value returns an attribute's value with its entities decoded.
func (t *tag) value(a attribute) region {
	r := t.slice(a.valueStart, a.valueEnd)
	if !a.quoted {
		r = r.quotedBy(escapeUnquoted)
	}
	return r.quotedBy(escapeAttribute).withoutEntities()
}

func (t *tag) find(name string) (attribute, bool) {
	for _, a := range t.attributes {
		if a.name == name {
			return a, true
		}
	}
	return attribute{}, false
}

func (t *tag) has(name string) bool {
	_, ok := t.find(name)
	return ok
}

// get returns an attribute's value, trimmed, or "".
func (t *tag) get(name string) string {
	a, ok := t.find(name)
	if !ok {
		return ""
	}
	return strings.TrimSpace(string(t.value(a).text))
}

// keyword returns a value that browsers compare without regard to case.
func (t *tag) keyword(name string) string { return strings.ToLower(t.get(name)) }
