package fetch

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// maxCodings bounds a stack such as "gzip, gzip", each layer of which takes memory.
const maxCodings = 4

// A stack is the decoders of a body, the outermost first.
type stack struct {
	io.Reader
	layers []io.Closer
}

func (s *stack) Close() (err error) {
	for _, layer := range s.layers {
		err = errors.Join(err, layer.Close())
	}
	return err
}

// decoder undoes the codings that a Content-Encoding lists.
func decoder(codings string, wire io.Reader) (io.ReadCloser, error) {
	names := strings.FieldsFunc(codings, func(r rune) bool { return r == ',' || r == ' ' })
	if len(names) > maxCodings {
		return nil, newFault(crawl.Failed, crawl.RuleLimit, 1, "it is compressed more than %d times over", maxCodings)
	}
	s := &stack{Reader: wire}
	for i, coding := range slices.Backward(names) {
		layer, err := decoderOf(coding, s.Reader)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.Reader = layer
		s.layers = append(s.layers, layer)
		if i > 0 { // the next layer could read without end and give nothing, so its input is limited
			s.Reader = io.LimitReader(layer, defaultMaxUnannounced)
		}
	}
	return s, nil
}

// decoderOf undoes one coding. One that is unknown is taken for none, as browsers do.
func decoderOf(coding string, wire io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(wire)
	first, err := buffered.Peek(1)
	switch {
	case err != nil:
	case coding == "gzip" || coding == "x-gzip":
		g := &gzipMembers{wire: buffered}
		return io.NopCloser(g), g.begin()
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

// gzipMembers reads gzip streams that follow each other. As browsers do, it ignores anything else that a server adds
// after them, and takes one that lacks its trailer. Package gzip cannot tell that from one that was cut short, so it
// reads only the header.
type gzipMembers struct {
	wire   *bufio.Reader
	member io.Reader // nil at the end
	sum    uint32
}

func (g *gzipMembers) begin() error {
	_, err := gzip.NewReader(g.wire)
	g.member, g.sum = flate.NewReader(g.wire), 0
	return err
}

func (g *gzipMembers) Read(b []byte) (int, error) {
	if g.member == nil {
		return 0, io.EOF
	}
	n, err := g.member.Read(b)
	g.sum = crc32.Update(g.sum, crc32.IEEETable, b[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	g.member = nil
	var trailer [8]byte
	if _, err := io.ReadFull(g.wire, trailer[:]); err == nil && binary.LittleEndian.Uint32(trailer[:]) != g.sum {
		return n, gzip.ErrChecksum
	}
	if magic, _ := g.wire.Peek(2); string(magic) == "\x1f\x8b" {
		return n, g.begin()
	}
	return n, io.EOF
}
