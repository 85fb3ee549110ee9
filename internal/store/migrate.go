package store

import (
	"database/sql"
	"fmt"
	"time"
)

// The files named migrate*.go alone know the formats of earlier releases.

// Format is the format that this program writes.
const Format = 3

// migrations take a ledger from the format that is their index to the next.
var migrations = [Format]func(*Store) error{createTables, addPacking, addHistory}

// migrate brings the ledger up to date from a format, in one transaction.
func (s *Store) migrate(from int) error {
	return s.atomically(func() error {
		for _, migration := range migrations[from:] {
			if err := migration(s); err != nil {
				return err
			}
		}
		return s.write(fmt.Sprint("PRAGMA user_version = ", Format))
	})
}

func createTables(s *Store) error {
	return s.write(`
		CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
		CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, response TEXT, visit TEXT, rendering TEXT);
		CREATE TABLE IF NOT EXISTS bodies (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
		CREATE TABLE IF NOT EXISTS names (key TEXT PRIMARY KEY, path TEXT NOT NULL, pinned INTEGER NOT NULL)
		WITHOUT ROWID;
		CREATE TABLE IF NOT EXISTS files (
			path TEXT PRIMARY KEY, key TEXT NOT NULL, digest TEXT NOT NULL, earlier TEXT NOT NULL,
			size INTEGER NOT NULL, modified INTEGER NOT NULL
		) WITHOUT ROWID;`)
}

func addPacking(s *Store) error {
	return s.write("ALTER TABLE bodies ADD COLUMN packed INTEGER NOT NULL DEFAULT 0")
}

// addHistory makes versions of the two checkpoints that format 2 may have, and of the ledger itself.
func addHistory(s *Store) error {
	err := s.write(`
		CREATE TABLE versions (
			number INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER NOT NULL, cause TEXT NOT NULL, time INTEGER
			NOT NULL,
			new INTEGER NOT NULL, changed INTEGER NOT NULL, gone INTEGER NOT NULL
		);
		CREATE TABLE frozen (version INTEGER, name TEXT, first TEXT, content BLOB NOT NULL, UNIQUE (version, name,
		first));
		CREATE TABLE kept_bodies (digest TEXT PRIMARY KEY) WITHOUT ROWID;
		CREATE TABLE head (number INTEGER NOT NULL, under_way TEXT NOT NULL, fingerprint TEXT NOT NULL);
		INSERT INTO head VALUES (0, '', '');`)
	if err != nil {
		return err
	}
	var head Head
	// The copy before its last update, before an update that has not finished, and as it is.
	for _, prefix := range []string{"undo_", "before_", ""} {
		exists, err := s.hasRow("SELECT 1 FROM sqlite_schema WHERE name = ?", prefix+"entries")
		if err == nil && exists {
			exists, err = s.hasRow("SELECT 1 FROM " + prefix + "entries LIMIT 1")
		}
		if err != nil {
			return err
		}
		if !exists {
			continue
		}
		if err := s.upgradeTables(prefix); err != nil {
			return err
		}
		if head.UnderWay != "" { // the ledger belongs to the update that has not finished
			continue
		}
		if head.Number, err = s.versionOfTables(prefix, head.Number); err != nil {
			return err
		}
		if prefix == "before_" {
			head.UnderWay = ByUpdate
		}
	}
	for table := range versioned {
		if err := s.write("DROP TABLE IF EXISTS undo_" + table + "; DROP TABLE IF EXISTS before_" + table); err != nil {
			return err
		}
	}
	if head.UnderWay != "" {
		return s.putHead(head)
	}
	return s.settleAt(head.Number)
}

// upgradeTables rewrites the rows of the ledger, or of the checkpoint whose tables' names have a prefix.
func (s *Store) upgradeTables(prefix string) error {
	if prefix != "" { // a checkpoint has no keys
		err := s.write(fmt.Sprintf(`CREATE INDEX %[1]sentries_key ON %[1]sentries (key);
			CREATE INDEX %[1]snames_key ON %[1]snames (key)`, prefix))
		if err != nil {
			return err
		}
	}
	if err := s.upgradeSettings(prefix + "settings"); err != nil {
		return err
	}
	if err := s.upgradeCaveats(prefix + "entries"); err != nil {
		return err
	}
	return s.upgradeKeys(prefix + "entries")
}

// versionOfTables adds a frozen version with the rows of the tables whose names have a prefix.
func (s *Store) versionOfTables(prefix string, parent int) (number int, err error) {
	if err := s.freeze(parent+1, prefix); err != nil {
		return 0, err
	}
	if err := s.keepBodiesOf(parent); err != nil {
		return 0, err
	}
	v, err := s.countChanges(parent, parent+1)
	if err != nil {
		return 0, err
	}
	v.Parent, v.Cause = parent, ByUpdate
	if parent == 0 {
		v.Cause = ByCopy
	}
	// No release stored when a run was made, but its latest answer is near.
	latest := "SELECT coalesce(max(unixepoch(response ->> 'time')), unixepoch()) FROM " + prefix + "entries"
	err = s.read(latest, nil, func(rows *sql.Rows) error {
		var seconds int64
		err := rows.Scan(&seconds)
		v.Time = time.Unix(seconds, 0)
		return err
	})
	if err != nil {
		return 0, err
	}
	return s.addVersion(v)
}
