package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
)

// likeAnAddress matches user@host, scp's host:path and ftp:/host, but no drive letter.
var likeAnAddress = regexp.MustCompile(`^([^/\\]+@|[^/\\]{2,}:)`)

type folderTarget struct{ dir, source string }

func parseFolder(name string, config Config) (*Destination, error) {
	if name == "" {
		return nil, errors.New("a target is empty")
	}
	if likeAnAddress.MatchString(name) {
		return nil, errors.New("a target looks like an address, but is none: " +
			"write sftp://USER@HOST/FOLDER or mailto:ADDRESS, or start a folder's name with ./ to mean the folder")
	}
	dir := atomicfile.Resolve(name)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and a target must be a folder", name)
	}
	target := folderTarget{dir: dir}
	if config.Dir != "" {
		target.source = atomicfile.Resolve(config.Dir)
		if target.inCopy(dir) {
			return nil, fmt.Errorf("%s is inside the copy %s; send to a folder outside it", name, config.Dir)
		}
	}
	connect := func(context.Context) (Target, error) { return target, nil }
	return &Destination{Name: name, identity: dir, connections: 4, connect: connect, isLocal: true}, nil
}

// inCopy takes a resolved path. It compares folders as well as names, for disks that ignore case.
func (t folderTarget) inCopy(dir string) bool {
	source, _ := os.Stat(t.source)
	for ; dir != t.source; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, source) {
			return true
		}
		if filepath.Dir(dir) == dir {
			return false
		}
	}
	return true
}

func (t folderTarget) path(name string) string {
	return filepath.Join(t.dir, filepath.FromSlash(name))
}

// checkOutsideCopy is for each folder of the target: one around the copy, or with a link in it, can lead back there.
func (t folderTarget) checkOutsideCopy(folder string) error {
	if resolved := atomicfile.Resolve(t.path(folder)); t.inCopy(resolved) {
		return fmt.Errorf("files would land in %s, inside the copy; send to another folder", resolved)
	}
	return nil
}

func (t folderTarget) Look(_ context.Context, folder string, files []File) (found []remote, err error) {
	if err := t.checkOutsideCopy(folder); err != nil {
		return nil, err
	}
	found = make([]remote, len(files))
	for i, file := range files {
		if found[i], err = remoteOf(os.Lstat(t.path(file.Path))); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (t folderTarget) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(t.path(name))
}

func (t folderTarget) Put(_ context.Context, file File, content io.Reader) error {
	if err := t.checkOutsideCopy(path.Dir(file.Path)); err != nil {
		return err
	}
	return atomicfile.Write(t.path(file.Path), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

func (folderTarget) Close() error { return nil }
