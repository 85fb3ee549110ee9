package archive

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxJudged bounds what is read of a page to judge it. A larger one is the site's own.
const maxJudged = 256 << 10

// isParked reports whether an answer is that of whoever had the domain after the site, and leaves its body ready to be
// read. No list of phrases is used. Such an answer redirects to another domain; or is a page in place of a file; or is
// a page that needs and links to nothing of the site's, and either names the domain or is filled from elsewhere.
func (a *Archive) isParked(m *memento, answer *http.Response) bool {
	own := weburl.Split(m.url)
	if answer.StatusCode/100 == 3 {
		to, _ := weburl.Resolve(m.url, answer.Header.Get("Location"))
		return weburl.Split(to).Domain() != own.Domain()
	}
	contentType := answer.Header.Get("Content-Type")
	if declared, _ := mediatype.Parse(contentType); !mediatype.IsPage(declared) {
		return false
	} else if named := mediatype.ByExtension(own.Ext()); mediatype.IsDisplayed(named) && !mediatype.IsPage(named) {
		return true
	}
	if a.era.isKnownAlive(m) { // a contact page may name the domain and link to nothing
		return false
	}
	page := peek(answer)
	isFilledFromElsewhere := false
	for _, ref := range rewrite.Parse(page, rewrite.Source{URL: m.url, ContentType: contentType}).Refs {
		if to := weburl.Split(ref.URL); to.Domain() != own.Domain() {
			isFilledFromElsewhere = isFilledFromElsewhere || ref.Kind != rewrite.Link && to.Host != ""
		} else if placeOf(ref.URL) != placeOf(m.url) && a.isOfTheSite(ref.URL, m) {
			return false
		}
	}
	return len(page) < maxJudged &&
		(isFilledFromElsewhere || strings.Contains(strings.ToLower(plaintext.Of(page, contentType)), own.Domain()))
}

// isOfTheSite reports whether the archive has something at an address besides a page's own twin.
// Where it cannot say without being asked, an address without a query is believed.
func (a *Archive) isOfTheSite(address string, page *memento) bool {
	if slices.ContainsFunc(a.remote, func(w *wayback) bool { return !w.hasListed(address) }) {
		return weburl.Split(address).Query == ""
	}
	return slices.ContainsFunc(a.at(placeOf(address)),
		func(m *memento) bool { return m.isGood() && (m.digest == 0 || m.digest != page.digest) })
}

// peek returns the beginning of a body, unpacked, and leaves it ready to be read.
func peek(answer *http.Response) []byte {
	page, _ := io.ReadAll(io.LimitReader(answer.Body, maxJudged)) // reading on meets any error again
	answer.Body = withReader(answer.Body, io.MultiReader(bytes.NewReader(page), answer.Body))
	if answer.Header.Get("Content-Encoding") == "gzip" {
		if unpacked, err := gzip.NewReader(bytes.NewReader(page)); err == nil {
			page, _ = io.ReadAll(io.LimitReader(unpacked, maxJudged))
		}
	}
	return page
}
