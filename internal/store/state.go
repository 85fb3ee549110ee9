package store

import "github.com/sitekeep/sitekeep/internal/crawl"

// State is how far a copy's last run has got.
type State struct {
	crawl.Epoch
	Finished bool     `json:"finished"`
	URLs     []string `json:"urls"`
}

const stateSetting = "state"

// Home returns the first start address, or "".
func (s State) Home() string {
	if len(s.URLs) == 0 {
		return ""
	}
	return s.URLs[0]
}

// State returns how far the last run has got.
func (s *Store) State() (State, error) { return s.StateAt(Live) }

// StateAt is [Store.State] for a version.
func (s *Store) StateAt(version int) (state State, err error) {
	err = s.SettingAt(version, stateSetting, &state)
	return state, err
}

// PutState records how far the run has got.
func (s *Store) PutState(state State) error { return s.PutSetting(stateSetting, state) }

// IsUnfinished reports whether the last run was stopped or cut off. The files may then be a mixture of two versions.
func (s *Store) IsUnfinished() (bool, error) {
	state, err := s.State()
	if err != nil {
		return false, err
	}
	head, err := s.Head()
	return !state.Finished || head.UnderWay != "", err
}
