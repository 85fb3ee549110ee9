package rewrite

import "github.com/tdewolff/parse/v2/js"

// StandIn is the global function that scripts call after [Plan.StandIns].
//
// A page cannot replace its own location, so each use becomes a call:
//
//	location.href       __sk(location).href
//	top.nav.location    __sk(top.nav).location
//	w.postMessage(m, o) __sk(w).postMessage(m, o)
//	location = x        __sk.assign(location,function(v){location=v}).to = x
//
// The function must return anything but a window, a document or a location as it
// is. A variable or property that merely has the same name then behaves as
// before, and no knowledge of scopes is needed.
const StandIn = "__sk"

// maxChain bounds the walk back over a member expression, in steps.
const maxChain = 64

// standIn records the edits for the identifier at token i.
func (s *scanner) standIn(p program, i int) {
	isLocation := p.is(i, "location")
	switch {
	case p.kind(i-1) == js.DotToken && (isLocation || p.is(i, "postMessage")):
		if first, ok := p.chainStart(i - 2); ok {
			s.wrap(p, first, i-2)
		}
	case !isLocation || p.isMember(i):
	case p.isRead(i):
		s.wrap(p, i, i)
	case p.kind(i+1) == js.EqToken && p.startsStatement(i):
		s.replace(p.region, int(p.tokens[i].start), int(p.tokens[i].end), forStandIns,
			StandIn+".assign(location,function(v){location=v}).to")
	}
}

func (s *scanner) wrap(p program, first, last int) {
	start, end := int(p.tokens[first].start), int(p.tokens[last].end)
	opening := StandIn + "("
	if first > 0 && int(p.tokens[first-1].end) == start && js.IsIdentifierName(p.kind(first-1)) {
		opening = " " + opening // return(a).location
	}
	s.replace(p.region, start, start, forStandIns, opening)
	s.replace(p.region, end, end, forStandIns, ")")
}

// chainStart returns the first token of the member expression that ends at token i.
// It reports false where wrapping the expression in a call could change its meaning.
func (p program) chainStart(i int) (int, bool) {
	for range maxChain {
		switch kind := p.kind(i); {
		case kind == js.CloseParenToken || kind == js.CloseBracketToken:
			if i = int(p.tokens[i].partner); i < 0 {
				return 0, false
			}
			if p.endsValue(i - 1) {
				i--
				continue
			}
			switch p.kind(i - 1) {
			case js.CloseBraceToken, js.OptChainToken, js.ImportToken:
				return 0, false
			}
		case p.kind(i-1) == js.DotToken:
			i -= 2
			continue
		case p.kind(i-1) == js.OptChainToken, kind != js.ThisToken && !js.IsIdentifier(kind):
			return 0, false
		}
		return i, p.kind(i-1) != js.NewToken
	}
	return 0, false
}

// isRead reports whether the bare name at token i is certainly a value, and not a binding, a key or a target.
func (p program) isRead(i int) bool {
	// Both sides of `top.location != location` must be stand-ins, or the page would take itself for a frame.
	if p.compares(i+1) || p.compares(i-1) {
		return true
	}
	switch p.kind(i + 1) {
	case js.DotToken, js.OptChainToken, js.OpenBracketToken, js.AddToken:
		return p.kind(i-1) != js.NewToken
	case js.SemicolonToken, js.CommaToken, js.CloseParenToken, js.CloseBraceToken, js.ErrorToken:
	default:
		return false
	}
	switch p.kind(i - 1) {
	case js.EqToken, js.AddToken, js.AddEqToken, js.OrToken, js.NullishToken, js.ReturnToken:
		return true
	case js.OpenParenToken, js.CommaToken:
		open := int(p.tokens[i].within)
		if p.kind(open) != js.OpenParenToken || p.tokens[open].partner < 0 || !p.endsValue(open-1) {
			return false
		}
		after := p.kind(int(p.tokens[open].partner) + 1)
		return after != js.OpenBraceToken && after != js.ArrowToken // not a parameter list
	}
	return false
}

// startsStatement reports whether token i begins a statement, and not a class field or a pattern.
func (p program) startsStatement(i int) bool {
	switch p.kind(i - 1) {
	case js.ElseToken, js.ArrowToken:
		return true
	case js.ErrorToken, js.SemicolonToken, js.OpenBraceToken, js.CloseBraceToken, js.CloseParenToken:
	default:
		return false
	}
	open := int(p.tokens[i].within)
	if open < 0 {
		return true
	}
	switch p.kind(open - 1) {
	case js.CloseParenToken:
		return p.kind(open) == js.OpenBraceToken && p.kind(int(p.tokens[open-1].partner)-2) != js.ExtendsToken
	case js.ElseToken, js.ArrowToken, js.TryToken, js.DoToken, js.FinallyToken:
		return p.kind(open) == js.OpenBraceToken
	}
	return false
}

func (p program) compares(i int) bool {
	kind := p.kind(i)
	return kind == js.EqEqToken || kind == js.EqEqEqToken || kind == js.NotEqToken || kind == js.NotEqEqToken
}
