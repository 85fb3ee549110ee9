package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// archiveName picks the files of a folder. One that is named by itself goes by its content.
var archiveName = regexp.MustCompile(`(?i)\.(warc(\.gz)?|wacz|har)$`)

// IsNamedLikeOne reports whether a file's name is that of an archive.
func IsNamedLikeOne(name string) bool { return archiveName.MatchString(name) }

// AddPath indexes a file, or the archives in a folder and below it.
func (a *Archive) AddPath(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if !info.IsDir() {
		return a.addFile(ctx, path)
	}
	before := len(a.files)
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !archiveName.MatchString(name) || entry.Name()[0] == '.' {
			return err
		}
		// the others are still of use
		if err := a.addFile(ctx, filepath.Join(path, name)); errors.Is(err, errNoArchive) {
			_ = a.noteDamage(filepath.Join(path, name), 0, errNoArchive)
		} else if err != nil {
			return err
		}
		return nil
	})
	if err == nil && len(a.files) == before {
		err = fmt.Errorf("%s has no .warc, .warc.gz, .wacz or .har file", path)
	}
	return err
}

var errNoArchive = errors.New("it is no WARC, WACZ or HAR file")

func (a *Archive) addFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	a.files = append(a.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, which an archive must be to be read in place", name)
	}
	return a.addData(ctx, name, io.NewSectionReader(file, 0, info.Size()))
}

func (a *Archive) addData(ctx context.Context, name string, data *io.SectionReader) error {
	head := make([]byte, 64)
	n, _ := data.ReadAt(head, 0)
	text := bytes.TrimLeft(head[:n], "\ufeff \t\r\n")
	if bytes.HasPrefix(text, []byte("{")) {
		start := int64(n - len(text))
		return a.addHAR(ctx, name, io.NewSectionReader(data, start, data.Size()-start))
	}
	if bytes.HasPrefix(head, []byte("PK")) {
		if isZip, err := a.addWACZ(ctx, name, data); isZip {
			return err
		}
		// One that is cut has lost its directory, but the records lie in it as they are.
		defer func() { _ = a.noteDamage(name, data.Size(), errors.New("it ends before its zip directory")) }()
	}
	known := len(a.damage)
	records, err := (&volume{archive: a, name: name, data: data}).index(ctx)
	if bytes.HasPrefix(head, []byte("PK")) || records == 0 && !bytes.HasPrefix(text, []byte(warcMagic)) {
		a.damage = a.damage[:known]
		if err == nil && records == 0 {
			return fmt.Errorf("%s: %w, or is cut before its first record", name, errNoArchive)
		}
	}
	return err
}
