package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	// A browser's headers that we decide ourselves.
	ownHeaders = []string{
		"Range", "If-Range", "If-None-Match", "If-Modified-Since", "Upgrade-Insecure-Requests",
		"Sec-Ch-Ua", "Sec-Ch-Ua-Mobile", "Sec-Ch-Ua-Platform", "Content-Length", "Host",
	}
	// A server that is offered these may send one as photo.jpg, and the copy would be for only some browsers.
	newerFormats = regexp.MustCompile(`image/(jxl|avif|webp|heic|apng),`)
	// Headers that are secret, or true only of the bytes on the wire.
	unstoredHeaders = []string{
		"Set-Cookie", "Set-Cookie2", "Authorization", "Authentication-Info", "Cookie",
		"Content-Encoding", "Content-Length", "Content-Range", "Transfer-Encoding", "Connection", "Keep-Alive",
	}
)

func (c *Client) overHTTP(ctx context.Context, t transfer) error {
	request, err := c.depart(ctx, t)
	if err != nil {
		return newFault(crawl.Dead, "", 1, "%v", err)
	}
	answer, err := c.roundTrip(request, t.req)
	if err != nil {
		return err
	}
	return c.take(t, answer, request.Header.Get("Range") != "")
}

// take records an answer, and closes its body.
func (c *Client) take(t transfer, answer *http.Response, askedForRange bool) (err error) {
	defer answer.Body.Close()
	cookies := answer.Header.Values("Set-Cookie")
	c.arrive(t, answer)
	r := t.response
	r.Status = answer.StatusCode
	r.SetsCookie = len(cookies) > 0
	r.Header = answer.Header.Clone()
	for _, name := range unstoredHeaders {
		r.Header.Del(name)
	}
	if c.options.KeepCookies {
		r.Cookies = readableCookies(cookies)
	}
	if t.req.Method == http.MethodHead { // which is often asked for just that
		copyHeader(r.Header, "Content-Length", answer.Header.Get("Content-Length"))
	}
	for name := range c.options.Header { // some servers echo a token
		if name != "Content-Type" {
			r.Header.Del(name)
		}
	}
	zope := answer.Header.Get("Bobo-Exception-Type")
	switch location := answer.Header.Get("Location"); {
	case r.Status == http.StatusNotModified && t.previous != nil:
		return nil
	case r.Status/100 == 3 && location != "":
		var ok bool
		r.Location, ok = weburl.Resolve(t.req.URL, location)
		if !ok {
			err = newFault(crawl.Dead, "", 1, "it redirects to %q, which is not a web address", location)
		} else {
			r.Header.Set("Location", r.Location) // without any password
		}
	case r.Status == http.StatusRequestedRangeNotSatisfiable && askedForRange:
		return cmp.Or(t.restart(""), io.ErrUnexpectedEOF)
	case r.Status/100 != 2 || challenger(answer.Header) != "": // AWS WAF's has status 202
		err = statusFault(r.Status, answer.Header)
		if t.req.Role.Has(crawl.Data) {
			r.Type, _ = mediatype.Parse(answer.Header.Get("Content-Type"))
			r.ErrorBody = errorBody(answer)
		}
	case zope != "":
		err = newFault(crawl.Dead, "", 1, "Zope reports %s", zope)
	default:
		return t.receiveHTTP(answer)
	}
	drain(answer)
	return err
}

// maxErrorBody bounds what is kept of an error's body, which lies in the ledger's row.
const maxErrorBody = 64 << 10

func codingsOf(answer *http.Response) string {
	return strings.ToLower(strings.Join(answer.Header.Values("Content-Encoding"), ","))
}

func errorBody(answer *http.Response) []byte {
	decoded, err := decoder(codingsOf(answer), answer.Body)
	if err != nil {
		return nil
	}
	defer decoded.Close()
	body, _ := io.ReadAll(io.LimitReader(decoded, maxErrorBody)) // the status is the answer, however much of this comes
	return body
}

func (c *Client) newRequest(ctx context.Context, t transfer) (*http.Request, error) {
	address := weburl.Split(t.req.URL)
	method := cmp.Or(t.req.Method, http.MethodGet)
	request, err := http.NewRequestWithContext(ctx, method, address.Origin(), bytes.NewReader(t.req.Body))
	if err != nil {
		return nil, err
	}
	// Send the path exactly as a browser would. net/url rejects a stray % and respells some other characters.
	u := request.URL
	u.Path = weburl.Unescape(address.Path)
	u.RawPath = address.Path
	u.RawQuery = strings.TrimPrefix(address.Query, "?")
	proxy, _ := c.guard.proxyFor(u)
	if u.EscapedPath() != address.Path && proxy == nil && !strings.HasPrefix(address.Path, "//") {
		u.Opaque = address.Path
	}

	header := t.req.Header.Clone()
	if header == nil {
		header = c.headersOfABrowser(t.req, u)
	}
	for _, name := range ownHeaders {
		header.Del(name)
	}
	if accept := header.Get("Accept"); strings.Contains(accept, "image/") && !t.req.Role.Has(crawl.Data) {
		header.Set("Accept", newerFormats.ReplaceAllString(accept, ""))
	}
	header.Set("User-Agent", c.options.UserAgent)
	// Chrome adds it to a page's own requests only after they have been intercepted.
	header.Set("Accept-Language", cmp.Or(header.Get("Accept-Language"), c.options.Language, "en-US,en;q=0.9"))
	header.Set("Accept-Encoding", "gzip, deflate, br, zstd")
	if header.Get("Accept") == "text/event-stream" { // which could not be unpacked before its end
		header.Set("Accept-Encoding", "identity")
	}
	if size, validator := t.spool.Partial(); size > 0 && validator != "" {
		header.Set("Range", fmt.Sprintf("bytes=%d-", size))
		header.Set("If-Range", validator)
		header.Set("Accept-Encoding", "identity")
	} else if t.previous != nil && t.req.Method == "" {
		copyHeader(header, "If-None-Match", t.previous.Header.Get("Etag"))
		copyHeader(header, "If-Modified-Since", t.previous.Header.Get("Last-Modified"))
	}
	request.Header = header
	if c.trusts(address) {
		c.addUsersHeaders(request)
	}
	return request, nil
}

func (c *Client) addUsersHeaders(request *http.Request) {
	for name, values := range c.options.Header {
		switch known := request.Header.Get("Cookie"); {
		case name == "Host":
			request.Host = values[0]
		case name == "Cookie" && known != "":
			request.Header.Set(name, strings.Join(values, "; ")+"; "+known)
		default:
			request.Header[name] = values
		}
	}
}

func (c *Client) headersOfABrowser(req crawl.Request, u *url.URL) http.Header {
	header := http.Header{"Accept": {"*/*"}}
	if req.Role.IsPage() {
		header.Set("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8")
	}
	copyHeader(header, "Cookie", strings.Trim(c.options.Jar.header(u)+"; "+strings.Join(req.Cookies, "; "), "; "))
	// The default referrer policy: the whole address to its own origin,
	// the origin to others, nothing from https to http.
	switch from, to := weburl.Split(req.From), weburl.Split(req.URL); {
	case req.From == "" || req.Role.Has(crawl.Start) || from.Scheme == "ftp":
	case from.Scheme == "https" && to.Scheme != "https":
	case from.Origin() == to.Origin():
		header.Set("Referer", weburl.WithoutFragment(req.From))
	default:
		header.Set("Referer", from.Origin()+"/")
	}
	return header
}

func copyHeader(header http.Header, name, value string) {
	if value != "" {
		header.Set(name, value)
	}
}

// receiveHTTP stores the body of a good answer, or the rest of one.
func (t transfer) receiveHTTP(answer *http.Response) error {
	declared, _ := mediatype.Parse(answer.Header.Get("Content-Type"))
	isRadio := answer.ContentLength < 0 && answer.Header.Get("Icy-Name") != ""
	if declared == "text/event-stream" && t.req.Role.Has(crawl.Data) {
		return t.receiveEvents(answer)
	}
	if declared == "text/event-stream" || declared == "multipart/x-mixed-replace" || isRadio {
		return newFault(crawl.LeftOut, crawl.RuleTrap, 1, "it is a live stream, which has no end")
	}
	coding := codingsOf(answer)
	if ext := weburl.Split(t.req.URL).Ext(); (ext == ".gz" || ext == ".tgz") && !mediatype.IsText(declared) {
		coding = "" // old servers label the archive itself so
	}
	if answer.StatusCode == http.StatusPartialContent {
		var first, last, total int64
		_, _ = fmt.Sscanf(answer.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &total)
		held, validator := t.spool.Partial()
		if first != held || last != total-1 || held > 0 && validatorOf(answer.Header) != validator {
			return cmp.Or(t.restart(""), io.ErrUnexpectedEOF)
		}
		t.response.Status = http.StatusOK
		return t.receive(answer.Body, coding, total-first)
	}
	validator := ""
	if coding == "" && t.req.Method == "" {
		validator = validatorOf(answer.Header)
	}
	if err := t.restart(validator); err != nil {
		return err
	}
	if t.req.Method == http.MethodHead {
		return t.receive(http.NoBody, "", 0)
	}
	return t.receive(answer.Body, coding, answer.ContentLength)
}

// validatorOf returns what If-Range can be given to ask for more of the same bytes.
func validatorOf(header http.Header) string {
	if tag := header.Get("Etag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return tag
	}
	return header.Get("Last-Modified")
}
