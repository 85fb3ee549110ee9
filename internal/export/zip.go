package export

import (
	"archive/zip"
	"context"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Zip writes the browsable copy, in a folder of the copy's name.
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
	t, err := openTree(s)
	if err != nil {
		return 0, err
	}
	defer t.root.Close()
	archive := zip.NewWriter(w)
	for _, file := range t.files {
		if err := addToZip(ctx, archive, t, file.Path); err != nil {
			return 0, err
		}
	}
	return len(t.files), archive.Close()
}

func addToZip(ctx context.Context, archive *zip.Writer, t tree, name string) error {
	file, err := t.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	method := zip.Deflate
	if isPacked(typeOf(name)) {
		method = zip.Store
	}
	folder := strings.Trim(filepath.Base(t.root.Name()), `/\`)
	entry, err := createEntry(archive, path.Join(folder, name), method)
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
