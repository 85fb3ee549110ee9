package acts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxPhrase is the most words that one entry of the table stands for: "mark all as read".
	maxPhrase = 4
	// maxBeside is the most words that go with a command's verb: "Cancel monthly subscription". More make a title.
	maxBeside = 2
)

type set map[string]bool

func setOf(text string) set {
	words := set{}
	for word := range strings.FieldsSeq(text) {
		words[strings.Join(wordsOf(word), "")] = true
	}
	return words
}

func (s set) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// wordsOf splits a text into words in lower case and without accents: "deleteUser_7" gives delete, user and 7.
func wordsOf(text string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range norm.NFD.String(text) {
		switch {
		case unicode.Is(unicode.Mn, r):
			continue
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(last):
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.Fields(plainLetters.Replace(spaced.String()))
}

// plainLetters has the letters whose mark is no accent to Unicode.
var plainLetters = strings.NewReplacer("ł", "l", "ı", "i")

type verb struct {
	kind    Kind
	isPlain bool
}

var verbs = func() map[string]verb {
	all := map[string]verb{}
	for _, row := range verbTable {
		for word := range setOf(row.unsure) {
			all[word] = verb{row.kind, false}
		}
		for word := range setOf(row.plain) {
			all[word] = verb{row.kind, true}
		}
	}
	return all
}()

// A command is a short text that begins or ends with a verb. Its kind is empty if the text is none.
type command struct {
	verb
	beside []string
}

// commandOf reads a name or a label, such as "delete_post" or "Beitrag löschen".
func commandOf(text string) command {
	words := wordsOf(text)
	if len(words) == 1 {
		words = splitOffVerb(words[0])
	}
	var found command
	for n := min(len(words), maxPhrase); n > 0; n-- {
		rest := len(words) - n
		for _, parts := range [][2][]string{{words[:n], words[n:]}, {words[rest:], words[:rest]}} {
			v, isVerb := verbs[strings.Join(parts[0], "")]
			if isVerb && (found.kind == "" || v.isPlain && !found.isPlain) {
				found = command{v, slices.DeleteFunc(slices.Clone(parts[1]), func(w string) bool { return fillers[w] })}
			}
		}
	}
	// "comment" is French for "how", and in English a thing to delete.
	onlyReads := slices.ContainsFunc(found.beside, func(w string) bool { return readingWords[w] && !things[w] })
	if len(found.beside) > maxBeside || onlyReads {
		return command{}
	}
	return found
}

// splitOffVerb parts a verb from its object where no space does, as in "deletepost" or in Chinese and Japanese.
func splitOffVerb(word string) []string {
	const longest = 24 // bytes: a longer run of letters is a sentence or an ID
	if _, isVerb := verbs[word]; isVerb || len(word) > longest {
		return []string{word}
	}
	for i, r := range word {
		head, tail := word[:i], word[i:]
		hasNoSpaces := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		_, headIsVerb := verbs[head]
		_, tailIsVerb := verbs[tail]
		if headIsVerb && (hasNoSpaces || isObject(tail)) || tailIsVerb && i > 0 && (hasNoSpaces || isObject(head)) {
			return []string{head, tail}
		}
	}
	return []string{word}
}

func isThing(word string) bool  { return things[word] || things[strings.TrimSuffix(word, "s")] }
func isObject(word string) bool { return isThing(word) || belongings[word] || carts[word] }

// hasKnownObject reports whether all that stands beside the verb is a thing to act on.
func (c command) hasKnownObject() bool {
	return !slices.ContainsFunc(c.beside, func(word string) bool { return !isObject(word) })
}

// A label is a link's text, as evidence about its address.
type label struct {
	command
	words []string
}

func labelOf(text string) label { return label{commandOf(text), wordsOf(text)} }

// isMute reports whether the link has no text to speak of: a picture, an arrow or an "x".
func (l label) isMute() bool {
	text := strings.Join(l.words, "")
	return utf8.RuneCountInString(text) <= 1 && !isNumber(text)
}

// isTitle reports whether the text names a page, and gives no command: "Finance Bill, third reading".
func (l label) isTitle() bool { return l.kind == "" && len(l.words) > maxBeside }

// explains reports whether the text promises an explanation: "How logout works".
func (l label) explains() bool { return l.isTitle() && readingWords[l.words[0]] }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
