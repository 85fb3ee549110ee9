package rewrite

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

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
}

var (
	// The lexer rejects octal numbers such as 010.
	octalNumber  = regexp.MustCompile(`^0\d+`)
	scriptEscape = regexp.MustCompile(`(?s)^\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,6})\}|(\r\n|[\n\r])|(.))`)
	escapeScript = strings.NewReplacer(`\`, `\\`, `"`, `\x22`, `'`, `\x27`, "`", `\x60`, "<", `\x3c`, "${", `\x24{`).Replace
)

// lex stops at the first thing that is not a token, since nothing after it is certain.
func lex(r region) program {
	p := program{region: r}
	input := parse.NewInputBytes(r.text[:len(r.text):len(r.text)])
	lexer := js.NewLexer(input)
	open := int32(-1)
	for {
		start := input.Offset()
		kind := js.DecimalToken
		if n := octalLength(r.text[min(start, len(r.text)):]); n > 0 {
			input.Move(n)
			input.Skip()
		} else if kind, _ = lexer.Next(); (kind == js.DivToken || kind == js.DivEqToken) && !p.endsValue(len(p.tokens)-1) {
			kind, _ = lexer.RegExp()
		}
		switch kind {
		case js.ErrorToken:
			if !errors.Is(lexer.Err(), io.EOF) {
				p.tokens = p.tokens[:max(0, len(p.tokens)-1)]
			}
			return p
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		}
		index := int32(len(p.tokens))
		t := token{kind: kind, start: int32(start), end: int32(min(input.Offset(), len(r.text))), partner: -1, within: open}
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

func (p program) is(i int, text string) bool {
	return i >= 0 && i < len(p.tokens) && string(p.text[p.tokens[i].start:p.tokens[i].end]) == text
}

func (p program) isMember(i int) bool {
	return p.kind(i-1) == js.DotToken || p.kind(i-1) == js.OptChainToken
}

// endsValue reports whether an expression may end with token i, so that a slash after it divides.
func (p program) endsValue(i int) bool {
	switch kind := p.kind(i); kind {
	case js.CloseParenToken:
		switch before := int(p.tokens[i].partner) - 1; p.kind(before) {
		case js.IfToken, js.WhileToken, js.ForToken, js.WithToken:
			return p.isMember(before)
		}
		return true
	case js.CloseBracketToken, js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateEndToken, js.PrivateIdentifierToken,
		js.IncrToken, js.DecrToken, js.ThisToken, js.SuperToken, js.TrueToken, js.FalseToken, js.NullToken:
		return true
	default:
		return js.IsNumeric(kind) || js.IsIdentifier(kind) || js.IsIdentifierName(kind) && p.isMember(i)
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
