package plaintext

import (
	"strings"
	"unicode"
)

// Words are the different words of a page. Those with digits are left out, since clocks and counters change.
type Words map[string]bool

// WordsOf returns the words of a page.
func WordsOf(content []byte, contentType string) Words {
	words := Words{}
	for word := range strings.FieldsSeq(Of(content, contentType)) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			words[word] = true
		}
	}
	return words
}

// Differ reports whether a page differs from two answers of another by more than those differ from each other,
// as they do with a quote of the day.
func (w Words) Differ(one, two Words) bool {
	isSteady := len(one) == len(two)
	for word := range one {
		if two[word] && !w[word] {
			return true
		}
		isSteady = isSteady && two[word]
	}
	return isSteady && len(w) != len(one)
}
