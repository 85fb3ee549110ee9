package archive

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"iter"
	"net/http"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// A headed record still has the headers of its request. Those of a web archive do not.
type headed interface{ requestHeader() http.Header }

func (r harRecord) requestHeader() http.Header {
	e, err := r.read()
	if err != nil { // opening it says what is wrong
		return nil
	}
	return e.Request.Headers.header()
}

func (w *warcRecord) requestHeader() http.Header {
	if w.request == nil {
		return nil
	}
	rec, err := w.read(*w.request)
	if err != nil || rec.kind() != "request" {
		return nil
	}
	_, header, err := readHead(bufio.NewReader(io.LimitReader(rec.block, maxHead)))
	if err != nil {
		return nil
	}
	return header
}

// HasPosts reports whether any request in the files sent something.
func (a *Archive) HasPosts() bool {
	return slices.ContainsFunc(a.all, func(m *memento) bool { return m.method != "" && m.method != http.MethodHead })
}

// Exchanges yields the requests in the files with their answers, the earliest first, but for those of pictures and the
// like. An answer is open only until the next one is yielded. One that cannot be read is empty.
func (a *Archive) Exchanges(ctx context.Context) iter.Seq2[crawl.Request, *http.Response] {
	all := slices.Clone(a.all)
	slices.SortStableFunc(all, func(a, b *memento) int { return cmp.Compare(a.time, b.time) })
	return func(yield func(crawl.Request, *http.Response) bool) {
		for _, m := range all {
			source, isHeaded := m.record.(headed)
			if !isHeaded || ctx.Err() != nil || m.method == "" && m.status/100 == 2 && !mayHoldText(m.mediaType) {
				continue
			}
			req := crawl.Request{Method: m.method, URL: m.url, Header: source.requestHeader(), Role: roleOf(m)}
			if m.method != "" {
				req.Body = m.requestBody()
			}
			answer, err := m.open(ctx, m)
			if err != nil { // the crawl reports it, if it wants it
				answer = &http.Response{Header: http.Header{}, Body: http.NoBody}
			}
			goesOn := yield(req, answer)
			_ = answer.Body.Close()
			if !goesOn {
				return
			}
		}
	}
}

func mayHoldText(mediaType string) bool { return mediaType == "" || mediatype.IsText(mediaType) }

func roleOf(m *memento) crawl.Role {
	switch {
	case m.isPage(), m.method == "" && m.status/100 == 3:
		return crawl.Linked
	case m.mediaType == mediatype.Script, m.mediaType == mediatype.CSS:
		return crawl.Resource
	}
	return crawl.Data
}
