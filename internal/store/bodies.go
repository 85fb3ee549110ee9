package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Scratch is the folder, relative to the copy, for files that are not finished. A writer empties it when it opens or
// closes the store.
const Scratch = Folder + "/tmp"

const (
	bodiesFolder  = Folder + "/bodies"
	partialFolder = Folder + "/partial"
	// A body up to maxInlineSize lives in the ledger, where it is committed with the rows that refer to it.
	// A larger one is a file, which the copy can share.
	// So is one of at least minFileSize that does not compress, such as a picture.
	minFileSize, maxInlineSize = 1 << 10, 256 << 10
	maxFileSyncs               = 32
	recentBodies               = 32
)

// Digest returns the name of a body.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// DigestOf returns the name of what a reader holds.
func DigestOf(r io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, r)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// BodyFile returns the path, relative to the copy, of a body of some size, or "" if it is not a file.
func (s *Store) BodyFile(digest string, size int64) string {
	if size < minFileSize || size <= maxInlineSize && s.isInline(digest) {
		return ""
	}
	return bodyPath(digest)
}

// IsLarge reports whether a body of some size is too large for the ledger.
func IsLarge(size int64) bool { return size > maxInlineSize }

// isInline reports whether a body is in the ledger. If that cannot be read, every later use of the store fails with
// the same error, so that nobody takes the body for lost.
func (s *Store) isInline(digest string) bool {
	found, err := s.hasRow("SELECT 1 FROM bodies WHERE digest = ?", digest)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.broken = cmp.Or(s.broken, err)
	}
	return found
}

func bodyPath(digest string) string {
	return path.Join(bodiesFolder, digest[:min(2, len(digest))], digest)
}

// Open implements [crawl.Bodies]. It refuses a body that has been changed through the copy.
func (s *Store) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	if content, ok := s.recent.Get(digest); ok {
		return inlineBody{bytes.NewBuffer(content)}, nil
	}
	var content []byte
	var found, isPacked bool
	err := s.read("SELECT content, packed FROM bodies WHERE digest = ?", []any{digest}, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&content, &isPacked)
	})
	if err == nil && isPacked {
		if content, err = unpack(content); err != nil {
			return nil, errors.Join(fmt.Errorf("%w: %w", ErrDamaged, err), s.forgetBody(digest))
		}
	}
	if err != nil || found {
		return inlineBody{bytes.NewBuffer(content)}, err
	}
	if !s.Intact(ctx, digest) {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%w: run the mirror again to fetch it anew", ErrDamaged))
	}
	return s.root.Open(bodyPath(digest))
}

// ReadUnlessDamaged returns a whole body, or nil for one that is damaged. It is for work that can do without the body:
// writing the body's own file names the damage.
func (s *Store) ReadUnlessDamaged(ctx context.Context, digest string) ([]byte, error) {
	body, err := crawl.ReadBody(ctx, s, digest)
	if errors.Is(err, ErrDamaged) {
		return nil, nil
	}
	return body, err
}

// forgetBody removes a body from the ledger, if that can be written, so that the next pass fetches it again.
func (s *Store) forgetBody(digest string) error {
	if s.lock == nil {
		return nil
	}
	return s.write("DELETE FROM bodies WHERE digest = ?", digest)
}

// An inlineBody lets [crawl.ReadBody] have its bytes without a copy.
type inlineBody struct{ *bytes.Buffer }

func (inlineBody) Close() error { return nil }

// ErrDamaged is what Open wraps for a body that is not as it was stored.
var ErrDamaged = errors.New("the stored body is missing or damaged, or was edited through the file that shares it")

// Intact implements [crawl.Bodies]. It hashes a large body once for each time that the store is opened.
func (s *Store) Intact(ctx context.Context, digest string) bool {
	if known, ok := s.checked.Load(digest); ok {
		return known.(bool)
	}
	if s.recent.Contains(digest) || s.isInline(digest) {
		return true
	}
	file, err := s.root.Open(bodyPath(digest))
	if err != nil {
		return false
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // hashing may take minutes
	actual, err := DigestOf(file)
	if err != nil && ctx.Err() != nil {
		return false
	}
	if size, _ := file.Seek(0, io.SeekCurrent); IsLarge(size) {
		s.checked.Store(digest, err == nil && actual == digest)
	}
	return err == nil && actual == digest
}

// Sweep removes the bodies that no entry refers to, in any version, and the remains of transfers.
func (s *Store) Sweep() error {
	if err := errors.Join(s.fileSyncs.Wait(), s.Flush()); err != nil {
		return err
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	if err := s.keepBodiesOf(head.Number); err != nil { // it is frozen if a change is under way
		return err
	}
	const used = liveBodies + " UNION ALL SELECT digest FROM kept_bodies"
	s.recent.Purge()
	if err := s.write("DELETE FROM bodies WHERE digest NOT IN (" + used + ")"); err != nil {
		return err
	}
	files, err := fs.Glob(s.root.FS(), bodiesFolder+"/*/*")
	if err != nil {
		return err
	}
	unused := map[string]bool{}
	for _, file := range files {
		unused[path.Base(file)] = true
	}
	err = s.read(used, nil, func(rows *sql.Rows) error {
		var digest string
		err := rows.Scan(&digest)
		delete(unused, digest)
		return err
	})
	if err != nil {
		return err
	}
	for digest := range unused {
		s.checked.Delete(digest)
		err = errors.Join(err, s.root.Remove(bodyPath(digest)))
	}
	return errors.Join(err, s.root.RemoveAll(partialFolder), s.root.Mkdir(partialFolder, 0o777))
}

// Compact gives the room that the ledger no longer needs back to the disk.
func (s *Store) Compact() error {
	if err := s.Flush(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.conn.ExecContext(context.Background(), "VACUUM")
	return err
}
