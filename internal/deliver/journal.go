package deliver

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/store"
)

const (
	journalFolder = store.Folder + "/sent"
	// underWay comes before the digest of an upload that has begun. The file may arrive and its acknowledgement not.
	underWay = "-"
)

// A journal remembers what a destination was sent, which tells our files there from other people's.
// It has a line for each change: a digest and a quoted path. A copy on a read-only disk is sent without one.
type journal struct {
	mu sync.Mutex
	// lines has the digests of each path, as they were when it was opened: that of the last upload
	// that arrived, and then those of the uploads that were begun since. The target has one of them.
	lines map[string][]string
	file  *os.File
}

func openJournal(root *os.Root, identity string) (*journal, error) {
	sum := sha256.Sum256([]byte(identity))
	name := path.Join(journalFolder, fmt.Sprintf("%x", sum[:16]))
	j := &journal{lines: map[string][]string{}}
	text, err := root.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading what was sent before: %w", err)
	}
	for line := range strings.SplitSeq(string(text), "\n") {
		digest, quoted, _ := strings.Cut(line, " ")
		file, err := strconv.Unquote(quoted)
		switch {
		case err != nil: // a kill cut the line short
		case strings.HasPrefix(digest, underWay):
			j.lines[file] = append(j.lines[file], digest)
		default:
			j.lines[file] = []string{digest}
		}
	}
	var compact []byte
	for _, file := range slices.Sorted(maps.Keys(j.lines)) {
		for _, digest := range slices.Compact(slices.Clone(j.lines[file])) {
			compact = fmt.Appendf(compact, "%s %q\n", digest, file)
		}
	}
	if root.MkdirAll(journalFolder, 0o777) != nil {
		return j, nil
	}
	if root.WriteFile(name+".new", compact, 0o666) == nil && root.Rename(name+".new", name) == nil {
		j.file, _ = root.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	}
	return j, nil
}

// knows reports whether anything was sent to a path.
func (j *journal) knows(name string) bool { return j.lines[name] != nil }

// isCurrent reports whether the last upload to a file's path was of that very file, and arrived.
func (j *journal) isCurrent(file File) bool {
	return slices.Equal(j.lines[file.Path], []string{file.digest})
}

// gave reports whether some content at a path is what we left there.
func (j *journal) gave(name, digest string) bool {
	return slices.Contains(j.lines[name], digest) || slices.Contains(j.lines[name], underWay+digest)
}

func (j *journal) noteBegun(file File)   { j.note(file.Path, underWay+file.digest) }
func (j *journal) noteArrived(file File) { j.note(file.Path, file.digest) }

func (j *journal) note(name, digest string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		fmt.Fprintf(j.file, "%s %q\n", digest, name)
	}
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close()
	}
}
