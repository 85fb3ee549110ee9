// Package store keeps what a crawl captured, in DIR/.sitekeep: a ledger in SQLite,
// and bodies by their SHA-256. docs/format.md describes it.
package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
)

// Folder is the name of the store within a copy.
const Folder = ".sitekeep"

// Changes are committed together this long after the first, which is all that a kill can lose.
const commitDelay = 100 * time.Millisecond

// Errors that Open and its like wrap.
var (
	ErrNotACopy = errors.New("is not a copy made by sitekeep: it has no " + Folder + " folder")
	ErrInUse    = errors.New("is in use by another sitekeep; wait for that one to end")
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	dir  string // of the copy
	root *os.Root
	lock *flock.Flock // nil if read-only
	db   *sql.DB
	// standIn is the folder of an upgraded copy of the ledger, which a reader of an older store uses.
	standIn string
	// fileSyncs bring small bodies that are files to the disk, while the crawl goes on.
	fileSyncs errgroup.Group

	mu         sync.Mutex
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	commit     *time.Timer // not nil while a transaction is open
	broken     error       // a failed write; nothing after it may be committed
	atomic     int         // the calls of atomically that have not returned
	met        metTasks
	syncer     *syncer // nil if read-only

	checked     sync.Map                   // whether a large body is intact, by digest
	recent      *lru.Cache[string, []byte] // small bodies that were just stored, since nearly each is read at once
	hasPartials atomic.Bool                // whether it is worth looking for what an interrupted transfer left
}

// Create opens the store of a copy for writing, and makes it if there is none.
func Create(dir string) (*Store, error) {
	if _, err := os.Lstat(filepath.Join(dir, Folder)); err != nil {
		if err := os.MkdirAll(filepath.Join(dir, Folder), 0o777); err != nil {
			return nil, err
		}
	}
	return open(dir, true)
}

// Open opens an existing store for writing.
func Open(dir string) (*Store, error) { return openExisting(dir, true) }

// Read opens an existing store for reading, which works during another program's run.
func Read(dir string) (*Store, error) { return openExisting(dir, false) }

// Exists reports whether a folder has a store.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, Folder, "ledger.db"))
	return err == nil
}

func openExisting(dir string, write bool) (*Store, error) {
	if _, err := os.Stat(filepath.Join(dir, Folder, "ledger.db")); errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w; only the user who made a copy may open its store, so run this as that user", err)
	}
	if !Exists(dir) {
		return nil, fmt.Errorf("%s %w", dir, ErrNotACopy)
	}
	return open(dir, write)
}

func open(dir string, write bool) (_ *Store, err error) {
	s := &Store{dir: dir, statements: map[string]*sql.Stmt{}, met: metTasks{}}
	if s.recent, err = lru.New[string, []byte](recentBodies); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	if s.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	s.fileSyncs.SetLimit(maxFileSyncs)
	// SQLite and the lock would follow a link out of the copy.
	for _, name := range []string{"", "/ledger.db", "/ledger.db-wal", "/ledger.db-shm", "/lock"} {
		if info, err := s.root.Lstat(Folder + name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("%s is a symbolic link, which a store must not be", s.path(name))
		}
	}
	if write {
		s.lock = flock.New(s.path("lock"))
		if locked, err := s.lock.TryLock(); err != nil {
			return nil, fmt.Errorf("locking %s to write to it: %w", dir, err)
		} else if !locked {
			return nil, fmt.Errorf("%s %w", dir, ErrInUse)
		}
	}
	if err := s.openLedger(write); err != nil {
		return nil, fmt.Errorf("opening %s: %w", s.path("ledger.db"), explained(err))
	}
	if write {
		s.syncer = startSyncer(s.db)
		err = errors.Join(s.emptyScratch(), s.root.MkdirAll(partialFolder, 0o777))
		partials, _ := fs.ReadDir(s.root.FS(), partialFolder)
		s.hasPartials.Store(len(partials) > 0)
		if err == nil {
			err = errors.Join(s.keepPrivate(), s.partLinks())
		}
	}
	return s, err
}

// Dir returns the folder of the copy.
func (s *Store) Dir() string { return s.dir }

func (s *Store) emptyScratch() error {
	return errors.Join(s.root.RemoveAll(Scratch), s.root.MkdirAll(Scratch, 0o777))
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, Folder, name) }

// Close commits and releases the store.
func (s *Store) Close() error {
	err := errors.Join(s.fileSyncs.Wait(), s.Flush())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = errors.New("the store is closed")
	if s.syncer != nil {
		s.syncer.stop()
	}
	err = errors.Join(err, s.disconnect())
	if s.standIn != "" {
		err = errors.Join(err, os.RemoveAll(s.standIn))
	}
	if s.lock != nil && s.lock.Locked() {
		_ = s.emptyScratch() // or else the next to open it does
	}
	if s.root != nil {
		_ = s.root.Close()
	}
	if s.lock != nil {
		_ = s.lock.Close()
	}
	return err
}

// Flush commits what has been written.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.commit != nil && s.broken == nil && s.atomic == 0 {
		s.commit.Stop()
		s.commit = nil
		_, err := s.conn.ExecContext(context.Background(), "COMMIT")
		s.fail(err)
		if s.syncer != nil {
			s.syncer.request()
		}
	}
	return s.broken
}

// atomically commits all the writes of a function together, or none if it fails.
func (s *Store) atomically(writes func() error) error {
	s.mu.Lock()
	s.atomic++
	s.mu.Unlock()

	err := writes()

	s.mu.Lock()
	s.atomic--
	s.fail(err)
	s.mu.Unlock()
	return s.Flush()
}

func (s *Store) fail(err error) {
	if err != nil && s.broken == nil {
		s.broken = fmt.Errorf("writing %s: %w", s.path("ledger.db"), explained(err))
	}
}

// prepared needs the lock, as do exec and scan. The driver's statements are
// never interrupted, since that would roll back the writes of every goroutine.
func (s *Store) prepared(query string) (*sql.Stmt, error) {
	if s.broken != nil {
		return nil, s.broken
	}
	if statement := s.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := s.conn.PrepareContext(context.Background(), query)
	if err == nil {
		s.statements[query] = statement
	}
	return statement, err
}

func (s *Store) exec(query string, args ...any) error {
	statement, err := s.prepared(query)
	if err == nil && s.commit == nil {
		_, err = s.conn.ExecContext(context.Background(), "BEGIN IMMEDIATE")
		s.commit = time.AfterFunc(commitDelay, func() { _ = s.Flush() }) // the next write reports a failure
	}
	if err == nil {
		_, err = statement.Exec(args...)
	}
	s.fail(err)
	return s.broken
}

// scan calls each for every row of a query.
func (s *Store) scan(query string, args []any, each func(*sql.Rows) error) error {
	statement, err := s.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *Store) write(query string, args ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.exec(query, args...)
}

func (s *Store) read(query string, args []any, each func(*sql.Rows) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.scan(query, args, each)
	if err != nil && s.broken == nil {
		err = fmt.Errorf("reading %s: %w", s.path("ledger.db"), explained(err))
	}
	return err
}

func (s *Store) hasRow(query string, args ...any) (found bool, err error) {
	err = s.read(query, args, func(*sql.Rows) error {
		found = true
		return nil
	})
	return found, err
}

// Setting reads a named value, and leaves it as it is if there is none.
func (s *Store) Setting(name string, value any) error {
	return s.read("SELECT value FROM settings WHERE name = ?", []any{name}, func(rows *sql.Rows) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, value)
	})
}

// PutSetting writes a named value as JSON.
func (s *Store) PutSetting(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, string(text))
}
