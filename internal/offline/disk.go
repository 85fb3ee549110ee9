package offline

import (
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Files are put in place this many at a time, after one commit for all of them.
const batchSize = 256

// disk puts files into the copy. Each is made in the scratch folder, recorded, and
// only then renamed into place. So whenever we are killed, every file in the
// copy is whole, and is one that the ledger knows as ours.
type disk struct {
	hasUnderscore bool // some name begins with one

	store *store.Store
	// root is the copy or, if the user redirected files out of it, the folder that holds those too.
	// Nothing can be written outside it, by a symbolic link or otherwise.
	root       *os.Root
	top        []string // the folders from root down to the copy
	overwrites bool
	usesLinks  bool
	lastTemp   atomic.Int64
	unblocking sync.Mutex
	folders    sync.Map // that exist
	owners     sync.Map // for the hash of each digest, that of the one path which may be a link to a small body

	mu        sync.Mutex
	batch     []staged
	planned   map[uint64]bool // hashes of the paths that belong in the copy, and of each in lower case after a slash
	spared    map[string]bool // keys whose files stay, whatever their paths
	conflicts []string
	blocked   []string
}

// A staged file lies in the scratch folder, until it is placed.
type staged struct {
	temp string
	file store.File
}

func (s *staged) write(root *os.Root, content []byte) error {
	defer s.date(root)
	return root.WriteFile(s.temp, content, 0o666)
}

func (s *staged) date(root *os.Root) {
	if s.file.Modified == 0 {
		s.file.Modified = time.Now().Truncate(time.Second).UnixNano()
	}
	_ = root.Chtimes(s.temp, time.Time{}, time.Unix(0, s.file.Modified)) // where it fails, the file is hashed next time
}

func newDisk(s *store.Store, redirects []layout.Redirect) (*disk, error) {
	d := &disk{store: s, usesLinks: s.UsesHardLinks(), planned: map[uint64]bool{}, spared: map[string]bool{}}
	for file, err := range s.Files() {
		if err != nil {
			return nil, err
		}
		d.owners.LoadOrStore(hashPath(file.Digest), hashPath(file.Path))
	}
	dir, err := filepath.Abs(s.Dir())
	if err != nil {
		return nil, err
	}
	for _, r := range redirects {
		for len(d.top) < strings.Count(r.To+"/", "../") {
			d.top = append([]string{filepath.Base(dir)}, d.top...)
			dir = filepath.Dir(dir)
		}
	}
	d.root, err = os.OpenRoot(dir)
	return d, err
}

func (d *disk) close() { _ = d.root.Close() }

// inRoot turns a path that is relative to the copy into one relative to root.
func (d *disk) inRoot(name string) string { return path.Join(path.Join(d.top...), name) }

// put makes a path hold some content. modified is in nanoseconds, or 0 for now.
func (d *disk) put(key, name string, content []byte, modified int64) error {
	file := store.File{
		Path:     name,
		Key:      key,
		Digest:   store.Digest(content),
		Size:     int64(len(content)),
		Modified: modified,
	}
	return d.stage(file, false, func(s *staged) error { return s.write(d.root, content) })
}

// share makes a path hold a body that is a file in the store. It is a hard link only if the user asked for those.
// Even then a small body is linked only once, or editing one icon would change every other that is the same.
func (d *disk) share(key, name, bodyFile string, response *crawl.Response, modified int64) error {
	row := store.File{Path: name, Key: key, Digest: response.Digest, Size: response.Size, Modified: modified}
	links := false
	if d.usesLinks {
		owner, _ := d.owners.LoadOrStore(hashPath(response.Digest), hashPath(name))
		links = owner == hashPath(name) || store.IsLarge(response.Size)
	}
	relinks := links && d.isPlainCopy(name, bodyFile) && d.store.Intact(context.Background(), response.Digest)
	return d.stage(row, relinks, func(s *staged) error {
		body, err := d.store.Open(context.Background(), response.Digest)
		if err != nil {
			return err
		}
		defer body.Close()
		defer s.date(d.root)
		if links && d.root.Link(d.inRoot(bodyFile), s.temp) == nil {
			return nil
		}
		return store.CopyTo(d.root, s.temp, body)
	})
}

// isPlainCopy reports whether a path holds a file that is no hard link to a body's file.
func (d *disk) isPlainCopy(name, bodyFile string) bool {
	file, fileErr := d.root.Lstat(d.inRoot(name))
	body, bodyErr := d.root.Lstat(d.inRoot(bodyFile))
	return fileErr == nil && bodyErr == nil && !os.SameFile(file, body)
}

// stage has a file created and placed, unless it is there already or the user's own is in the way.
// With renews, a file that has the right content already is made again too.
func (d *disk) stage(file store.File, renews bool, create func(*staged) error) error {
	d.mu.Lock()
	d.planned[hashPath(file.Path)], d.planned[hashPath("/"+strings.ToLower(file.Path))] = true, true
	d.hasUnderscore = d.hasUnderscore || strings.Contains("/"+file.Path, "/_")
	d.mu.Unlock()
	present, known, err := d.presentAt(file.Path)
	if present.Digest == notOurs {
		present.Digest, err = d.clearWay(file.Path)
	}
	switch {
	case err != nil:
		return err
	case present.Digest == file.Digest && renews:
	case present.Digest == file.Digest:
		file.Modified = present.Modified
		if known.Digest == file.Digest && known.Modified == file.Modified && known.Earlier == "" {
			return nil
		}
		return d.store.PutFile(file)
	case present.Digest != "" && present.Digest != known.Digest && present.Digest != known.Earlier &&
		(!d.overwrites || present.Digest == notOurs):
		d.conflict(file.Path, file.Digest != known.Digest)
		return nil
	}
	file.Earlier = present.Digest
	s := staged{d.inRoot(store.Scratch + "/" + strconv.FormatInt(d.lastTemp.Add(1), 10)), file}
	if err := create(&s); err != nil {
		return fmt.Errorf("writing %s: %w", file.Path, err)
	}
	d.mu.Lock()
	d.batch = append(d.batch, s)
	d.mu.Unlock()
	return d.place(d.takeBatch(batchSize))
}

// takeBatch returns the staged files, if there are so many.
func (d *disk) takeBatch(least int) (batch []staged) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.batch) >= least {
		batch, d.batch = d.batch, nil
	}
	return batch
}

func (d *disk) place(batch []staged) error {
	if len(batch) == 0 {
		return nil
	}
	for _, s := range batch {
		if err := d.store.PutFile(s.file); err != nil {
			return err
		}
	}
	if err := d.store.Flush(); err != nil {
		return err
	}
	for _, s := range batch {
		name := d.inRoot(s.file.Path)
		var err error
		if _, exists := d.folders.Load(path.Dir(name)); !exists {
			err = d.root.MkdirAll(path.Dir(name), 0o777)
			d.folders.Store(path.Dir(name), true)
		}
		if err == nil {
			err = d.root.Rename(s.temp, name)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", s.file.Path, err)
		}
	}
	return nil
}

func (d *disk) conflict(name string, blocks bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conflicts = append(d.conflicts, name)
	if blocks {
		d.blocked = append(d.blocked, name)
	}
}

func (d *disk) sortedConflicts() []string { return slices.Sorted(slices.Values(d.conflicts)) }

// spare keeps a key's files as they are.
func (d *disk) spare(key string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.spared[key] = true
}

// finish places the last batch. It then removes the files of ours that no longer belong: those whose content
// now has another name, or was pruned. One that the user edited, or that lies outside the copy, stays.
func (d *disk) finish() error {
	if err := d.place(d.takeBatch(1)); err != nil {
		return err
	}
	for file, err := range d.store.Files() {
		if err != nil {
			return err
		}
		if d.planned[hashPath(file.Path)] || d.spared[file.Key] {
			continue
		}
		present, _, err := d.presentAt(file.Path)
		if err != nil {
			return err
		}
		isOurs := present.Digest != "" && (present.Digest == file.Digest || present.Digest == file.Earlier)
		if isOurs && !strings.HasPrefix(file.Path, "../") && !d.isAlias(file.Path) {
			if err := d.remove(file.Path); err != nil {
				return err
			}
		}
		if err := d.store.ForgetFile(file.Path); err != nil {
			return err
		}
	}
	return nil
}

// isAlias reports whether a path opens a file that belongs in the copy under another letter case, as it does on Windows
// and macOS.
func (d *disk) isAlias(name string) bool {
	if !d.planned[hashPath("/"+strings.ToLower(name))] {
		return false
	}
	_, err := d.root.Lstat(d.inRoot(strings.ToUpper(store.Folder)))
	return err == nil
}

func (d *disk) remove(name string) error {
	if err := d.root.Remove(d.inRoot(name)); err != nil {
		return err
	}
	for folder := path.Dir(name); folder != "." && d.root.Remove(d.inRoot(folder)) == nil; { // only an empty one goes
		folder = path.Dir(folder)
	}
	return nil
}

func hashPath(name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return h.Sum64()
}
