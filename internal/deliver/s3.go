package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

type s3Target struct {
	client         *minio.Client
	transport      *http.Transport
	bucket, prefix string
}

func parseS3(u *url.URL, config Config) (*Destination, error) {
	if u.User != nil || s3utils.CheckValidBucketName(u.Host) != nil || u.Port() != "" {
		return nil, errors.New("write s3://BUCKET/FOLDER with a valid bucket name, and name the server with --s3-endpoint")
	}
	endpoint, err := s3Endpoint(config)
	if err != nil {
		return nil, err
	}
	secure, err := config.tls("") // the host may have the bucket's name in it
	if err != nil {
		return nil, err
	}
	// The keys are only ever those given. The library's other providers would ask a metadata address for some.
	id, err := config.Secret("AWS_ACCESS_KEY_ID", "the S3 access key ID")
	if err != nil {
		return nil, err
	}
	key, err := config.Secret("AWS_SECRET_ACCESS_KEY", "the S3 secret key")
	if err != nil {
		return nil, err
	}
	return &Destination{identity: endpoint.Host + " ", connections: 8, connect: func(ctx context.Context) (Target, error) {
		t := &s3Target{bucket: u.Host, prefix: u.Path, transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, DisableCompression: true,
			DialContext: func(_ context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
		}}
		var err error
		t.client, err = minio.New(endpoint.Host, &minio.Options{
			Creds:  credentials.NewStaticV4(id, key, os.Getenv("AWS_SESSION_TOKEN")),
			Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
			Secure: endpoint.Scheme == "https", Transport: t.transport,
			MaxRetries: 1, // that is one attempt; the link does the retrying
		})
		return t, err
	}}, nil
}

func s3Endpoint(config Config) (*url.URL, error) {
	address := cmp.Or(config.S3Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := parseServer(address)
	if err != nil {
		return nil, fmt.Errorf("the S3 endpoint %w", err)
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("the S3 endpoint must be https://HOST[:PORT] or http://HOST[:PORT]")
	}
	return u, nil
}

func (t *s3Target) key(name string) string { return path.Join("/", t.prefix, name)[1:] }

func (t *s3Target) Holds(ctx context.Context, folder string, files []File) ([]bool, error) {
	prefix := strings.TrimPrefix(t.key(folder)+"/", "/")
	sizes := map[string]int64{}
	for object := range t.client.ListObjectsIter(ctx, t.bucket, minio.ListObjectsOptions{Prefix: prefix}) {
		if minio.ToErrorResponse(object.Err).Code == "AccessDenied" { // a key may be allowed only to write
			break
		} else if object.Err != nil {
			return nil, s3Error(object.Err)
		}
		sizes[strings.TrimPrefix(object.Key, prefix)] = object.Size
	}
	return holds(files, sizes), nil
}

func (t *s3Target) Put(ctx context.Context, file File, content io.Reader) error {
	// Every compatible store checks an MD5, whereas not all understand a body signed in chunks.
	_, err := t.client.PutObject(ctx, t.bucket, t.key(file.Path), content, file.Size,
		minio.PutObjectOptions{ContentType: file.Type, SendContentMd5: true, DisableContentSha256: true})
	return s3Error(err)
}

// s3Error marks a lost connection, which net/http and the library sometimes report only in words.
func s3Error(err error) error {
	fault, ok := errors.AsType[*url.Error](err)
	if ok && !mayPass(err) && (strings.Contains(fault.Err.Error(), "closed") || strings.Contains(fault.Err.Error(), "broken")) {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	return err
}

func (t *s3Target) Close() error {
	t.transport.CloseIdleConnections()
	return nil
}
