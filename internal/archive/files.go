package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// archiveName picks the files of a folder. One that is named by itself goes by its content.
var archiveName = regexp.MustCompile(`(?i)\.(w?arc(\.gz|\.zst)?|wacz|har(\.zip)?)$`)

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
	var passedOver []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name()[0] == '.' || attachmentName.MatchString(entry.Name()) {
			return err
		}
		if !archiveName.MatchString(name) {
			passedOver = append(passedOver, name)
			return nil
		}
		err = a.addFile(ctx, filepath.Join(path, name))
		if errors.Is(err, errNoArchive) || errors.Is(err, errNoBodies) { // the others are still of use
			_ = a.noteLoss(err)
			return nil
		}
		return err
	})
	if err == nil && len(a.files) == before {
		return fmt.Errorf("%s has no .warc, .warc.gz, .warc.zst, .arc, .wacz or .har file", path)
	}
	if passedOver != nil {
		a.notice("Passed over in %s, as not named like archives: %s.", path, some(passedOver))
	}
	return err
}

func (a *Archive) notice(format string, args ...any) {
	a.Notices = append(a.Notices, fmt.Sprintf(format, args...))
}

// some names the first items of a list.
func some(items []string) string {
	const most = 10
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

var errNoArchive = errors.New("it is no WARC, ARC, WACZ or HAR file")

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
		return a.addHAR(ctx, name, io.NewSectionReader(data, start, data.Size()-start), os.DirFS(filepath.Dir(name)))
	}
	if bytes.HasPrefix(head, []byte("PK")) {
		if packed, _ := zip.NewReader(data, data.Size()); packed != nil {
			return a.addZip(ctx, name, data, packed)
		}
		// One that is cut has lost its directory, but the records lie in it as they are.
		defer func() { _ = a.noteDamage(name, data.Size(), errors.New("it ends before its zip directory")) }()
	}
	if isZstandard(head) {
		return a.addZstandard(ctx, name, data)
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
