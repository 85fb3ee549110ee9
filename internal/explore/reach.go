package explore

import "slices"

// reach brings the page to where a move can be made.
func (s *Search) reach(m *move, isReopening bool) error {
	switch {
	case isReopening:
		m.wasReopened = true
		s.sinceNews++
		return s.reopen(m.after)
	case s.needsLoading(m):
		return s.restore(m.after)
	}
	return nil
}

// reopen takes the end of a state's path again, from the last step that the page still has. It saves a load.
func (s *Search) reopen(state *move) error {
	path := state.path()
	absent, err := s.Page.Absent(controlsOf(path))
	if err != nil {
		return err
	}
	first := len(path) - 1
	for first > 0 && absent[first] {
		first--
	}
	for _, step := range path[first:] {
		e, err := s.Page.Use(step.Control, step.typed())
		if err != nil || e.IsGone {
			return err
		}
		s.offer(e.Controls, step)
		s.at = step
		s.hasDrifted = true
		s.trail = append(s.trail, step)
	}
	return nil
}

// restore loads the page again, and takes the way to a state.
func (s *Search) restore(state *move) error {
	s.barrenLoads++
	if err := s.Page.Reload(); err != nil {
		return err
	}
	s.at = state
	s.hasDrifted = false
	s.asked = nil
	s.trail = state.way()
	if err := s.survey(nil); err != nil {
		return err
	}
	for _, step := range s.trail {
		e, err := s.Page.Use(step.Control, step.typed())
		if err != nil {
			return err
		}
		s.offer(e.Controls, step)
	}
	return nil
}

// markAbsent finds at once all the waiting moves that have left the page, as a menu's items do when it closes.
func (s *Search) markAbsent() error {
	moves := slices.DeleteFunc(slices.Clone(s.waiting), func(m *move) bool { return m.isAbsent })
	absent, err := s.Page.Absent(controlsOf(moves))
	if err != nil {
		return err
	}
	for i, m := range moves {
		m.isAbsent = absent[i]
	}
	return nil
}

func controlsOf(moves []*move) (controls []Control) {
	for _, m := range moves {
		controls = append(controls, m.Control)
	}
	return controls
}
