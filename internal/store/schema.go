package store

import (
	"fmt"
	"strings"
)

// Version is the format that this program writes.
const Version = 2

// migrations take a ledger from the version that is their index to the next.
var migrations = [Version]string{`
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, response TEXT, visit TEXT, rendering TEXT);
CREATE TABLE IF NOT EXISTS bodies (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS names (key TEXT PRIMARY KEY, path TEXT NOT NULL, pinned INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
	path TEXT PRIMARY KEY, key TEXT NOT NULL, digest TEXT NOT NULL, earlier TEXT NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL
) WITHOUT ROWID;`,
	`ALTER TABLE bodies ADD COLUMN packed INTEGER NOT NULL DEFAULT 0;`,
}

// migrationFrom returns one transaction that brings a ledger of some version up to date, or "".
func migrationFrom(version int) string {
	if version == Version {
		return ""
	}
	return fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT;", strings.Join(migrations[version:], "\n"), Version)
}

// bodyQuery returns the query for a body in a ledger of some version, since one that is only read is not migrated.
func bodyQuery(version int) string {
	if version < 2 {
		return "SELECT content, FALSE FROM bodies WHERE digest = ?"
	}
	return "SELECT content, packed FROM bodies WHERE digest = ?"
}
