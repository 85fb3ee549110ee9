package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/fetch"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/listing"
)

// Headers that would have Chrome act by itself, or that no longer fit the body.
var withheldHeaders = []string{
	"Content-Type", "Cache-Control", "Expires", "Pragma", "Vary", "Age", "Date", "Location", "Refresh", "Link",
	"Strict-Transport-Security", "Alt-Svc", "Report-To", "Nel", "Clear-Site-Data",
	"Content-Security-Policy", "Content-Security-Policy-Report-Only", "Cross-Origin-Opener-Policy",
}

var (
	errTooLarge = errors.New("the body is too large for the browser")
	byteRange   = regexp.MustCompile(`^bytes=(\d*)-(\d*)$`)
)

// A bodyPart is what the browser gets of a response: all of it, or the range that it asked for.
type bodyPart struct {
	status       int
	contentRange string
	body         []byte
}

// partOf serves a Range header from the whole body, which is all that is ever fetched.
func partOf(
	ctx context.Context,
	fetcher crawl.Fetcher,
	response *crawl.Response,
	wanted string,
) (part bodyPart, err error) {
	part = bodyPart{status: response.Status, body: response.ErrorBody}
	bounds, size := byteRange.FindStringSubmatch(wanted), response.Size
	switch {
	case response.Digest == "":
		return part, nil
	case bounds != nil && response.Status == http.StatusOK && size > 0:
	case size > crawl.MaxBrowserBody:
		return part, errTooLarge
	default:
		part.body, err = crawl.ReadBody(ctx, fetcher, response.Digest)
		part.body = listing.Ended(part.body)
		return part, err
	}
	first, _ := strconv.ParseInt(bounds[1], 10, 64)
	last, _ := strconv.ParseInt(cmp.Or(bounds[2], fmt.Sprint(size)), 10, 64)
	if bounds[1] == "" {
		first, last = max(0, size-last), size
	}
	last = min(last, size-1, first+crawl.MaxBrowserBody-1)
	if first > last {
		return bodyPart{
			status:       http.StatusRequestedRangeNotSatisfiable,
			contentRange: fmt.Sprintf("bytes */%d", size),
		}, nil
	}
	body, err := fetcher.Open(ctx, response.Digest)
	if err != nil {
		return part, err
	}
	defer body.Close()
	if seeker, ok := body.(io.Seeker); ok {
		_, err = seeker.Seek(first, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, body, first)
	}
	part = bodyPart{
		status:       http.StatusPartialContent,
		contentRange: fmt.Sprintf("bytes %d-%d/%d", first, last, size),
		body:         make([]byte, last-first+1),
	}
	if err == nil {
		_, err = io.ReadFull(body, part.body)
	}
	return part, err
}

func headersFor(response *crawl.Response, contentRange string, cacheable bool) []*fetch.HeaderEntry {
	header := response.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	for _, name := range withheldHeaders {
		header.Del(name)
	}
	header.Set("Cache-Control", "no-store")
	if cacheable {
		header.Set("Cache-Control", "max-age=86400")
	}
	if response.Type != "" {
		header.Set("Content-Type", response.ContentType())
	}
	if contentRange != "" {
		header.Set("Content-Range", contentRange)
	}
	if response.Location != "" {
		header.Set("Location", response.Location)
	}
	var entries []*fetch.HeaderEntry
	for name, values := range header {
		for _, value := range values {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")})
		}
	}
	return entries
}
