package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// File is a file that we wrote into the copy.
type File struct {
	// Path is relative to the copy, with slashes.
	Path string
	// Key is that of the entry which it is for, or "" for one of the runtime's.
	Key    string
	Digest string
	// Earlier is the digest of what it held before, which it still holds if the run was killed.
	Earlier string
	Size    int64
	// Modified is its modification time in nanoseconds. With the size, it spares hashing an untouched file.
	Modified int64
}

const fileColumns = "SELECT path, key, digest, earlier, size, modified FROM files "

func scanFile(rows *sql.Rows) (f File, err error) {
	err = rows.Scan(&f.Path, &f.Key, &f.Digest, &f.Earlier, &f.Size, &f.Modified)
	return f, err
}

// File returns the record of a path. Its Digest is "" if we wrote nothing there.
func (s *Store) File(path string) (f File, err error) {
	err = s.read(fileColumns+"WHERE path = ?", []any{path}, func(rows *sql.Rows) (err error) {
		f, err = scanFile(rows)
		return err
	})
	return f, err
}

// Files yields every file in the order of its path. The store may be used, and changed, meanwhile.
func (s *Store) Files() iter.Seq2[File, error] {
	const query = fileColumns + "WHERE path > ? ORDER BY path LIMIT 1024"
	return oneByOne(batches(s, query, scanFile, func(f File) string { return f.Path }))
}

// PutFile records a file.
func (s *Store) PutFile(f File) error {
	const replace = "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)"
	return s.write(replace, f.Path, f.Key, f.Digest, f.Earlier, f.Size, f.Modified)
}

// ForgetFile removes the record of a path.
func (s *Store) ForgetFile(path string) error {
	return s.write("DELETE FROM files WHERE path = ?", path)
}

// Name is where an entry lies in the copy.
type Name struct {
	Key, Path string
	// Pinned says that a completed run gave it, so that it stays.
	Pinned bool
}

// Names yields every name in the order of its key.
func (s *Store) Names() iter.Seq2[Name, error] {
	return oneByOne(batches(s, "SELECT key, path, pinned FROM names WHERE key > ? ORDER BY key LIMIT 1024",
		func(rows *sql.Rows) (n Name, err error) {
			err = rows.Scan(&n.Key, &n.Path, &n.Pinned)
			return n, err
		},
		func(n Name) string { return n.Key }))
}

// NameOf returns the path of an entry in the copy, or "".
func (s *Store) NameOf(key string) (path string, err error) {
	const query = "SELECT path FROM names WHERE key = ?"
	err = s.read(query, []any{key}, func(rows *sql.Rows) error { return rows.Scan(&path) })
	return path, err
}

// ReplaceNames sets all names in one transaction.
func (s *Store) ReplaceNames(names iter.Seq[Name]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.exec("DELETE FROM names") // a failure sticks, and is returned below
	for n := range names {
		_ = s.exec("INSERT INTO names VALUES (?, ?, ?)", n.Key, n.Path, n.Pinned)
	}
	return s.broken
}

// TreeDigest returns a digest of all the files of the copy, or "" if one has been touched since it was written.
func (s *Store) TreeDigest() (string, error) {
	sum := sha256.New()
	for file, err := range s.Files() {
		if err != nil {
			return "", err
		}
		info, err := os.Lstat(filepath.Join(s.dir, file.Path))
		if err != nil || info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified {
			return "", nil
		}
		fmt.Fprintln(sum, file.Path, file.Digest)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
