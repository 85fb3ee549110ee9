package archive

import (
	"io"
	"sync/atomic"
)

// A packedBody is a body that is unpacked from a file while it is read. It implements [fetch.PackedBody],
// so that a record which unpacks a thousandfold is stopped as it would be on a live site.
type packedBody struct {
	io.Reader
	io.Closer
	packedSize func() int64
}

// PackedSize returns how many bytes of the file have been read for the body so far.
func (b packedBody) PackedSize() int64 { return b.packedSize() }

// withReader returns a body that gives other bytes, and is closed and measured as the old one is.
func withReader(body io.ReadCloser, r io.Reader) io.ReadCloser {
	if packed, ok := body.(packedBody); ok {
		packed.Reader = r
		return packed
	}
	return struct {
		io.Reader
		io.Closer
	}{r, body}
}

// A meter counts the bytes that are read from a file.
type meter struct {
	file  io.ReaderAt
	total atomic.Int64
}

func (m *meter) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(b, offset)
	m.total.Add(int64(n))
	return n, err
}
