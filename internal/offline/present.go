package offline

import (
	"errors"
	"io/fs"
	"path"

	"github.com/sitekeep/sitekeep/internal/store"
)

// notOurs stands for the digest of something that is in a file's way and is no regular file.
const notOurs = "?"

// presentAt returns the digest and date of what a path holds now, if anything, and then also what we last wrote there.
func (d *disk) presentAt(name string) (present, known store.File, err error) {
	info, err := d.root.Lstat(d.inRoot(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && !d.isBehindDeadLink(name):
		return present, known, nil
	case err != nil || !info.Mode().IsRegular():
		return store.File{Digest: notOurs}, known, nil
	}
	known, err = d.store.File(name)
	present.Modified = info.ModTime().UnixNano()
	switch {
	case err != nil:
		return present, known, err
	case info.Size() == known.Size && present.Modified == known.Modified && known.Earlier == "":
		return known, known, nil
	case info.Size() == 0 && known.Size > 0: // what a power cut leaves
		return present, known, nil
	}
	file, err := d.root.Open(d.inRoot(name))
	if err != nil {
		return present, known, err
	}
	defer file.Close()
	present.Digest, err = store.DigestOf(file)
	return present, known, err
}

// clearWay removes what keeps a path from being a regular file, if that is ours. Otherwise it returns notOurs.
func (d *disk) clearWay(name string) (digest string, err error) {
	d.unblocking.Lock()
	defer d.unblocking.Unlock()
	blocker, err := d.ownBlocker(name)
	if err != nil {
		return "", err
	}
	if blocker != "" {
		return "", d.root.RemoveAll(d.inRoot(blocker))
	}
	// Another goroutine may have cleared the way already.
	if _, err := d.root.Lstat(d.inRoot(name)); errors.Is(err, fs.ErrNotExist) && !d.isBehindDeadLink(name) {
		return "", nil
	}
	return notOurs, nil
}

// isBehindDeadLink reports whether a folder of a path is a symbolic link that leads nowhere.
func (d *disk) isBehindDeadLink(name string) bool {
	for folder := path.Dir(name); folder != "." && path.Base(folder) != ".."; folder = path.Dir(folder) {
		if info, err := d.root.Lstat(d.inRoot(folder)); err == nil {
			if info.IsDir() {
				return false
			}
			_, err = d.root.Stat(d.inRoot(folder))
			return err != nil
		}
	}
	return false
}

// ownBlocker finds a file of ours where a path now needs a folder, as when a partial copy had not yet met the folder.
// It returns "" if there is none.
func (d *disk) ownBlocker(name string) (string, error) {
	for folder := path.Dir(name); folder != "." && path.Base(folder) != ".."; folder = path.Dir(folder) {
		known, err := d.store.File(folder)
		if err != nil {
			return "", err
		}
		if known.Digest == "" {
			continue
		}
		info, err := d.root.Lstat(d.inRoot(folder))
		isFile := err == nil && info.Mode().IsRegular()
		if isFile && info.Size() == known.Size && info.ModTime().UnixNano() == known.Modified {
			return folder, nil
		}
		break
	}
	return "", nil
}
