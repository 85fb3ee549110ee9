package judge

import (
	"slices"
	"strings"
)

// A pageChange is how the text of a page differs from what it was.
type pageChange struct {
	before, now content
	// own are the lines that the page had, without the site's menus and footers.
	own []line
	// added are the lines that it has gained.
	added []line
	// had counts the phrases of own, lost those of them that it no longer has, and gained the new ones.
	had, lost, gained int
}

// comparePages compares a page with what it was. neighbours are other pages of the site as they were.
func comparePages(before, now content, neighbours []content) pageChange {
	c := pageChange{before: before, now: now, own: ownLines(before, neighbours)}
	allBefore, allNow := phrasesOf(before.lines...), phrasesOf(now.lines...)
	for _, l := range now.lines {
		// The first sentence of a paragraph, as a teaser shows it, is a new line but no new text.
		if its := phrasesOf(l); 2*its.countNotIn(allBefore) > len(its) {
			c.added = append(c.added, l)
		}
	}
	own := phrasesOf(c.own...)
	c.had = len(own)
	c.lost = own.countNotIn(allNow)
	c.gained = allNow.countNotIn(allBefore)
	return c
}

// ownLines returns the lines of a page that most of its neighbours lack. A page that has none is all its own.
func ownLines(page content, neighbours []content) []line {
	counts := map[line]int{}
	for _, neighbour := range neighbours {
		seen := map[line]bool{}
		for _, l := range neighbour.lines {
			if !seen[l] {
				seen[l] = true
				counts[l]++
			}
		}
	}
	own := slices.DeleteFunc(slices.Clone(page.lines), func(l line) bool { return 2*counts[l] > len(neighbours) })
	if len(own) == 0 {
		return page.lines
	}
	return own
}

// lostSome reports whether more than an edit's worth of the page has gone. A teaser may keep most of a short article.
func (c pageChange) lostSome() bool { return 4*c.lost > c.had }

func (c pageChange) lostMost() bool { return 2*c.lost > c.had }

// keptItsHeading reports whether the page still begins as it did, as one that was shortened does.
func (c pageChange) keptItsHeading() bool {
	now := phrasesOf(c.now.lines...)
	for _, l := range c.own {
		if heading := phrasesOf(l); len(heading) > 0 {
			return heading.countNotIn(now) == 0
		}
	}
	return false
}

// harm returns what is wrong with the page, as far as it shows by itself, or "".
func (c pageChange) harm() Harm {
	isShort := c.gained <= longestNotice
	addedLinks := slices.DeleteFunc(slices.Clone(c.now.links), func(link string) bool {
		return slices.Contains(c.before.links, link)
	})
	hasShrunk := 3*c.gained < c.lost
	switch {
	case !c.lostSome():
		return ""
	case c.lostMost() && isShort && c.now.asksPassword && !c.before.asksPassword:
		return SignInForm
	case isShort && gainedNoticeWord(textOf(c.own), textOf(c.added)):
		return Notice
	case hasShrunk && gainedNoticeWord("", strings.Join(addedLinks, " ")): // as to /subscribe, in any language
		return Notice
	case !c.lostMost(), c.keptItsHeading(), len(c.added) == 0 && c.lost < c.had: // it was cut short
		return ""
	case len(c.now.links) == 0 && gainedNoticeWord(c.before.title, c.now.title+" "+quote(c.added)): // a stack trace
		return Notice
	case hasShrunk, isShort && len(c.now.links) == 0 && len(c.before.links) > 0:
		return Emptied
	}
	return ""
}
