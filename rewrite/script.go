package rewrite

import (
	"regexp"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	pageIndependent = regexp.MustCompile(`^(/|https?://)`)
	urlSpecifier    = regexp.MustCompile(`^(\.{0,2}/|https?://)`)
)

func (s *scanner) scriptFile(r region) {
	s.inScriptFile = true
	s.script(r)
}

// script scans a block, a handler, a javascript: link or a file.
func (s *scanner) script(r region) {
	s.scripted = true
	defer s.scanning(InScript)()
	p := lex(r)
	editor := standIns{s, p, map[wrapping]bool{}}
	claimed := map[int]bool{} // strings that are certain to be addresses
	confirmedUntil := 0
	for i, t := range p.tokens {
		editor.visit(i)
		before := len(s.found)
		switch {
		case t.kind == js.StringToken && p.isOneOf(i-1, " import from ") && !p.isMember(i-1):
			s.specifier(p, i)
		case t.kind == js.ImportToken && !p.isMember(i) && p.is(i+1, "("):
			if value, ok := p.literal(i + 2); ok && p.isWholeArgument(i+2) && urlSpecifier.Match(value.text) {
				claimed[i+2] = true
				s.fixedRef(string(value.text), Import, "")
			}
		case t.kind == js.IdentifierToken:
			s.reaches = s.reaches || p.reachesWindow(i)
			if p.kind(i+1) == js.OpenParenToken {
				s.call(p, i, claimed)
				if i >= confirmedUntil && p.is(i, "confirm") {
					confirmedUntil = p.endOfBlock(i)
				}
			}
		case !claimed[i]:
			if value, ok := p.literal(i); ok {
				s.guessInString(string(value.text))
			}
		}
		if i < confirmedUntil {
			s.markConfirmed(before)
		}
	}
}

// call applies the rules to the call whose function name is token i.
func (s *scanner) call(p program, i int, claimed map[int]bool) {
	for _, rule := range s.rules {
		if !p.is(i, rule.Name) {
			continue
		}
		position := 1
		for k := i + 2; k < int(p.tokens[i+1].partner); k++ {
			if partner := int(p.tokens[k].partner); partner > k {
				k = partner
			} else if p.kind(k) == js.CommaToken {
				position++
			} else if value, ok := p.literal(k); ok && p.isWholeArgument(k) && !claimed[k] &&
				(rule.Arg == 0 || rule.Arg == position) {
				claimed[k] = s.argument(value, rule)
			}
		}
	}
}

func (p program) isWholeArgument(i int) bool {
	before, after := p.kind(i-1), p.kind(i+1)
	return (before == js.OpenParenToken || before == js.CommaToken) &&
		(after == js.CloseParenToken || after == js.CommaToken)
}

// argument records a rule's address, and reports whether it could.
func (s *scanner) argument(value region, rule Rule) bool {
	text := string(value.text)
	kind := Link
	if !rule.Fetch {
		kind = Mention
	} else if rule.Name == "preloadImages" ||
		mediatype.IsDisplayed(mediatype.ByExtension(weburl.Split("x://x/"+text).Ext())) {
		kind = Resource
	}
	if !s.inScriptFile {
		s.address(value, kind)
		return true
	}
	// A file's strings are relative to whichever page runs it, so no new text is right for all.
	if pageIndependent.MatchString(text) {
		s.fixedRef(text, kind, "")
		return true
	}
	return !rule.Fetch
}

// specifier records the module named by token i. A bare name is left to the import map.
func (s *scanner) specifier(p program, i int) {
	if value, _ := p.literal(i); urlSpecifier.Match(value.text) {
		s.address(value, Import)
	} else {
		s.bareImports = append(s.bareImports, string(value.text))
	}
}

// manifest finds the icons and screenshots of a web app manifest.
func (s *scanner) manifest(r region) {
	p := lex(r)
	for i := range p.tokens {
		if value, ok := p.literal(i + 2); ok && p.is(i, `"src"`) && !strings.ContainsAny(string(value.text), `"'<`) {
			s.address(value, Resource)
		}
	}
}
