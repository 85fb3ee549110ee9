package snapshot

// This file says which CSS properties have changed.

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// A Restyling is a property that has another value, on any number of elements.
type Restyling struct {
	Property string `json:"property"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

func (r Restyling) String() string {
	return fmt.Sprintf("%s %s became %s", r.Property, r.Before, r.After)
}

// token returns the words that differ, so that a border's new colour is the same change as a text's.
func (r Restyling) token() string {
	before, after := strings.Fields(r.Before), strings.Fields(r.After)
	var token strings.Builder
	for _, h := range hunksOf(before, after) {
		fmt.Fprintln(&token, before[h.a0:h.a1], after[h.b0:h.b1])
	}
	return token.String()
}

// pairedParts yields the parts that are the same element in two pictures.
func pairedParts(before, after photo.Styling) iter.Seq2[*photo.Part, *photo.Part] {
	names := func(parts []photo.Part) (elements []string) {
		for _, p := range parts {
			elements = append(elements, p.Element)
		}
		return elements
	}
	return func(yield func(was, is *photo.Part) bool) {
		end := hunk{a0: len(before.Parts), b0: len(after.Parts)}
		a, b := 0, 0
		for _, h := range append(hunksOf(names(before.Parts), names(after.Parts)), end) {
			for ; a < h.a0; a, b = a+1, b+1 {
				if !yield(&before.Parts[a], &after.Parts[b]) {
					return
				}
			}
			a, b = h.a1, h.b1
		}
	}
}

func changedProperties(before, after photo.Style) (properties []string) {
	for property, value := range after {
		if was, isKnown := before[property]; isKnown && was != value {
			properties = append(properties, property)
		}
	}
	slices.Sort(properties)
	return properties
}

// restylingsOf returns the properties that have changed at some regions, and the regions that those explain.
func restylingsOf(before, after photo.Styling, regions []Region) (all []Restyling, explained map[Region]bool) {
	counts, explained := map[Restyling]int{}, map[Region]bool{}
	for was, is := range pairedParts(before, after) {
		for _, property := range changedProperties(before.StyleOf(*was), after.StyleOf(*is)) {
			if slices.Contains(was.Varies, property) || slices.Contains(is.Varies, property) {
				continue
			}
			for _, r := range regions {
				if was.Bounds().Overlaps(r.Before.Bounds()) || is.Bounds().Overlaps(r.After.Bounds()) {
					counts[Restyling{property, before.StyleOf(*was)[property], after.StyleOf(*is)[property]}]++
					explained[r] = true
				}
			}
		}
	}
	return mostFrequent(counts), explained
}

func mostFrequent(counts map[Restyling]int) []Restyling {
	return slices.SortedFunc(maps.Keys(counts), func(a, b Restyling) int {
		if counts[a] != counts[b] {
			return counts[b] - counts[a]
		}
		return strings.Compare(a.String(), b.String())
	})
}
