package archive

// This file indexes a WARC file by reading through it once.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
	"time"
	"unique"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/flate"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// A scan gathers a volume's mementos, and pairs each with its request, which may come before or after it.
type scan struct {
	*volume
	pending  []*memento // of the member that is being read
	answers  recent[*memento]
	requests recent[request]
	content  *bufio.Reader
	records  int
}

func newScan(v *volume) *scan {
	return &scan{
		volume: v, answers: newRecent[*memento](), requests: newRecent[request](),
		content: bufio.NewReaderSize(nil, 32<<10),
	}
}

func (s *scan) flush() {
	for _, m := range s.pending {
		s.archive.add(m)
	}
	s.pending = nil
}

type request struct {
	at        position
	method    string
	forScript bool
}

// maxRecentNames is enough for several hundred records, since each has up to three names.
const maxRecentNames = 2000

// recent holds the last values, by each of their names.
type recent[T any] struct{ *lru.Cache[string, T] }

func newRecent[T any]() recent[T] {
	cache, _ := lru.New[string, T](maxRecentNames) // only a size below 1 is refused
	return recent[T]{cache}
}

func (r recent[T]) put(value T, names ...string) {
	for _, name := range names {
		r.Add(name, value)
	}
}

// take returns the value of the first name that has one.
func (r recent[T]) take(names ...string) (value T, found bool) {
	for _, name := range names {
		if held, has := r.Peek(name); has && !found && name != "" {
			value, found = held, true
		}
		r.Remove(name)
	}
	return value, found
}

// index reads every record that can be read. After a damaged one it looks for the next.
func (v *volume) index(ctx context.Context) (records int, err error) {
	v.checkpoints = map[int64][]flate.InflateCheckpoint{}
	s, c := newScan(v), v.cursorAt(0)
	for isLost := false; ctx.Err() == nil; {
		if !v.isDeflated && errors.Is(skipBlank(c.Reader), io.EOF) {
			break
		}
		// Some writers count a record's length a few bytes short.
		if head, _ := c.Peek(16); !v.isDeflated && !c.isAt(gzipMagic) {
			_, _ = c.Discard(bytes.Index(head, []byte("\n"+warcMagic)) + 1)
		}
		offset := c.offset()
		err := s.readMember(ctx, c, offset)
		s.flush()
		// What only looks like a record, on the way to the next, is no more damage.
		if err != nil && !isLost && ctx.Err() == nil {
			_ = v.archive.noteDamage(v.name, offset, err)
		}
		isLost = err != nil
		if isLost {
			c.seek(offset + 1)
		}
		if v.isDeflated || isLost && !nextRecord(c) {
			break
		}
	}
	return s.records, ctx.Err()
}

// readMember reads a plain record, or all those of a gzip member.
func (s *scan) readMember(ctx context.Context, c cursor, offset int64) error {
	isCompressed, err := s.skipHeader(c)
	if err != nil {
		return err
	} else if !isCompressed {
		return s.readRecord(c.Reader, position{offset, 0}, func(rest int64) error {
			if rest > c.file.Size()-c.offset() {
				return errCut
			} else if rest > int64(c.Buffered()) {
				c.seek(c.offset() + rest)
				return nil
			}
			return discard(c.Reader, rest)
		})
	}
	sum := crc32.NewIEEE()
	inflated := &counter{
		Reader: io.TeeReader(flate.NewReaderOpts(c.Reader, flate.WithEobCallback(func(point flate.InflateCheckpoint) {
			s.noteCheckpoint(offset, point)
		})), sum),
	}
	s.content.Reset(inflated)
	count := 0
	for ; err == nil; count++ {
		if err = cmp.Or(ctx.Err(), skipBlank(s.content)); err == nil {
			at := position{offset, inflated.count - int64(s.content.Buffered())}
			err = s.readRecord(s.content, at, func(rest int64) error { return discard(s.content, rest) })
		}
	}
	if count <= 2 { // it has one record, which is read from its start
		delete(s.checkpoints, offset)
	}
	if err != io.EOF { //nolint:errorlint // only the bare one is the member's end
		return err
	}
	var trailer [8]byte
	if _, err := io.ReadFull(c, trailer[:]); !s.isDeflated &&
		(err != nil || binary.LittleEndian.Uint32(trailer[:]) != sum.Sum32()) {
		if err == nil && count <= 2 {
			s.pending = nil
		}
		return errors.New("its checksum is wrong or missing")
	}
	return nil
}

type counter struct {
	io.Reader
	count int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.count += int64(n)
	return n, err
}

var errCut = errors.New("it ends in the middle of a record")

func discard(r io.Reader, n int64) error {
	_, err := io.CopyN(io.Discard, r, n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}

func skipBlank(r *bufio.Reader) error {
	for {
		if next, err := r.Peek(1); err != nil || next[0] != '\r' && next[0] != '\n' {
			return err
		}
		_, _ = r.Discard(1)
	}
}

// readRecord notes one record. skip passes over what is left of it.
func (s *scan) readRecord(r *bufio.Reader, at position, skip func(rest int64) error) error {
	rec, err := readRecord(r)
	if err != nil {
		return err
	}
	var line string
	header := http.Header{"Content-Type": {rec.fields.Get("Content-Type")}}
	kind, address := rec.kind(), strings.Trim(rec.fields.Get("WARC-Target-URI"), "<>")
	if rec.isHTTP() {
		line, header, _ = readHead(bufio.NewReaderSize(rec.block, 512)) // opening it says what is wrong
	}
	if kind == "warcinfo" {
		info, _ := io.ReadAll(io.LimitReader(rec.block, maxHead))
		s.archive.listRecordedPages(string(info))
	}
	if err := skip(rec.block.N); err != nil {
		return err
	}
	s.records++
	id, partner := rec.fields.Get("WARC-Record-ID"), rec.fields.Get("WARC-Concurrent-To")
	switch kind {
	case "request":
		method, _, _ := strings.Cut(line, " ")
		req := request{at, unique.Make(strings.TrimPrefix(method, http.MethodGet)).Value(), isScripts(header)}
		if m, found := s.answers.take(partner, id, address); found {
			req.describe(m)
		} else {
			s.requests.put(req, id, partner, address)
		}
	case "response", "revisit", "resource":
		when, _ := time.Parse(time.RFC3339, rec.fields.Get("WARC-Date"))
		declared, _ := mediatype.Parse(header.Get("Content-Type"))
		m := &memento{
			url: address, time: when.Unix(), status: int16(statusOf(line)), mediaType: unique.Make(declared).Value(),
			forScript: rec.fields.Get(ScriptField) != "", digest: digestOf(rec.fields.Get("WARC-Payload-Digest")),
			record: &warcRecord{volume: s.volume, at: at},
		}
		if kind == "revisit" {
			m.mediaType = revisitType
			if m.status == http.StatusNotModified {
				m.status = 0
			}
		}
		if req, found := s.requests.take(id, partner, address); found {
			req.describe(m)
		} else {
			s.answers.put(m, id, partner, address)
		}
		s.pending = append(s.pending, m)
	}
	return nil
}

func (r request) describe(m *memento) {
	m.method = r.method
	m.forScript = m.forScript || r.forScript && r.method == ""
	m.record.(*warcRecord).request = &r.at
}
