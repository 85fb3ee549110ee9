package explore

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// triesPerAction is how many controls may be tried for each action of the budget.
	// Most controls do nothing, and trying one costs next to nothing.
	triesPerAction = 10
	// mostPairs bounds the tries of one question after another, such as a second page after sorting.
	mostPairs = 24
)

// An Admission says whether a control that has turned up is to be tried.
type Admission int

// The admissions.
const (
	Try Admission = iota
	// Test tries one of its family, and the others if that brings something.
	Test
	// Shared and Unsafe are left, and counted. Ignore is not counted.
	Shared
	Unsafe
	Ignore
)

// A Search goes through the controls of one page, breadth first. To save loads it goes on from wherever the last
// control left the page, unless what a control asks may depend on that.
type Search struct {
	Page Page
	// Admit is asked about each control, with the path that brought it. isAfterNews says that the path ends with news.
	Admit func(c Control, path []Control, isAfterNews bool) Admission
	// MaxActions bounds the tries that do something. IsOutOfTime, if not nil, ends the search too.
	MaxActions  int
	IsOutOfTime func() bool
	// IsExact has each control used once, in exactly the state that brought it, however little others have brought.
	IsExact bool
	// IsPopup says that the page cannot be loaded again.
	IsPopup bool

	// The results.
	Graph  crawl.Graph
	Outing crawl.Outing
	// RanOut is the budget that ended while things were still coming, if one did. Endless has the labels of the
	// controls that were still bringing something at their last repeat.
	RanOut  crawl.CaveatKind
	Endless []string

	queue
	actions, tries int
	// questions are the first moves that gave the server a question of their own.
	questions []*move
	pairs     int
}

// Run explores the page, which has just loaded.
func (s *Search) Run() error {
	s.queue = queue{isExact: s.IsExact, known: map[crawl.Control]*move{}, families: map[uint32]*family{}}
	defer func() {
		slices.Sort(s.Outing.Met)
		s.Outing.Met = slices.Compact(s.Outing.Met)
	}()
	if err := s.survey(nil); err != nil {
		return err
	}
	for {
		m := s.take(!s.IsPopup)
		if m == nil && (s.pairQuestions() || s.sample()) {
			continue
		}
		if m == nil {
			s.leaveRest(crawl.LeftAsBarren)
			return nil
		}
		if budget := s.exhausted(); budget != "" {
			s.waiting = append(s.waiting, m)
			if slices.ContainsFunc(s.waiting, s.isUnfinished) {
				s.RanOut = budget
			}
			s.leaveRest(crawl.LeftByBudget)
			return nil
		}
		if err := s.try(m); err != nil {
			return err
		}
	}
}

func (s *Search) exhausted() crawl.CaveatKind {
	switch {
	case s.actions >= s.MaxActions || s.tries >= triesPerAction*s.MaxActions:
		return crawl.OutOfActions
	case s.IsOutOfTime != nil && s.IsOutOfTime():
		return crawl.OutOfTime
	}
	return ""
}

func (s *Search) leaveRest(reason crawl.UntriedReason) {
	for _, m := range s.waiting {
		if m.isFirstUse() {
			s.leave(m, reason)
		}
	}
}

func (s *Search) leave(m *move, reason crawl.UntriedReason) {
	s.Graph.Leave(reason, m.Label, 1)
	s.Outing.Met = append(s.Outing.Met, m.Signature)
}

func (s *Search) survey(after *move) error {
	controls, err := s.Page.Survey()
	s.offer(controls, after)
	return err
}

// offer adds the controls that a move has brought, and reports whether any is new.
func (s *Search) offer(controls []Control, after *move) (hasNew bool) {
	path := controlsOf(after.path())
	for _, c := range controls {
		id := crawl.Control{Gesture: c.Gesture, Locator: c.Locator, Value: c.Value}
		if m := s.known[id]; m != nil {
			m.isAbsent = false
			if c.Signature != m.Signature { // two listeners may hear one control
				s.Outing.Met = append(s.Outing.Met, c.Signature)
			}
			continue
		}
		admission := s.Admit(c, path, after != nil && after.isNews)
		if admission == Ignore {
			continue
		}
		if s.families[c.Family] == nil {
			s.families[c.Family] = &family{}
		}
		m := newMove(c, s.families[c.Family], after)
		s.known[id] = m
		switch f := m.family; {
		case admission == Shared:
			s.Graph.Leave(crawl.LeftAsShared, m.Label, 1)
		case admission == Unsafe:
			s.leave(m, crawl.LeftAsUnsafe)
		case admission == Test && f.isTested && f.gains == 0:
			f.held = append(f.held, m)
		default:
			f.isTested = f.isTested || admission == Test
			s.waiting = append(s.waiting, m)
			hasNew = true
		}
	}
	return hasNew
}

func newMove(c Control, f *family, after *move) *move {
	m := &move{Control: c, family: f, after: after}
	if after != nil {
		m.depth = after.depth + 1
	}
	return m
}

// try makes a move, from its own state if it must, and records what came of it.
func (s *Search) try(m *move) error {
	isReopening := !s.isAt(m.after) && s.mayReopen(m)
	if err := s.reach(m, isReopening); err != nil {
		return err
	}
	wasExact := s.isAt(m.after)
	s.tries++
	e, err := s.Page.Use(m.Control, m.typed())
	switch {
	case err != nil:
		return err
	case !e.IsGone:
		return s.follow(m, e, wasExact)
	case m.repeats > 0 && s.at == m.after: // it went with its first use, as a menu's item does
		return nil
	case !isReopening && (wasExact || m.isAbsent) && !s.findAnotherWay(m):
		s.leave(m, crawl.LeftAsUnreachable)
		return nil
	}
	s.waiting = append(s.waiting, m)
	if err := s.survey(s.at); err != nil { // looking for it may have turned up others of its kind
		return err
	}
	m.isAbsent = true
	return s.markAbsent()
}

// follow takes in the state that a move has led to.
func (s *Search) follow(m *move, e Effect, wasExact bool) error {
	s.note(m, e)
	s.tell(m, e)
	if !e.DidSomething {
		return nil
	}
	e.Edge.Drifted = !wasExact
	s.record(m, e.Edge)
	if e.IsLeaf { // there are only as many as the site has pages, so they take nothing from the budget
		s.offer(e.Controls, m.after)
		return nil
	}
	s.actions++
	hasNewControls := s.offer(e.Controls, m)
	if !m.IsPassive() || hasNewControls || s.IsExact {
		s.arrive(m, wasExact)
	}
	if s.IsExact {
		return nil
	}
	if e.IsQuestion {
		s.noteQuestion(m, wasExact)
	}
	last := m
	if e.IsPending && e.IsNewHere && m.isPlain() && !m.IsTyping() {
		var err error
		if last, err = s.wait(m); err != nil {
			return err
		}
	}
	s.repeat(m, last, e, hasNewControls)
	return nil
}

// tell adds a move to the outing, and releases what waited for its family to bring something.
func (s *Search) tell(m *move, e Effect) {
	o := &s.Outing
	if m.isFirstUse() {
		o.Met = append(o.Met, m.Signature)
	}
	if m.isFirstUse() && len(e.Edge.Requests) > 0 {
		o.Asking = append(o.Asking, m.Signature)
	}
	if e.IsLeaf {
		o.Routed = append(o.Routed, e.Edge.To)
		o.RoutesBring = o.RoutesBring || e.IsNews
	}
	if !e.IsNews || e.IsLeaf {
		return
	}
	for _, step := range m.path() {
		if !slices.Contains(o.Fruitful, step.Family) {
			o.Fruitful = append(o.Fruitful, step.Family)
		}
		s.waiting = append(s.waiting, step.family.held...)
		step.family.held = nil
	}
}

// record adds a move to the graph.
func (s *Search) record(m *move, edge crawl.Edge) {
	edge.Control = m.Control.Control
	if m.after != nil {
		edge.After = m.after.edge
	}
	s.Graph.Edges = append(s.Graph.Edges, edge)
	m.edge = len(s.Graph.Edges)
}

// wait lets the timers run that a move has set, as a reader does until "Next" wakes. It returns the wait as a move.
func (s *Search) wait(m *move) (*move, error) {
	w := newMove(Control{Control: crawl.Control{Gesture: crawl.GestureWait}, Family: m.Family}, &family{}, m)
	w.depth = m.depth
	w.isAgain = true
	e, err := s.Page.Use(w.Control, "")
	if err != nil {
		return nil, err
	}
	s.tell(w, e)
	w.isNewHere = true
	w.isNews = m.isNews || e.IsNews
	s.record(w, e.Edge)
	s.offer(e.Controls, w)
	s.arrive(w, s.isAt(m))
	return w, nil
}

// repeat adds another use of a control that may have more to give. last is the move that the page is now after.
func (s *Search) repeat(m, last *move, e Effect, hasNewControls bool) {
	isRepeatable := slices.Contains([]string{crawl.GestureClick, crawl.GestureKey, crawl.GestureDrag}, m.Gesture)
	// One round without news may be a slide that the page had loaded already.
	goesOn := e.IsNewHere || hasNewControls || m.repeats > 0 && m.idleRepeats == 0 ||
		m.Gesture == crawl.GestureKey && len(e.Edge.Words) > 0
	leadsAway := e.Edge.To != "" && (!e.IsNewHere || e.Edge.To == m.Href)
	isToggle := m.family.idleSecondUses >= shortPatience && !m.family.repaysRepeats
	switch {
	case !isRepeatable || !goesOn || leadsAway || m.isAgain && !e.IsNewHere || m.repeats == 0 && isToggle:
	case m.repeats < MostRepeats:
		again := newMove(m.Control, m.family, last)
		again.repeats = m.repeats + 1
		if !e.IsNewHere {
			again.idleRepeats = m.idleRepeats + 1
		}
		s.waiting = append(s.waiting, again)
	case e.IsNews:
		s.Endless = append(s.Endless, m.Label)
	}
}

// noteQuestion deals with a move that sent a query or a body. What it asked may depend on all that was done before it.
func (s *Search) noteQuestion(m *move, wasExact bool) {
	s.asked = m
	if !m.isFirstUse() || m.IsTyping() || !m.isNews {
		return
	}
	if !wasExact {
		s.tryAgain(m, m.after)
	}
	if m.after == nil {
		s.questions = append(s.questions, m)
	}
}

func (s *Search) tryAgain(m, after *move) {
	again := newMove(m.Control, m.family, after)
	again.isAgain = true
	s.waiting = append(s.waiting, again)
}

// pairQuestions adds, once all else is done, a try of each question after each one of another kind.
func (s *Search) pairQuestions() (added bool) {
	questions := s.questions
	s.questions = nil
	for _, first := range questions {
		for _, second := range questions {
			if first.Kind != second.Kind && s.pairs < mostPairs {
				s.tryAgain(second, first)
				s.pairs++
				added = true
			}
		}
	}
	return added
}
