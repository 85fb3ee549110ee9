// Package template tells how the pages of one template differ, and when they have stopped bringing anything
// that their markup does not name. It does no I/O.
package template

import (
	"hash/maphash"
	"regexp"
	"strings"
)

// Traits are all that a page's scripts could go by, besides its text.
type Traits struct {
	// kind stands for the addresses of its scripts.
	kind uint64
	// marks are its inline scripts, handlers, attributes and tags.
	marks map[uint64]bool
	// names are its IDs and classes, which count only where a script has one of the words given.
	names map[uint64][]uint64
	// words are those of its inline scripts and handlers.
	words map[uint64]bool
	// name is the word by which a script may know the page, as in initTree("classMatrix.html").
	name uint64
}

// Kind is shared by the pages that name the same scripts.
func (t Traits) Kind() uint64 { return t.kind }

var seed = maphash.MakeSeed()

func hash(text string) uint64 { return maphash.String(seed, text) }

func (f feature) hash() uint64 { return maphash.Comparable(seed, f) }

// TraitsOf reads a page. name is that of its file without the extension, and resolve makes a reference absolute.
func TraitsOf(page []byte, name string, resolve func(string) string) Traits {
	t := Traits{marks: map[uint64]bool{}, names: map[uint64][]uint64{}, words: map[uint64]bool{}, name: hash(name)}
	var scripts strings.Builder
	for f := range featuresOf(page) {
		switch f.sort {
		case aScriptAddress:
			scripts.WriteString(resolve(f.value) + "\n")
		case anID:
			t.names[f.hash()] = []uint64{hash(f.name)}
		case aClass:
			if t.names[f.hash()] == nil { // a script that loads a grammar for "language-rust" has only a part of it
				t.names[f.hash()] = append(hashesOf(part, f.name), hash(f.name))
			}
		case aScript:
			addWords(t.words, f.value)
			if len(name) > 2 && strings.Contains(f.value, name) {
				f.value, t.words[t.name] = strings.ReplaceAll(f.value, name, ""), true
			}
			fallthrough
		default:
			t.marks[f.hash()] = true
		}
	}
	t.kind = hash(scripts.String())
	return t
}

var (
	word = regexp.MustCompile(`[\w-]+`)
	part = regexp.MustCompile(`[a-zA-Z]{3,}`)
)

func hashesOf(pattern *regexp.Regexp, text string) (hashes []uint64) {
	for _, found := range pattern.FindAllString(text, -1) {
		hashes = append(hashes, hash(found))
	}
	return hashes
}

// addWords adds those of a script. One that ends in a hyphen, as in "chart-" + n, counts without it too.
func addWords(words map[uint64]bool, script string) {
	for _, found := range word.FindAllString(script, -1) {
		words[hash(found)], words[hash(strings.Trim(found, "-_"))] = true, true
	}
}
