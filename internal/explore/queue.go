package explore

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// patience is how many controls of a family may bring nothing before the rest are left: only the last of a
	// dialog's tabs may load a map.
	patience = 12
	// shortPatience is the same where the members are much alike: letters in a search box, hovers, second uses. It is
	// also how many loads of the page in a row may lead to nothing.
	shortPatience = 4
	// longPatience is the same for a family that has brought something, and for the page as a whole.
	longPatience = 40
	// mostBarrenSteps is how deep a page that has run dry is still explored: a menu, its submenu, and an item.
	mostBarrenSteps = 2
	// mostIdleRepeats ends a control that brings new text and no new file, as a calendar has no last month.
	mostIdleRepeats = 6
	// MostRepeats ends a slide show or a "more" button.
	MostRepeats = 100
)

// A queue is the moves that are yet to be tried on one page, and where the page now is.
type queue struct {
	// isExact has each move made in its own state, and none left as barren.
	isExact bool

	waiting  []*move
	known    map[crawl.Control]*move // by gesture, locator and value
	families map[uint32]*family

	// at is the last move that changed the page. hasDrifted says that more than its path has since the page loaded.
	at         *move
	hasDrifted bool
	trail      []*move
	// asked is a move since then that gave the server a question, such as "page 3".
	asked *move

	sinceNews, barrenLoads int
}

func (q *queue) isAt(state *move) bool { return !q.hasDrifted && q.at == state }

// arrive notes that a move has changed the page.
func (q *queue) arrive(m *move, wasExact bool) {
	if n := len(q.trail) - 1; n >= 0 && m.IsTyping() && q.trail[n].Locator == m.Locator {
		q.trail = q.trail[:n] // one text replaces another
	}
	q.at = m
	q.hasDrifted = !wasExact
	q.trail = append(q.trail, m)
	if !wasExact && len(q.trail) <= MostRepeats {
		m.trail = slices.Clone(q.trail)
	}
}

// findAnotherWay reports whether there is another way to a move that was not found at the end of its path.
func (q *queue) findAnotherWay(m *move) bool {
	for step := m.after; step != nil && !step.byTrail; step = step.after {
		if step.trail != nil {
			step.byTrail, q.hasDrifted = true, true
			m.detours = append(m.detours, step)
			return true
		}
	}
	for _, step := range m.detours { // they did not help, and would lengthen the way to every other move
		step.byTrail = false
	}
	return false
}

// mayReopen reports whether an absent move may come back if what revealed it is used again, as a menu's item does.
func (q *queue) mayReopen(m *move) bool {
	if !m.isAbsent || m.wasReopened || m.after == nil || !m.isFirstUse() || q.asked != nil || q.isExact {
		return false
	}
	if m.family.gains == 0 && (!m.isPlain() || m.family.barren >= shortPatience) {
		return false
	}
	return !slices.ContainsFunc(m.after.path(), func(step *move) bool { return step.repeats > 0 || step.isQuestion })
}

// needsLoading reports whether a move can be made only after loading the page again and taking its path.
func (q *queue) needsLoading(m *move) bool {
	switch {
	case q.isAt(m.after), q.mayReopen(m):
		return false
	case q.isExact, m.isAbsent, m.isAgain, m.repeats > 0 && q.at != m.after && q.asked != nil:
		return true
	case q.asked == nil || q.asked.Locator == m.Locator && m.Gesture != crawl.GestureClick: // another text in one box
		return false
	}
	// What it asks may depend on the question. If that is not worth a load, it is made where the page is.
	return !slices.Contains(m.after.path(), q.asked) && q.isWorthLoadingFor(m)
}

func (q *queue) isWorthLoadingFor(m *move) bool {
	f := m.family
	isBringing := f.gains > 0 && f.barren < shortPatience
	isPromising := q.isExact || m.isAgain || isBringing || m.repeats > 0 && m.after.isNewHere
	isNewKind := f.tries == 0 && m.isPlain() && m.barrenSteps() <= mostBarrenSteps
	return isPromising || isNewKind && q.barrenLoads < shortPatience
}

// isBarren reports whether a move is no longer worth trying.
func (q *queue) isBarren(m *move) bool {
	f, isDry := m.family, q.sinceNews >= longPatience
	switch {
	case q.isExact, m.isAgain, m.isSample:
		return false
	case m.repeats > 0:
		return m.idleRepeats >= mostIdleRepeats
	case m.IsTyping(): // one gain may be the whole index. Two show that it is in pieces, and each letter may have one
		return f.gains < 2 && f.barren >= shortPatience
	case f.gains > 0:
		return f.barren >= longPatience
	case isDry && (f.tries > 0 || m.barrenSteps() > mostBarrenSteps):
		return true
	case !m.isPlain():
		return f.barren >= shortPatience
	}
	return f.barren >= patience
}

// rank orders moves, the lowest first.
type rank struct{ stage, effort int }

func (q *queue) rankOf(m *move) rank {
	if q.isExact {
		return rank{0, m.depth}
	}
	r := rank{1, 2*m.depth + gestureOrder[m.Gesture]}
	if !m.IsTyping() {
		r.effort += m.family.barren
	}
	switch needsLoading := q.needsLoading(m); {
	case m.repeats > 0 && q.at == m.after && m.after.isNewHere: // as with a "more" button
		r.stage = 0
	case needsLoading && q.asked == nil: // a load would put the nodes of a half-opened tree out of reach
		r.stage = 2
	case needsLoading, m.isAbsent:
		r.effort += shortPatience
	}
	return r
}

// take removes and returns the best move that is worth trying, or nil.
func (q *queue) take(mayLoad bool) *move {
	best, least := -1, rank{}
	for i, m := range q.waiting {
		if q.isBarren(m) || q.needsLoading(m) && (!mayLoad || !q.isWorthLoadingFor(m)) {
			continue
		}
		if r := q.rankOf(m); best < 0 || cmp.Or(r.stage-least.stage, r.effort-least.effort) < 0 {
			best, least = i, r
		}
	}
	if best < 0 {
		return nil
	}
	m := q.waiting[best]
	q.waiting = slices.Delete(q.waiting, best, best+1)
	return m
}

// sample marks some moves of each family that is about to be left, and reports whether there were any.
func (q *queue) sample() (hasAny bool) {
	left := map[*family][]*move{}
	for _, m := range q.waiting {
		isNear := m.isFirstUse() && !q.needsLoading(m) && m.barrenSteps() <= mostBarrenSteps
		if isNear && !m.family.isSampled {
			left[m.family] = append(left[m.family], m)
		}
	}
	for f, moves := range left {
		size := bits.Len(uint(len(moves)))
		if f.barren < shortPatience { // it was left only because the page had run dry
			size = 1
		}
		for n := range size {
			moves[(n+1)*len(moves)/size-1].isSample = true
		}
		f.isSampled = true
	}
	return len(left) > 0
}

// isUnfinished reports whether a move that is left would probably have brought something: its family was still doing
// so, or it is a plain control of a kind that has not been tried at all.
func (q *queue) isUnfinished(m *move) bool {
	f := m.family
	isUntried := f.tries == 0 && gestureOrder[m.Gesture] <= 0 && m.depth <= 1
	return !q.isBarren(m) && !m.isAgain && (isUntried || f.gains > 0 && f.barren < 2)
}

// note records what a move brought.
func (q *queue) note(m *move, e Effect) {
	f := m.family
	f.tries++
	m.isNewHere, m.isNews, m.isQuestion = e.IsNewHere, e.IsNews, e.IsQuestion
	// A second click on one row says nothing of the other rows. Nor does a letter that a search box ignores.
	if m.isFirstUse() && (e.DidSomething || !m.IsTyping()) {
		f.barren++
	}
	if e.DidSomething && !e.IsLeaf {
		q.sinceNews++
	}
	if m.repeats == 1 && !e.IsNewHere {
		f.idleSecondUses++
	}
	f.repaysRepeats = f.repaysRepeats || m.repeats > 0 && e.IsNewHere
	if e.IsNews {
		f.gains++
		f.barren = 0
		f.isSampled = false
		q.sinceNews = 0
		q.barrenLoads = 0
	}
}
