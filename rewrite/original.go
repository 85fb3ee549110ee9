package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// originalPrefix begins the name of the attribute that keeps another's original value: href="a.html" sk-href="/a". See
// [Plan.Keep].
const originalPrefix = "sk-"

// An original is an attribute as the source has it.
type original struct {
	name, value string
	// refs is how many references lie in it, from that of its edit on.
	refs int
	// around is the markup to write, with %s for the attribute that keeps it.
	around string
	// isKept says that the source has that attribute already.
	isKept bool
}

func originalName(attribute string) string {
	return originalPrefix + strings.ReplaceAll(attribute, ":", "-")
}

// markup returns it in ASCII, which suits a page of any charset.
func (o *original) markup() string {
	var value strings.Builder
	for _, r := range escapeAttribute(o.value) {
		if r < ' ' || r > '~' {
			fmt.Fprintf(&value, "&#%d;", r)
		} else {
			value.WriteRune(r)
		}
	}
	return fmt.Sprintf(o.around, originalName(o.name)+`="`+value.String()+`"`)
}

// keeping runs scan, and offers to keep the attribute's value if a reference that it finds is changed.
func (m *markup) keeping(t *tag, a attribute, scan func(value region)) {
	first, value := len(m.found), t.value(a)
	scan(value)
	if len(m.found) > first && m.found[first].In != InScript {
		m.replace(t.region, a.end, a.end, forOriginal, "")
		e := &m.edits[len(m.edits)-1]
		e.ref, e.original = first, &original{a.name, string(value.text), len(m.found) - first, " %s", false}
		e.original.isKept = len(t.attributes) > 1 && t.has(originalName(a.name))
	}
}

// keepLast offers to keep an attribute that the last edit removes or changes.
func (m *markup) keepLast(t *tag, a attribute, around string) {
	m.edits[len(m.edits)-1].original = &original{name: a.name, value: string(t.value(a).text), around: around}
}

// A Selector is a style sheet's test of an attribute that holds an address, such as [href^="/shop"].
type Selector struct{ Attribute, operator, value string }

var addressTest = regexp.MustCompile(
	`(?i)^\[\s*(href|src|srcset|action|poster|data|background)\s*([~|^$*]?=)\s*(?:"([ -~]*?)"|'([ ` +
		`-~]*?)'|([!-Z\\^-~]*))[\si]*\]`,
)

// selector scans what may be such a test, at the start of r. With [Plan.Keep] it is to look at the original where there
// is one.
func (s *scanner) selector(r region) {
	found := addressTest.FindStringSubmatch(string(r.text[:min(len(r.text), 300)]))
	if found == nil {
		return
	}
	name := strings.ToLower(found[1])
	s.selectors = append(
		s.selectors,
		Selector{name, found[2], found[3] + found[4] + strings.ReplaceAll(found[5], `\`, "")},
	)
	s.replace(r, 0, 0, forSelectors, ":is(["+originalPrefix+strings.TrimSpace(found[0][1:])+",")
	s.replace(r, len(found[0]), len(found[0]), forSelectors, ":not(:where(["+originalPrefix+name+"])))")
}

// Matches reports whether an attribute's value passes the test, in any letter case.
func (s Selector) Matches(value string) bool {
	value, want := strings.ToLower(value), strings.ToLower(s.value)
	switch s.operator {
	case "^=", "|=":
		return strings.HasPrefix(value, want)
	case "$=":
		return strings.HasSuffix(value, want)
	case "*=":
		return strings.Contains(value, want)
	case "~=":
		return slices.Contains(strings.Fields(value), want)
	}
	return value == want
}
