// Package template tells how the pages of one template differ, and when they have stopped bringing anything
// that their markup does not name. It does no I/O.
package template

import (
	"hash/maphash"
	"strings"
)

// Traits are all that a page's scripts could go by, besides its text.
type Traits struct {
	// kind stands for the addresses of its scripts.
	kind uint64
	// marks are its inline scripts, handlers, attributes, tags and classes.
	marks map[uint64]bool
	// names are its IDs and its generated classes, such as "post-417". Each page has its own,
	// so they count only where a script has one of the words given: the name itself, and then its parts.
	names map[uint64][]uint64
	// words are those of its inline scripts and handlers.
	words Words
	// name is the word by which a shared script or its data may know the page, such as "boats" for boats.html.
	name uint64
}

// Kind is shared by the pages that name the same scripts.
func (t Traits) Kind() uint64 { return t.kind }

var seed = maphash.MakeSeed()

func hash(text string) uint64 { return maphash.String(seed, text) }

func (f feature) hash() uint64 { return maphash.Comparable(seed, f) }

// TraitsOf reads a page. name is that of its file without the extension, and resolve makes a reference absolute.
func TraitsOf(page []byte, name string, resolve func(string) string) Traits {
	t := Traits{marks: map[uint64]bool{}, names: map[uint64][]uint64{}, words: Words{}, name: hash(name)}
	var scripts strings.Builder
	for f := range featuresOf(page) {
		switch f.sort {
		case aScriptAddress:
			scripts.WriteString(resolve(f.value) + "\n")
		case anID:
			t.names[f.hash()] = []uint64{hash(f.name)}
		case aClass:
			if !isGenerated(f.name) {
				t.marks[f.hash()] = true
			} else if t.names[f.hash()] == nil {
				t.names[f.hash()] = wordsOfClass(f.name)
			}
		case aScript:
			t.words.Add(f.value)
			if len(name) > 2 { // initTree("boats.html") on boats.html is the same script as initTree("tides.html") on tides.html
				f.value = strings.ReplaceAll(f.value, name, "")
			}
			fallthrough
		default:
			t.marks[f.hash()] = true
		}
	}
	t.kind = hash(scripts.String())
	return t
}
