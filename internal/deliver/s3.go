package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/sitekeep/sitekeep/internal/bucket"
)

type s3Target struct {
	files     *bucket.Bucket
	transport *http.Transport
}

func parseS3(u *url.URL, config Config) (*Destination, error) {
	secure, err := config.tls("") // the host may have the bucket's name in it
	if err != nil {
		return nil, err
	}
	place, err := bucket.Parse(u.String(), config.S3Endpoint, config.Secret)
	if err != nil {
		return nil, err
	}
	return &Destination{
		identity:    place.Host() + " ",
		connections: 8,
		connect: func(ctx context.Context) (Target, error) {
			transport := &http.Transport{
				Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, DisableCompression: true,
				DialContext: func(_ context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
			}
			files, err := place.Open(transport, 1) // the link does the retrying
			return &s3Target{files, transport}, err
		},
	}, nil
}

func (t *s3Target) Look(ctx context.Context, folder string, files []File) ([]remote, error) {
	found := make([]remote, len(files))
	sizes, err := t.files.Sizes(ctx, folder)
	mayNotList := errors.Is(err, fs.ErrPermission)
	if err != nil && !mayNotList {
		return nil, s3Error(err)
	}
	for i, file := range files {
		size, isListed := sizes[path.Base(file.Path)]
		switch {
		case mayNotList:
			found[i].kind = hidden
		case isListed:
			found[i] = remote{regular, size}
		}
	}
	return found, nil
}

func (t *s3Target) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, err := t.files.Get(ctx, name)
	return content, s3Error(err)
}

func (t *s3Target) Put(ctx context.Context, file File, content io.Reader) error {
	return s3Error(t.files.Put(ctx, file.Path, file.Type, content, file.Size))
}

// s3Error marks a lost connection, which net/http and the library sometimes report only in words.
func s3Error(err error) error {
	fault, ok := errors.AsType[*url.Error](err)
	if ok && !mayPass(err) &&
		(strings.Contains(fault.Err.Error(), "closed") || strings.Contains(fault.Err.Error(), "broken")) {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	return err
}

func (t *s3Target) Close() error {
	t.transport.CloseIdleConnections()
	return nil
}
