package archive

// This file reads a WARC file in which each record is a Zstandard frame. The first frame may hold a dictionary.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	zstandardMagic, dictionaryMagic = "\x28\xb5\x2f\xfd", "\x5d\x2a\x4d\x18"
	// maxWindow bounds a dictionary, the memory for unpacking, and how far into a frame a record may begin.
	maxWindow = 32 << 20
)

func isZstandard(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zstandardMagic)) || bytes.HasPrefix(head, []byte(dictionaryMagic))
}

func (a *Archive) addZstandard(ctx context.Context, name string, data *io.SectionReader) error {
	// With one goroutine, a decoder starts none of its own, and needs no closing.
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow)}
	dictionary, err := readDictionary(data, options)
	if dictionary != nil {
		options = append(options, zstd.WithDecoderDicts(dictionary))
	}
	decoder, decoderErr := zstd.NewReader(nil, options...)
	if err := cmp.Or(err, decoderErr); err != nil {
		return fmt.Errorf("%s: %w: its dictionary cannot be read: %w", name, errNoArchive, err)
	}
	v := &volume{archive: a, name: name, data: data, zstandard: options}
	return v.indexFrames(ctx, &frames{data: data, decoder: decoder})
}

func readDictionary(data *io.SectionReader, options []zstd.DOption) ([]byte, error) {
	var head [8]byte
	if _, err := data.ReadAt(head[:], 0); err != nil || string(head[:4]) != dictionaryMagic {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(head[4:]))
	dictionary, err := io.ReadAll(io.NewSectionReader(data, int64(len(head)), min(size, maxWindow)))
	if err != nil || !bytes.HasPrefix(dictionary, []byte(zstandardMagic)) {
		return dictionary, err
	}
	decoder, err := zstd.NewReader(nil, options...)
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(dictionary, nil)
}

func (v *volume) indexFrames(ctx context.Context, f *frames) error {
	s := newScan(v)
	s.content.Reset(f)
	for ctx.Err() == nil {
		err := skipBlank(s.content)
		if errors.Is(err, io.EOF) {
			return nil
		}
		at := position{f.start, f.unpacked - int64(s.content.Buffered())}
		if at.skip > maxWindow {
			return fmt.Errorf("%s is compressed whole, and not record by record: unpack it first", v.name)
		}
		if err == nil {
			err = s.readRecord(s.content, at, func(rest int64) error { return discard(s.content, rest) })
		}
		if err != nil {
			_ = v.archive.noteDamage(v.name, at.offset, err)
			return nil
		}
		s.flush()
	}
	return ctx.Err()
}

// frames unpacks a file. One Read gives bytes of only one frame, so that a record's place is known.
type frames struct {
	data    *io.SectionReader
	decoder *zstd.Decoder
	isOpen  bool
	// start and end are the offsets of the current frame, and unpacked is how much it has given.
	start, end, unpacked int64
}

func (f *frames) Read(b []byte) (int, error) {
	for {
		if !f.isOpen {
			if err := f.next(); err != nil {
				return 0, err
			}
		}
		n, err := f.decoder.Read(b)
		f.unpacked += int64(n)
		if errors.Is(err, io.EOF) {
			f.isOpen, err = false, nil
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
}

func (f *frames) next() error {
	if f.end >= f.data.Size() {
		return io.EOF
	}
	f.start, f.unpacked, f.isOpen = f.end, 0, true
	f.end = f.endOfFrame()
	return f.decoder.Reset(bufio.NewReader(io.NewSectionReader(f.data, f.start, f.end-f.start)))
}

// endOfFrame steps over the blocks of a frame. If it is damaged, unpacking it says so.
func (f *frames) endOfFrame() int64 {
	head := make([]byte, zstd.HeaderMaxSize)
	n, _ := f.data.ReadAt(head, f.start)
	var header zstd.Header
	if header.Decode(head[:n]) != nil {
		return f.data.Size()
	}
	end := f.start + int64(header.HeaderSize) + int64(header.SkippableSize)
	for isLast := header.Skippable; !isLast; {
		const headSize, oneByteRepeated = 3, 1
		var block [4]byte
		if _, err := f.data.ReadAt(block[:headSize], end); err != nil {
			return f.data.Size()
		}
		bits := int64(binary.LittleEndian.Uint32(block[:]))
		size := bits >> 3
		if bits>>1&3 == oneByteRepeated {
			size = 1
		}
		end += headSize + size
		isLast = bits&1 == 1
	}
	if header.HasCheckSum {
		end += 4
	}
	return end
}

func (v *volume) unpackedAt(p position) (*bufio.Reader, error) {
	decoder, err := zstd.NewReader(v.cursorAt(p.offset).Reader, v.zstandard...)
	if err == nil {
		_, err = io.CopyN(io.Discard, decoder, p.skip)
	}
	return bufio.NewReader(decoder), err
}
