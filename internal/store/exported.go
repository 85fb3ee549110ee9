package store

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// exportedFolder has a file for each place that the copy was exported to, which holds the digest of that export.
// They are not rows, because an export only reads the ledger, and works during another program's run.
const exportedFolder = Folder + "/exported"

func exportedPath(output string) string { return path.Join(exportedFolder, Digest([]byte(output))) }

// NoteExport remembers that the file at an absolute path is an export of this copy.
func (s *Store) NoteExport(output string) error {
	digest, err := digestOfFile(output)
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
	digest, err := digestOfFile(output)
	return digest == string(noted), err
}

func digestOfFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return DigestOf(file)
}
