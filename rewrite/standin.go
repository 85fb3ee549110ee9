package rewrite

import (
	"fmt"

	"github.com/tdewolff/parse/v2/js"
)

// StandIn is the global function that scripts call after [Plan.StandIns].
//
// No script can replace a window's location. So a value passes through this function wherever a location is
// obtained by name, and again wherever one of its parts is read by name. Only code that computes both names escapes.
//
//	f(location)                f(__sk(location))
//	top.nav.location           __sk(top.nav).location
//	w?.["location"]            __sk(w)?.["location"]
//	const {location: l} = w    const {location: l} = __sk(w)
//	w.postMessage(m, o)        __sk(w).postMessage(m, o)
//	l.pathname                 __sk(l,1).pathname
//	window[name]               __sk(window[name],1)
//	location = x               __sk.assign(location,function(v){location=v}).to = x
//	eval(text)                 eval(__sk.code(text))
//	import(x), import.meta     __sk.import(BASE,x), __sk.meta(BASE)
//
// The function must return anything but a window, a document, a location or eval as it is, and with a second argument
// also a window or a document. A variable or property that merely has the same name then behaves as before, and no
// knowledge of scopes is needed. Inserted text also gets a comment such as /*sk1*/ with its length, so that it can be
// taken out again.
const StandIn = "__sk"

const (
	ownedNames  = " location postMessage eval "
	partNames   = " href origin protocol host hostname port pathname search "
	globalNames = " window self globalThis document top parent "

	asOwner = ")"
	asValue = ",1)"
)

func marked(text string) string { return fmt.Sprintf("/*sk%d*/%s", len(text), text) }

// standIns records the edits of one script.
type standIns struct {
	scanner *scanner
	program
	wrapped map[wrapping]bool
}

type wrapping struct {
	first, last int
	closing     string
}

// visit records the edits for token i.
func (s standIns) visit(i int) {
	isString := s.kind(i) == js.StringToken
	isLocation := s.is(i, "location") || isString && s.isOneOf(i, ` "location" 'location' `)
	switch afterPattern := s.partner(s.within(i)) + 1; {
	case !isLocation && !js.IsIdentifierName(s.kind(i)):
	case s.isMember(i):
		if s.isOneOf(i, ownedNames) {
			s.wrapOwner(i-1, asOwner)
		} else if s.isOneOf(i, partNames) && !s.isOneOf(i-2, " location this ") {
			s.wrapOwner(i-1, asValue)
		}
	case s.is(afterPattern, "=") && s.is(s.within(i), "{") && s.isOneOf(i-1, " { , "):
		if isLocation {
			s.wrap(afterPattern+1, s.endOfExpression(afterPattern+1), "(", asOwner)
		} else if s.isOneOf(i, partNames) {
			s.wrap(afterPattern+1, s.endOfExpression(afterPattern+1), "(", asValue)
		}
	case !isString:
		s.visitName(i)
	case !s.is(i-1, "[") || !s.is(i+1, "]"):
	case s.is(i-2, "?."):
		s.wrapOwner(i-2, asOwner)
	case s.endsValue(i - 2):
		s.wrapOwner(i-1, asOwner)
	}
}

// visitName is visit for a name that is no member.
func (s standIns) visitName(i int) {
	closer := s.partner(i + 1)
	isCall := s.is(i+1, "(") && closer > i && !s.is(closer+1, "{")
	switch {
	case s.is(i, "import") && isCall:
		s.insert(s.start(i), StandIn+".")
		s.insert(s.end(i+1), marked(s.base()+","))
	case s.is(i, "import") && s.is(i+2, "meta"):
		s.scanner.replace(s.region, s.start(i), s.end(i+2), forStandIns, StandIn+".meta("+s.base()+")")
	case s.is(i, "eval") && isCall:
		s.wrap(i+2, closer-1, ".code(", ")")
	case s.isOneOf(i, " location eval ") && s.isRead(i, i):
		s.wrap(i, i, "(", asOwner)
	case s.is(i, "location") && s.isAssigned(i):
		s.wrap(i, i, ".assign(", ",function(v){location=v}).to")
	case s.is(i+1, "[") && s.isOneOf(i, globalNames) && closer > i && s.isRead(i, closer):
		if isPlainKey := closer == i+3 && !js.IsIdentifierName(s.kind(i+2)); !isPlainKey {
			s.wrap(i, closer, "(", asValue)
		}
	}
}

// base returns the script for the address that imports are relative to. It is the empty string for the page's.
func (s standIns) base() string {
	if s.scanner.inScriptFile {
		return `"` + escapeScript(s.scanner.source.URL) + `"`
	}
	return `""`
}

// wrapOwner wraps the object before a dot or a bracket. A chain that may end early must go on doing so.
func (s standIns) wrapOwner(access int, closing string) {
	first, isOptional, ok := s.chainOf(access - 1)
	if isOptional && s.is(access, ".") {
		closing += "?"
	} else if isOptional && s.is(access, "[") {
		closing += "?."
	}
	if ok {
		s.wrap(first, access-1, "(", closing)
	}
}

func (s standIns) wrap(first, last int, opening, closing string) {
	if last < first || s.wrapped[wrapping{first, last, closing}] {
		return
	}
	s.wrapped[wrapping{first, last, closing}] = true
	opening = StandIn + opening
	if js.IsIdentifierName(s.kind(first-1)) && s.end(first-1) == s.start(first) {
		opening = " " + opening // return(a).location
	}
	s.insert(s.start(first), opening)
	s.insert(s.end(last), marked(closing))
}

func (s standIns) insert(at int, text string) { s.scanner.replace(s.region, at, at, forStandIns, text) }

// reachesWindow reports whether the name at token i leads into another window for more than its location or
// postMessage, which the browser allows between any two.
func (p program) reachesWindow(i int) bool {
	isAllowed := p.isOneOf(i+2, " location postMessage ") && p.isOneOf(i+1, " . ?. ")
	isOwn := !p.isMember(i) || p.isOneOf(i-2, " window self this ")
	switch {
	case p.isOneOf(i, " parent top opener frames ") && isOwn:
		return !isAllowed &&
			(p.isOneOf(i+1, " . ?. [ ") || p.is(i-1, "=") || p.is(i-3, "=") && p.isMember(i) || p.is(i-2, "with"))
	case p.is(i, "parent"): // a course climbs to its API: while (!w.API && w.parent != w) w = w.parent
		return p.isOneOf(i+1, " != !== == === ") && p.is(i+2, string(p.word(i-2)))
	case p.isOneOf(i, " contentWindow contentDocument frameElement "):
		return !isAllowed
	case p.is(i, "open"): // whose result is kept
		return isOwn && p.is(i+1, "(") && (p.is(i-1, "=") || p.is(i-3, "="))
	}
	return p.is(i, "document") && !isOwn
}
