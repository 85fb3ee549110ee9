package crawl

// This file keeps bodies of any size out of memory, where only their beginning matters.

import (
	"context"
	"io"
)

// MaxBrowserBody is the largest body that a page is given at capture. A much larger one wedges Chrome's pipe for good.
// The crawl still saves such a file.
const MaxBrowserBody = 32 << 20

// ReadBodyStart is [ReadBody] for the first limit bytes of a body. Use it where the body's size has not been checked.
func ReadBodyStart(ctx context.Context, from interface {
	Open(context.Context, string) (io.ReadCloser, error)
}, digest string, limit int) ([]byte, error) {
	body, err := from.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if held, ok := body.(interface{ Bytes() []byte }); ok {
		return held.Bytes()[:min(len(held.Bytes()), limit)], nil
	}
	return io.ReadAll(io.LimitReader(body, int64(limit)))
}

// A MemorySpool holds the first Limit bytes of a body that is only looked at. It cannot be committed.
type MemorySpool struct {
	Spool
	Limit   int
	Content []byte
}

func (s *MemorySpool) Write(chunk []byte) (int, error) {
	s.Content = append(s.Content, chunk[:min(len(chunk), s.Limit-len(s.Content))]...)
	return len(chunk), nil
}

// Partial implements [Spool].
func (s *MemorySpool) Partial() (int64, string) { return 0, "" }

// Restart implements [Spool].
func (s *MemorySpool) Restart(string) error {
	s.Content = nil
	return nil
}
