package snapshot

// This file finds the pictures that have one change, so that it is reviewed and approved once.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// groupOf returns a name for a picture's changes that does not depend on how far down the page they are.
// A region counts by its pixels, or where a text or a style explains it, by that and by how wide it is.
func groupOf(o Outcome, before, after *image.RGBA) string {
	if len(o.Regions)+len(o.Edits) == 0 {
		return ""
	}
	sum := sha256.New()
	fmt.Fprintln(sum, o.Screen, o.Styles, o.Edits)
	for _, r := range o.Regions {
		if o.restyled[r] {
			continue
		}
		fmt.Fprintln(sum, r.Kind, r.After[0], r.After[2], max(r.Before[3], r.After[3])/(2*cell))
		if slices.ContainsFunc(o.Edits, func(e Edit) bool { return e.Before != e.After && e.explains(r) }) {
			continue
		}
		if r.Kind != Inserted {
			sum.Write(cropped(before, r.Before.Bounds()).Pix)
		}
		if r.Kind != Removed {
			sum.Write(cropped(after, r.After.Bounds()).Pix)
		}
	}
	return fmt.Sprintf("change-%x", sum.Sum(nil)[:4])
}

func (o Outcome) isOnlyRestyled() bool {
	isUnexplained := func(r Region) bool { return !o.restyled[r] }
	return o.Status == Changed && len(o.Styles) > 0 && len(o.Edits) == 0 && o.Why == "" &&
		!slices.ContainsFunc(o.Regions, isUnexplained)
}

// settleGroups joins the pictures that share a changed value, and takes its group from a picture that is alone in it.
// One design token may be a link's colour on one page and a border's on the next.
func settleGroups(outcomes []*Outcome) {
	leaders := map[string]string{}
	leaderOf := func(token string) string {
		for leaders[token] != "" {
			token = leaders[token]
		}
		return token
	}
	restyled := slices.DeleteFunc(slices.Clone(outcomes), func(o *Outcome) bool { return !o.isOnlyRestyled() })
	for _, o := range restyled {
		for _, r := range o.Styles {
			if a, b := leaderOf(o.Styles[0].token()), leaderOf(r.token()); a != b {
				leaders[max(a, b)] = min(a, b)
			}
		}
	}
	for _, o := range restyled {
		o.Group = "style-" + weburl.Digest(leaderOf(o.Styles[0].token()))
	}
	sizes := map[string]int{}
	for _, o := range outcomes {
		sizes[o.Group]++
	}
	for _, o := range outcomes {
		if sizes[o.Group] == 1 {
			o.Group = ""
		}
	}
}

// An Entry is one thing to review: a picture that is not the same, with the others of its group.
type Entry struct {
	Outcome
	Others []Outcome
	// Approve is the command that accepts it.
	Approve string
}

// Entries returns them in the order of Pictures.
func (c *Comparison) Entries() (entries []Entry) {
	at := map[string]int{}
	for _, o := range c.Pictures[:len(c.Pictures)-c.Counts[Same]] {
		name := cmp.Or(o.Group, o.File)
		if i, found := at[name]; !found {
			at[name] = len(entries)
			entries = append(entries, Entry{Outcome: o, Approve: c.request.approval(name)})
		} else if o.Status != Missing { // the old name of a renamed page is said in its entry
			entries[i].Others = append(entries[i].Others, o)
		}
	}
	return entries
}

// Words returns what has changed, as sentences that hold a site's text. A style is said for the whole group.
func (e Entry) Words() []string {
	pages, seen := map[Restyling]int{}, map[string]bool{}
	for _, o := range append([]Outcome{e.Outcome}, e.Others...) {
		for _, r := range o.Styles {
			if key := r.String() + o.URL; !seen[key] {
				seen[key] = true
				pages[r]++
			}
		}
	}
	var styles []string
	for _, r := range mostFrequent(pages) {
		if len(e.Others) == 0 {
			styles = append(styles, r.String())
		} else {
			styles = append(styles, r.String()+", on "+english.Plural(pages[r], "page", ""))
		}
	}
	var edits []string
	if e.RenamedFrom != "" {
		edits = append(edits, "it was at "+e.RenamedFrom)
	}
	for _, edit := range e.Edits {
		edits = append(edits, edit.String())
	}
	return slices.Concat(shortened(e.Lacks), shortened(edits), shortened(styles))
}

const maxSaid = 8

func shortened(sentences []string) []string {
	if more := len(sentences) - maxSaid; more > 0 {
		return append(sentences[:maxSaid:maxSaid], fmt.Sprintf("and %d more", more))
	}
	return sentences
}
