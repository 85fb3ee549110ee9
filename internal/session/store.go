package session

import (
	"os"
	"path/filepath"

	"github.com/sitekeep/sitekeep/internal/store"
)

// createStore opens or makes the store for a run.
// Its closer removes a dry run's store, and a new one in which no run began.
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
		state, err := s.State()
		_ = s.Close() // whoever has written has flushed
		if made != "" && (dryRun || err == nil && state.Run == 0) {
			_ = os.RemoveAll(made)
		}
	}, nil
}
