package rewrite

import (
	"bytes"
	"io"

	"golang.org/x/net/html"
)

// A tokenizer splits markup into the tokens of [html.Tokenizer], and gives their positions.
//
// Text and ordinary tags are nearly all of a page, and [tag.parse] has to read each tag anyway, so it passes
// over those by itself, several times faster. The library reads all that is hard: comments, declarations and raw text.
type tokenizer struct {
	region
	start, end int // of the current token
	// tag is the current token, if that is a start tag; of an end tag, only the name is set.
	// The next token reuses the space of its attributes.
	tag tag

	library   *html.Tokenizer
	fed       int  // how far the library has read
	mayBeRaw  bool // the library has just read a start tag, and knows whether raw text follows
	allowData bool // whether CDATA sections are text
}

func newTokenizer(r region, start int) *tokenizer {
	z := &tokenizer{region: r, end: start, fed: start}
	z.library = html.NewTokenizer(z)
	return z
}

// Read feeds the library up to the next ">" and no further, so that it holds nothing back once a token has ended.
func (z *tokenizer) Read(p []byte) (int, error) {
	rest := z.text[z.fed:min(z.fed+len(p), len(z.text))]
	if len(rest) == 0 {
		return 0, io.EOF
	}
	if i := bytes.IndexByte(rest, '>'); i >= 0 {
		rest = rest[:i+1]
	}
	z.fed += copy(p, rest)
	return len(rest), nil
}

// next moves to the next token. At the end of the markup it returns [html.ErrorToken].
// A tag that closes itself is a start tag too.
func (z *tokenizer) next() html.TokenType {
	z.start = z.end
	if z.fed == z.start && !z.mayBeRaw {
		if kind, ok := z.plainToken(); ok {
			z.fed = z.end
			return kind
		}
	}
	z.library.AllowCDATA(z.allowData)
	kind := z.library.Next()
	z.end = z.start + len(z.library.Raw())
	z.mayBeRaw = kind == html.StartTagToken || kind == html.SelfClosingTagToken
	switch {
	case z.mayBeRaw:
		z.tag.parse(z.slice(z.start, z.end))
		return html.StartTagToken
	case kind == html.EndTagToken:
		z.tag.parse(z.slice(z.start+1, z.end))
	}
	return kind
}

// notRawText says that the content of the element which has just begun is markup, whatever its name.
func (z *tokenizer) notRawText() {
	z.library.NextIsNotRawText()
	z.mayBeRaw = false
}

func (z *tokenizer) plainToken() (kind html.TokenType, ok bool) {
	rest := z.text[z.start:]
	switch {
	case len(rest) < len("<a>"):
		return kind, false
	case rest[0] != '<':
		length := bytes.IndexByte(rest, '<')
		z.end = z.start + length
		return html.TextToken, length > 0 && length+2 < len(rest) && (isLetter(rest[length+1]) || rest[length+1] == '/')
	case rest[1] == '/' && isLetter(rest[2]):
		ok = z.tag.parse(z.slice(z.start+1, len(z.text)))
		z.end = z.start + 1 + len(z.tag.text)
		return html.EndTagToken, ok
	case !isLetter(rest[1]):
		return kind, false
	}
	ok = z.tag.parse(z.slice(z.start, len(z.text))) && !mayHoldRawText(z.tag.name)
	z.end = z.start + len(z.tag.text)
	return html.StartTagToken, ok
}

func mayHoldRawText(element string) bool {
	switch element {
	case "iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style", "textarea", "title", "xmp":
		return true
	}
	return false
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
