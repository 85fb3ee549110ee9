package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// exportedFolder has a file for each place that the copy was exported to, which holds the digest of that export.
// They are not rows, because an export only reads the ledger, and works during another program's run.
const exportedFolder = Folder + "/exported"

func exportedPath(output string) string { return path.Join(exportedFolder, Digest([]byte(output))) }

// NoteExport remembers that the file or folder at an absolute path is an export of this copy.
func (s *Store) NoteExport(output string) error {
	digest, err := digestOfExport(output)
	if err != nil {
		return err
	}
	if err := s.root.MkdirAll(exportedFolder, 0o777); err != nil {
		return err
	}
	return s.root.WriteFile(exportedPath(output), []byte(digest), 0o666)
}

// IsOwnExport reports whether the file at an absolute path is an export of this copy that nobody has changed since.
func (s *Store) IsOwnExport(output string) (bool, error) {
	noted, err := s.root.ReadFile(exportedPath(output))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	digest, err := digestOfExport(output)
	return digest == string(noted), err
}

// digestOfExport covers all the names and contents in a folder.
func digestOfExport(output string) (string, error) {
	if info, err := os.Stat(output); err != nil || !info.IsDir() {
		return digestOfFile(output)
	}
	var all []byte
	err := fs.WalkDir(os.DirFS(output), ".", func(name string, entry fs.DirEntry, err error) error {
		digest := ""
		if err == nil && entry.Type().IsRegular() {
			digest, err = digestOfFile(filepath.Join(output, name))
		}
		all = fmt.Appendf(all, "%q %s\n", name, digest)
		return err
	})
	return Digest(all), err
}

func digestOfFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return DigestOf(file)
}
