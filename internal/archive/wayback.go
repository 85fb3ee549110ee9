package archive

// This file takes mementos from a web archive that has addresses such as
// https://ARCHIVE/web/20090101000000id_/http://example.com/.

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Client makes a GET without following redirects. It paces requests, and tries again when the server is busy.
type Client interface {
	Get(ctx context.Context, address string, header http.Header) (*http.Response, error)
	// GetFromIndex keeps to a slower pace.
	GetFromIndex(ctx context.Context, address string) (*http.Response, error)
}

type wayback struct {
	archive *Archive
	base    string // up to the time, such as https://web.archive.org/web/
	client  Client
	cdx     string // its CDX API, "" if it has none

	mu     sync.Mutex
	listed []string // places below which every memento of the era is known
	looked sync.Map // for each address that has been asked about, whether the index was
	known  sync.Map // hashes of its mementos
}

// AddWayback adds a web archive by the part of its addresses that comes before the time.
func (a *Archive) AddWayback(base string, client Client) {
	w := &wayback{archive: a, base: strings.TrimSuffix(base, "/") + "/", client: client}
	if origin := weburl.Split(base).Origin(); w.base == origin+"/web/" { // until its index has been asked
		w.cdx = origin + "/cdx/search/cdx"
	}
	a.remote = append(a.remote, w)
}

const replayTime = `(\*|(?:199|20[0-4])\d{1,11})\*?(?:[a-z]{2}_)?`

var (
	withScheme    = regexp.MustCompile(`^([^?]*?/)` + replayTime + `/(https?):/+(.+)$`)
	withoutScheme = regexp.MustCompile(`^([^?]*?/web/|[^?]*archive-it\.org/\w+/)` + replayTime + `/()([^/]+[.:].*)$`)
	// withoutTime is Archive-It's address of a collection's latest capture.
	withoutTime = regexp.MustCompile(`^([^?]*archive-it\.org/(?:\d+|all)/)()(https?):/+(.+)$`)
	pageName    = regexp.MustCompile(`(?i)^[^/]*\.(s?html?|php|aspx?|jsp|pdf|jpe?g|png|gif)$`)
)

// ParseReplay takes apart an address such as https://ARCHIVE/web/20090101000000/http://example.com/. The time may be
// only a year. It is zero for a *, which stands for any.
func ParseReplay(address string) (base string, at time.Time, original string, ok bool) {
	for _, form := range []*regexp.Regexp{withoutTime, withScheme, withoutScheme} {
		found := form.FindStringSubmatch(address)
		if found == nil || found[3] == "" && pageName.MatchString(found[4]) { // as /web/2009/hello.html is a site's own
			continue
		}
		if len(found[2]) >= 4 {
			at = timeOf(found[2])
		}
		original, ok = weburl.Parse(cmp.Or(found[3], "http") + "://" + strings.TrimSuffix(found[4], "*"))
		return found[1], at, original, ok
	}
	return "", at, "", false
}

func stampOf(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(timestamp) }

// exclusion returns an error if the archive says that it has an address and may not show it.
func exclusion(answer *http.Response) error {
	if strings.Contains(answer.Header.Get("X-Archive-Wayback-Runtime-Error"), "AccessControlException") {
		return lacking("has excluded it, as it does when a site's owner asks. Another archive may have it")
	}
	return nil
}

const timestamp = "20060102150405"

// timeOf reads a timestamp of 4 to 14 digits, or more with fractions. It returns the zero time for anything else.
func timeOf(digits string) time.Time {
	const earliest = "00000101000000"
	digits = digits[:min(len(digits), len(earliest))]
	when, _ := time.Parse(timestamp, digits+earliest[len(digits):])
	return when
}

// ParseDate reads a date such as 2009, 2009-06-15, 2009-06-15T12:30:00Z or 20090615123000, in UTC.
func ParseDate(text string) (time.Time, bool) {
	if when, err := time.Parse(time.RFC3339, text); err == nil {
		return when, true
	}
	digits := strings.NewReplacer("-", "", ":", "", " ", "", "T", "", "t", "", "/", "").Replace(text)
	when := timeOf(digits)
	return when, len(digits) >= 4 && len(digits) <= 14 && len(digits)%2 == 0 && !when.IsZero()
}

func (*wayback) requestBody() []byte { return nil }

// keptHeaders are the site's own, which the archive passes on under the prefix X-Archive-Orig-.
// Other headers may be the archive's.
var keptHeaders = []string{"Last-Modified", "Content-Disposition", "Refresh",
	"Access-Control-Allow-Origin", "Access-Control-Allow-Credentials"}

const maxHops = 5

// open asks for the original bytes, which id_ after the time stands for.
func (w *wayback) open(ctx context.Context, m *memento) (*http.Response, error) {
	address := w.base + stampOf(m.time) + "id_/" + m.url
	for range maxHops {
		answer, err := w.client.Get(ctx, address, nil)
		if err != nil {
			return nil, err
		}
		location, _ := weburl.Resolve(address, answer.Header.Get("Location"))
		_, at, original, isReplay := ParseReplay(location)
		isRedirect := answer.StatusCode/100 == 3 && answer.Header.Get("Location") != ""
		isMemento := answer.Header.Get("Memento-Datetime") != ""
		switch {
		case isRedirect && isReplay && !isMemento && placeOf(original) == placeOf(m.url): // to the exact time
			_ = answer.Body.Close()
			address = w.base + at.Format(timestamp) + "id_/" + original
			continue
		case answer.StatusCode >= 400 && !isMemento:
			return nil, cmp.Or(answer.Body.Close(), exclusion(answer), lacking("answers %d for it", answer.StatusCode))
		}
		header := http.Header{
			"Content-Type":     answer.Header["Content-Type"],
			"Content-Encoding": answer.Header["Content-Encoding"],
		}
		for _, name := range keptHeaders {
			if value := answer.Header.Get("X-Archive-Orig-" + name); value != "" {
				header.Set(name, value)
			}
		}
		if isReplay && isRedirect {
			header.Set("Location", original)
		} else if isRedirect {
			header.Set("Location", answer.Header.Get("Location"))
		}
		answer.Header = header
		return answer, nil
	}
	return nil, lacking("redirects it for ever")
}

// read passes the body of an answer to parse, and reports whether its status was 200.
func (w *wayback) read(ctx context.Context, address string, parse func(io.Reader) error) (bool, error) {
	answer, err := w.client.GetFromIndex(ctx, address)
	if err != nil {
		return false, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return false, exclusion(answer)
	}
	return true, parse(io.LimitReader(answer.Body, maxListSize))
}
