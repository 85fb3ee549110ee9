package browser

import (
	"bytes"
	"image"
	_ "image/gif" // for isBlank
	_ "image/png"
	"maps"
	"regexp"
	"slices"

	"github.com/chromedp/cdproto/network"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// receipt matches an answer that says only that the request has arrived, such as {"status": "ok"}.
var receipt = regexp.MustCompile(`(?i)^\W*((status|result|ok|success|true)\W*)*$`)

// isBlank reports whether an answer shows a reader nothing: it is a receipt, or a picture of one dot.
func isBlank(body []byte) bool {
	const longest = 200 // bytes; a dot takes about 70
	if len(body) > longest {
		return false
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(body))
	return err == nil && size.Width*size.Height == 1 || receipt.Match(body)
}

// noteAnswer keeps, for each place, whether all its answers have been blank.
func (l *load) noteAnswer(address string, response *crawl.Response, body []byte) {
	place, blank := placeOf(address), isBlank(body)
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, isKnown := l.blank[place]; !blank {
		l.blank[place] = nil
	} else if !isKnown {
		l.blank[place] = response
	}
}

// isCount reports whether a request would count one of our actions or reloads in visitor statistics.
// A page's first load is one visit, and shows which of its requests bring nothing. It needs the lock.
func (l *load) isCount(req crawl.Request, kind network.ResourceType) bool {
	if !l.exploring && !l.isAgain || kind == network.ResourceTypeDocument || req.Method == crawl.MethodSocket ||
		l.allowed.Has(acts.Statistics, req.URL) {
		return false
	}
	fields, isPicture := fieldsOf(req), kind == network.ResourceTypeImage
	names := slices.Collect(maps.Keys(fields))
	if acts.IsKnownCounter(req.URL) || acts.LooksLikeCounter(req.URL, names, isPicture) {
		return true
	}
	wasBlank := l.blank[placeOf(req.URL)] != nil
	if !l.exploring {
		return wasBlank
	}
	// After an action, a place that was blank may have something to show: an empty tile, a search with no result.
	reports, hasNonce := acts.ReportsEvent(names), len(fields.Nonces(l.tab.today())) > 0
	return wasBlank && reports || isPicture && hasNonce && (wasBlank || reports)
}
