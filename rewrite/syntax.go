package rewrite

// This file tells what a token is used as, by the tokens around it. Where that is not certain, it says no.
// internal/replay/runtime/syntax.js is the same, for code that is made while a page runs.

// Sets of tokens, for [program.isOneOf].
const (
	opensItem = " ( [ { , : ... "
	changes   = " = += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??= ++ -- "
	declares  = " var let const function class import as get set static async using break continue "
	compares  = " == === != !== + && || ?? ? instanceof "
)

// maxWalk bounds each walk over tokens, so that time grows no faster than the script.
const maxWalk = 64

// chainOf returns the first token of the member expression that ends at token i, such as top.frames[1], and whether it
// has a ?. in it. It reports false where wrapping the expression in a call could change its meaning.
func (p program) chainOf(i int) (first int, isOptional, ok bool) {
	for range maxWalk {
		isGroup := p.isOneOf(i, " ) ] ")
		if isGroup {
			i = p.partner(i)
		}
		switch {
		case i < 0:
			return 0, false, false
		case p.isMember(i):
			isOptional = isOptional || p.is(i-1, "?.")
			i -= 2
		case isGroup && p.endsValue(i-1):
			i--
		case isGroup:
			return i, isOptional, !p.isOneOf(i-1, " } import new ")
		default:
			return i, isOptional, p.isName(i) && !p.is(i, "super") && !p.is(i-1, "new")
		}
	}
	return 0, false, false
}

// binds reports whether a bracket holds parameters, as in (a, b) => c, or a pattern, as in [a, {b}] = c.
func (p program) binds(open int) bool {
	for steps := 0; open >= 0 && steps < maxWalk; open, steps = p.within(open), steps+1 {
		switch after := p.partner(open) + 1; {
		case p.is(open, "("):
			return p.is(after, "=>") || p.is(after, "{") && !p.isOneOf(open-1, " if while with switch ")
		case p.is(open, "[") && p.endsValue(open-1):
			return false
		case p.isOneOf(after, " = of in "):
			return true
		case !p.isOneOf(open-1, opensItem):
			return false
		}
	}
	return open >= 0
}

func (p program) isClassBody(open int) bool {
	for i := open - 1; i >= 0 && i > open-maxWalk && !p.isOneOf(i, " ; { } = , ( "); i-- {
		if p.is(i, "class") {
			return true
		} else if p.is(i, ")") {
			i = p.partner(i)
		}
	}
	return false
}

// isRead reports whether some tokens are certainly a value, and not a binding, a key or a target.
func (p program) isRead(first, last int) bool {
	switch before, after, open := first-1, last+1, p.within(first); {
	case p.is(before, "new"):
		return false
	case p.isOneOf(after, " . ?. [ "):
		return !p.isOneOf(before, declares)
	case p.isOneOf(after, changes), p.isOneOf(after, " => ( { of in as from "), p.begins(after, '`'):
		return false
	case p.isOneOf(before, declares), p.isOneOf(before, " ++ -- delete typeof "):
		return false
	case p.isOneOf(after, compares):
		return true
	case !p.isOneOf(before, opensItem): // after an operator, unless it begins a statement
		return first > 0 && !p.isOneOf(before, " ; } ) else do ") && !p.endsValue(before)
	case p.is(after, ":") || p.binds(open):
		return false
	default: // but not in `var a, location;`
		return p.isOneOf(before, " : ... ") || p.isOneOf(open, " ( [ ") && p.isOneOf(after, " , ) ] ")
	}
}

// isAssigned reports whether the name at token i is certainly assigned to, and not declared or given a default.
func (p program) isAssigned(i int) bool {
	switch open := p.within(i); {
	case !p.is(i+1, "=") || p.isOneOf(i-1, declares):
		return false
	case p.is(i-1, ","):
		return p.is(open, "(") && !p.is(open-1, "for") && !p.binds(open)
	default:
		return !p.binds(open) && (!p.is(open, "{") || !p.isClassBody(open))
	}
}

// endOfExpression returns the last token of the expression that begins at one, or -1.
func (p program) endOfExpression(first int) int {
	conditions := 0
	for i := first; i >= first && i < first+4*maxWalk; i++ {
		startsAnew := i > first && (p.endsValue(i-1) || p.is(i-1, "}")) &&
			// after a line break that stands for a semicolon
			(!p.isSign(i) || p.isOneOf(i, " { ++ -- ! ")) &&
			!p.isOneOf(i, " in instanceof ") &&
			!p.begins(i, '`')
		switch {
		case i >= len(p.tokens), p.isOneOf(i, " , ; ) ] } "), startsAnew, p.is(i, ":") && conditions == 0:
			return i - 1
		case p.isOneOf(i, " function class async => "), p.begins(i, '`'), p.begins(i, '}'):
			return -1
		case p.is(i, "?"):
			conditions++
		case p.is(i, ":"):
			conditions--
		case p.isOneOf(i, " ( [ { "):
			i = p.partner(i)
			if i < 0 {
				return -1
			}
		}
	}
	return -1
}
