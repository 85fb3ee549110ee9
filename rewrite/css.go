package rewrite

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

var (
	charsetRule = regexp.MustCompile(`^@charset "([^"]*)";`)
	cssEscape   = regexp.MustCompile(`(?s)^\\(?:([0-9a-fA-F]{1,6})(?:\r\n|[ \t\n\r\f])?|(\r\n|[\n\r\f])|(.))`)
	escapeCSS   = strings.NewReplacer(
		`\`, `\\`,
		`"`, `\"`,
		`'`, `\'`,
		"(", `\(`,
		")", `\)`,
		" ", `\ `,
		"<", `\3c `,
	).Replace
)

// sheet scans a CSS file.
func (s *scanner) sheet(r region) {
	rule := charsetRule.FindSubmatch(r.text)
	end := 0
	if rule != nil {
		end, s.declaredCharset = len(rule[0]), string(rule[1])
	}
	plain := !bytes.ContainsFunc(r.text, func(c rune) bool { return c > '~' })
	if s.text.fromHeader && !s.text.isWide() && !plain && s.text.needsHeader(s.declaredCharset, "") {
		s.replace(r, 0, end, forDetach, `@charset "`+s.text.name+`";`)
	}
	s.css(r)
}

// css scans rules or declarations.
func (s *scanner) css(r region) {
	if !bytes.ContainsAny(r.text, "(@[") {
		return
	}
	defer s.scanning(InStyle)()
	var (
		lexer     = css.NewLexer(parse.NewInputBytes(r.text[:len(r.text):len(r.text)]))
		statement string   // the property or at-rule being read, in lower case
		functions []string // the open functions
	)
	for at := 0; ; {
		kind, data := lexer.Next()
		if kind == css.ErrorToken || at+len(data) > len(r.text) {
			return
		}
		token := r.slice(at, at+len(data))
		at += len(data)
		switch kind {
		case css.SemicolonToken, css.LeftBraceToken, css.RightBraceToken:
			statement, functions = "", functions[:0]
		case css.AtKeywordToken:
			statement = strings.ToLower(string(data))
		case css.IdentToken, css.CustomPropertyNameToken:
			if statement == "" {
				statement = strings.ToLower(string(data))
			}
		case css.FunctionToken, css.LeftParenthesisToken:
			functions = append(functions, strings.ToLower(string(data)))
		case css.RightParenthesisToken:
			functions = functions[:max(0, len(functions)-1)]
		case css.LeftBracketToken:
			s.selector(r.slice(at-1, len(r.text)))
		case css.URLToken:
			s.cssAddress(insideURL(token), statement)
		case css.StringToken:
			inImageSet := len(functions) > 0 && strings.HasSuffix(functions[len(functions)-1], "image-set(")
			if inImageSet || statement == "@import" && len(functions) == 0 {
				s.cssAddress(insideQuotes(token), statement)
			}
		}
	}
}

func (s *scanner) cssAddress(r region, statement string) {
	if statement == "@namespace" || statement == "@document" || statement == "@-moz-document" {
		return
	}
	kind := Resource
	if strings.HasPrefix(strings.TrimPrefix(statement, "-webkit-"), "mask") ||
		strings.HasPrefix(statement, "--") && s.masksByVariable() {
		kind = Mask
	}
	s.address(r.quotedBy(escapeCSS).unquoted('\\', decodeCSSEscape), kind)
}

var maskByVariable = regexp.MustCompile(`(?i)mask(-image)?\s*:\s*var\(`)

// masksByVariable reports whether the document has such as "mask-image: var(--icon)". Any of its variables may then be
// a mask.
func (s *scanner) masksByVariable() bool {
	if s.hasVariableMasks == nil {
		s.hasVariableMasks = new(maskByVariable.Match(s.text.decoded))
	}
	return *s.hasVariableMasks
}

func insideURL(token region) region {
	start, end := bytes.IndexByte(token.text, '(')+1, len(bytes.TrimSuffix(token.text, []byte(")")))
	for start < end && isSpace(token.text[start]) {
		start++
	}
	for start < end && isSpace(token.text[end-1]) {
		end--
	}
	return insideQuotes(token.slice(start, end))
}

// insideQuotes strips a string's quotes. The closing one is missing at the end of the input.
func insideQuotes(r region) region {
	if len(r.text) == 0 || !strings.Contains("\"'`", string(r.text[:1])) {
		return r
	}
	return r.slice(1, 1+len(bytes.TrimSuffix(r.text[1:], r.text[:1])))
}

func decodeCSSEscape(b []byte) (string, int) {
	match := cssEscape.FindSubmatch(b[:min(len(b), 12)])
	switch {
	case match == nil:
		return "", 0
	case match[1] != nil:
		code, _ := strconv.ParseInt(string(match[1]), 16, 32)
		return string(rune(code)), len(match[0])
	}
	return string(match[3]), len(match[0])
}
