package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
)

// A shelf holds files by name.
type shelf interface {
	put(ctx context.Context, name string, content io.Reader, size int64) error
	get(ctx context.Context, name string) (io.ReadCloser, error)
	has(ctx context.Context, name string) bool
}

// Blobs is [capture.Bodies] in a place that every machine can reach.
type Blobs struct{ shelf shelf }

// OpenBlobs opens a folder, or s3://BUCKET/PREFIX with the endpoint and keys of the usual AWS variables.
func OpenBlobs(ctx context.Context, place string) (Blobs, error) {
	rest, isS3 := strings.CutPrefix(place, "s3://")
	if !isS3 {
		return Blobs{folder(place)}, os.MkdirAll(place, 0o777)
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return Blobs{}, errors.New("AWS_ENDPOINT_URL must be https://HOST[:PORT] or http://HOST[:PORT]")
	}
	b := bucket{}
	b.name, b.prefix, _ = strings.Cut(rest, "/")
	// Only the environment gives the keys. The library's other providers would ask a metadata address for some.
	b.client, err = minio.New(endpoint.Host, &minio.Options{Creds: credentials.NewEnvAWS(), Secure: endpoint.Scheme == "https", Region: os.Getenv("AWS_REGION")})
	if err != nil {
		return Blobs{}, err
	}
	if exists, err := b.client.BucketExists(ctx, b.name); !exists {
		return Blobs{}, cmp.Or(err, fmt.Errorf("there is no bucket %s", b.name))
	}
	return Blobs{b}, nil
}

func nameOf(digest string) string { return path.Join(digest[:min(2, len(digest))], digest) }

// Open implements [capture.Bodies].
func (b Blobs) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	return b.shelf.get(ctx, nameOf(digest))
}

// Intact implements [capture.Bodies]. Nobody edits these, and their hashes are checked as they come into the copy.
func (b Blobs) Intact(ctx context.Context, digest string) bool {
	return b.shelf.has(ctx, nameOf(digest))
}

// Spool implements [capture.Bodies]. A transfer is resumed only within one visit, since the next may be on another machine.
func (b Blobs) Spool(string) capture.Spool { return &spool{blobs: b, sum: sha256.New()} }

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
	return digest, s.size, s.blobs.shelf.put(ctx, nameOf(digest), io.NewSectionReader(s.file, 0, s.size), s.size)
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

type folder string

func (f folder) put(_ context.Context, name string, content io.Reader, _ int64) error {
	return atomicfile.Write(filepath.Join(string(f), name), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

func (f folder) get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.OpenInRoot(string(f), name)
}

func (f folder) has(_ context.Context, name string) bool {
	_, err := os.Stat(filepath.Join(string(f), name))
	return err == nil
}

type bucket struct {
	client       *minio.Client
	name, prefix string
}

func (b bucket) put(ctx context.Context, name string, content io.Reader, size int64) error {
	_, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, name), content, size, minio.PutObjectOptions{SendContentMd5: true, DisableContentSha256: true})
	return err
}

func (b bucket) get(ctx context.Context, name string) (io.ReadCloser, error) {
	return b.client.GetObject(ctx, b.name, path.Join(b.prefix, name), minio.GetObjectOptions{})
}

func (b bucket) has(ctx context.Context, name string) bool {
	_, err := b.client.StatObject(ctx, b.name, path.Join(b.prefix, name), minio.StatObjectOptions{})
	return err == nil
}
