package rewrite

import (
	"strings"
)

// A tag is a start tag with the position of each attribute, which the tokenizer does not give.
type tag struct {
	region
	name       string
	attributes []attribute
}

type attribute struct {
	name                 string
	start, end           int // from the name to the closing quote
	valueStart, valueEnd int
	quoted               bool
}

// parseTag splits a start tag, or an XML directive, as the HTML standard's tokenizer does.
// It reuses the space of scratch.
func parseTag(r region, scratch []attribute) tag {
	b := r.text
	i := 1
	skip := func(while func(byte) bool) {
		for i < len(b) && while(b[i]) {
			i++
		}
	}
	skip(func(c byte) bool { return !isSpace(c) && c != '/' && c != '>' })
	t := tag{region: r, name: strings.ToLower(string(b[1:i])), attributes: scratch[:0]}
	for {
		skip(func(c byte) bool { return isSpace(c) || c == '/' })
		if i >= len(b) || b[i] == '>' {
			return t
		}
		a := attribute{start: i}
		i++
		skip(func(c byte) bool { return !isSpace(c) && c != '/' && c != '>' && c != '=' })
		a.name = strings.ToLower(string(b[a.start:i]))
		a.valueStart, a.valueEnd, a.end = i, i, i
		if skip(isSpace); i < len(b) && b[i] == '=' {
			i++
			skip(isSpace)
			if a.quoted = i < len(b) && (b[i] == '"' || b[i] == '\''); a.quoted {
				quote := b[i]
				i++
				a.valueStart = i
				skip(func(c byte) bool { return c != quote })
				a.valueEnd = i
				i = min(i+1, len(b))
			} else {
				a.valueStart = i
				skip(func(c byte) bool { return !isSpace(c) && c != '>' })
				a.valueEnd = i
			}
			a.end = i
		}
		t.attributes = append(t.attributes, a)
	}
}

// value returns an attribute's value with its entities decoded.
func (t tag) value(a attribute) region {
	r := t.slice(a.valueStart, a.valueEnd)
	if !a.quoted {
		r = r.quotedBy(escapeUnquoted)
	}
	return r.quotedBy(escapeAttribute).withoutEntities()
}

func (t tag) find(name string) (attribute, bool) {
	for _, a := range t.attributes {
		if a.name == name {
			return a, true
		}
	}
	return attribute{}, false
}

func (t tag) has(name string) bool {
	_, ok := t.find(name)
	return ok
}

// get returns an attribute's value, trimmed, or "".
func (t tag) get(name string) string {
	a, ok := t.find(name)
	if !ok {
		return ""
	}
	return strings.TrimSpace(string(t.value(a).text))
}

// keyword returns a value that browsers compare without regard to case.
func (t tag) keyword(name string) string { return strings.ToLower(t.get(name)) }
