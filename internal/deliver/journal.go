package deliver

import (
	"crypto/sha256"
	"fmt"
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
	unknownDigest = "-"
)

// A journal remembers what a destination was sent, since servers cannot tell a file's digest.
// It has a line for each change, a digest and a quoted path, and the last line for a path counts.
// Losing it costs only uploads, so a copy on a read-only disk is sent without one.
type journal struct {
	mu      sync.Mutex
	digests map[string]string // as they were when it was opened
	file    *os.File
}

func openJournal(root *os.Root, identity string) *journal {
	sum := sha256.Sum256([]byte(identity))
	name := path.Join(journalFolder, fmt.Sprintf("%x", sum[:16]))
	j := &journal{digests: map[string]string{}}
	text, _ := root.ReadFile(name)
	for line := range strings.SplitSeq(string(text), "\n") {
		digest, quoted, _ := strings.Cut(line, " ")
		if file, err := strconv.Unquote(quoted); err == nil {
			j.digests[file] = digest
		}
	}
	var compact []byte
	for _, file := range slices.Sorted(maps.Keys(j.digests)) {
		compact = fmt.Appendf(compact, "%s %q\n", j.digests[file], file)
	}
	if root.MkdirAll(journalFolder, 0o777) == nil && root.WriteFile(name, compact, 0o666) == nil {
		j.file, _ = root.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	}
	return j
}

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
