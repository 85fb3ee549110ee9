package snapshot

// This file puts a difference into words.

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/photo"
	"github.com/sitekeep/sitekeep/internal/terms"
)

// An Edit is a change to one element. With the same text before and after, only its look has changed.
type Edit struct {
	Kind    Kind   `json:"kind"`
	Element string `json:"element"`
	// Before and After are the words that differ, with a few around them.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// OutOfView says that the picture does not show it, since it is far down an inner scroller.
	OutOfView bool `json:"outOfView,omitempty"`

	was, is image.Rectangle
	varies  bool // from one load to the next
}

func (e Edit) String() string {
	var what string
	switch {
	case e.Kind == Inserted:
		what = fmt.Sprintf("“%s” was inserted", e.After)
	case e.Kind == Removed:
		what = fmt.Sprintf("“%s” was removed", e.Before)
	case e.Before != e.After:
		what = fmt.Sprintf("“%s” became “%s”", e.Before, e.After)
	case e.After != "":
		what = fmt.Sprintf("“%s” looks different", e.After)
	default:
		return e.Element + " looks different"
	}
	if e.OutOfView {
		what += ", out of view"
	}
	return what + ", in " + e.Element
}

func (e Edit) explains(r Region) bool {
	return !e.OutOfView &&
		(r.Kind != Inserted && e.was.Overlaps(r.Before.Bounds()) ||
			r.Kind != Removed && e.is.Overlaps(r.After.Bounds()))
}

// editsOf returns the texts that differ between two pictures' blocks.
func editsOf(before, after []photo.Block) (edits []Edit) {
	if before == nil || after == nil {
		return nil
	}
	hasNoText := func(b photo.Block) bool { return b.Text == "" }
	was, is := slices.DeleteFunc(slices.Clone(before), hasNoText), slices.DeleteFunc(slices.Clone(after), hasNoText)
	for _, h := range hunksOf(textsOf(was), textsOf(is)) {
		edits = append(edits, pairBlocks(was[h.a0:h.a1], is[h.b0:h.b1])...)
	}
	return edits
}

// newLookOf returns the edit of a block whose pixels differ for no known reason.
func newLookOf(block photo.Block) Edit {
	text := excerpt(terms.Pieces(block.Text), 0, 0)
	return Edit{Kind: Altered, Element: block.Element, Before: text, After: text, is: block.Bounds()}
}

func textsOf(blocks []photo.Block) (texts []string) {
	for _, b := range blocks {
		texts = append(texts, b.Text)
	}
	return texts
}

// pairBlocks takes blocks for the same if they are the same kind of element, in the same order.
func pairBlocks(before, after []photo.Block) (edits []Edit) {
	for len(before)+len(after) > 0 {
		isPair := len(before) > 0 && len(after) > 0 && (len(before) == len(after) || isAlike(before[0], after[0]))
		switch {
		case isPair:
			edits = append(edits, editOf(before[0], after[0]))
			before, after = before[1:], after[1:]
		case len(after) > len(before):
			b, words := after[0], terms.Pieces(after[0].Text)
			edits = append(edits, Edit{Kind: Inserted, Element: b.Element,
				After: excerpt(words, 0, len(words)), OutOfView: b.OutOfView, is: b.Bounds(), varies: b.Varies})
			after = after[1:]
		default:
			b, words := before[0], terms.Pieces(before[0].Text)
			edits = append(edits, Edit{Kind: Removed, Element: b.Element,
				Before: excerpt(words, 0, len(words)), OutOfView: b.OutOfView, was: b.Bounds(), varies: b.Varies})
			before = before[1:]
		}
	}
	return edits
}

func isAlike(a, b photo.Block) bool {
	words, others := slices.Collect(terms.Of(a.Text)), slices.Collect(terms.Of(b.Text))
	shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(others, word) })
	return a.Element == b.Element && 2*len(shared) >= len(words)
}

func editOf(before, after photo.Block) Edit {
	was, is := terms.Pieces(before.Text), terms.Pieces(after.Text)
	hunks := append(hunksOf(trimmed(was), trimmed(is)), hunk{})
	first, last := hunks[0], hunks[max(0, len(hunks)-2)]
	return Edit{
		Kind:      Altered,
		Element:   after.Element,
		Before:    excerpt(was, first.a0, last.a1),
		After:     excerpt(is, first.b0, last.b1),
		OutOfView: before.OutOfView && after.OutOfView,
		was:       before.Bounds(),
		is:        after.Bounds(),
		varies:    before.Varies || after.Varies,
	}
}

// trimmed takes the spaces off, so that a word is the same at the end of a text as in its middle.
func trimmed(pieces []string) (words []string) {
	for _, piece := range pieces {
		words = append(words, strings.TrimSpace(piece))
	}
	return words
}

const wordsAround, maxExcerpt = 3, 120

// excerpt returns some words, with a few on either side.
func excerpt(words []string, from, to int) string {
	from, to = max(0, from-wordsAround), min(len(words), to+wordsAround)
	text := []rune(strings.TrimSpace(strings.Join(words[from:to], "")))
	if len(text) > maxExcerpt || to < len(words) {
		text = append(text[:min(len(text), maxExcerpt)], '…')
	}
	if from > 0 {
		return "…" + string(text)
	}
	return string(text)
}

// blockAt returns the smallest block that covers the middle of an area, or else any that it touches.
func blockAt(blocks []photo.Block, area image.Rectangle) (best photo.Block, found bool) {
	middle := area.Min.Add(area.Size().Div(2))
	rank := func(b photo.Block) int {
		if middle.In(b.Bounds()) {
			return areaOf(b.Bounds())
		}
		return 1<<40 + areaOf(b.Bounds())
	}
	for _, b := range blocks {
		if !b.OutOfView && b.Bounds().Overlaps(area) && (!found || rank(b) < rank(best)) {
			best, found = b, true
		}
	}
	return best, found
}
