package rewrite

import (
	"bytes"
	"encoding/json"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A name is no longer than maxGuessLength, and a list of them with no quotes no longer than maxListLength.
const maxGuessLength, maxListLength = 500, 20_000

var (
	fileName = regexp.MustCompile(
		`^(?:(?:https?:)?//[\w.:-]+)?[\pL\d_./~%@+,()\[\] '!&-]*[\pL\d_)\]](\.\w{2,11})(?:\?[\w=&.%-]+)?(?:#\S*)?$`,
	)
	// An address inside markup or a style that a script is about to write.
	writtenName = regexp.MustCompile(`(?i)(?:\b(?:src|href|background)\s*=\s*|url\()["']?([^"'\s<>()]+)`)
)

// guess records text if it looks like the name of a static file.
func (s *scanner) guess(text string) {
	if isFileName(text) {
		s.fixedRef(text, Guess, "")
	}
}

// isFileName is false for the address of a program, such as a .php: asking for one may do something.
func isFileName(text string) bool {
	if len(text) > maxGuessLength {
		return false
	}
	name, _, _ := strings.Cut(text, "#")
	name, _, _ = strings.Cut(name, "?")
	ext := path.Ext(name)
	named := mediatype.ByExtension(ext)
	if named == "" || ext == ".map" || !fileName.MatchString(text) || isDottedName(name, ext) {
		return false
	}
	// "Could not load main.js" is a sentence, and "my dog (2).jpg" and "old code/a.js" are names.
	first := strings.IndexAny(name, " ()[]'!&")
	isCode := named == mediatype.Script || named == mediatype.CSS
	isWhole := !strings.Contains(name, " /") && strings.Count(name, "(") == strings.Count(name, ")")
	return first < 0 || first > 0 && isWhole && (!isCode || strings.Contains(name[:first], "/"))
}

// Names returns what looks like a file's name in JSON, XML, a query such as FlashVars, or lines of text.
func Names(data []byte) (names []string) {
	add := func(text string) {
		if isFileName(text) {
			names = append(names, text)
		}
	}
	isBreak := func(r rune) bool { return r == '"' || r == '<' || r == '>' || r < ' ' }
	for piece := range bytes.FieldsFuncSeq(data, isBreak) {
		if len(piece) > maxListLength || bytes.IndexByte(piece, '.') < 0 {
			continue
		}
		text := plainText(string(piece))
		if isFileName(text) {
			names = append(names, text)
			continue
		}
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("'=&|,;", r) }) {
			if strings.Contains(strings.ToUpper(part), "%2F") {
				part = weburl.Unescape(part)
			}
			add(strings.TrimSpace(part))
		}
	}
	return names
}

// plainText undoes the escapes of JSON and XML in a piece of either.
func plainText(text string) string {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "![CDATA["), "]]")
	if strings.Contains(text, `\`) {
		text = strings.TrimRight(text, `\`) // of a quote in JSON within JSON
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text)
	}
	return html.UnescapeString(text)
}

func (s *scanner) guessNames(text string) {
	for _, name := range Names([]byte(text)) {
		s.fixedRef(name, Guess, "")
	}
}

// isDottedName reports whether a text is a name in a program, such as Ext.data.reader.Json or ui.tabs.class, and only
// ends like a file's.
func isDottedName(name, ext string) bool {
	isMixedCase := ext != strings.ToLower(ext) && ext != strings.ToUpper(ext)
	named := mediatype.ByExtension(ext)
	isLoaded := mediatype.IsDisplayed(named) || mediatype.IsText(named)
	return !strings.Contains(name, "/") &&
		(isMixedCase || !isLoaded && strings.Count(name, ".") > 1 && !strings.ContainsAny(name, "-0123456789"))
}

// guessList reads an attribute that may hold one name, or a list like a srcset or a JSON value.
func (s *scanner) guessList(text string) {
	if strings.ContainsAny(text, "( ") && !strings.Contains(text, ",") && isFileName(text) {
		s.fixedRef(text, Guess, "")
		return
	}
	for field := range strings.FieldsFuncSeq(text,
		func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'();|", r) }) {
		s.guess(strings.TrimRight(field, ","))
	}
}

// guessInString reads a script's string, which may be a name, or hold markup, a style or JSON.
func (s *scanner) guessInString(text string) {
	switch {
	case !strings.Contains(text, "."):
	case isFileName(text):
		s.fixedRef(text, Guess, "")
	case strings.ContainsAny(text, `"=(`):
		names := Names([]byte(text))
		for _, match := range writtenName.FindAllStringSubmatch(text, -1) {
			if isFileName(match[1]) && !slices.Contains(names, match[1]) {
				names = append(names, match[1])
			}
		}
		for _, name := range names {
			s.fixedRef(name, Guess, "")
		}
	}
}

// guessStrings guesses at every string of a JSON text.
func (s *scanner) guessStrings(r region) {
	p := lex(r)
	for i := range p.tokens {
		if value, ok := p.literal(i); ok {
			s.guess(string(value.text))
		}
	}
}
