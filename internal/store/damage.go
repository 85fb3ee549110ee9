package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// ErrLedgerDamaged is what errors wrap when the ledger cannot be read as a database.
var ErrLedgerDamaged = errors.New("the ledger is damaged; the copy's own files are unharmed. " +
	"Copy the site again with --overwrite, which sets the ledger aside and takes the files back")

// explained adds to an error of SQLite's what to do about it, if it says that the file is damaged.
func explained(err error) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if ok && (e.Code()&0xff == sqlitelib.SQLITE_CORRUPT || e.Code() == sqlitelib.SQLITE_NOTADB) {
		return fmt.Errorf("%w: %w", err, ErrLedgerDamaged)
	}
	return err
}

// CreateAnew is [Create], but if the ledger is damaged, it first renames that to ledger.db.damaged.
func CreateAnew(dir string) (*Store, error) {
	s, err := Create(dir)
	if err == nil {
		if err = s.check(); err == nil {
			return s, nil
		}
		_ = s.Close()
	}
	if !errors.Is(err, ErrLedgerDamaged) {
		return nil, err
	}
	ledger := filepath.Join(dir, Folder, "ledger.db")
	for _, side := range []string{"-shm", "-wal", ""} {
		if err := os.Rename(ledger+side, ledger+".damaged"+side); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return Create(dir)
}

func (s *Store) check() error {
	return s.read("PRAGMA quick_check(1)", nil, func(rows *sql.Rows) error {
		var finding string
		if err := rows.Scan(&finding); err != nil || finding == "ok" {
			return err
		}
		return ErrLedgerDamaged
	})
}
