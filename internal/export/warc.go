package export

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/version"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// WARC writes every stored answer as WARC 1.1. If the output's name ends in .gz, each record is a gzip member.
func (e *Exporter) WARC(ctx context.Context, output string) error {
	return atomicfile.Write(output, func(w io.Writer) error {
		return e.writeWARC(ctx, w, filepath.Base(output), func(archived) error { return nil })
	})
}

// archived is an answer, with the place of its record in the file.
type archived struct {
	key            string
	response       *crawl.Response
	offset, length int64
}

func (e *Exporter) writeWARC(ctx context.Context, to io.Writer, name string, wrote func(archived) error) error {
	w := &warcWriter{ctx: ctx, store: e.Store, out: &counter{to: to}, infoID: newRecordID()}
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		w.zipper = gzip.NewWriter(nil)
	}
	if err := w.info(name); err != nil {
		return err
	}
	for entry, err := range e.Store.Entries() {
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		response := archivable(entry.Response)
		if response == nil {
			continue
		}
		id, offset := newRecordID(), w.out.size
		forScript := weburl.ParseRequestKey(entry.Key).Vary != ""
		err := w.response(id, response, forScript)
		length := w.out.size - offset
		if err == nil && isHTTP(response.URL) {
			err = w.request(id, response)
		}
		if err != nil {
			return fmt.Errorf("archiving %s: %w", response.URL, err)
		}
		if err := wrote(archived{entry.Key, response, offset, length}); err != nil {
			return err
		}
		e.Count++
	}
	if e.Count == 0 {
		return errEmpty
	}
	return nil
}

// archivable returns what a server said, or nil if none said anything. Like the copy, it prefers the last good answer
// to a later failure.
func archivable(r *crawl.Response) *crawl.Response {
	switch good := r.Good(); {
	case r == nil || r.Written:
		return nil
	case r.Location != "" && r.Failure == nil && isHTTP(r.URL):
		return r
	case good != nil:
		return good
	case r.Status >= 300 && isHTTP(r.URL):
		return r
	}
	return nil
}

func isHTTP(address string) bool { return strings.HasPrefix(address, "http") }

func newRecordID() string { return "<" + uuid.New().URN() + ">" }

type warcWriter struct {
	ctx    context.Context
	store  *store.Store
	out    *counter
	zipper *gzip.Writer // nil for a plain file
	infoID string
}

// A record's block is head, followed by the stored body with the digest, if there is one.
type record struct {
	kind, id, contentType string
	time                  time.Time
	fields                [][2]string
	head                  []byte
	digest                string
}

func (w *warcWriter) info(name string) error {
	return w.write(record{
		kind: "warcinfo", id: w.infoID, contentType: "application/warc-fields", time: time.Now(),
		fields: [][2]string{{"WARC-Filename", name}},
		head: []byte("software: sitekeep " + version.String() + "\r\nformat: WARC File Format 1.1\r\n" +
			"description: Bodies are decoded. " +
			"HTTP messages are rebuilt from stored fields, without cookies, credentials or most request headers.\r\n"),
	})
}

// about returns the fields that place a record, given the digest of its payload.
func (w *warcWriter) about(r *crawl.Response, payload string) [][2]string {
	return [][2]string{
		{"WARC-Target-URI", r.URL},
		{"WARC-Warcinfo-ID", w.infoID},
		{"WARC-Payload-Digest", "sha256:" + payload},
	}
}

func payloadDigest(r *crawl.Response) string { return cmp.Or(r.Digest, store.Digest(nil)) }

// Headers that may describe the body as it was sent, before it was decoded.
var wireHeaders = []string{
	"Content-Encoding", "Transfer-Encoding", "Trailer", "Content-Range",
	"Content-Md5", "Digest", "Content-Digest", "Repr-Digest",
}

func (w *warcWriter) response(id string, r *crawl.Response, forScript bool) error {
	rec := record{
		kind:        "resource",
		id:          id,
		contentType: r.ContentType(),
		time:        r.Time,
		fields:      w.about(r, payloadDigest(r)),
		digest:      r.Digest,
	}
	if !isHTTP(r.URL) {
		return w.write(rec)
	}
	if forScript {
		rec.fields = append(rec.fields, [2]string{archive.ScriptField, "true"})
	}
	header := http.Header{}
	maps.Copy(header, r.Header)
	for _, name := range wireHeaders {
		header.Del(name)
	}
	header.Set("Content-Length", "0")
	if r.Digest != "" {
		header.Set("Content-Length", strconv.FormatInt(r.Size, 10))
	} else { // the body of a redirect or an error is not stored
		rec.fields = append(rec.fields, [2]string{"WARC-Truncated", "unspecified"})
	}
	if r.Location != "" { // the header's own value may hold a password
		header.Set("Location", r.Location)
	}
	head := bytes.NewBufferString(fmt.Sprintf("HTTP/1.1 %d %s\r\n", r.Status, http.StatusText(r.Status)))
	_ = header.Write(head)
	rec.kind = "response"
	rec.contentType = "application/http; msgtype=response"
	rec.head = append(head.Bytes(), "\r\n"...)
	return w.write(rec)
}

func (w *warcWriter) request(responseID string, r *crawl.Response) error {
	address := weburl.Split(r.URL)
	method := cmp.Or(r.Method, http.MethodGet)
	start := fmt.Sprintf("%s %s HTTP/1.1\r\nHost: %s\r\n", method, address.Path+address.Query, address.Host)
	head := bytes.NewBufferString(start)
	if r.Method != "" {
		header := http.Header{"Content-Length": {strconv.Itoa(len(r.RequestBody))}}
		if r.RequestType != "" {
			header.Set("Content-Type", r.RequestType)
		}
		_ = header.Write(head)
	}
	head.WriteString("\r\n")
	head.Write(r.RequestBody)
	return w.write(record{
		kind:        "request",
		id:          newRecordID(),
		contentType: "application/http; msgtype=request",
		time:        r.Time,
		head:        head.Bytes(),
		fields:      append(w.about(r, store.Digest(r.RequestBody)), [2]string{"WARC-Concurrent-To", responseID}),
	})
}

// write reads a block twice, since its digest comes before it and a body may not fit in memory.
func (w *warcWriter) write(r record) error {
	sum := sha256.New()
	measured := &counter{to: sum}
	if err := w.block(measured, r); err != nil {
		return err
	}
	fields := append([][2]string{
		{"WARC-Type", r.kind},
		{"WARC-Record-ID", r.id},
		{"WARC-Date", r.time.UTC().Format(time.RFC3339)},
	}, r.fields...)
	fields = append(fields, [][2]string{
		{"WARC-Block-Digest", fmt.Sprintf("sha256:%x", sum.Sum(nil))},
		{"Content-Type", r.contentType},
		{"Content-Length", strconv.FormatInt(measured.size, 10)},
	}...)
	header := bytes.NewBufferString("WARC/1.1\r\n")
	for _, field := range fields {
		fmt.Fprintf(header, "%s: %s\r\n", field[0], oneLine(field[1]))
	}
	header.WriteString("\r\n")

	var out io.Writer = w.out
	if w.zipper != nil {
		w.zipper.Reset(w.out)
		out = w.zipper
	}
	if _, err := header.WriteTo(out); err != nil {
		return err
	}
	if err := w.block(out, r); err != nil {
		return err
	}
	if _, err := io.WriteString(out, "\r\n\r\n"); err != nil || w.zipper == nil {
		return err
	}
	return w.zipper.Close()
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ").Replace

func (w *warcWriter) block(to io.Writer, r record) error {
	if _, err := to.Write(r.head); err != nil || r.digest == "" {
		return err
	}
	body, err := w.store.Open(w.ctx, r.digest)
	if err != nil {
		return err
	}
	defer body.Close()
	return copyUntilDone(w.ctx, to, body)
}
