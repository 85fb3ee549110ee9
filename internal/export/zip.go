package export

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Zip writes the browsable copy: the files that the ledger lists, and so nothing that the user put beside them.
// It records no time or owner, so the same copy gives the same bytes.
func Zip(ctx context.Context, s *store.Store, w io.Writer) error {
	_, err := writeZip(ctx, s, w)
	return err
}

// Zip writes the file that the function [Zip] describes.
func (e *Exporter) Zip(ctx context.Context, output string) error {
	return atomicfile.Write(output, func(w io.Writer) (err error) {
		e.Count, err = writeZip(ctx, e.Store, w)
		return err
	})
}

func writeZip(ctx context.Context, s *store.Store, w io.Writer) (files int, err error) {
	dir, top, err := commonFolder(s)
	if err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	archive := zip.NewWriter(w)
	for file, err := range s.Files() {
		if err != nil {
			return 0, err
		}
		if err := addToZip(ctx, archive, root, path.Join(top, file.Path)); errors.Is(err, fs.ErrNotExist) {
			return 0, fmt.Errorf("%s is missing from the copy: `sitekeep rebuild` brings it back", file.Path)
		} else if err != nil {
			return 0, fmt.Errorf("adding %s: %w", file.Path, err)
		}
		files++
	}
	if files == 0 {
		return 0, errEmpty
	}
	return files, archive.Close()
}

// commonFolder returns the folder that holds every file, and the path from there to the copy.
// It is the copy itself unless the user redirected files out of it.
func commonFolder(s *store.Store) (dir, top string, err error) {
	if dir, err = filepath.Abs(s.Dir()); err != nil {
		return "", "", err
	}
	levels := 0
	for file, err := range s.Files() {
		if err != nil {
			return "", "", err
		}
		for ; strings.HasPrefix(file.Path, strings.Repeat("../", levels+1)); levels++ {
			dir, top = filepath.Dir(dir), path.Join(filepath.Base(dir), top)
		}
	}
	return dir, top, nil
}

func addToZip(ctx context.Context, archive *zip.Writer, root *os.Root, name string) error {
	if info, err := root.Lstat(name); err != nil {
		return err
	} else if !info.Mode().IsRegular() { // a link could lead into the store
		return errors.New("it is no longer a regular file")
	}
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	method := zip.Deflate
	if isPacked(mediatype.ByExtension(strings.ToLower(path.Ext(name)))) {
		method = zip.Store
	}
	entry, err := createEntry(archive, name, method)
	if err != nil {
		return err
	}
	return copyUntilDone(ctx, entry, file)
}

// createEntry starts a file in a ZIP archive, dated the same whenever it is made.
func createEntry(archive *zip.Writer, name string, method uint16) (io.Writer, error) {
	// The format's first day would be out of its range in some time zones.
	header := &zip.FileHeader{
		Name:     name,
		Method:   method,
		Modified: time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC),
	}
	header.SetMode(0o644)
	return archive.CreateHeader(header)
}

// isPacked reports whether a type is compressed already.
func isPacked(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/avif",
		"font/woff", "font/woff2", "application/zip", "application/gzip":
		return true
	}
	return strings.HasPrefix(mediaType, "video/")
}
