package fetch

import (
	"bufio"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// A transfer must bring this much in each timeout, so that a slow drip ends too.
	minProgress = 4 << 10
	// A body with no length must end within this many timeouts. A broadcast would take hours to reach the limit on size.
	maxUnannouncedTimeouts = 40
	// A body that unpacks to more than bombSize, at more than bombRatio to one, is a compression bomb.
	bombSize  = 32 << 20
	bombRatio = 200
)

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// A transfer is one attempt at a request.
type transfer struct {
	req      capture.Request
	previous *capture.Response
	response *capture.Response
	spool    capture.Spool
	watch    *watch
	maxSize  int64 // 0 for the defaults
}

func (t transfer) restart(validator string) error {
	if err := t.spool.Restart(validator); err != nil {
		return localError{err}
	}
	return nil
}

// receive decodes a body into the spool, within the limits. length is what was announced, or -1.
func (t transfer) receive(wire io.Reader, coding string, length int64) error {
	held, _ := t.spool.Partial()
	limit := cmp.Or(t.maxSize, DefaultMaxSize)
	if t.maxSize == 0 && (length < 0 || coding != "") {
		limit = DefaultMaxUnannounced
	}
	tooLarge := func(what string) error {
		return cmp.Or[error](t.restart(""), newFault(capture.Failed, capture.RuleLimit, 1, "%s (--max-size raises the limit)", what))
	}
	if held+length > limit {
		return tooLarge("it is larger than " + humanize.IBytes(uint64(limit)))
	}
	t.watch.source = wire
	decoded, err := decoder(coding, t.watch)
	if err != nil {
		return err
	}
	defer decoded.Close()
	body := readers.Get().(*bufio.Reader)
	defer readers.Put(body)
	body.Reset(decoded)
	defer body.Reset(nil)
	head, _ := body.Peek(512)
	t.response.Type = mediatype.Of(t.response.Header.Get("Content-Type"), weburl.Split(t.req.URL).Ext(), head)
	size, began, patience := held, time.Now(), maxUnannouncedTimeouts*t.watch.timeout
	_, err = body.WriteTo(writerFunc(func(chunk []byte) (int, error) {
		switch size += int64(len(chunk)); {
		case size > limit:
			return 0, tooLarge("it had not ended after " + humanize.IBytes(uint64(limit)))
		case length < 0 && time.Since(began) > patience:
			return 0, newFault(capture.Failed, capture.RuleLimit, 1, "it has no length, and had not ended after %s (--timeout raises the limit)", patience)
		case t.maxSize == 0 && size-held > max(bombSize, bombRatio*t.watch.total):
			return 0, tooLarge("it looks like a compression bomb")
		}
		if _, err := t.spool.Write(chunk); err != nil {
			return 0, localError{err}
		}
		return len(chunk), nil
	}))
	if err == nil && coding == "" && t.watch.total < length {
		return io.ErrUnexpectedEOF
	}
	return cmp.Or(err, t.watch.err)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

// decoder undoes a content coding. One that is unknown is taken for none, as browsers do.
func decoder(coding string, wire io.Reader) (io.ReadCloser, error) {
	if coding == "" {
		return io.NopCloser(wire), nil
	}
	buffered := bufio.NewReader(wire)
	first, err := buffered.Peek(1)
	switch {
	case err != nil:
	case coding == "gzip" || coding == "x-gzip":
		z, err := gzip.NewReader(buffered)
		return gzipMembers{z, buffered}, err
	case coding == "deflate" && first[0]&0x0f == 8:
		return zlib.NewReader(buffered)
	case coding == "deflate": // old servers leave out the zlib wrapper
		return flate.NewReader(buffered), nil
	case coding == "br":
		return io.NopCloser(brotli.NewReader(buffered)), nil
	case coding == "zstd":
		z, err := zstd.NewReader(buffered, zstd.WithDecoderMaxWindow(8<<20), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return z.IOReadCloser(), nil
	}
	return io.NopCloser(buffered), nil
}

// gzipMembers reads gzip streams that follow each other, and ignores anything else that a server adds after them.
type gzipMembers struct {
	*gzip.Reader
	wire *bufio.Reader
}

func (g gzipMembers) Read(b []byte) (int, error) {
	g.Multistream(false)
	n, err := g.Reader.Read(b)
	if errors.Is(err, io.EOF) {
		if magic, _ := g.wire.Peek(2); string(magic) == "\x1f\x8b" {
			err = g.Reset(g.wire)
		}
	}
	return n, err
}

// A watch reads from the wire, and cancels a transfer that makes too little progress.
type watch struct {
	source         io.Reader
	err            error // kept, since a buffered look ahead swallows it
	total, counted int64
	timeout        time.Duration
	timer          *time.Timer
	cancel         context.CancelCauseFunc
}

func startWatch(ctx context.Context, timeout time.Duration) (context.Context, *watch) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &watch{timeout: timeout, cancel: cancel, timer: time.AfterFunc(timeout, func() {
		cancel(newFault(capture.Failed, "", 2, "the server sent next to nothing for %s (--timeout raises the limit)", timeout))
	})}
}

func (w *watch) Read(b []byte) (int, error) {
	n, err := w.source.Read(b)
	if w.total += int64(n); w.total-w.counted >= minProgress {
		w.counted = w.total
		w.timer.Reset(w.timeout)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
