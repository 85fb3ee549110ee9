package browser

import (
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// maxRepeats bounds a slide show or a "more" button.
	maxRepeats = 100
	// Most controls do nothing, and trying one costs next to nothing. So many may be tried for each action of the budget.
	triesPerAction = 10
	// maxPairs bounds the tries of one question after another, such as a second page after sorting.
	maxPairs = 24
)

// An explorer does to one page and its popups what a reader would, within one budget.
type explorer struct {
	*load
	level          crawl.Exploration
	actions, tries int
	began          time.Time
	popups         int
	written        int // the popups without an address that earlier loads have found
	others         []*crawl.Page

	declaresShadows bool
}

// A search explores one window, breadth first.
type search struct {
	*explorer
	*frontier
	window *window
	graph  crawl.Graph
	// resolved says where the controls that navigate lead, by their locators.
	resolved map[string]destination
	// questions are the first moves that gave the server a question of their own.
	questions []*move
	pairs     int
	proven    []string // kinds of delegated control
	// loadedFor has the families that the page was loaded again for, and whether each has brought the site anything.
	loadedFor map[string]bool
}

// exhausted returns the budget that has run out, if one has. Waiting for our turn at the server does not count.
func (x *explorer) exhausted() (kind crawl.CaveatKind, limit any) {
	switch options := x.tab.options; {
	case x.actions >= options.MaxActions || x.tries >= triesPerAction*options.MaxActions:
		return crawl.OutOfActions, options.MaxActions
	case time.Since(x.began)-x.timePaced() > 3*options.PageTimeout:
		return crawl.OutOfTime, 3 * options.PageTimeout
	}
	return "", nil
}

func (s *search) run() error {
	s.loadedFor = map[string]bool{}
	defer s.tab.memory.reloads.notePage(s.loadedFor)
	if _, _, err := s.survey(nil, true); err != nil {
		return err
	}
	for {
		m := s.take(s.window == s.tab.main) // a popup cannot be opened again as its opener did
		if m == nil && s.pairQuestions() {
			continue
		}
		if m == nil {
			s.leaveRest(crawl.LeftAsBarren)
			return nil
		}
		if s.spares(m) {
			continue
		}
		if kind, limit := s.exhausted(); kind != "" {
			s.waiting = append(s.waiting, m)
			s.waiting = slices.DeleteFunc(s.waiting, s.spares)
			if slices.ContainsFunc(s.waiting, s.isUnfinished) {
				s.note(kind, "", limit)
			}
			s.leaveRest(crawl.LeftByBudget)
			return nil
		}
		if err := s.try(m); err != nil {
			return err
		}
	}
}

func (s *search) leaveRest(reason crawl.UntriedReason) {
	for _, m := range s.waiting {
		if !m.isAgain && m.repeats == 0 {
			s.graph.Leave(reason, m.Label)
		}
	}
}

// spares reports whether a move must not or need not be tried, and records why.
func (s *search) spares(m *move) bool {
	if m.isAgain || m.repeats > 0 {
		return false
	}
	if spared, to := s.tab.memory.spares(m.control, m.family.tries > 0); spared {
		s.resolve(m, to)
		s.graph.Leave(crawl.LeftAsShared, m.Label)
		return true
	}
	act := s.forbidden(m.control)
	if m.isPassive() || s.level == crawl.ExploreFully && act == "" {
		return false
	}
	if s.level == crawl.ExploreFully && m.Href == "" { // a link is reported by the crawl
		s.note(crawl.LeftAlone, "“"+m.Label+"”", act)
	}
	s.graph.Leave(crawl.LeftAsUnsafe, m.Label)
	return true
}

func (s *search) resolve(m *move, to destination) {
	if to.URL != "" && !to.Confirms && m.Gesture == crawl.GestureClick && m.repeats == 0 {
		s.resolved[m.Locator] = to
	}
}

// try makes a move, from its own state if it must, and records what came of it.
func (s *search) try(m *move) error {
	if s.needsLoading(m) && !m.isAgain && m.repeats == 0 {
		if !s.tab.memory.reloads.claim(m.control) {
			s.graph.Leave(crawl.LeftAsShared, m.Label)
			return nil
		}
		defer s.tab.memory.reloads.release(m.control)
	}
	if s.needsLoading(m) {
		s.loadedFor[m.Family] = s.loadedFor[m.Family] || m.repeats > 0
		if err := s.restore(m.after); err != nil {
			return err
		}
	}
	wasExact, known := s.isAt(m.after), s.novelty()
	s.tries++
	done, err := s.perform(s.window, m.Control, m.frame, typedBy(m))
	switch {
	case err != nil:
		return err
	case done.isGone && m.repeats > 0 && s.at == m.after: // it went with its first use, as a menu's item does
		return nil
	case done.isGone && (wasExact || m.absent) && !s.findAnotherWay(m):
		s.graph.Leave(crawl.LeftAsUnreachable, m.Label)
		return nil
	case done.isGone:
		m.absent, s.waiting = true, append(s.waiting, m)
		if _, _, err := s.survey(s.at, false); err != nil { // looking for it may have turned up others of its kind
			return err
		}
		return s.markAbsent()
	case done.didSomething:
		if err := s.follow(m, &done, wasExact, known); err != nil {
			return err
		}
	default:
		s.noteTry(m, false, false)
	}
	if !m.isAgain && m.repeats == 0 {
		own := steadyOf(m.Href) // that a link leads where it says is no discovery
		asked := slices.DeleteFunc(done.asked, func(key string) bool { return key == own })
		isNew := s.tab.memory.noteAction(m.control, done.didSomething, asked, done.to)
		if len(asked) > 0 {
			s.tab.memory.reloads.noteUse(m.control, isNew)
		}
		if isNew {
			for _, step := range m.path() {
				s.loadedFor[step.Family] = true
			}
		}
	}
	return nil
}

// markAbsent finds at once all the waiting moves whose controls have left the page, as a menu's items do when it closes.
func (s *search) markAbsent() error {
	gone := slices.DeleteFunc(slices.Clone(s.waiting), func(m *move) bool { return m.absent })
	for _, f := range s.explorableFrames(s.window) {
		locators := make([]string, len(gone))
		for i, m := range gone {
			locators[i] = m.Locator
		}
		var present map[string]bool
		if err := s.tab.ask(s.ctx, f, &present, "presence", locators); err != nil && !isLocal(err) {
			return err
		}
		// The agent surveys only a few elements below a delegated listener, so one that it has not met may still be in the page.
		gone = slices.DeleteFunc(gone, func(m *move) bool {
			isThere, isMet := present[m.Locator]
			return isThere || !isMet && m.Delegated && m.frame != nil && m.frame.id == f.id
		})
	}
	for _, m := range gone {
		m.absent = true
	}
	return nil
}

// follow takes in the state that a move has led to. known is how much the page had asked for before.
func (s *search) follow(m *move, done *action, wasExact bool, known int) error {
	if s.actions++; m.Delegated {
		s.proven = appendNew(s.proven, m.Kind)
	}
	opened, err := s.capturePopups()
	if err != nil {
		return err
	}
	if done.to.URL == "" && len(opened) > 0 {
		done.to = opened[0]
	}
	seen, hasNewControls, err := s.survey(m, !m.isPassive() || len(done.requests) > 0)
	if err != nil {
		return err
	}
	gained := s.novelty() > known
	s.noteTry(m, true, gained)
	s.resolve(m, done.to)
	s.record(m, *done, seen)
	if !m.isPassive() || hasNewControls {
		s.arrive(m, wasExact)
	}
	if done.isQuestion {
		s.noteQuestion(m, wasExact, gained)
	}

	isRepeatable := m.Gesture == crawl.GestureClick || m.Gesture == crawl.GestureKey || m.Gesture == crawl.GestureDrag
	// One round without news may be a slide that the page had loaded already.
	goesOn := gained || hasNewControls || m.repeats > 0 && m.after.fruitful && m.idleRepeats() == 0 ||
		m.Gesture == crawl.GestureKey && len(seen.Words) > 0
	switch {
	case !isRepeatable || !goesOn || done.to.URL != "" && (!gained || done.to.URL == m.Href) || m.isAgain && !gained:
	case m.repeats == 0 && m.family.isToggle():
	case m.repeats < maxRepeats:
		s.add(move{control: m.control, frame: m.frame, family: m.family, repeats: m.repeats + 1}, m)
	case gained:
		s.note(crawl.OutOfRepeats, m.Label, maxRepeats)
	}
	return nil
}

func edgeOf(c crawl.Control, done action, seen survey) crawl.Edge {
	return crawl.Edge{
		Control: c, Requests: done.requests, Words: seen.Words, Pictures: seen.Pictures,
		To: done.to.URL, Route: done.to.Route, Withheld: done.withheld,
	}
}

// record adds a move to the graph.
func (s *search) record(m *move, done action, seen survey) {
	edge := edgeOf(m.Control, done, seen)
	if m.after != nil {
		edge.After = m.after.edge
	}
	s.graph.Edges = append(s.graph.Edges, edge)
	m.edge = len(s.graph.Edges)
}

// noteQuestion deals with a move that sent a query or a body. What it asked may depend on all that was done before it.
func (s *search) noteQuestion(m *move, wasExact, gained bool) {
	s.asked = m
	if m.isAgain || m.repeats > 0 || m.Gesture == crawl.GestureType || !gained {
		return
	}
	if !wasExact {
		again := *m
		again.isAgain = true
		s.add(again, m.after)
	}
	if m.after == nil {
		s.questions = append(s.questions, m)
	}
}

// pairQuestions adds, once all else is done, a try of each question after each one of another family.
func (s *search) pairQuestions() (added bool) {
	questions := s.questions
	s.questions = nil
	for _, first := range questions {
		for _, second := range questions {
			if first.Kind != second.Kind && s.pairs < maxPairs {
				s.add(move{control: second.control, family: second.family, isAgain: true}, first)
				s.pairs, added = s.pairs+1, true
			}
		}
	}
	return added
}

// restore loads the page again, and takes the path to a state.
func (s *search) restore(state *move) error {
	s.barrenLoads++
	if err := s.loadAgain(false, 0); err != nil {
		return err
	}
	if err := s.scrollAll(s.window); err != nil {
		return err
	}
	s.at, s.exact, s.asked, s.trail = state, true, nil, state.way()
	_, _, err := s.survey(nil, state == nil)
	for _, m := range s.trail {
		if err == nil {
			_, err = s.perform(s.window, m.Control, nil, typedBy(m))
		}
		if err == nil {
			_, _, err = s.survey(m, m == state)
		}
	}
	for _, w := range s.tab.openWindows()[1:] {
		s.tab.closePopup(w)
	}
	return err
}

// survey offers the controls that a move has brought.
func (s *search) survey(after *move, withText bool) (seen survey, hasNew bool, err error) {
	seen, err = s.surveyWindow(s.window, withText, s.proven)
	for _, c := range seen.Controls {
		hasNew = s.offer(c.control, c.frame, after) || hasNew
	}
	return seen, hasNew, err
}

// typedBy returns the text that was last typed on the way to a move, or by it.
func typedBy(m *move) string {
	for ; m != nil; m = m.after {
		if m.Gesture == crawl.GestureType {
			return m.Value
		}
	}
	return ""
}
