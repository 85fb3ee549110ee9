package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// openLedger connects to the ledger, in today's format.
func (s *Store) openLedger(write bool) error {
	file := s.path("ledger.db")
	_, logErr := os.Stat(file + "-wal")
	onReadOnlyDisk := !write && logErr != nil && !canWrite(s.path("lock")) // where SQLite could not make its side files
	format, err := s.connect(file, onReadOnlyDisk)
	switch {
	case err != nil:
		return err
	case format > Format || format < 0:
		return fmt.Errorf("it has format version %d and this sitekeep knows only %d; upgrade sitekeep", format, Format)
	case write:
		return s.prepareToWrite(format)
	case format < Format:
		if err := s.upgradeStandIn(format); err != nil {
			return err
		}
	}
	return s.configure("PRAGMA query_only = ON")
}

// connect opens a database, and returns its format.
func (s *Store) connect(file string, isImmutable bool) (format int, err error) {
	if file, err = filepath.Abs(file); err != nil {
		return 0, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	address.RawQuery = "_pragma=busy_timeout(10000)"
	if isImmutable {
		address.RawQuery += "&immutable=1"
	}
	if s.db, err = sql.Open("sqlite", address.String()); err != nil {
		return 0, err
	}
	if s.conn, err = s.db.Conn(context.Background()); err != nil {
		return 0, err
	}
	err = s.conn.QueryRowContext(context.Background(), "PRAGMA user_version").Scan(&format)
	return format, err
}

func (s *Store) disconnect() (err error) {
	for _, statement := range s.statements {
		_ = statement.Close()
	}
	clear(s.statements)
	if s.conn != nil {
		_ = s.conn.Close()
	}
	if s.db != nil {
		err = s.db.Close()
	}
	s.conn, s.db = nil, nil
	return err
}

// configure runs statements that may not be part of a transaction.
func (s *Store) configure(statements string, args ...any) error {
	_, err := s.conn.ExecContext(context.Background(), statements, args...)
	return err
}

func (s *Store) prepareToWrite(format int) error {
	const settings = `PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
		PRAGMA cache_size = -4000`
	if err := s.configure(settings); err != nil || format == Format {
		return err
	}
	return s.migrate(format)
}

// upgradeStandIn has a reader go on with an upgraded copy of an older ledger, since it must not change the store.
func (s *Store) upgradeStandIn(format int) (err error) {
	if s.standIn, err = os.MkdirTemp("", "sitekeep-ledger-"); err != nil {
		return err
	}
	file := filepath.Join(s.standIn, "ledger.db")
	if err := errors.Join(s.configure("VACUUM INTO ?", file), s.disconnect()); err != nil {
		return err
	}
	if _, err := s.connect(file, false); err != nil {
		return err
	}
	return s.migrate(format)
}

func canWrite(name string) bool {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	return errors.Is(err, fs.ErrNotExist) || err == nil && file.Close() == nil
}
