package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/mediatype"
)

type harFields []struct{ Name, Value string }

func (fields harFields) header() http.Header {
	header := http.Header{}
	for _, field := range fields {
		if !strings.HasPrefix(field.Name, ":") { // HTTP/2's own
			header.Add(field.Name, field.Value)
		}
	}
	return header
}

type harEntry struct {
	StartedDateTime string
	Request         struct {
		Method, URL string
		Headers     harFields
		PostData    struct {
			Text string
			File string `json:"_file"`
		}
	}
	Response struct {
		Status      int
		Headers     harFields
		RedirectURL string
		Content     struct {
			Size               float64
			MimeType, Encoding string
			Text               *string
			File               string `json:"_file"`
		}
	}
}

// A harRecord implements record.
type harRecord struct {
	text *io.SectionReader
	// beside has the bodies that Playwright attaches.
	beside fs.FS
}

// attachmentName matches a hash, so that a HAR file cannot name any other file of the user's.
var attachmentName = regexp.MustCompile(`^[0-9a-f]{40}(\.\w+)?$`)

var errNoBodies = errors.New("it lists requests, but has none of their content: save it again “with content”")

// addHAR reads one entry at a time, and keeps where it lies.
func (a *Archive) addHAR(ctx context.Context, name string, data *io.SectionReader, beside fs.FS) error {
	decoder := json.NewDecoder(io.NewSectionReader(data, 0, data.Size()))
	var pages []struct{ Title string } // browsers give the address there
	if !enter(decoder, "log", nil) || !enter(decoder, "entries", map[any]any{"pages": &pages}) {
		return fmt.Errorf("%s: %w: it is JSON without log.entries", name, errNoArchive)
	}
	for _, page := range pages {
		a.listPage(page.Title)
	}
	before := len(a.all)
	hasBodies := false
	_, err := decoder.Token()
	for err == nil && decoder.More() && ctx.Err() == nil {
		var text json.RawMessage
		if err = decoder.Decode(&text); err != nil {
			break
		}
		start := decoder.InputOffset() - int64(len(text))
		var e harEntry
		if err := json.Unmarshal(text, &e); err != nil {
			_ = a.noteDamage(name, start, err)
		} else if e.Response.Status >= 200 { // otherwise it was blocked or cancelled
			a.add(e.memento(harRecord{io.NewSectionReader(data, start, int64(len(text))), beside}))
			hasBodies = hasBodies || e.text() != "" || e.Response.Content.File != ""
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	if err != nil && ctx.Err() == nil {
		_ = a.noteDamage(name, decoder.InputOffset(), err)
	}
	if !hasBodies && len(a.all) > before {
		return fmt.Errorf("%s: %w", name, errNoBodies)
	}
	return ctx.Err()
}

func (e harEntry) memento(r harRecord) *memento {
	when, _ := time.Parse(time.RFC3339, e.StartedDateTime)
	declared, _ := mediatype.Parse(e.Response.Content.MimeType)
	return &memento{
		url: e.Request.URL, method: e.Request.Method, time: when.Unix(), status: int16(e.status()), mediaType: declared,
		forScript: e.Request.Method == http.MethodGet && isScripts(e.Request.Headers.header()), record: r,
	}
}

func (e harEntry) text() string { return *cmp.Or(e.Response.Content.Text, new("")) }

// isScripts reports whether a GET was a script's, with headers by which a server may tell it from a reader's.
func isScripts(header http.Header) bool {
	return (header.Get("Sec-Fetch-Dest") == "empty" || header.Get("X-Requested-With") != "") && match.Vary(header) != ""
}

// enter reads up to the value of a key in the object that begins next. On the way, it decodes the wanted ones.
func enter(decoder *json.Decoder, key string, wanted map[any]any) bool {
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return false
	}
	for decoder.More() {
		token, err := decoder.Token()
		var value json.RawMessage
		if token == key || err != nil || decoder.Decode(&value) != nil {
			return token == key
		}
		if into := wanted[token]; into != nil {
			_ = json.Unmarshal(value, into) // the entries are of use without it
		}
	}
	return false
}

// status takes a 304 for the 200 whose content the browser had.
func (e harEntry) status() int {
	if e.Response.Status == http.StatusNotModified && e.Response.Content.Text != nil {
		return http.StatusOK
	}
	return e.Response.Status
}

func (r harRecord) read() (e harEntry, err error) {
	err = json.NewDecoder(io.NewSectionReader(r.text, 0, r.text.Size())).Decode(&e)
	return e, err
}

func (r harRecord) attachment(name string) (fs.File, error) {
	if !attachmentName.MatchString(name) {
		return nil, fs.ErrNotExist
	}
	return r.beside.Open(name)
}

func (r harRecord) requestBody() []byte {
	e, _ := r.read()
	file, err := r.attachment(e.Request.PostData.File)
	if err != nil {
		return []byte(e.Request.PostData.Text)
	}
	defer file.Close()
	body, _ := io.ReadAll(io.LimitReader(file, maxRequestBody))
	return body
}

func (r harRecord) open(context.Context, *memento) (*http.Response, error) {
	e, err := r.read()
	if err != nil {
		return nil, err
	}
	content, header := e.Response.Content, e.Response.Headers.header()
	header.Del("Content-Encoding")
	header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), content.MimeType))
	if e.Response.RedirectURL != "" {
		header.Set("Location", e.Response.RedirectURL)
	}
	answer := &http.Response{StatusCode: e.status(), Header: header}
	if content.File != "" {
		return answer, r.attach(answer, content.File)
	}
	body := []byte(e.text())
	if content.Encoding == "base64" {
		body, err = base64.StdEncoding.DecodeString(e.text())
	} else if mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type")); mediaType != "" {
		header.Set("Content-Type", mediaType+"; charset=utf-8") // it is text now, whatever it was sent as
	}
	answer.Body, answer.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	switch isGood := e.status()/100 == 2; {
	case err != nil:
		return nil, lacking("has its content in base64 that cannot be read")
	case isGood && len(body) == 0 && content.Size != 0:
		return nil, lacking("has it without its content")
	case isGood && isFarShort(answer.ContentLength, int64(content.Size)):
		return nil, lacking("has only %d of its %.0f bytes", len(body), content.Size)
	}
	return answer, nil
}

func (r harRecord) attach(answer *http.Response, name string) error {
	file, err := r.attachment(name)
	if err != nil {
		return lacking("has its content in the file %q, which is not beside it", name)
	}
	answer.Body, answer.ContentLength = file, -1
	if info, err := file.Stat(); err == nil {
		answer.ContentLength = info.Size()
		if entry, isZipped := info.Sys().(*zip.FileHeader); isZipped {
			answer.Body = packedBody{file, file, func() int64 { return int64(entry.CompressedSize64) }}
		}
	}
	return nil
}
