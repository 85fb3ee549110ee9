package archive

// This file reads a WARC file at any record, whether it is plain, compressed by record, or compressed whole.

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
)

// A volume is a WARC file, or one inside a WACZ.
type volume struct {
	archive *Archive
	name    string
	data    *io.SectionReader
	// isDeflated says that it is one deflate stream, as an entry of a zip file may be.
	isDeflated bool
	// zstandard is nil unless it is compressed with that.
	zstandard []zstd.DOption
	// checkpoints let a long compressed stream be entered in the middle. They are by the offset of its member.
	checkpoints map[int64][]flate.InflateCheckpoint
	spacing     int64
}

// A position is that of a record: so many bytes into what begins at an offset of the file.
type position struct{ offset, skip int64 }

const (
	// Checkpoints begin this far apart. Each takes 32 KiB, so there are never more than maxCheckpoints of a stream.
	firstSpacing, maxCheckpoints = 256 << 10, 2048
	gzipMagic, warcMagic         = "\x1f\x8b\x08", "WARC/"
)

// A cursor reads the file, and knows how far it has come.
type cursor struct {
	*bufio.Reader
	file *io.SectionReader
}

func (v *volume) cursorAt(offset int64) cursor {
	file := io.NewSectionReader(v.data, 0, v.data.Size())
	c := cursor{bufio.NewReaderSize(file, 16<<10), file}
	c.seek(offset)
	return c
}

func (c cursor) seek(offset int64) {
	_, _ = c.file.Seek(max(offset, 0), io.SeekStart) // beyond the end, reading says so
	c.Reset(c.file)
}

func (c cursor) offset() int64 {
	offset, _ := c.file.Seek(0, io.SeekCurrent)
	return offset - int64(c.Buffered())
}

func (c cursor) isAt(magic string) bool {
	head, _ := c.Peek(len(magic))
	return string(head) == magic
}

// skipHeader reads a gzip member's header, and reports whether the cursor is at compressed data.
func (v *volume) skipHeader(c cursor) (isCompressed bool, err error) {
	if v.isDeflated || !c.isAt(gzipMagic) {
		return v.isDeflated, nil
	}
	_, err = gzip.NewReader(c.Reader)
	return true, err
}

// readerAt returns the file's content from a position on. If it is checked, it ends with its gzip member, whose
// checksum it then checks.
func (v *volume) readerAt(p position) (content *bufio.Reader, isChecked bool, err error) {
	if v.zstandard != nil {
		content, err = v.unpackedAt(p)
		return content, false, err
	}
	c := v.cursorAt(p.offset)
	isCompressed, err := v.skipHeader(c)
	if !isCompressed || err != nil {
		return c.Reader, false, err
	}
	var options []flate.ReaderOpt
	points := v.checkpoints[p.offset]
	n, _ := slices.BinarySearchFunc(points, p.skip+1, func(point flate.InflateCheckpoint, skip int64) int {
		return int(point.UncompressedOffset - skip)
	})
	if n > 0 {
		c.seek(c.offset() + points[n-1].CompressedOffset)
		options = append(options, flate.WithResumeFrom(points[n-1]))
		p.skip -= points[n-1].UncompressedOffset
	}
	var inflated io.Reader
	isChecked = !v.isDeflated && points == nil
	if !isChecked {
		inflated = flate.NewReaderOpts(c.Reader, options...)
	} else if member, err := gzip.NewReader(v.cursorAt(p.offset).Reader); err != nil {
		return nil, false, err
	} else {
		member.Multistream(false)
		inflated = member
	}
	_, err = io.CopyN(io.Discard, inflated, p.skip)
	return bufio.NewReader(inflated), isChecked, err
}

// noteCheckpoint keeps a place in the member at an offset, if the last one is far enough behind.
func (v *volume) noteCheckpoint(offset int64, point flate.InflateCheckpoint) {
	points, last := v.checkpoints[offset], int64(0)
	if len(points) > 0 {
		last = points[len(points)-1].UncompressedOffset
	}
	if point.Final || point.UncompressedOffset-last < max(v.spacing, firstSpacing) {
		return
	}
	if len(points) == maxCheckpoints {
		for i := range maxCheckpoints / 2 {
			points[i] = points[2*i+1]
		}
		points = slices.Delete(points, maxCheckpoints/2, maxCheckpoints)
		v.spacing = 2 * max(v.spacing, firstSpacing)
	}
	point.Window = bytes.Clone(point.Window)
	v.checkpoints[offset] = append(points, point)
}

// nextRecord moves a cursor to the next thing that looks like a record or a gzip member.
// It reports whether there is one.
func nextRecord(c cursor) bool {
	for {
		window, err := c.Peek(c.Size())
		places := []int{bytes.Index(window, []byte(gzipMagic)), bytes.Index(window, []byte(warcMagic+"1."))}
		found := slices.DeleteFunc(places, func(i int) bool { return i < 0 })
		if len(found) > 0 {
			_, _ = c.Discard(slices.Min(found))
			return true
		} else if err != nil {
			return false
		}
		_, _ = c.Discard(len(window) - len(warcMagic) - 1)
	}
}
