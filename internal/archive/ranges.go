package archive

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
)

// joinRanges puts a file together from the ranges that a browser asked for, as it does of a video.
func joinRanges(ctx context.Context, mementos []*memento) (*http.Response, error) {
	type part struct {
		*memento
		first, last int64
	}
	var parts []part
	var header http.Header
	var size int64
	for _, m := range mementos {
		answer, err := m.open(ctx, m)
		if err != nil {
			continue
		}
		p, total := part{memento: m}, int64(0)
		_, err = fmt.Sscanf(answer.Header.Get("Content-Range"), "bytes %d-%d/%d", &p.first, &p.last, &total)
		_ = answer.Body.Close()
		if err == nil && answer.StatusCode == http.StatusPartialContent && (size == 0 || total == size) {
			parts = append(parts, p)
			header = answer.Header
			size = total
		}
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last))
	})
	var covered int64
	var needed []part
	for _, p := range parts {
		if p.first <= covered && p.last >= covered {
			needed = append(needed, p)
			covered = p.last + 1
		}
	}
	if covered < size || size <= 0 {
		return nil, lacking("has only parts of it")
	}
	body, writer := io.Pipe()
	var packedSize atomic.Int64
	go func() {
		var written int64
		for _, p := range needed {
			answer, err := p.open(ctx, p.memento)
			if err == nil {
				content := &partReader{body: answer.Body, total: &packedSize}
				_, skipErr := io.CopyN(io.Discard, content, written-p.first)
				_, copyErr := io.CopyN(writer, content, p.last+1-written)
				err = cmp.Or(skipErr, copyErr, answer.Body.Close())
			}
			written = p.last + 1
			if err != nil {
				writer.CloseWithError(err)
				return
			}
		}
		_ = writer.Close()
	}()
	joined := packedBody{body, body, packedSize.Load}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: joined, ContentLength: size}, nil
}

// A partReader reads one range, and adds what that takes in its file to the total of all ranges.
type partReader struct {
	body    io.Reader
	total   *atomic.Int64
	counted int64
}

func (r *partReader) Read(b []byte) (int, error) {
	n, err := r.body.Read(b)
	size := r.counted + int64(n)
	if packed, ok := r.body.(packedBody); ok {
		size = packed.PackedSize()
	}
	r.total.Add(size - r.counted)
	r.counted = size
	return n, err
}
