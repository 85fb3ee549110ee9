package snapshot

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A hunk is a range of items that became another: [a0, a1) before, and [b0, b1) after.
type hunk struct{ a0, a1, b0, b1 int }

// hunksOf returns where two sequences differ.
func hunksOf[T comparable](before, after []T) (hunks []hunk) {
	letters := map[T]rune{} // the library compares text
	spell := func(items []T) []rune {
		text := make([]rune, len(items))
		for i, item := range items {
			if letters[item] == 0 {
				letters[item] = 0x10000 + rune(len(letters)%0x100000)
			}
			text[i] = letters[item]
		}
		return text
	}
	a, b := 0, 0
	for _, d := range diffmatchpatch.New().DiffMainRunes(spell(before), spell(after), false) {
		h, n := hunk{a, a, b, b}, utf8.RuneCountInString(d.Text)
		if d.Type != diffmatchpatch.DiffInsert {
			a += n
		}
		if d.Type != diffmatchpatch.DiffDelete {
			b += n
		}
		h.a1, h.b1 = a, b
		if d.Type != diffmatchpatch.DiffEqual {
			hunks = joined(hunks, h, 0)
		}
	}
	return hunks
}

// joined appends a hunk, or makes it part of the last one if no more than gap items lie between them.
func joined(hunks []hunk, h hunk, gap int) []hunk {
	if n := len(hunks) - 1; n >= 0 && h.a0-hunks[n].a1 <= gap {
		hunks[n].a1, hunks[n].b1 = h.a1, h.b1
		return hunks
	}
	return append(hunks, h)
}
