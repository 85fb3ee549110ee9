package snapshot

import (
	"os"
	"slices"
)

// findRenamed gives each new picture the missing one that has most of the same text, if there is one. Text that other
// pages have too, such as a menu's, shows nothing.
func findRenamed(outcomes []*Outcome) {
	has := func(status Status) bool {
		return slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.Status == status })
	}
	if !has(New) || !has(Missing) {
		return
	}
	formerOwners := ownersOfTexts(outcomes, func(o *Outcome) *Picture { return o.was })
	shared, own := map[[2]*Outcome]int{}, map[*Outcome]int{}
	for text, owner := range ownersOfTexts(outcomes, func(o *Outcome) *Picture { return o.is }) {
		own[owner]++
		if former := formerOwners[text]; former != nil && former.Status == Missing && owner.Status == New {
			shared[[2]*Outcome{former, owner}]++
		}
	}
	formerOwn := map[*Outcome]int{}
	for _, former := range formerOwners {
		formerOwn[former]++
	}
	for pair, count := range shared {
		if former, o := pair[0], pair[1]; 2*count > max(own[o], formerOwn[former]) {
			o.was, o.RenamedFrom = former.was, former.URL
		}
	}
}

// A shownText is a text on one screen, in one state.
type shownText struct{ screen, state, text string }

// ownersOfTexts returns the picture of each text that only one picture has.
func ownersOfTexts(outcomes []*Outcome, pictureOf func(*Outcome) *Picture) map[shownText]*Outcome {
	owners, isCommon := map[shownText]*Outcome{}, map[shownText]bool{}
	for _, o := range outcomes {
		if pictureOf(o) == nil {
			continue
		}
		content, _ := os.ReadFile(pictureOf(o).path()) // measuring reports a file that cannot be read
		for _, block := range descriptionOf(content).Blocks {
			text := shownText{o.Screen, o.State, block.Text}
			if owner := owners[text]; isCommon[text] || owner != nil && owner != o {
				isCommon[text] = true
				delete(owners, text)
			} else if block.Text != "" {
				owners[text] = o
			}
		}
	}
	return owners
}
