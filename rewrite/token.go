package rewrite

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// A token is a script token other than space or a comment.
type token struct {
	kind       js.TokenType
	start, end int32
	partner    int32 // for a bracket, the index of the other one, or -1
	within     int32 // the index of the innermost open bracket, or -1
}

// program is a lexed script. Scripts are lexed and not parsed, since old ones
// hold much that today's parsers reject.
type program struct {
	region
	tokens []token
	// noRegExpBefore is where the last slash that began no regular expression was found not to, so that its line is
	// read once.
	noRegExpBefore int
}

var (
	// The lexer rejects octal numbers such as 010.
	octalNumber  = regexp.MustCompile(`^0\d+`)
	scriptEscape = regexp.MustCompile(
		`(?s)^\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,6})\}|(\r\n|[\n\r])|(.))`,
	)
	escapeScript = strings.NewReplacer(
		`\`, `\\`,
		`"`, `\x22`,
		`'`, `\x27`,
		"`", `\x60`,
		"<", `\x3c`,
		"${", `\x24{`,
	).Replace
)

// lex reads to the end whatever it meets, passing over a byte that begins no token.
func lex(r region) program {
	p := program{region: r}
	input := parse.NewInputBytes(inASCII(r.text))
	lexer := js.NewLexer(input)
	open := int32(-1)
	for start := 0; start < len(r.text); start = input.Offset() {
		endAt := func(offset int) {
			input.Move(offset - input.Offset())
			input.Skip()
		}
		kind := js.DecimalToken
		if n := octalLength(r.text[start:]); n > 0 {
			endAt(start + n)
		} else if kind, _ = lexer.Next(); (kind == js.DivToken || kind == js.DivEqToken) &&
			start >= p.noRegExpBefore && !p.endsValue(len(p.tokens)-1) {
			kind, _ = lexer.RegExp()
			if kind == js.ErrorToken { // it was a division after all
				p.noRegExpBefore, kind = input.Offset(), js.DivToken
				endAt(start + 1)
			}
		}
		switch kind {
		case js.ErrorToken:
			if c := r.text[start]; c != '"' && c != '\'' && c != '`' && c != '/' || input.Offset() <= start {
				endAt(start + 1) // what is left open, such as a string, has been passed over to the end of its line
			}
			input.Skip()
			continue
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		}
		index := int32(len(p.tokens))
		t := token{
			kind:    kind,
			start:   int32(start),
			end:     int32(min(input.Offset(), len(r.text))),
			partner: -1,
			within:  open,
		}
		switch kind {
		case js.OpenParenToken, js.OpenBracketToken, js.OpenBraceToken:
			open = index
		case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken:
			if open >= 0 {
				t.partner, p.tokens[open].partner = open, index
				open = p.tokens[open].within
			}
		}
		p.tokens = append(p.tokens, t)
	}
	return p
}

// inASCII returns a script of the same length and the same tokens, without what the lexer refuses:
// a hashbang, a line separator in a string, or a name in another encoding than the one declared.
func inASCII(script []byte) []byte {
	plain := append(make([]byte, 0, len(script)+1), script...) // with room for the lexer's NUL
	if bytes.HasPrefix(plain, []byte("#!")) {
		copy(plain, "//")
	}
	for i := 0; i < len(plain); i++ {
		if plain[i] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(script[i:])
			copy(plain[i:i+size], "____")
			if unicode.IsSpace(r) || r == '\ufeff' {
				copy(plain[i:i+size], "    ")
			}
		}
	}
	return plain
}

func octalLength(b []byte) int {
	if len(b) < 2 || b[0] != '0' {
		return 0
	}
	return len(octalNumber.Find(b[:min(len(b), 32)]))
}

// kind returns the kind of token i, or js.ErrorToken if there is none.
func (p program) kind(i int) js.TokenType {
	if i < 0 || i >= len(p.tokens) {
		return js.ErrorToken
	}
	return p.tokens[i].kind
}

func (p program) start(i int) int { return int(p.tokens[i].start) }
func (p program) end(i int) int   { return int(p.tokens[i].end) }

// word returns the text of token i, which is empty if there is none.
func (p program) word(i int) []byte {
	if i < 0 || i >= len(p.tokens) {
		return nil
	}
	return p.text[p.start(i):p.end(i)]
}

// partner returns the other bracket of token i, or -1.
func (p program) partner(i int) int {
	if i < 0 || i >= len(p.tokens) {
		return -1
	}
	return int(p.tokens[i].partner)
}

func (p program) within(i int) int { return int(p.tokens[i].within) }

func (p program) is(i int, text string) bool { return string(p.word(i)) == text }

func (p program) begins(i int, c byte) bool { return len(p.word(i)) > 0 && p.word(i)[0] == c }

// isOneOf reports whether token i is among some words, which have a space between them and at each end.
func (p program) isOneOf(i int, words string) bool {
	word := p.word(i)
	return len(word) < 20 && strings.Contains(words, " "+string(word)+" ")
}

func (p program) isMember(i int) bool {
	return p.kind(i-1) == js.DotToken || p.kind(i-1) == js.OptChainToken
}

func (p program) isSign(i int) bool { return js.IsPunctuator(p.kind(i)) || js.IsOperator(p.kind(i)) }

// isName reports whether token i is a name that can stand for a value.
func (p program) isName(i int) bool {
	return js.IsIdentifier(p.kind(i)) && !p.is(i, "let") || p.isOneOf(i, " this super true false null ")
}

// endsValue reports whether an expression may end with token i, so that a slash after it divides.
func (p program) endsValue(i int) bool {
	switch kind, before := p.kind(i), p.partner(i)-1; kind {
	case js.CloseParenToken:
		return !p.isOneOf(before, " if while for with ") || p.isMember(before)
	case js.CloseBraceToken: // of an object, and not of a block
		return p.isOneOf(before, " = ( [ , ? || && ?? return ")
	case js.OfToken:
		return !p.isOneOf(p.within(i)-1, " for await ") || p.isMember(i)
	case js.CloseBracketToken,
		js.StringToken,
		js.RegExpToken,
		js.TemplateToken,
		js.TemplateEndToken,
		js.PrivateIdentifierToken,
		js.IncrToken,
		js.DecrToken:
		return true
	default:
		return js.IsNumeric(kind) || p.isName(i) || js.IsIdentifierName(kind) && p.isMember(i)
	}
}

// literal returns the decoded content of token i, if it is a whole string.
func (p program) literal(i int) (region, bool) {
	if kind := p.kind(i); kind != js.StringToken && kind != js.TemplateToken {
		return region{}, false
	}
	r := insideQuotes(p.slice(int(p.tokens[i].start), int(p.tokens[i].end)))
	return r.quotedBy(escapeScript).unquoted('\\', decodeScriptEscape), true
}

func decodeScriptEscape(b []byte) (string, int) {
	match := scriptEscape.FindSubmatch(b[:min(len(b), 12)])
	if match == nil {
		return "", 0
	}
	if digits := bytes.Join(match[1:4], nil); len(digits) > 0 {
		code, _ := strconv.ParseInt(string(digits), 16, 32)
		return string(rune(code)), len(match[0])
	}
	if i := strings.Index("nrt", string(match[5])); i >= 0 && len(match[5]) == 1 {
		return "\n\r\t"[i : i+1], len(match[0])
	}
	return string(match[5]), len(match[0])
}
