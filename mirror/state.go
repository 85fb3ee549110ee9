package mirror

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/store"
)

// runState is how far a copy's last run has got.
type runState struct {
	capture.Epoch
	Finished bool     `json:"finished"`
	URLs     []string `json:"urls"`
}

const stateSetting = "state"

// home returns the first start address, or "".
func (s runState) home() string {
	if len(s.URLs) == 0 {
		return ""
	}
	return s.URLs[0]
}

func readState(s *store.Store) (state runState, err error) {
	err = s.Setting(stateSetting, &state)
	return state, err
}

// openCopy opens the store of a copy, with [store.Open] or [store.Read].
func openCopy(dir string, open func(string) (*store.Store, error)) (*store.Store, runState, error) {
	s, err := open(dir)
	if err != nil {
		return nil, runState{}, err
	}
	state, err := readState(s)
	head, headErr := s.Head()
	if err := errors.Join(err, headErr); err != nil {
		return nil, state, errors.Join(err, s.Close())
	}
	state.Finished = state.Finished && head.UnderWay == "" // the files may be a mixture of two versions
	return s, state, nil
}

// createStore opens or makes the store for a run. Its closer removes a dry run's store, and a new one in which no run began.
func createStore(dir string, dryRun, overwrite bool) (s *store.Store, closer func(), err error) {
	var made string
	if dryRun {
		if dir, err = os.MkdirTemp("", "sitekeep-dry-run-"); err != nil {
			return nil, nil, err
		}
		made = dir
	} else if _, err := os.Stat(dir); err != nil {
		made = dir
	} else if _, err := os.Lstat(filepath.Join(dir, store.Folder)); err != nil {
		made = filepath.Join(dir, store.Folder)
	}
	create := store.Create
	if overwrite {
		create = store.CreateAnew
	}
	if s, err = create(dir); err != nil {
		return nil, nil, err
	}
	return s, func() {
		state, err := readState(s)
		_ = s.Close() // whoever has written has flushed
		if made != "" && (dryRun || err == nil && state.Run == 0) {
			_ = os.RemoveAll(made)
		}
	}, nil
}

// finishRun stores the report, and records that the run is over unless it is to be resumed.
func finishRun(s *store.Store, c captured, report *Report) (err error) {
	state := c.state
	state.Finished = report.Stopped == ""
	if err := s.PutSetting(stateSetting, state); err != nil {
		return err
	}
	if err := s.EndChange(c.cause); err != nil {
		return err
	}
	if report.UndoBytes, err = s.SizeOfHistory(); err != nil {
		return err
	}
	if err := s.PutSetting(reportSetting, report); err != nil {
		return err
	}
	if state.Finished && state.Pass > 1 && report.Failed.Count == 0 { // a transfer that failed may yet be resumed
		if err := s.Sweep(); err != nil {
			return err
		}
	}
	return s.Flush()
}
