package archive

// This file reads one WARC record.

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// ScriptField marks, in the WARC files that we write, the answer to a script's GET at an address that a reader may
	// ask for too.
	ScriptField = "WARC-Sitekeep-For-Script"
	// revisitType stands for the type of a record whose payload is another's, as it does in an index.
	revisitType = "warc/revisit"

	maxHead        = 1 << 20
	maxRequestBody = 4 << 20
)

type rawRecord struct {
	fields http.Header
	block  *io.LimitedReader
	// isChecked says that reading on past the block comes to a checksum.
	isChecked bool
}

func (r rawRecord) kind() string { return strings.ToLower(r.fields.Get("WARC-Type")) }

func (r rawRecord) isHTTP() bool {
	return r.kind() != "resource" && r.block.N > 0 &&
		strings.HasPrefix(strings.ToLower(strings.Trim(r.fields.Get("WARC-Target-URI"), "<")), "http")
}

func readRecord(r *bufio.Reader) (rawRecord, error) {
	if magic, _ := r.Peek(len(warcMagic)); string(magic) != warcMagic {
		return readARCRecord(r)
	}
	_, fields, err := readHead(r)
	if err != nil {
		return rawRecord{}, err
	}
	length, err := strconv.ParseUint(fields.Get("Content-Length"), 10, 62)
	if err != nil {
		return rawRecord{}, errors.New("a record does not say how long it is")
	}
	return rawRecord{fields: fields, block: &io.LimitedReader{R: r, N: int64(length)}}, nil
}

// readHead reads a first line and the fields below it. Like a browser, it passes over a line that is no field, which
// package http would refuse.
func readHead(r *bufio.Reader) (first string, fields http.Header, err error) {
	fields = http.Header{}
	var line []byte
	for size := 0; size < maxHead; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		line = append(line, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return first, fields, errCut
		} else if err != nil {
			return first, fields, err
		}
		text := string(bytes.TrimSpace(line))
		switch name, value, isField := strings.Cut(text, ":"); {
		case first == "":
			first = text
		case text == "":
			return first, fields, nil
		case isField:
			fields.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
		line = line[:0]
	}
	return first, fields, errors.New("a header is longer than 1 MiB")
}

// statusOf returns the code of a line such as "HTTP/1.1 200 OK", or 0.
func statusOf(line string) int {
	var status int
	if words := strings.Fields(line); len(words) > 1 && strings.HasPrefix(line, "HTTP") && len(words[1]) == 3 {
		status, _ = strconv.Atoi(words[1])
	}
	return status
}

// A warcRecord implements record.
type warcRecord struct {
	*volume
	at      position
	request *position
}

func (v *volume) read(at position) (rawRecord, error) {
	r, isChecked, err := v.readerAt(at)
	if err == nil {
		err = skipBlank(r)
	}
	if err != nil {
		return rawRecord{}, err
	}
	rec, err := readRecord(r)
	rec.isChecked = isChecked
	return rec, err
}

func (w *warcRecord) requestBody() []byte {
	if w.request == nil {
		return nil
	}
	rec, err := w.read(*w.request)
	if err != nil || rec.kind() != "request" {
		return nil
	}
	message := bufio.NewReader(io.LimitReader(rec.block, maxRequestBody))
	_, _, _ = readHead(message) // without one there is no body
	body, _ := io.ReadAll(message)
	return body
}

var beginsWithChunk = regexp.MustCompile(`^[0-9a-fA-F]{1,15}(;[^\r\n]*| *)\r\n`)

func (w *warcRecord) open(ctx context.Context, m *memento) (*http.Response, error) {
	file := &meter{file: w.data}
	metered := *w.volume
	metered.data = io.NewSectionReader(file, 0, w.data.Size())
	rec, err := metered.read(w.at)
	if err != nil {
		return nil, w.archive.noteDamage(w.name, w.at.offset, err)
	}
	file.total.Store(0) // what lay before the record is not its own
	body := bufio.NewReader(&payload{rec, w})
	answer := &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {rec.fields.Get("Content-Type")}},
		Body: packedBody{body, http.NoBody, file.total.Load},
	}
	hasHead := rec.isHTTP()
	if hasHead {
		var line string
		line, answer.Header, err = readHead(body)
		answer.StatusCode = statusOf(line)
		if errors.Is(err, gzip.ErrChecksum) {
			return nil, err
		} else if answer.StatusCode == 0 || err != nil && !errors.Is(err, errCut) {
			return nil, lacking("has no HTTP answer in its record")
		}
	}
	answer.ContentLength = rec.block.N + int64(body.Buffered())
	if rec.kind() == "revisit" && m.mediaType != revisitType { // so that it never is its own original
		return nil, w.archive.noteDamage(w.name, w.at.offset, errors.New("the index does not fit the record"))
	} else if rec.kind() == "revisit" {
		return w.revisit(ctx, m, rec.fields, answer, hasHead)
	}
	if rec.fields.Get("WARC-Truncated") != "" && answer.StatusCode/100 == 2 {
		return nil, lacking("has only its beginning")
	}
	stated, _ := strconv.ParseInt(answer.Header.Get("Content-Length"), 10, 64)
	if m.method != http.MethodHead && answer.StatusCode == http.StatusOK && isFarShort(answer.ContentLength, stated) {
		return nil, lacking("has only %d of its %d bytes", answer.ContentLength, stated)
	}
	// Some writers take the chunks apart, and leave the header.
	head, _ := body.Peek(100)
	if strings.Contains(strings.ToLower(answer.Header.Get("Transfer-Encoding")), "chunked") &&
		beginsWithChunk.Match(head) {
		answer.Body, answer.ContentLength = withReader(answer.Body, httputil.NewChunkedReader(body)), -1
	}
	return answer, nil
}

// A payload is a record's block. If it ends early, that is damage.
type payload struct {
	rawRecord
	*warcRecord
}

func (p *payload) Read(b []byte) (int, error) {
	n, err := p.block.Read(b)
	if p.block.N == 0 && p.isChecked {
		_, sumErr := io.Copy(io.Discard, io.LimitReader(p.block.R, firstSpacing))
		p.isChecked = false
		if errors.Is(sumErr, gzip.ErrChecksum) {
			n, err = 0, sumErr
		}
	}
	if errors.Is(err, io.EOF) && p.block.N > 0 || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = p.archive.noteDamage(p.name, p.at.offset, err)
	}
	return n, err
}

// revisit gives a record that only says "the same as before" the payload that it refers to, which may be at another
// address or in another file.
func (w *warcRecord) revisit(
	ctx context.Context, m *memento, fields http.Header, own *http.Response, hasHead bool,
) (*http.Response, error) {
	if own.StatusCode >= 300 && own.StatusCode != http.StatusNotModified {
		return own, nil
	}
	address := cmp.Or(strings.Trim(fields.Get("WARC-Refers-To-Target-URI"), "<>"), m.url)
	w.archive.mu.Lock()
	originals := w.archive.byDigest[m.digest]
	w.archive.mu.Unlock()
	normal, ok := weburl.Parse(address)
	if originals == nil && ok && (m.digest == 0 || own.StatusCode == http.StatusNotModified) {
		originals = slices.DeleteFunc(w.archive.at(placeOf(normal)), func(other *memento) bool {
			return other.mediaType == revisitType || !other.isGood() || weburl.Key(other.url) != weburl.Key(normal) ||
				other.time > m.time
		})
		slices.SortFunc(originals, func(a, b *memento) int { return cmp.Compare(b.time, a.time) })
	}
	if len(originals) == 0 {
		return nil, lacking("has only a revisit of %s, whose content is in a file that was not given",
			weburl.WithoutUser(address))
	}
	answer, err := originals[0].open(ctx, originals[0])
	if err == nil && hasHead && own.StatusCode != http.StatusNotModified {
		own.Header["Content-Encoding"] = answer.Header["Content-Encoding"]
		answer.StatusCode, answer.Header = own.StatusCode, own.Header
	}
	return answer, err
}

// isFarShort leaves room for a writer that has changed a text's encoding or its line ends.
func isFarShort(size, stated int64) bool { return size < stated/3 }
