package rewrite

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// markup is the state of one pass over an HTML or XML document.
type markup struct {
	*scanner
	region
	isXML, isXSLT bool

	foreign    int     // open <svg> and <math> elements
	raw        tag     // the open element whose content is not markup
	rawStart   int     // where it began
	anchor     int     // index of the open link's reference, or -1
	headAt     int     // where Plan.Head goes, or -1
	tailAt     int     // where Plan.Tail goes
	prolog     region  // the XML declaration
	inOwnForm  bool    // in a form that is sent to the page itself
	inForm     bool    // in any that is sent
	menu       string  // the name of the open <select>
	option     *string // the value of an <option> that is to be its text
	inButton   bool    // in one that sends a form, before its text
	inTextArea bool
	sawBase    bool
}

const maxLabel = 60

func (s *scanner) html(r region) { s.scanMarkup(r, false) }
func (s *scanner) xml(r region)  { s.scanMarkup(r, true) }

func (s *scanner) scanMarkup(r region, isXML bool) {
	m := markup{scanner: s, region: r, isXML: isXML, anchor: -1, headAt: -1, tailAt: len(r.text)}
	scriptedBefore := s.scripted
	s.scripted = false
	z := newTokenizer(r, len(r.text)-len(bytes.TrimPrefix(r.text, []byte(utf8Mark))))
	for kind := html.TextToken; kind != html.ErrorToken; {
		z.allowData = isXML || m.foreign > 0
		kind = z.next()
		switch kind {
		case html.StartTagToken:
			if !m.startTag(&z.tag, z.start, z.end) {
				z.notRawText()
			}
		case html.EndTagToken:
			m.endTag(z.tag.name, z.start, z.end)
		case html.TextToken:
			m.content(z.start, z.end)
		case html.CommentToken:
			m.directive(r.slice(z.start, z.end))
		}
	}
	if m.raw.name == "script" {
		m.replace(r, m.rawStart, len(r.text), forNoScripts, "")
	}
	if m.headAt < 0 {
		m.headAt = len(r.text)
	}
	if r.depth == 0 {
		m.declareHeaders()
		m.replace(r, m.tailAt, m.tailAt, forTail, "")
	}
	if r.depth == 0 || s.scripted {
		m.replace(r, m.headAt, m.headAt, forHead, "")
	}
	s.scripted = s.scripted || scriptedBefore
}

// startTag reports whether the tokenizer may treat the element's content as raw text.
func (m *markup) startTag(t *tag, start, end int) bool {
	m.noteHead(t.name, start, end)
	empty := t.selfClosing && (m.isXML || m.foreign > 0 || t.name == "svg" || t.name == "math")
	m.element(t)
	m.inTextArea = t.name == "textarea"
	m.asksForText = m.asksForText || m.inTextArea || t.name == "input" && t.keyword("type") == "password"
	switch t.name {
	case "svg", "math":
		if !empty {
			m.foreign++
		}
	case "script", "style", "title":
		if !empty {
			m.raw, m.rawStart = *t, start
			t.attributes = nil // they are kept
		} else if t.name == "script" {
			m.replace(m.region, start, end, forNoScripts, "")
		}
		return !empty
	case "noscript", "noframes", "noembed": // markup to a reader without scripts, frames or plug-ins
		return false
	}
	return !empty && !m.isXML
}

// noteHead finds the first place where an element may be added without changing the page's mode.
func (m *markup) noteHead(name string, start, end int) {
	switch {
	case m.headAt >= 0 || name == "html":
	case name == "head" && !bytes.HasSuffix(m.region.text[:end], []byte("/>")), m.isXML && name == "svg":
		m.headAt = end
	default:
		m.headAt = start
	}
}

func (m *markup) endTag(name string, start, end int) {
	switch name {
	case "svg", "math":
		m.foreign = max(0, m.foreign-1)
		if m.isXML && m.foreign == 0 {
			m.tailAt = start
		}
	case "a":
		m.anchor = -1
	case "button":
		m.inButton = false
	case "form":
		m.inForm = false
	case "body":
		m.tailAt = start
	}
	if name == "script" && m.raw.name == "script" {
		m.replace(m.region, m.rawStart, end, forNoScripts, "")
	}
	m.raw.name, m.inTextArea = "", false
}

func (m *markup) content(start, end int) {
	if m.option != nil {
		m.optionText(m.slice(start, end).text)
	}
	if m.inButton {
		m.buttonText(m.slice(start, end).text)
	}
	if m.source.WantsLines && m.raw.name != "script" && m.raw.name != "style" && !m.inTextArea {
		if line := bytes.TrimSpace(m.region.text[start:end]); len(line) > 0 {
			m.lines = append(m.lines, foldSpace(string(line)))
		}
	}
	if m.raw.name == "" && m.headAt >= 0 && m.anchor < 0 {
		return
	}
	r := m.slice(start, end)
	if m.raw.name != "" && (m.isXML || m.foreign > 0) && !bytes.Contains(r.text, []byte("<![CDATA[")) {
		r = r.quotedBy(escapeAttribute).withoutEntities()
	}
	switch m.raw.name {
	case "script":
		m.scriptBlock(&m.raw, r)
	case "style":
		m.css(r)
	case "title":
		if m.title == "" && (m.foreign == 0 || m.isXML) {
			m.title = foldSpace(string(m.slice(start, end).text))
		}
	default:
		if m.headAt < 0 && !m.isXML && len(bytes.TrimSpace(r.text)) > 0 {
			m.headAt = start
		}
		if m.anchor >= 0 && m.found[m.anchor].Label == "" {
			m.found[m.anchor].Label = foldSpace(
				string(bytes.TrimSpace(r.text)[:min(maxLabel, len(bytes.TrimSpace(r.text)))]),
			)
		}
	}
}

func (m *markup) scriptBlock(t *tag, r region) {
	switch scriptType(t) {
	case mediatype.Script, "module":
		m.script(r)
	case "importmap":
		m.importMaps = append(m.importMaps, string(r.text))
		m.guessStrings(r)
	}
}

// scriptType returns mediatype.Script for a classic script, and otherwise its type attribute.
func scriptType(t *tag) string {
	name, _ := mediatype.Parse(t.get("type"))
	if name == "" || strings.HasPrefix(name, "text/javascript") {
		return mediatype.Script
	}
	return name
}

// directive reads <?xml ...?> and <?xml-stylesheet ...?>, which the tokenizer takes for comments.
func (m *markup) directive(r region) {
	if !m.isXML || !bytes.HasPrefix(r.text, []byte("<?xml")) {
		return
	}
	var t tag
	t.parse(r)
	switch t.name {
	case "?xml":
		m.prolog, m.declaredCharset = r, t.get("encoding")
	case "?xml-stylesheet":
		if a, ok := t.find("href"); ok {
			m.address(t.value(a), Resource)
			m.transformed = m.transformed || strings.Contains(t.keyword("type"), "xsl") ||
				strings.HasSuffix(t.keyword("type"), "/xml")
		}
	}
}

// declareHeaders adds the edits that say in the document what its headers said.
func (m *markup) declareHeaders() {
	text := m.scanner.text
	switch meta := `<meta charset="` + text.name + `">`; {
	case text.isWide():
	case m.isXML && text.fromHeader:
		if text.needsHeader(m.declaredCharset, "utf-8") {
			m.replace(m.region, 0, len(m.prolog.text), forDetach, `<?xml version="1.0" encoding="`+text.name+`"?>`)
		}
	case m.isXML:
	case text.fromHeader && text.needsHeader(m.declaredCharset, ""):
		m.replace(m.region, m.headAt, m.headAt, forDetach, meta)
	case m.declaredCharset != "":
		m.replace(m.region, m.headAt, m.headAt, forCharset, meta)
	}
	if match := refreshSyntax.FindStringSubmatch(m.source.Refresh); match != nil {
		m.wrappedRef(m.slice(m.headAt, m.headAt), match[2]+match[3]+match[4], Link, forHeaderRef,
			`<meta http-equiv="refresh" content="`+match[1]+`; url=`, `"/>`)
	}
}

// foldSpace decodes a text, and leaves one space wherever it has blanks or controls between words.
func foldSpace(s string) string {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "")
	}
	s = html.UnescapeString(s)
	folded, inGap := make([]byte, 0, 512), false
	for _, r := range s {
		if r <= ' ' || r > '~' && (unicode.IsSpace(r) || unicode.IsControl(r)) {
			inGap = len(folded) > 0
			continue
		}
		if inGap {
			folded = append(folded, ' ')
		}
		folded, inGap = utf8.AppendRune(folded, r), false
	}
	if string(folded) == s {
		return s
	}
	return string(folded)
}
