package replay

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// An answer is a response as the runtime loads it. runtime/answer.js describes the fields.
type answer struct {
	URL     string            `json:"url"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Text    *string           `json:"text,omitempty"`
	Base64  []byte            `json:"base64,omitempty"`
	Gzip    bool              `json:"gzip,omitempty"`
	Cookies []string          `json:"cookies,omitempty"`
}

// AnswerID returns the name of the answer for a key.
func AnswerID(key string) string {
	sum := sha256.Sum256([]byte(key))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

// AnswerPath returns where an answer lies in the copy.
func AnswerPath(id string) string { return layout.Offline + "/answers/" + id + ".js" }

// LastingHeaders leaves out those that differ each time, and would have every update write every answer again.
func LastingHeaders(header http.Header) http.Header {
	lasting := maps.Clone(header)
	for _, name := range []string{"Date", "Age", "Expires"} {
		delete(lasting, name)
	}
	return lasting
}

// Answer returns the script that carries a response. The roles say how pages asked for it at capture. One that
// none of them read is compressed, which it cannot be if a page may need it with no chance to wait.
func Answer(id string, response *crawl.Response, body []byte, roles crawl.Role) []byte {
	a := answer{URL: response.URL, Status: response.Status, Headers: map[string]string{}, Cookies: response.Cookies}
	for name, values := range LastingHeaders(response.Header) {
		if roles.Has(crawl.Data) {
			a.Headers[strings.ToLower(name)] = strings.Map(onlyASCII, strings.Join(values, ", "))
		}
	}
	a.Headers["content-type"] = response.ContentType()
	_, charset := mediatype.Parse(response.ContentType())
	switch {
	case !roles.Has(crawl.Data|crawl.Blocking|crawl.Module|crawl.Worker) && len(body) >= 1024 &&
		!mediatype.IsMedia(response.Type):
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = zipper.Write(body)
		_ = zipper.Close()
		a.Base64, a.Gzip = packed.Bytes(), true
	case utf8.Valid(body) && (charset == "" || strings.EqualFold(charset, "utf-8")):
		a.Text = new(string(body))
	default:
		a.Base64 = body
	}
	var script bytes.Buffer
	script.WriteString("\ufeff__sk.answer(\"" + id + "\",") // the mark makes it UTF-8 in a page of any charset
	encoder := json.NewEncoder(&script)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(a) // it holds nothing that JSON cannot
	script.WriteString(")\n")
	return script.Bytes()
}

func onlyASCII(r rune) rune {
	if r < ' ' || r > '~' {
		return -1
	}
	return r
}

// SplitAnswer takes the body out of a script that [Answer] made. The script that it returns reads the body from an
// entry of package pack.
func SplitAnswer(script []byte, bodyEntry int) (rest, body []byte, err error) {
	opening, encoded, _ := bytes.Cut(script, []byte(","))
	var a answer
	if err := json.NewDecoder(bytes.NewReader(encoded)).Decode(&a); err != nil {
		return nil, nil, err
	}
	body = a.Base64
	if a.Text != nil {
		body = []byte(*a.Text)
	} else if a.Gzip {
		packed, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, nil, err
		}
		if body, err = io.ReadAll(packed); err != nil {
			return nil, nil, err
		}
	}
	a.Text, a.Base64, a.Gzip = nil, nil, false
	const format = "%s,{...%s,bytes:__sk.context.pack.bytes(__sk.context.pack.entries[%d])})"
	return fmt.Appendf(nil, format, opening, asciiJSON(a), bodyEntry), body, nil
}

// IsAnswerPath reports whether a path is one that [AnswerPath] gives.
func IsAnswerPath(path string) bool { return strings.HasPrefix(path, layout.Offline+"/answers/") }
