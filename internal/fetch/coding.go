package fetch

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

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
