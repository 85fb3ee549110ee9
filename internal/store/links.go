package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// Two empty files say how the copy's files relate to the bodies. A store that has neither may have hard links:
// older releases made them. They are not settings, because going back to an earlier ledger changes no link.
const (
	linkedMark = Folder + "/hard-links"
	partedMark = Folder + "/no-links"
)

// KeepHardLinks has the next writer leave the hard links of the copy in dir as they are, if there is such a copy.
// A user who is short of room cannot wait for [Store.SetHardLinks], since opening the store parts them.
func KeepHardLinks(dir string) error {
	if !Exists(dir) {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return errors.Join(root.RemoveAll(partedMark), root.WriteFile(linkedMark, nil, 0o666))
}

// SetHardLinks says whether the copy's files may be hard links to their bodies. If not, it parts those that are.
func (s *Store) SetHardLinks(wanted bool) error {
	if wanted {
		return KeepHardLinks(s.dir)
	}
	if err := s.root.RemoveAll(linkedMark); err != nil {
		return err
	}
	return s.partLinks()
}

// UsesHardLinks reports whether the user asked for hard links from the copy to the bodies.
func (s *Store) UsesHardLinks() bool { return s.holds(linkedMark) }

func (s *Store) holds(name string) bool {
	_, err := s.root.Lstat(name)
	return err == nil
}

// partLinks gives each file of the copy, and each body, content of its own, so that editing one changes no other.
// It does so once. Later links are the user's, such as those of a backup made with cp -al.
func (s *Store) partLinks() error {
	if s.UsesHardLinks() || s.holds(partedMark) {
		return nil
	}
	if err := s.partAll(); err != nil {
		return fmt.Errorf("turning the hard links in %s into files: %w; "+
			"if the disk is full, make room, or keep the links with --hard-links", s.dir, err)
	}
	return s.writeWhole(partedMark, "")
}

func (s *Store) partAll() error {
	maybeSpoilt := map[string]bool{} // by digest
	for file, err := range s.Files() {
		if err != nil {
			return err
		}
		info, err := s.root.Lstat(file.Path)
		if err != nil || !info.Mode().IsRegular() { // it is gone, or lies outside the copy; its body is parted below
			continue
		}
		isEdited := info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified
		if isEdited && file.Size >= minFileSize {
			maybeSpoilt[file.Digest] = true
		}
		// A file that is as we wrote it can be written again after a power cut, so it need not wait for the disk.
		if err := s.part(file.Path, isEdited); err != nil {
			return err
		}
	}
	// A body still has another name if the user moved its file, say into a folder of pictures.
	bodies, err := fs.Glob(s.root.FS(), bodiesFolder+"/*/*")
	if err != nil {
		return err
	}
	for _, body := range bodies {
		if err := s.part(body, true); err != nil {
			return err
		}
	}
	return s.mendBodies(maybeSpoilt)
}

// part replaces a hard link with a file of the same content, mode and date.
func (s *Store) part(name string, syncs bool) error {
	const temp = Scratch + "/parted"
	file, err := s.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	isLinked, err := hasOtherNames(file)
	if err != nil || !isLinked {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := errors.Join(CopyTo(s.root, temp, file), file.Close()); err != nil { // Windows replaces no open file
		return err
	}
	if syncs {
		if err := s.syncFile(temp); err != nil {
			return err
		}
	}
	if err := s.root.Chtimes(temp, time.Time{}, info.ModTime()); err != nil {
		return err
	}
	if err := s.root.Chmod(temp, info.Mode()); err != nil {
		return err
	}
	return s.root.Rename(temp, name)
}

func (s *Store) syncFile(name string) error {
	file, err := s.root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// mendBodies brings back the bodies that were edited through a link, where another file of the copy still has the
// original. The others stay as they are: they fail their hash, so nothing takes them for the site's.
func (s *Store) mendBodies(maybeSpoilt map[string]bool) error {
	for file, err := range s.Files() {
		if err != nil {
			return err
		}
		if !maybeSpoilt[file.Digest] {
			continue
		}
		if !s.holds(bodyPath(file.Digest)) || s.Intact(context.Background(), file.Digest) {
			delete(maybeSpoilt, file.Digest)
			continue
		}
		if err := s.mendFrom(file); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) mendFrom(file File) error {
	const temp = Scratch + "/mended"
	info, err := s.root.Lstat(file.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != file.Size {
		return nil // it is not the original
	}
	content, err := s.root.Open(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	digest, err := DigestOf(content)
	if err != nil || digest != file.Digest {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := errors.Join(CopyTo(s.root, temp, content), s.syncFile(temp)); err != nil {
		return err
	}
	s.checked.Delete(digest)
	return s.placeBody(temp, digest)
}
