package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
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
		PostData    struct{ Text string }
	}
	Response struct {
		Status      int
		Headers     harFields
		RedirectURL string
		Content     struct {
			Size               float64
			MimeType, Encoding string
			Text               *string
		}
	}
}

// A harRecord implements record.
type harRecord struct{ text *io.SectionReader }

// addHAR reads one entry at a time, and keeps where it lies.
func (a *Archive) addHAR(ctx context.Context, name string, data *io.SectionReader) error {
	decoder := json.NewDecoder(io.NewSectionReader(data, 0, data.Size()))
	if !enter(decoder, "log") || !enter(decoder, "entries") {
		return fmt.Errorf("%s: %w: it is JSON without log.entries", name, errNoArchive)
	}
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
			continue
		}
		when, _ := time.Parse(time.RFC3339, e.StartedDateTime)
		declared, _ := mediatype.Parse(e.Response.Content.MimeType)
		header := e.Request.Headers.header()
		if e.Response.Status >= 200 { // otherwise it was blocked or cancelled
			a.add(&memento{
				url:       e.Request.URL,
				method:    e.Request.Method,
				time:      when.Unix(),
				status:    int16(e.status()),
				mediaType: declared,
				forScript: e.Request.Method == http.MethodGet && isScripts(header),
				record:    harRecord{io.NewSectionReader(data, start, int64(len(text)))},
			})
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
	return ctx.Err()
}

// isScripts reports whether a GET was a script's, with headers by which a server may tell it from a reader's.
func isScripts(header http.Header) bool {
	return (header.Get("Sec-Fetch-Dest") == "empty" || header.Get("X-Requested-With") != "") && match.Vary(header) != ""
}

// enter reads up to the value of a key in the object that begins next.
func enter(decoder *json.Decoder, key string) bool {
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return false
	}
	for decoder.More() {
		if token, err := decoder.Token(); token == key || err != nil || decoder.Decode(new(json.RawMessage)) != nil {
			return token == key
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

func (r harRecord) requestBody() []byte {
	e, _ := r.read()
	return []byte(e.Request.PostData.Text)
}

func (r harRecord) open(context.Context, *memento) (*http.Response, error) {
	e, err := r.read()
	if err != nil {
		return nil, err
	}
	content, header := e.Response.Content, e.Response.Headers.header()
	if (content.Text == nil || *content.Text == "") && content.Size != 0 && e.status()/100 == 2 {
		return nil, lacking("has it without its content")
	}
	body := []byte(*cmp.Or(content.Text, new("")))
	mediaType, _, _ := mime.ParseMediaType(cmp.Or(header.Get("Content-Type"), content.MimeType))
	if content.Encoding == "base64" {
		body, err = base64.StdEncoding.DecodeString(string(body))
	} else if mediaType != "" { // it is text now, whatever it was sent as
		header.Set("Content-Type", mediaType+"; charset=utf-8")
	}
	header.Del("Content-Encoding")
	if header.Get("Content-Type") == "" {
		header.Set("Content-Type", content.MimeType)
	}
	if e.Response.RedirectURL != "" {
		header.Set("Location", e.Response.RedirectURL)
	}
	if err != nil {
		return nil, lacking("has its content in base64 that cannot be read")
	}
	return &http.Response{StatusCode: e.status(), Header: header,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body))}, nil
}
