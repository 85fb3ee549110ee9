// Package rewrite finds the references in HTML, XHTML, SVG, CSS and scripts,
// and splices new ones in.
//
// [Parse] records where each reference lies in the source. [Document.Rewrite]
// replaces only those bytes, so broken markup, odd quoting and the character
// encoding all survive. With nothing to change, the output is the input.
// The package touches neither network nor disk.
package rewrite

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// Source describes a document to parse.
type Source struct {
	// URL is the document's absolute address.
	URL string
	// ContentType is the value of its Content-Type header, with any charset.
	ContentType string
	// Refresh is the value of its Refresh header, if it had one.
	Refresh string
	// Rules name functions whose arguments are addresses, besides the usual ones, such as fetch.
	Rules []Rule
	// WantsLines asks for [Document.Lines].
	WantsLines bool
}

// Document is a parsed document. It is safe for concurrent use.
type Document struct {
	// Refs are the references that resolve to an http, https or ftp address, in the order of the source.
	Refs []Ref
	// Base is the address that they were resolved against.
	Base string
	// Title is the page's title, with white space folded.
	Title string
	// Scripted reports whether the document has scripts, handlers or javascript: links.
	Scripted bool
	// ImportMaps holds the text of each <script type="importmap">.
	ImportMaps []string
	// BareImports are the specifiers of its static imports that only an import map can resolve.
	BareImports []string
	// Selectors are its style rules' tests of attributes that hold addresses.
	Selectors []Selector
	// Forms are those that are sent to a web address.
	Forms []Form
	// ReachesWindows reports whether a script in it may use the variables or the document of a frame, a popup or its
	// parent.
	ReachesWindows bool
	// Transformed reports whether it is XML that names an XSLT style sheet.
	Transformed bool
	// Lines are the pieces of text between its tags, with white space folded, but for what a text area holds.
	Lines []string
	// Robots is the content of its <meta name="robots">.
	Robots string
	// AsksForText reports whether it has a text area or a password field.
	AsksForText bool
	// Plugins are those that its elements need: [Flash], [Media], or the name of one that is gone, such as "Java".
	Plugins []string

	text  text
	edits []edit
}

// Plan says how to rewrite a document. The zero Plan changes nothing.
type Plan struct {
	// Map returns the text that replaces a reference, or ref.Text to leave it.
	// The result must be ASCII; it is quoted as its place demands.
	Map func(ref Ref) string
	// Detach frees the document from its server. It removes <base href>, integrity,
	// crossorigin and any content security policy, and declares the charset and
	// refresh that only the headers gave. Map must then return no text that relies on the base.
	Detach bool
	// NoScripts removes scripts, event handlers and javascript: links.
	NoScripts bool
	// StandIns makes scripts pass windows, documents and locations through the global
	// function named by [StandIn], which the page must then define. It also hands
	// import(), import.meta.url and import maps over to that function's members.
	StandIns bool
	// Keep reports whether an attribute that is changed or removed is to keep its original value in another beside it,
	// whose name begins with "sk-". Unless Keep is nil, each [Selector] is made to test that one where it exists.
	Keep func(attribute, original, now string) bool
	// IsRewritten says that the document has been through a Keep already. Its selectors and originals then stay.
	IsRewritten bool
	// ClientMap returns the name of the <map> that a [ServerMap]'s picture is to use instead, or "" to leave it.
	ClientMap func(ref Ref) string
	// Head returns ASCII markup to put before everything else in the page. It is
	// called after Map has seen every reference, and so is Tail.
	Head func() string
	// Tail returns ASCII markup to put at the end of the body.
	Tail func() string
}

// An edit is a change that a Plan may ask for.
type edit struct {
	start, end int
	purpose    purpose
	text       string              // the new text; for a reference, what comes before it
	after      string              // what comes after a reference
	ref        int                 // index into Refs
	escape     func(string) string // quotes new text for its place
	original   *original           // the attribute that Plan.Keep is asked about, if any
}

type purpose int

const (
	forRef purpose = iota
	forHeaderRef
	forClientMap
	forDetach
	forNoScripts
	forStandIns
	forOriginal
	forSelectors
	forCharset
	forHead
	forTail
)

// Parses reports whether [Parse] can find references in a content type.
func Parses(contentType string) bool {
	mediaType, _ := mediatype.Parse(contentType)
	return scannerFor(mediaType) != nil
}

func scannerFor(mediaType string) func(*scanner, region) {
	switch mediaType {
	case mediatype.HTML:
		return (*scanner).html
	case mediatype.XHTML, mediatype.SVG, mediatype.XML:
		return (*scanner).xml
	case mediatype.CSS:
		return (*scanner).sheet
	case mediatype.Script:
		return (*scanner).scriptFile
	case mediatype.Manifest:
		return (*scanner).manifest
	}
	return nil
}

// Parse scans a document. It takes any bytes, as a browser does; a type that it
// does not know has no references. The Document keeps body, which must not change.
func Parse(body []byte, source Source) *Document {
	mediaType, headerCharset := mediatype.Parse(source.ContentType)
	scan := scannerFor(mediaType)
	if scan == nil {
		return &Document{Base: source.URL, text: text{source: body}}
	}
	run := func(t text) *scanner {
		s := newScanner(t, source)
		scan(s, wholeOf(t))
		return s
	}
	s := run(decode(body, mediaType, headerCharset, ""))
	// Like a browser, start again when the document names another encoding than the one assumed.
	if s.text.isOverruledBy(s.declaredCharset) {
		s = run(decode(body, mediaType, headerCharset, s.declaredCharset))
	}
	doc := s.finish()
	slices.SortStableFunc(doc.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	doc.text.moveToSource(doc.edits)
	doc.text.decoded = nil
	return doc
}

// Charset returns the name of the encoding that the document was read in.
func (d *Document) Charset() string { return d.text.name }

// Rewrite returns the document with the plan's changes made.
func (d *Document) Rewrite(plan Plan) []byte {
	mapped := make([]string, len(d.Refs))
	for i, ref := range d.Refs {
		mapped[i] = ref.Text
		if plan.Map != nil && !ref.Fixed {
			mapped[i] = plan.Map(ref)
		}
	}
	var out bytes.Buffer
	out.Grow(len(d.text.source) + len(d.text.source)/16)
	done := 0
	for _, e := range d.edits {
		if e.start < done { // inside something that was removed
			continue
		}
		if replacement, wanted := d.replacement(e, plan, mapped); wanted {
			out.Write(d.text.source[done:e.start])
			out.WriteString(d.text.encode(e.escape(replacement)))
			done = e.end
		}
	}
	out.Write(d.text.source[done:])
	if plan.Detach && d.text.needsMark {
		return d.text.markedUTF8(out.Bytes())
	}
	return out.Bytes()
}

func (d *Document) replacement(e edit, plan Plan, mapped []string) (text string, wanted bool) {
	switch e.purpose {
	case forRef:
		return e.text + mapped[e.ref] + e.after, mapped[e.ref] != d.Refs[e.ref].Text
	case forHeaderRef:
		return e.text + escapeAttribute(mapped[e.ref]) + e.after, plan.Detach
	case forClientMap:
		if plan.ClientMap != nil {
			name := plan.ClientMap(d.Refs[e.ref])
			return `usemap="#` + escapeAttribute(name) + `"`, name != ""
		}
	case forOriginal:
		if plan.IsRewritten && e.original.isKept {
			break
		}
		for i := e.ref; i < e.ref+e.original.refs; i++ {
			if mapped[i] != d.Refs[i].Text && plan.Keep != nil &&
				plan.Keep(e.original.name, d.Refs[i].Text, mapped[i]) {
				return e.original.markup(), true
			}
		}
	case forSelectors:
		return e.text, plan.Keep != nil && !plan.IsRewritten
	case forDetach:
		return e.keepingOriginal(plan), plan.Detach
	case forNoScripts:
		return e.text, plan.NoScripts
	case forStandIns:
		return e.keepingOriginal(plan), plan.StandIns
	case forCharset: // new markup could push the page's own declaration out of the first kilobyte
		return e.text, plan.Head != nil
	case forHead:
		if plan.Head != nil {
			return plan.Head(), true
		}
	case forTail:
		if plan.Tail != nil {
			return plan.Tail(), true
		}
	}
	return "", false
}

func (e edit) keepingOriginal(plan Plan) string {
	if e.original != nil && plan.Keep != nil && plan.Keep(e.original.name, e.original.value, "") {
		return e.original.markup()
	}
	return e.text
}
