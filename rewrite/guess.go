package rewrite

import (
	"path"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

const maxGuessLength = 500

var (
	fileName = regexp.MustCompile(
		`^(?:(?:https?:)?//[\w.:-]+)?[\pL\d_./~%@+,-]*[\pL\d_](\.\w{2,11})(?:\?[\w=&.%-]+)?(?:#\S*)?$`,
	)
	// An address inside markup or a style that a script is about to write.
	writtenName = regexp.MustCompile(`(?i)(?:\b(?:src|href|background)\s*=\s*|url\()["']?([^"'\s<>()]+)`)
)

// guess records text if it looks like the name of a static file. Addresses of
// programs, such as .php, are never guessed: asking for one may do something.
func (s *scanner) guess(text string) {
	if len(text) > maxGuessLength || !strings.Contains(text, ".") {
		return
	}
	name, _, _ := strings.Cut(text, "#")
	name, _, _ = strings.Cut(name, "?")
	ext := path.Ext(name)
	if mediatype.ByExtension(ext) != "" && ext != ".map" && fileName.MatchString(text) && !isDottedName(name, ext) {
		s.fixedRef(text, Guess, "")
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
	for field := range strings.FieldsFuncSeq(text,
		func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'();|", r) }) {
		s.guess(strings.TrimRight(field, ","))
	}
}

func (s *scanner) guessInString(text string) {
	s.guess(text)
	if strings.Contains(text, ".") && strings.ContainsAny(text, "=(") {
		for _, match := range writtenName.FindAllStringSubmatch(text, -1) {
			s.guess(match[1])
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
