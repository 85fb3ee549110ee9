// Package bucket is the S3 client, for a cluster's bodies and for sending a copy.
package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// A Place is a folder of a bucket, with the keys to reach it.
type Place struct {
	endpoint     *url.URL
	name, prefix string
	id, key      string
}

// Parse reads s3://BUCKET/PREFIX, and connects to nothing. An empty endpoint is that of the usual AWS variables, or
// Amazon's. secret returns what an environment variable would hold, which what describes to a person. No error quotes
// an address.
func Parse(address, endpoint string, secret func(variable, what string) (string, error)) (p Place, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "s3" || u.User != nil || u.Port() != "" ||
		s3utils.CheckValidBucketName(u.Host) != nil {
		return p, errors.New(
			"write s3://BUCKET/FOLDER with a valid bucket name; the server is named apart, as the endpoint",
		)
	}
	p.name, p.prefix = u.Host, u.Path
	endpoint = cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	u, err = url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil ||
		strings.Trim(u.Path, "/") != "" || strings.ContainsAny(endpoint, "?#") {
		return p, errors.New("the S3 endpoint must be https://HOST[:PORT] or http://HOST[:PORT]")
	}
	p.endpoint = u
	// The keys are only ever those given. The library's other providers would ask a metadata address for some.
	if p.id, err = secret("AWS_ACCESS_KEY_ID", "the S3 access key ID"); err != nil {
		return p, err
	}
	p.key, err = secret("AWS_SECRET_ACCESS_KEY", "the S3 secret key")
	return p, err
}

// Host returns the host of the place's endpoint.
func (p Place) Host() string { return p.endpoint.Host }

// A Bucket holds files by name, below its place's prefix.
type Bucket struct {
	client       *minio.Client
	name, prefix string
}

// Open returns a client that makes so many attempts at each request. A nil transport and 0 attempts are the library's
// defaults.
func (p Place) Open(transport http.RoundTripper, attempts int) (*Bucket, error) {
	client, err := minio.New(p.endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(p.id, p.key, os.Getenv("AWS_SESSION_TOKEN")),
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Secure: p.endpoint.Scheme == "https", Transport: transport, MaxRetries: attempts,
	})
	return &Bucket{client, p.name, p.prefix}, err
}

func (b *Bucket) key(name string) string { return path.Join("/", b.prefix, name)[1:] }

// Check fails unless the bucket exists.
func (b *Bucket) Check(ctx context.Context) error {
	if exists, err := b.client.BucketExists(ctx, b.name); !exists {
		return cmp.Or(err, fmt.Errorf("there is no bucket %s", b.name))
	}
	return nil
}

// Put stores a file. Its media type may be "".
func (b *Bucket) Put(ctx context.Context, name, mediaType string, content io.Reader, size int64) error {
	// Every compatible store checks an MD5, whereas not all understand a body signed in chunks.
	options := minio.PutObjectOptions{ContentType: mediaType, SendContentMd5: true, DisableContentSha256: true}
	_, err := b.client.PutObject(ctx, b.name, b.key(name), content, size, options)
	return err
}

// Get opens a file. Its error wraps [fs.ErrPermission] if the key may not read it, or [fs.ErrNotExist].
func (b *Bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.key(name), minio.GetObjectOptions{})
	return content, asFileError(err)
}

func asFileError(err error) error {
	switch minio.ToErrorResponse(err).Code {
	case "AccessDenied":
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	case "NoSuchKey":
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return err
}

// Has reports whether a file is known to be there.
func (b *Bucket) Has(ctx context.Context, name string) bool {
	_, err := b.client.StatObject(ctx, b.name, b.key(name), minio.StatObjectOptions{})
	return err == nil
}

// Sizes returns the sizes of a folder's files by name. Its error wraps [fs.ErrPermission] if the key may not list.
func (b *Bucket) Sizes(ctx context.Context, folder string) (map[string]int64, error) {
	prefix := strings.TrimPrefix(b.key(folder)+"/", "/")
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, asFileError(object.Err)
		}
		sizes[strings.TrimPrefix(object.Key, prefix)] = object.Size
	}
	return sizes, nil
}

// IsBusy reports whether an error is a store's answer that is worth another attempt.
func IsBusy(err error) bool {
	reply, ok := errors.AsType[minio.ErrorResponse](err)
	return ok && (reply.StatusCode >= 500 || reply.StatusCode == http.StatusTooManyRequests ||
		reply.Code == "RequestTimeout" || reply.Code == "IncompleteBody")
}
