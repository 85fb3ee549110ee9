package template

import (
	"hash/maphash"
	"strings"
	"unicode"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Words are hashes of the words of scripts, by which they may know a class, an ID or a page.
type Words map[uint64]bool

// Add takes the words of a script. One that ends in a hyphen, as in "chart-" + n, counts without it too.
func (w Words) Add(script string) {
	isBetweenWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	for word := range strings.FieldsFuncSeq(script, isBetweenWords) {
		w[hash(word)], w[hash(strings.Trim(word, "-_"))] = true, true
	}
}

const digits = "0123456789"

// isGenerated reports whether a class looks made for one page, as "post-417" does.
func isGenerated(class string) bool { return strings.ContainsAny(class, digits) }

// wordsOfClass returns a class and its parts, since a script that loads a grammar for "language-rust" has only one of
// those. "row7" has the part "row". A hash, as in "item:a3fe9c", is no part.
func wordsOfClass(class string) []uint64 {
	words := []uint64{hash(class)}
	for part := range strings.FieldsFuncSeq(class,
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		part = strings.TrimRight(part, digits)
		if len(part) >= 3 && !isGenerated(part) {
			words = append(words, hash(part))
		}
	}
	return words
}

// IsData reports whether a script calls nothing, as `var branch = [["Boats", "boats.html"]]` does not.
func IsData(script []byte) bool {
	input := parse.NewInputString(string(script))
	for tokens := js.NewLexer(input); ; {
		switch token, _ := tokens.Next(); token {
		case js.ErrorToken:
			return input.Offset() >= input.Len()
		case js.OpenParenToken, js.ImportToken:
			return false
		}
	}
}

var seed = maphash.MakeSeed()

func hash(text string) uint64 { return maphash.String(seed, text) }
