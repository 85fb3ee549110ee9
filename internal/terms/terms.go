// Package terms splits text into the words by which pages are compared and searched.
// terms.js does the same for the scripts that run in a browser.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxLength is the most letters that a term keeps.
const maxLength = 24

// unspaced are the scripts that put no spaces between words, and Hangul, which joins endings to them.
var unspaced = []*unicode.RangeTable{
	unicode.Han,
	unicode.Hiragana,
	unicode.Katakana,
	unicode.Hangul,
	unicode.Thai,
	unicode.Lao,
	unicode.Khmer,
	unicode.Myanmar,
}

// Of yields the terms of a text: its words in lower case and without accents. In a script without spaces each letter
// and the next are a term, so "東京都" gives "東京", "京都" and "都".
func Of(text string) iter.Seq[string] { return split(text, true) }

// Inner yields the terms that a text still has when it is part of a longer one. "東京" gives only "東京", since "京"
// is no term of "東京都". So a term gives itself.
func Inner(text string) iter.Seq[string] { return split(text, false) }

// split yields the last letter of a longer run without spaces only if withEnds is set.
func split(text string, withEnds bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := Fold(text)
		inRun := false
		for text != "" {
			first, end := utf8.DecodeRuneInString(text)
			term := ""
			switch classOf(first) {
			case joined:
				next, size := utf8.DecodeRuneInString(text[end:])
				isPair := classOf(next) == joined
				if isPair {
					term = text[:end+size]
				} else if withEnds || !inRun {
					term = text[:end]
				}
				inRun = isPair
			case spaced:
				term, end = firstWord(text)
			}
			text = text[end:]
			if term != "" && !yield(term) {
				return
			}
		}
	}
}

// Pieces cuts a text between its words, for showing a part of it. It keeps all that Of drops, so the pieces join up to
// the text again: "Go to 東京!" gives "Go ", "to ", "東", "京" and "!".
func Pieces(text string) (pieces []string) {
	start, mayCut := 0, false
	for i, r := range text {
		if unicode.IsMark(r) {
			continue // it belongs to the letter before it
		}
		isSpace, isJoined := unicode.IsSpace(r), classOf(r) == joined
		if i > start && !isSpace && (mayCut || isJoined) {
			pieces = append(pieces, text[start:i])
			start = i
		}
		mayCut = isSpace || isJoined
	}
	if start < len(text) {
		pieces = append(pieces, text[start:])
	}
	return pieces
}

// firstWord returns the term that a text begins with, and where its word ends.
func firstWord(text string) (term string, end int) {
	for end < len(text) && isPlain(text[end]) {
		end++
	}
	if end == len(text) || text[end] < utf8.RuneSelf { // nearly every word
		return text[:min(end, maxLength)], end
	}
	letters := 0
	for i, r := range text {
		if classOf(r) != spaced {
			return term, i
		}
		letters++
		if letters <= maxLength {
			term = text[:i+utf8.RuneLen(r)]
		}
	}
	return term, len(text)
}

// Fold returns a text in lower case, without the accents of Latin, Greek and Cyrillic letters, and with "Ａ" as "a".
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f:
			return -1
		case r == 'ς':
			return 'σ'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

type class int

const (
	gap class = iota
	spaced
	joined
)

func isPlain(c byte) bool { return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' }

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf && isPlain(byte(r)):
		return spaced
	case r < utf8.RuneSelf, !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return gap
	case r == 'ー', unicode.In(r, unspaced...):
		return joined
	}
	return spaced
}
