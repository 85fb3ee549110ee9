package browser

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// A family is left after this many of its members in a row brought nothing new.
	maxBarren       = 30
	maxBarrenHovers = 12
	// After this many actions in a row that brought nothing new, only the first of each family is still tried.
	dryRun = 80
	// After this many loads in a row that led to nothing new, the page is not loaded again for what has left it.
	maxBarrenLoads = 8
	// A control that brings new text or controls, and no new file, is used this many times in a row: a calendar has no last month.
	maxIdleRepeats = 6
	// After this many members of a family brought nothing when used twice, and none did, the others are used once.
	maxIdleSecondUses = 8
	// costOfLoading is what loading the page again counts for, beside two for each action that leads to a control.
	costOfLoading = 5
	// maxTrail bounds the actions that are taken again to reach a state which its own path does not reach.
	maxTrail = 100
)

// gestureCosts put the gestures in order of their likely gain. Typing comes first, since a click may change what a search box searches.
var gestureCosts = map[string]int{
	crawl.GestureType: -1, crawl.GestureKey: 1, crawl.GestureHover: 2, crawl.GestureDrag: 2,
	crawl.GestureUnhover: 3, crawl.GestureFocus: 3, crawl.GestureDoubleClick: 3, crawl.GestureContextMenu: 3,
}

// A control is something that a reader could do, as the agent describes it.
type control struct {
	crawl.Control
	Signature, Family, Href string
	Delegated               bool
}

func (c control) isPassive() bool {
	return c.Gesture == crawl.GestureHover || c.Gesture == crawl.GestureUnhover || c.Gesture == crawl.GestureFocus
}

// A move is a control in the state that it was first seen in.
type move struct {
	control
	after  *move // the move that led to that state, or nil for the page as it loaded
	frame  *frame
	family *family
	depth  int

	repeats int  // how often the same control has just been used
	isAgain bool // it has been tried in another state, and now must be in exactly its own
	absent  bool

	// trail is all that had changed the page since it loaded, this move included, where that was more than its path.
	// byTrail says that the path has been found not to lead here: “Next” was seen on page 1, and pressed on page 2.
	trail   []*move
	byTrail bool
	// detours are the steps of its path that have been taken by their trails in search of it.
	detours []*move

	edge     int  // its number in the graph, once it has done something
	gained   bool // it brought something new itself
	fruitful bool // it, or a move that it led to, brought something new
}

type family struct {
	tries, barren int
	fruitful      bool
	// Of the second uses of its members, idleSecondUses brought nothing. repaysRepeats says that one did bring something.
	idleSecondUses int
	repaysRepeats  bool
}

// isToggle reports whether using a member twice has never brought anything, as with the nodes of a tree.
func (f *family) isToggle() bool { return f.idleSecondUses >= maxIdleSecondUses && !f.repaysRepeats }

func (f *family) isBringing() bool { return f.fruitful && f.barren < 3 }

// path returns the moves that end with m, which may be nil.
func (m *move) path() (moves []*move) {
	for ; m != nil; m = m.after {
		moves = append(moves, m)
	}
	slices.Reverse(moves)
	return moves
}

// way returns the moves that bring a page that has just loaded to the state after m.
func (m *move) way() []*move {
	switch {
	case m == nil:
		return nil
	case m.byTrail:
		return slices.Clone(m.trail)
	}
	return append(m.after.way(), m)
}

func (m *move) idleRepeats() (n int) {
	for ; m.repeats > 0 && !m.after.fruitful; m = m.after {
		n++
	}
	return n
}

// A frontier is the moves that are yet to be tried on one page, and where the page now is.
type frontier struct {
	waiting  []*move
	known    map[crawl.Control]*move // by gesture, locator and value
	families map[string]*family

	// at is the last move that changed the page, and exact says that nothing but its path has since the page loaded.
	at    *move
	exact bool
	trail []*move
	// asked is a move since then that gave the server a question, such as "page 3". What other controls ask may now depend on it.
	asked *move

	sinceGain, barrenLoads int
}

func newFrontier() *frontier {
	return &frontier{known: map[crawl.Control]*move{}, families: map[string]*family{}, exact: true}
}

// offer adds a control that a frame shows, and reports whether it is new.
func (f *frontier) offer(c control, in *frame, after *move) bool {
	id := crawl.Control{Gesture: c.Gesture, Locator: c.Locator, Value: c.Value}
	if m := f.known[id]; m != nil {
		m.absent, m.frame = false, in
		return false
	}
	if f.families[c.Family] == nil {
		f.families[c.Family] = &family{}
	}
	f.known[id] = f.add(move{control: c, frame: in, family: f.families[c.Family]}, after)
	return true
}

func (f *frontier) add(m move, after *move) *move {
	m = move{control: m.control, frame: m.frame, family: m.family, repeats: m.repeats, isAgain: m.isAgain, after: after}
	if after != nil {
		m.depth = after.depth + 1
	}
	f.waiting = append(f.waiting, &m)
	return &m
}

// arrive notes that a move has changed the page.
func (f *frontier) arrive(m *move, wasExact bool) {
	if n := len(f.trail) - 1; n >= 0 && m.Gesture == crawl.GestureType && f.trail[n].Locator == m.Locator {
		f.trail = f.trail[:n] // one text replaces another
	}
	f.at, f.exact, f.trail = m, wasExact, append(f.trail, m)
	if !wasExact && len(f.trail) <= maxTrail {
		m.trail = slices.Clone(f.trail)
	}
}

// findAnotherWay reports whether there is another way to the state of a move that was not found at the end of its path.
func (f *frontier) findAnotherWay(m *move) bool {
	for step := m.after; step != nil && !step.byTrail; step = step.after {
		if step.trail != nil {
			step.byTrail, f.exact, m.detours = true, false, append(m.detours, step)
			return true
		}
	}
	for _, step := range m.detours { // they did not help, and would lengthen the way to every other move
		step.byTrail = false
	}
	return false
}

func (f *frontier) isAt(state *move) bool { return f.exact && f.at == state }

// needsLoading reports whether a move can be tried only after loading the page again and taking its path.
func (f *frontier) needsLoading(m *move) bool {
	switch {
	case f.isAt(m.after):
		return false
	case m.absent, m.isAgain, m.repeats > 0 && f.at != m.after && f.asked != nil:
		return true
	case f.asked == nil || f.asked.Locator == m.Locator && m.Gesture != crawl.GestureClick: // another text in the same box
		return false
	}
	return !slices.Contains(m.after.path(), f.asked)
}

// isBarren reports whether a move is no longer worth trying.
func (f *frontier) isBarren(m *move) bool {
	switch {
	case m.repeats > 0:
		return m.idleRepeats() >= maxIdleRepeats
	case m.isAgain || m.Gesture == crawl.GestureType && m.depth <= 1: // one letter says nothing of the next
		return false
	case m.isPassive():
		return m.family.barren >= maxBarrenHovers || f.sinceGain >= dryRun && m.family.tries > 0
	}
	return m.family.barren >= maxBarren || f.sinceGain >= dryRun && (m.family.tries > 0 || m.depth > 2)
}

// isWorthLoadingFor reports whether a move is worth a load of the page.
func (f *frontier) isWorthLoadingFor(m *move) bool {
	isPromising := m.isAgain || m.family.isBringing() || m.repeats > 0 && m.after.fruitful
	isNewKind := m.family.tries < 2 && gestureCosts[m.Gesture] <= 1 && m.depth <= 2
	return isPromising || isNewKind && f.barrenLoads < maxBarrenLoads
}

func (f *frontier) cost(m *move) int {
	if m.repeats > 0 && f.at == m.after && m.after.gained {
		return -100 // it has just brought something, as a "more" button does
	}
	cost := 2*m.depth + gestureCosts[m.Gesture]
	if m.Gesture != crawl.GestureType {
		cost += m.family.barren
	}
	if f.needsLoading(m) {
		cost += costOfLoading
	}
	return cost
}

// take removes and returns the cheapest move that is worth trying, or nil.
func (f *frontier) take(mayLoad bool) *move {
	// A load would put the nodes of a half-opened tree out of reach, and each would then take a load of its own.
	mayLoad = mayLoad && (f.asked != nil || !slices.ContainsFunc(f.waiting, func(m *move) bool {
		return m.family.fruitful && !f.needsLoading(m) && !f.isBarren(m)
	}))
	best, least := -1, 0
	for i, m := range f.waiting {
		if f.isBarren(m) || f.needsLoading(m) && (!mayLoad || !f.isWorthLoadingFor(m)) {
			continue
		}
		if cost := f.cost(m); best < 0 || cost < least {
			best, least = i, cost
		}
	}
	if best < 0 {
		return nil
	}
	m := f.waiting[best]
	f.waiting = slices.Delete(f.waiting, best, best+1)
	return m
}

// isUnfinished reports whether a move that is left would probably have brought something: its
// family was still doing so, or it is a plain control of a kind that has not been tried at all.
func (f *frontier) isUnfinished(m *move) bool {
	isUntried := m.family.tries == 0 && gestureCosts[m.Gesture] <= 0 && m.depth <= 1
	return !f.isBarren(m) && !m.isAgain && (isUntried || m.family.fruitful && m.family.barren < 2)
}

// noteTry records whether a move that did something brought anything new.
func (f *frontier) noteTry(m *move, didSomething, gained bool) {
	if m.family.tries++; m.repeats == 0 && !m.isAgain { // a second click on one row says nothing of the other rows
		m.family.barren++
	}
	if didSomething {
		f.sinceGain++
	}
	if m.repeats == 1 && !gained {
		m.family.idleSecondUses++
	}
	m.family.repaysRepeats = m.family.repaysRepeats || m.repeats > 0 && gained
	if m.gained = gained; !gained {
		return
	}
	m.family.barren, m.family.fruitful, f.sinceGain, f.barrenLoads = 0, true, 0, 0
	for _, step := range m.path() {
		step.fruitful = true
	}
}
