package deliver

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// s3Place is a store that denies the key some methods.
func s3Place(t *testing.T, denied ...string) (*place, *s3mem.Backend) {
	p, backend := newPlace(t), s3mem.New()
	check(backend.CreateBucket("bucket"))
	store := gofakes3.New(backend).Server()
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		} else if !strings.Contains(r.Header.Get("Authorization"), "Credential="+rightSecret) {
			w.WriteHeader(http.StatusForbidden)
		} else if slices.Contains(denied, r.Method) {
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, "<Error><Code>AccessDenied</Code></Error>")
		} else {
			r.Body = io.NopCloser(bytes.NewReader(body))
			store.ServeHTTP(w, r)
		}
	})}
	listener := p.wire.listen(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	p.address, p.config.S3Endpoint = "s3://bucket/site", "http://"+listener.Addr().String()
	p.files = func() map[string]string {
		files := map[string]string{}
		for _, object := range must(backend.ListBucket("bucket", nil, gofakes3.ListBucketPage{})).Contents {
			stored := must(backend.GetObject("bucket", object.Key, nil))
			files[strings.TrimPrefix(object.Key, "site/")] = string(must(io.ReadAll(stored.Contents)))
		}
		return files
	}
	p.write = func(name, content string) {
		if content == "" {
			must(backend.DeleteObject("bucket", "site/"+name))
		} else {
			headers := map[string]string{"Last-Modified": "Thu, 02 Jan 1997 12:00:00 GMT"}
			body := strings.NewReader(content)
			must(backend.PutObject("bucket", "site/"+name, headers, body, body.Size(), nil))
		}
	}
	return p, backend
}

func TestAKeyThatMayOnlyWriteReplacesOnlyWhatItSent(t *testing.T) {
	p, _ := s3Place(t, http.MethodGet, http.MethodHead)
	tr := newTrial(t, p)
	tr.fails("may not look")
	tr.options.Overwrite = true
	tr.sends(len(tr.site))
	tr.options.Overwrite = false
	tr.sends(len(tr.site))
}

func TestS3ContentTypes(t *testing.T) {
	p, backend := s3Place(t)
	tr := newTrial(t, p)
	tr.address = "s3://bucket"
	tr.change(map[string]string{"app.mjs": "export {}", "picture": "GIF89a"})
	tr.sends(len(tr.site))
	tr.sends(0)
	for name, want := range map[string]string{
		"index.html": "text/html", "z/style.css": "text/css", "app.mjs": "text/javascript", "picture": "image/gif",
	} {
		if got := must(backend.HeadObject("bucket", name)).Metadata["Content-Type"]; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	tr.address = "s3://missing"
	tr.fails("bucket does not exist")
}
