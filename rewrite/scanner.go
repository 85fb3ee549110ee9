package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A scanner collects the references and edits of one document, across the
// languages that are nested in it.
type scanner struct {
	source Source
	text   text
	rules  []Rule

	found []found
	edits []edit

	baseHref             string
	declaredCharset      string
	title                string
	scripted             bool
	inScriptFile         bool
	importMaps           []string
	bareImports          []string
	plugins              []string
	selectors            []Selector
	forms                []Form
	reaches, transformed bool
	lines                []string
	robots               string
	asksForText          bool
	hasVariableMasks     *bool    // nil until it is asked
	language             Language // of what is being scanned
}

// found is a reference that is not yet resolved, since <base> may come after it.
type found struct {
	Ref
	codebase string
}

func newScanner(t text, source Source) *scanner {
	// growing these lists would take a tenth of the time
	expected := min(bytes.Count(t.decoded, []byte("href")), 4096) + 8
	return &scanner{
		source: source, text: t, rules: slices.Concat(defaultRules(), source.Rules),
		found: make([]found, 0, expected), edits: make([]edit, 0, expected),
	}
}

// ref records that the whole of r is a reference which reads as text.
func (s *scanner) ref(r region, text string, kind Kind) {
	s.wrappedRef(r, text, kind, forRef, "", "")
}

func (s *scanner) wrappedRef(r region, text string, kind Kind, p purpose, before, after string) {
	s.edits = append(s.edits, edit{
		start: r.place(0), end: r.place(len(r.text)), escape: r.escape,
		purpose: p, ref: len(s.found), text: before, after: after,
	})
	s.found = append(s.found, found{Ref: Ref{Text: text, Kind: kind, In: s.language}})
}

// scanning notes that what follows is in a language, until the function that it returns is called.
func (s *scanner) scanning(language Language) (done func()) {
	outer := s.language
	s.language = language
	return func() { s.language = outer }
}

// fixedRef records a reference that has no edit.
func (s *scanner) fixedRef(text string, kind Kind, codebase string) {
	s.found = append(s.found, found{Ref{Text: text, Kind: kind, Fixed: true}, codebase})
}

// replace records that r.text[start:end] may be replaced by text.
func (s *scanner) replace(r region, start, end int, p purpose, text string) {
	s.edits = append(s.edits, edit{start: r.place(start), end: r.place(end), escape: r.escape, purpose: p, text: text})
}

// finish resolves what was found, and drops what is no address of ours.
func (s *scanner) finish() *Document {
	doc := &Document{
		Base: s.source.URL, Title: s.title, Scripted: s.scripted, ImportMaps: s.importMaps,
		BareImports: s.bareImports, Selectors: s.selectors, ReachesWindows: s.reaches, Transformed: s.transformed,
		Lines: s.lines, Robots: s.robots, AsksForText: s.asksForText, Plugins: s.plugins,
		Refs: make([]Ref, 0, len(s.found)), text: s.text,
	}
	if s.baseHref != "" {
		if href, ok := weburl.Resolve(s.source.URL, s.baseHref); ok {
			doc.Base = href
		}
	}
	base := weburl.NewBase(doc.Base, s.text.queryEncoding())
	doc.Forms = s.resolveForms(base.Resolve)
	baseIsSelf := weburl.Key(doc.Base) == weburl.Key(s.source.URL)
	renumbered := make([]int, len(s.found))
	for i, f := range s.found {
		renumbered[i] = -1
		if staysInDocument(f.Ref, baseIsSelf) {
			continue
		}
		from := base
		if f.codebase != "" {
			if folder, ok := base.Resolve(f.codebase); ok {
				from = weburl.NewBase(folder, nil)
			}
		}
		if address, ok := from.Resolve(f.Text); ok {
			f.URL = address
			if f.Picture != "" {
				f.Picture, _ = base.Resolve(f.Picture)
			}
			renumbered[i] = len(doc.Refs)
			doc.Refs = append(doc.Refs, f.Ref)
		}
	}
	doc.edits = s.edits[:0]
	for _, e := range s.edits {
		if e.purpose == forOriginal {
			left := slices.DeleteFunc(
				slices.Clone(renumbered[e.ref:e.ref+e.original.refs]),
				func(n int) bool { return n < 0 },
			)
			if len(left) == 0 {
				continue
			}
			e.ref, e.original.refs = left[0], len(left)
		}
		if e.purpose == forRef || e.purpose == forHeaderRef || e.purpose == forClientMap {
			e.ref = renumbered[e.ref]
			if e.ref < 0 {
				continue
			}
		}
		doc.edits = append(doc.edits, e)
	}
	return doc
}

// staysInDocument reports whether a reference names the document itself wherever that is moved.
func staysInDocument(ref Ref, baseIsSelf bool) bool {
	text := strings.TrimSpace(ref.Text)
	if text == "" || text == "#" {
		return true
	}
	return text[0] == '#' && (ref.Kind != Link || baseIsSelf)
}
