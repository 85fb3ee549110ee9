package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/bucket"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A shelf holds files by name.
type shelf interface {
	Put(ctx context.Context, name, mediaType string, content io.Reader, size int64) error
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	Has(ctx context.Context, name string) bool
}

// Blobs is [crawl.Bodies] in a place that every machine can reach.
type Blobs struct{ shelf shelf }

// IsFolder reports whether a place for bodies is a folder, and not an address.
func IsFolder(place string) bool { return !strings.Contains(place, "://") }

// OpenBlobs opens a folder, or s3://BUCKET/PREFIX with the endpoint and keys of the usual AWS variables.
func OpenBlobs(ctx context.Context, place string) (Blobs, error) {
	if IsFolder(place) {
		return Blobs{folder(place)}, os.MkdirAll(place, 0o777)
	}
	parsed, err := bucket.Parse(place, "", func(variable, what string) (string, error) {
		if value, ok := os.LookupEnv(variable); ok {
			return value, nil
		}
		return "", fmt.Errorf("set %s to %s", variable, what)
	})
	if err != nil {
		return Blobs{}, err
	}
	files, err := parsed.Open(nil, 0)
	if err != nil {
		return Blobs{}, err
	}
	return Blobs{files}, files.Check(ctx)
}

func nameOf(digest string) string { return path.Join(digest[:min(2, len(digest))], digest) }

// Open implements [crawl.Bodies].
func (b Blobs) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	return b.shelf.Get(ctx, nameOf(digest))
}

// Intact implements [crawl.Bodies]. Nobody edits these, and their hashes are checked as they come into the copy.
func (b Blobs) Intact(ctx context.Context, digest string) bool {
	return b.shelf.Has(ctx, nameOf(digest))
}

// Spool implements [crawl.Bodies]. A transfer is resumed only within one visit, since the next may be on another
// machine.
func (b Blobs) Spool(string) crawl.Spool { return &spool{blobs: b, sum: sha256.New()} }

type spool struct {
	blobs     Blobs
	file      *os.File
	sum       hash.Hash
	size      int64
	validator string
}

func (s *spool) Write(b []byte) (n int, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "sitekeep-body-"); err != nil {
			return 0, err
		}
	}
	n, err = s.file.Write(b)
	s.sum.Write(b[:n])
	s.size += int64(n)
	return n, err
}

func (s *spool) Partial() (int64, string) {
	if s.size < 1<<20 { // not worth a range, and the type may have to be sniffed from the start
		return s.size, ""
	}
	return s.size, s.validator
}

func (s *spool) Restart(validator string) error {
	err := s.Close()
	*s = spool{blobs: s.blobs, sum: sha256.New(), validator: validator}
	return err
}

func (s *spool) Commit(ctx context.Context) (string, int64, error) {
	digest := hex.EncodeToString(s.sum.Sum(nil))
	if s.blobs.Intact(ctx, digest) {
		return digest, s.size, nil
	}
	return digest, s.size, s.blobs.shelf.Put(ctx, nameOf(digest), "", io.NewSectionReader(s.file, 0, s.size), s.size)
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

type folder string

func (f folder) Put(_ context.Context, name, _ string, content io.Reader, _ int64) error {
	return atomicfile.Write(filepath.Join(string(f), name), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

func (f folder) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.OpenInRoot(string(f), name)
}

func (f folder) Has(_ context.Context, name string) bool {
	_, err := os.Stat(filepath.Join(string(f), name))
	return err == nil
}
