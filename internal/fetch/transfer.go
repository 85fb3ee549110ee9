package fetch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// A transfer must bring this much in each timeout, so that a slow drip ends too.
	minProgress = 4 << 10
	// A body with no length must end within this many timeouts.
	// A broadcast would take hours to reach the limit on size.
	maxUnannouncedTimeouts = 40
	// A body that unpacks to more than bombSize, at more than bombRatio to one, is a compression bomb.
	bombSize  = 32 << 20
	bombRatio = 200
)

// A transfer is one attempt at a request.
type transfer struct {
	req      crawl.Request
	previous *crawl.Response
	response *crawl.Response
	spool    crawl.Spool
	errand   *errand // nil for a request that has no part in a session
	watch    *watch
	readers  *sync.Pool // of *bufio.Reader
	maxSize  int64      // 0 for the defaults
	packed   PackedBody // nil unless the body comes out of an archive's file
}

// packedSize returns how many bytes the body has taken so far, on the wire or in an archive's file.
func (t transfer) packedSize() int64 {
	if t.packed != nil {
		return t.packed.PackedSize()
	}
	return t.watch.total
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
	limit := cmp.Or(t.maxSize, defaultMaxSize)
	if t.maxSize == 0 && (length < 0 || coding != "") {
		limit = defaultMaxUnannounced
	}
	tooLarge := func(what string) error {
		fault := newFault(crawl.Failed, crawl.RuleLimit, 1, "%s (--max-size raises the limit)", what)
		return cmp.Or[error](t.restart(""), fault)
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
	body := t.readers.Get().(*bufio.Reader)
	defer t.readers.Put(body)
	body.Reset(decoded)
	defer body.Reset(nil)
	head, _ := body.Peek(512)
	t.response.Type = mediatype.Of(t.response.Header.Get("Content-Type"), weburl.Split(t.req.URL).Ext(), head)
	size := held
	began := time.Now()
	patience := maxUnannouncedTimeouts * t.watch.timeout
	_, err = body.WriteTo(writerFunc(func(chunk []byte) (int, error) {
		size += int64(len(chunk))
		switch {
		case size > limit:
			return 0, tooLarge("it had not ended after " + humanize.IBytes(uint64(limit)))
		case length < 0 && time.Since(began) > patience:
			return 0, newFault(crawl.Failed, crawl.RuleLimit, 1,
				"it has no length, and had not ended after %s (--timeout raises the limit)", patience)
		case t.maxSize == 0 && size-held > max(bombSize, bombRatio*t.packedSize()):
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
	giveUp := func() {
		const format = "the server sent next to nothing for %s (--timeout raises the limit)"
		cancel(newFault(crawl.Failed, "", 2, format, timeout))
	}
	return ctx, &watch{timeout: timeout, cancel: cancel, timer: time.AfterFunc(timeout, giveUp)}
}

func (w *watch) Read(b []byte) (int, error) {
	n, err := w.source.Read(b)
	w.total += int64(n)
	if w.total-w.counted >= minProgress {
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
