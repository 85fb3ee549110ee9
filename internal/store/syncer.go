package store

import (
	"context"
	"database/sql"
	"time"
)

// A commit reaches the disk about this much later, which is all that a power cut can lose.
const syncDelay = 200 * time.Millisecond

// A syncer moves SQLite's log into the database, on a connection of its own.
// SQLite would do it by itself, but with every writer waiting for the disk.
type syncer struct {
	wanted chan struct{}
	cancel context.CancelFunc
	ended  chan struct{}
}

func startSyncer(db *sql.DB) *syncer {
	ctx, cancel := context.WithCancel(context.Background())
	s := &syncer{wanted: make(chan struct{}, 1), cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		for {
			select {
			case <-s.wanted:
			case <-ctx.Done():
				return
			}
			select {
			case <-time.After(syncDelay):
				_, _ = db.Exec("PRAGMA wal_checkpoint(PASSIVE)") // if it fails, SQLite's own turn comes
			case <-ctx.Done():
			}
		}
	}()
	return s
}

func (s *syncer) request() {
	select {
	case s.wanted <- struct{}{}:
	default:
	}
}

// stop returns once the database is no longer in use.
func (s *syncer) stop() {
	s.cancel()
	<-s.ended
}
