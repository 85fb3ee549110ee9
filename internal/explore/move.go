package explore

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A move is a control in the state that it was first seen in.
type move struct {
	Control
	after  *move // the move that led to that state, or nil for the page as it loaded
	family *family
	depth  int

	// repeats counts the uses of the same control just before it, and idleRepeats the last that loaded nothing.
	repeats, idleRepeats int
	isAgain              bool // it has been tried in another state, and now must be in exactly its own
	isSample             bool // it tests the leaving of its family
	isAbsent             bool
	wasReopened          bool

	// trail is all that had changed the page since it loaded, this move included, where that was more than its path.
	// byTrail says that the path has been found not to lead here: “Next” was seen on page 1, and pressed on page 2.
	trail   []*move
	byTrail bool
	// detours are the steps of its path that have been taken by their trails in search of it.
	detours []*move

	edge       int // its number in the graph, once it has done something
	isNewHere  bool
	isNews     bool
	isQuestion bool
}

// A family is how the controls of one kind have fared on a page.
type family struct {
	// gains counts the tries that brought news, and barren those since the last that did.
	tries, gains, barren int
	// idleSecondUses counts the members that brought nothing when used twice. repaysRepeats says that one did.
	idleSecondUses int
	repaysRepeats  bool
	isSampled      bool
	// held are members that another page has tried. They wait for the one that isTested to bring something.
	held     []*move
	isTested bool
}

func (m *move) isFirstUse() bool { return !m.isAgain && m.repeats == 0 }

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

// barrenSteps counts the moves just before m that brought no news.
func (m *move) barrenSteps() (steps int) {
	for m = m.after; m != nil && !m.isNews; m = m.after {
		steps++
	}
	return steps
}

// typed returns the text that was last typed on the way to a move, or by it.
func (m *move) typed() string {
	for ; m != nil; m = m.after {
		if m.IsTyping() {
			return m.Value
		}
	}
	return ""
}

// isPlain reports whether its gesture is among those by which readers do most things.
func (m *move) isPlain() bool {
	return !m.IsPassive() && m.Gesture != crawl.GestureDoubleClick && m.Gesture != crawl.GestureContextMenu
}

// gestureOrder puts the gestures in order of their likely gain. Typing comes first, since a click may change what a
// search box searches.
var gestureOrder = map[string]int{
	crawl.GestureType: -2, crawl.GestureSubmit: -1, crawl.GestureKey: 1, crawl.GestureHover: 2, crawl.GestureDrag: 2,
	crawl.GestureUnhover: 3, crawl.GestureFocus: 3, crawl.GestureDoubleClick: 3, crawl.GestureContextMenu: 3,
}
