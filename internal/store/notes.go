package store

import (
	"bufio"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"os"
	"path"
	"sync"
)

// Notes are values that one stage of a run leaves for a later one, in the scratch folder, so that they take no memory.
// They only save work: those that cannot be written are lost without an error. Add is safe for concurrent use.
type Notes[T any] struct {
	store *Store

	mu      sync.Mutex
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

// NewNotes returns empty notes. Unless they have been read, they must be closed before the store is.
func NewNotes[T any](s *Store) *Notes[T] { return &Notes[T]{store: s} }

// Add appends a value, of which only the exported fields are kept.
func (n *Notes[T]) Add(value T) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.file == nil {
		var err error
		if n.file, err = n.store.root.Create(path.Join(Scratch, rand.Text())); err != nil {
			return
		}
		n.buffer = bufio.NewWriterSize(n.file, 64<<10)
		n.encoder = gob.NewEncoder(n.buffer)
	}
	_ = n.encoder.Encode(value) // after a failure the buffer takes nothing more
}

// Take yields the values in the order in which they were added, and forgets them.
func (n *Notes[T]) Take() iter.Seq[T] {
	return func(yield func(T) bool) {
		defer n.Close()
		if n.file == nil {
			return
		}
		flushErr := n.buffer.Flush()
		if _, err := n.file.Seek(0, io.SeekStart); errors.Join(flushErr, err) != nil {
			return
		}
		for decoder := gob.NewDecoder(bufio.NewReaderSize(n.file, 64<<10)); ; {
			var value T
			if decoder.Decode(&value) != nil || !yield(value) {
				return
			}
		}
	}
}

// Close forgets the values. Neither it nor Take may be called while values are being added.
func (n *Notes[T]) Close() {
	if n.file != nil {
		_ = n.file.Close()
		n.file = nil
	}
}
